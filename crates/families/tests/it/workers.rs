//! A cluster trains the same model as one machine.

use std::fs;
use std::sync::Arc;

use malcast_families::{
    Corpus, Count, Counts, Dataset, Error, Labelled, Partial, Pass, Recipe, Task, Threads,
    VerdictOptions, Workers,
};
use malcast_learn::Learner;
use malcast_progress::Progress;
use malcast_samples::{ReadOptions, discover};
use rand::{Rng, SeedableRng};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Three workers that get all they know as bytes, and whose results are merged last to first.
#[derive(Debug)]
struct Cluster([Threads; 3]);

fn sent<T: Serialize + DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

impl Workers for Cluster {
    fn run(&self, pass: &Pass, tasks: &[Task], progress: &Progress) -> Result<Partial, Error> {
        self.0
            .iter()
            .enumerate()
            .try_rfold(Partial::default(), |merged, (worker, threads)| {
                let share: Vec<Task> = tasks
                    .iter()
                    .filter(|task| task.id % 3 == worker)
                    .map(sent)
                    .collect();
                Ok(merged.merge(sent(&threads.run(&sent(pass), &share, progress)?)))
            })
    }

    fn count(&self, count: &Count, tasks: &[Task], progress: &Progress) -> Result<Counts, Error> {
        let (first, second) = tasks.split_at(tasks.len() / 2);
        let part = |worker: usize, tasks| self.0[worker].count(&sent(count), tasks, progress);
        count.merge(sent(&part(1, second)?), part(0, first)?)
    }
}

#[test]
fn divided_passes_give_the_same_model_and_verdicts_as_one_machine() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = rand_pcg::Pcg64::seed_from_u64(3);
    for number in 0..48 {
        let words: String = (0..150)
            .map(|_| format!("Call{}Now\n", number % 3 + random.random_range(0..6)))
            .collect();
        fs::write(
            folder
                .path()
                .join(format!("{number:02}.{}", ["trace", "bin"][number / 24])),
            words,
        )
        .unwrap();
    }
    let progress = Progress::default();
    let handles = discover(
        &[folder.path().to_owned()],
        &ReadOptions::default(),
        &|_| false,
        &progress,
    )
    .unwrap()
    .handles;
    let train = |workers: Arc<dyn Workers>| {
        let samples = handles
            .iter()
            .zip(["A", "B", "C"].iter().cycle())
            .map(|(handle, family)| Labelled::new(handle.clone(), Some(family)));
        let recipe = Recipe::default();
        let (corpus, _) = Corpus::read(
            samples.collect(),
            None,
            &recipe.views(&handles),
            workers,
            &progress,
        )
        .unwrap();
        let dataset = Dataset::new(&corpus, &corpus.labelled(), &recipe, &progress).unwrap();
        dataset
            .fit_with_novelty(Learner::Blend, 0, &progress)
            .unwrap()
    };
    let alone = train(Arc::new(Threads::default()));
    assert_eq!(alone.vectorizer().features().len(), 9);
    let cluster = Arc::new(Cluster([
        Threads::default(),
        Threads::new(1),
        Threads::new(1),
    ]));
    assert!(alone.to_bytes() == train(cluster.clone()).to_bytes());
    let verdicts =
        |workers| alone.classify_files(&handles, &VerdictOptions::default(), workers, &progress);
    assert_eq!(
        verdicts(&*cluster).unwrap(),
        verdicts(&Threads::default()).unwrap()
    );
}
