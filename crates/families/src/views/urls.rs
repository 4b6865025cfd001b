//! A view that exists only in tests, to show that one file and one line make a view: the web
//! addresses among a sample's strings.

use std::sync::Arc;

use malcast_learn::Learner;
use malcast_progress::Progress;
use malcast_samples::{Handle, Sample, Wanted};

use super::extractor::{Extractor, Words};
use crate::{Corpus, Dataset, Feature, Labelled, Model, Recipe, Threads, VerdictOptions, View};

pub(super) struct Urls;

impl Extractor for Urls {
    fn version(&self) -> u32 {
        1
    }

    fn features(&self) -> &'static [Feature] {
        &[Feature::Strings]
    }

    fn source(&self) -> Wanted {
        Wanted::STRINGS
    }

    fn words<'a>(&self, sample: &'a Sample) -> Words<'a> {
        let strings = sample.strings.iter().flat_map(|strings| strings.iter());
        let urls = strings.filter(|found| found.text.starts_with("https://"));
        Box::new(urls.map(|found| (found.text, Some(found.offset))))
    }

    fn location(&self, offset: u64) -> String {
        format!("byte {offset}")
    }
}

#[test]
fn a_new_view_is_learned_stored_and_explained_from_its_own_content_alone() {
    let sample = |family: &str, number: u32| {
        let text = format!("{family} only\0https://{family}.example/\0https://{number}.example/");
        Handle::from_bytes("sample", text.into_bytes(), None)
    };
    let families = ["alder", "birch"].into_iter().cycle().zip(0..16);
    let samples = families.map(|(family, n)| Labelled::new(sample(family, n), Some(family)));
    let (workers, progress) = (Arc::new(Threads::default()), Progress::default());
    let read = Corpus::read(samples.collect(), None, &[View::Urls], workers, &progress);
    let corpus = read.unwrap().0;
    let recipe = Recipe::default().with_features(&[Feature::Strings, Feature::Imports]);
    let dataset = Dataset::new(&corpus, &corpus.labelled(), &recipe, &progress).unwrap();
    let model = dataset.fit(Learner::SVM, 0, &progress).unwrap();
    let model = Model::from_bytes(&model.to_bytes()).unwrap();

    let headings = model.vectorizer().headings();
    assert!(headings.iter().all(|it| it.name.contains(":https://")));
    let options = VerdictOptions {
        evidence: 1,
        ..VerdictOptions::default()
    };
    let verdict = model.classify(&sample("birch", 99), &options).unwrap();
    assert_eq!(
        (&*verdict.guess, verdict.views),
        ("birch", vec![View::Urls])
    );
    assert_eq!(
        verdict.evidence[0].text,
        "string \"https://birch.example/\""
    );
    assert_eq!(verdict.evidence[0].location().unwrap(), "byte 11");
}
