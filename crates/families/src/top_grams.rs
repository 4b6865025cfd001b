//! The best n-grams of a corpus, for their own sake.

use std::collections::BTreeSet;
use std::sync::Arc;

use malcast_grams::{Limits, Query, Rank, Ranked};
use malcast_progress::Progress;

use crate::corpus::Source;
use crate::features::Vocabulary;
use crate::passes::{Items, Job, Ranking};
use crate::{Corpus, Error, Pass, Task, View, Warnings, Workers};

/// The class of the samples that have no family.
const UNLABELLED: u32 = u32::MAX;

/// Which grams to list.
#[derive(Debug, Clone)]
pub struct GramSearch {
    /// By default the bytes if half of the samples have them, and else the commonest tokens.
    pub view: Option<View>,
    pub n: usize,
    pub query: Query,
    /// The bytes that each worker may use.
    pub memory: usize,
}

/// The best grams, each as bytes in hex or as tokens with spaces between them.
#[derive(Debug, Clone)]
pub struct GramList {
    pub view: View,
    /// How many samples were counted.
    pub samples: usize,
    pub grams: Vec<Ranked<String>>,
}

impl GramSearch {
    /// Ranks the grams of some samples of a corpus, of which [`Corpus::list`] has read enough.
    /// `warnings` is told of the samples that are left out, even if the search then fails.
    pub fn run(
        &self,
        corpus: &Corpus,
        subset: &[usize],
        warnings: &mut Warnings,
        progress: &Progress,
    ) -> Result<GramList, Error> {
        let Source::Files(_, workers) = &corpus.source else {
            return Err(Error::NoSampleWith(self.view.unwrap_or(View::Bytes)));
        };
        let mut tasks = corpus.tasks(subset);
        for (task, &sample) in tasks.iter_mut().zip(subset) {
            task.class = corpus.members()[sample]
                .family
                .map_or(UNLABELLED, |_| task.class);
        }
        let mut limits = Limits {
            memory: self.memory,
            spill_folder: None,
        };
        let (view, items) =
            self.choose_items(&**workers, &mut tasks, &mut limits, warnings, progress)?;
        let ranking = Ranking {
            items,
            n: self.n,
            query: self.query,
        };
        let ranked = loop {
            let mut classes = BTreeSet::from_iter(tasks.iter().map(|task| task.class)).into_iter();
            let first = classes.next().ok_or(Error::NoSampleWith(view))?;
            if classes.next().is_none() && self.query.rank == Rank::Gain {
                let family = corpus
                    .families()
                    .get(first as usize)
                    .cloned()
                    .unwrap_or_default();
                return Err(Error::SingleFamily(view, family));
            }
            match ranking.run(&**workers, &tasks, &limits, progress) {
                // A sample that fails halfway is in the counts, so they are made again without it.
                Err(Error::Unreadable(failures)) => {
                    let mut indices = 0..;
                    tasks.retain(|_| {
                        indices
                            .next()
                            .is_some_and(|index| !failures.contains_key(&index))
                    });
                    warnings.unreadable.extend(failures.into_values());
                }
                ranked => break ranked?,
            }
        };
        let spell = |gram: Vec<u64>| match &ranking.items {
            Items::Tokens(_, names) => names
                .spell(&Vec::from_iter(gram.iter().map(|&token| token as u32)))
                .join(" "),
            _ => hex::encode(Vec::from_iter(gram.iter().map(|&byte| byte as u8))),
        };
        let grams = ranked.into_iter().map(|entry| entry.map(spell)).collect();
        Ok(GramList {
            view,
            samples: tasks.len(),
            grams,
        })
    }

    /// Settles what to count, and keeps the tasks that have it. Only tokens take a pass of their
    /// own, after which they are kept in half of the memory.
    fn choose_items(
        &self,
        workers: &dyn Workers,
        tasks: &mut Vec<Task>,
        limits: &mut Limits,
        warnings: &mut Warnings,
        progress: &Progress,
    ) -> Result<(View, Items), Error> {
        let has_bytes = |task: &Task| View::Bytes.may_be_in(&task.handle);
        let mostly_bytes = 2 * tasks.iter().filter(|task| has_bytes(task)).count() >= tasks.len();
        let asked = self.view.or(mostly_bytes.then_some(View::Bytes));
        let is_candidate =
            |view: &View| view.extractor().has_tokens() && asked.is_none_or(|asked| asked == *view);
        let views = Vec::from_iter(View::of_files().filter(is_candidate));
        let mut keep = |tasks: &mut Vec<Task>, view: View, has: &dyn Fn(&Task) -> bool| {
            let what = format!("samples without {}, which are skipped", view.name());
            let skipped = tasks.extract_if(.., |task| !has(task));
            warnings.count(&what, skipped.map(|task| task.handle.name().to_owned()));
        };
        let [first, ..] = views[..] else {
            keep(tasks, View::Bytes, &has_bytes);
            return Ok((View::Bytes, Items::Bytes));
        };
        limits.memory /= 2;
        progress.stage("Reading samples", tasks.len() as u64);
        let mut read = workers.run(
            &Pass(Job::Tokens(views.clone(), limits.memory)),
            tasks,
            progress,
        )?;
        let failures = read.take_failures(read.token_views.len(), tasks)?;
        tasks.retain(|task| read.token_views.contains_key(&task.id));
        let samples_with = |view: &View| {
            read.token_views
                .values()
                .filter(|own| own.contains(view))
                .count()
        };
        let view = views
            .into_iter()
            .rev()
            .max_by_key(samples_with)
            .unwrap_or(first);
        keep(tasks, view, &|task| {
            read.token_views[&task.id].contains(&view)
        });
        warnings.unreadable.extend(failures);
        // The names are sorted, so that ties between grams go by name.
        let names = Vocabulary::from(Vec::from_iter(read.names.into_keys()));
        Ok((view, Items::Tokens(view, Arc::new(names))))
    }
}
