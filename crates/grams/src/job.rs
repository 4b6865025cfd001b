//! Decides which passes a selection takes.

use malcast_progress::Progress;

use crate::partial::Content;
use crate::plan::{Count, Step};
use crate::rank::{Lists, MinCounts, TopK};
use crate::scan::{Filter, FirstByte};
use crate::sketch::{Bounds, Layout, Sketch, likely_scores};
use crate::{Error, Grams, Labels, Limits, Partial, Plan, Query, Ranked};

/// What a sample of unknown size is taken to have.
const DEFAULT_SIZE: u64 = 1 << 19;
/// Byte grams are counted in a single pass if the memory is this many times the corpus.
const SMALL_CORPUS: u64 = 256;
/// If a larger share of all buckets survives, ties are the likely cause.
const MAX_DENSITY: f64 = 0.25;

/// A selection in progress, as a series of passes that any number of machines can share.
///
/// For each pass:
///
/// 1. Take the [`plan`](Self::plan) and send it to the workers.
/// 2. Give each of its [`samples`](Plan::samples) to one [`Plan::map`], in any batches.
/// 3. [`split`](Plan::split) each partial into the same number of shares.
/// 4. [`merge`](Partial::merge) the shares that have the same index, in any order, and
///    [`reduce`](Plan::reduce) each sum. No process sees more than its share of the counts.
/// 5. Merge the reduced shares, which hold `k` grams a list, and [`advance`](Self::advance).
///
/// On one machine, steps 3 and 4 can be left out. Plans and partials are serialisable, between
/// processes of the same version. Every step depends on its inputs alone, so a lost one can be
/// run again, and a sample that is missing or doubled is an [`Error::Protocol`]. There are at most
/// four passes, and usually one or two.
///
/// ```
/// use malcast_grams::{Grams, Job, Labels, Limits, Query, Rank, Scope, Source};
///
/// let corpus = vec!["abcd", "bcde", "xbcd"];
/// let (limits, progress) = (Limits::default(), Default::default());
/// let grams = Grams::Bytes { n: 3 };
/// let query = Query { k: 1, rank: Rank::Frequency, scope: Scope::Overall };
/// let mut job = Job::new(grams, &Labels::new(vec![0; 3]), &query, &|_| Some(4), &limits)?;
/// while let Some(plan) = job.plan() {
///     let map = |batch| plan.split(plan.map(Source::Bytes(&corpus), batch, &limits, &progress)?, 2);
///     let samples = plan.samples();
///     let mut best = Vec::new();
///     for (mut share, other) in map(&samples[..1])?.into_iter().zip(map(&samples[1..])?) {
///         share.merge(other, &limits)?;
///         best.push(plan.reduce(share, &limits, &progress)?);
///     }
///     let mut whole = best.remove(0);
///     whole.merge(best.remove(0), &limits)?;
///     job.advance(whole, &limits, &progress)?;
/// }
/// assert_eq!(grams.bytes(job.finish()?[0].gram), b"bcd");
/// # Ok::<(), malcast_grams::Error>(())
/// ```
#[derive(Debug)]
pub struct Job {
    plan: Plan,
    stage: Stage,
    sketch: Option<(Layout, Sketch)>,
    /// For each list, the score that the main count is sure to find every gram of.
    cuts: Vec<u64>,
    best: Vec<TopK>,
    /// The grams that are still to be considered.
    first_byte: FirstByte,
}

/// The passes, in their order. Any may be left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Bounds the counts of every gram.
    Sketch,
    /// Counts the grams that begin with a zero. They win ties, so others then have to do better.
    Smallest,
    /// Counts the grams that may reach the likely scores.
    Main,
    /// Counts the grams that may reach the real scores, where those turned out lower.
    Rest,
    Done,
}

impl Job {
    /// A job at its first pass. `size_hint` is as [`Corpus::size_hint`](crate::Corpus::size_hint),
    /// and `limits` are those of one worker.
    pub fn new(
        grams: Grams,
        labels: &Labels,
        query: &Query,
        size_hint: &dyn Fn(usize) -> Option<u64>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        grams.check()?;
        let size_of = |sample| size_hint(sample).unwrap_or(DEFAULT_SIZE).min(1 << 40);
        let sizes: Vec<u64> = labels.samples().map(size_of).collect();
        let size: u64 = sizes.iter().sum();
        let prunes =
            matches!(grams, Grams::Bytes { n: 3.. }) && size > limits.memory as u64 / SMALL_CORPUS;
        let layout = prunes
            .then(|| Layout::choose(labels, &sizes, query, limits))
            .flatten();
        let lists = Lists::new(labels, *query).lists.len();
        let step = Step::Count(Count {
            filter: Filter::full(),
            first_byte: FirstByte::Any,
            floors: vec![None; lists],
        });
        let partition_bits = if size < 1 << 18 { 4 } else { 8 };
        let mut job = Self {
            stage: Stage::Main,
            plan: Plan {
                number: 1,
                grams,
                query: *query,
                labels: labels.clone(),
                partition_bits,
                step,
            },
            sketch: None,
            cuts: vec![0; lists],
            best: vec![TopK::new(query.k, None); lists],
            first_byte: FirstByte::Any,
        };
        if query.k == 0 || sizes.is_empty() {
            job.stage = Stage::Done;
        } else if let Some(layout) = layout {
            (job.stage, job.plan.step) = (Stage::Sketch, Step::Sketch(layout));
        } else if prunes {
            job.count(Stage::Smallest, Filter::full());
        }
        Ok(job)
    }

    /// The next pass, or `None` once the answer is known.
    pub fn plan(&self) -> Option<&Plan> {
        (self.stage != Stage::Done).then_some(&self.plan)
    }

    /// Ends the pass with the sum of all its partials, reduced or not.
    pub fn advance(
        &mut self,
        whole: Partial,
        limits: &Limits,
        progress: &Progress,
    ) -> Result<(), Error> {
        let plan = self
            .plan()
            .ok_or(Error::Protocol("the job has no pass left"))?;
        let content = plan.complete(plan.reduce(whole, limits, progress)?)?;
        match (&self.plan.step, content) {
            (Step::Sketch(layout), Content::Sketch(sketch)) => {
                self.cuts = likely_scores(&sketch, layout, &self.lists());
                self.sketch = Some((layout.clone(), sketch));
                match self.survivors(&self.cuts) {
                    filter if filter.density() > MAX_DENSITY => {
                        self.count(Stage::Smallest, Filter::full())
                    }
                    filter => self.count(Stage::Main, filter.shrink()),
                }
            }
            (Step::Count(count), Content::Best(found)) => {
                for (best, found) in self.best.iter_mut().zip(found) {
                    best.merge(found);
                    best.trim();
                }
                match self.stage {
                    Stage::Smallest => self.after_smallest(),
                    Stage::Main => self.after_main(&count.filter.clone()),
                    _ => self.stage = Stage::Done,
                }
            }
            _ => return Err(Error::Protocol("the partial is of another pass")),
        }
        Ok(())
    }

    /// The lists, one after another. [`Grams`] turns its keys back into bytes or tokens.
    pub fn finish(self) -> Result<Vec<Ranked<u128>>, Error> {
        if self.plan().is_some() {
            return Err(Error::Protocol("the job has a pass left"));
        }
        Ok(Lists::new(&self.plan.labels, self.plan.query).selection(self.best))
    }

    fn after_smallest(&mut self) {
        self.first_byte = FirstByte::NotZero;
        self.cuts = self
            .cuts
            .iter()
            .zip(self.scores_to_reach())
            .map(|(&likely, real)| likely.max(real))
            .collect();
        match self.survivors(&self.cuts).shrink() {
            filter if filter.count() == 0 => self.after_main(&filter),
            filter => self.count(Stage::Main, filter),
        }
    }

    fn after_main(&mut self, counted: &Filter) {
        let real = self.scores_to_reach();
        let open: Vec<u64> = real
            .into_iter()
            .zip(&self.cuts)
            .map(|(real, &cut)| if real < cut { real } else { u64::MAX })
            .collect();
        match self.survivors(&open) {
            filter if filter.count() == 0 => self.stage = Stage::Done,
            filter => self.count(Stage::Rest, filter.without(counted)),
        }
    }

    /// For each list, the score that a gram not yet counted needs to enter it.
    fn scores_to_reach(&self) -> Vec<u64> {
        let wins_ties = |key: u128| {
            self.first_byte == FirstByte::NotZero && key >> (self.plan.grams.key_bits() - 8) == 0
        };
        let score = |best: &TopK| {
            best.floor()
                .map_or(0, |floor| floor.score + u64::from(wins_ties(floor.key)))
        };
        self.best.iter().map(score).collect()
    }

    /// The buckets of the grams that may reach one of the scores.
    fn survivors(&self, scores: &[u64]) -> Filter {
        let lists = self.lists();
        if lists
            .lists
            .iter()
            .zip(scores)
            .all(|(&list, &score)| lists.needs(list, score) == MinCounts::UNREACHABLE)
        {
            return Filter::empty(Filter::MIN_BITS);
        }
        match &self.sketch {
            Some((layout, sketch)) => Bounds::new(sketch, layout, &lists, scores).survivors(),
            None => Filter::full(),
        }
    }

    fn count(&mut self, stage: Stage, filter: Filter) {
        let first_byte = if stage == Stage::Smallest {
            FirstByte::Zero
        } else {
            self.first_byte
        };
        let floors = self.best.iter().map(TopK::floor).collect();
        self.stage = if stage == Stage::Rest && filter.count() == 0 {
            Stage::Done
        } else {
            stage
        };
        self.plan.number += 1;
        self.plan.step = Step::Count(Count {
            filter,
            first_byte,
            floors,
        });
    }

    fn lists(&self) -> Lists<'_> {
        Lists::new(&self.plan.labels, self.plan.query)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::{Rank, Scope, Source, top_byte_grams};

    #[test]
    fn a_guess_that_is_far_too_high_costs_a_pass_and_nothing_else() {
        let random = &mut Pcg64Mcg::seed_from_u64(1);
        let mut sample = || -> Vec<u8> { (0..2000).map(|_| random.random_range(0..8)).collect() };
        let corpus: Vec<_> = (0..12).map(|_| sample()).collect();
        let labels = Labels::new((0..12).map(|sample| sample % 3).collect());
        let (limits, progress) = (
            Limits {
                memory: 1 << 22,
                spill_folder: None,
            },
            Progress::default(),
        );
        for (rank, score) in [(Rank::Frequency, 11), (Rank::Gain, 900_000_000_000)] {
            let (grams, query) = (
                Grams::Bytes { n: 4 },
                Query {
                    k: 200,
                    rank,
                    scope: Scope::Overall,
                },
            );
            let mut job = Job::new(grams, &labels, &query, &|_| Some(2000), &limits).unwrap();
            let mut stages = Vec::new();
            while let Some(plan) = job.plan() {
                stages.push(job.stage);
                let whole = plan.map(Source::Bytes(&corpus), &plan.samples(), &limits, &progress);
                job.advance(whole.unwrap(), &limits, &progress).unwrap();
                if stages.len() == 1 {
                    job.cuts = vec![score];
                    job.count(Stage::Smallest, Filter::full());
                }
            }
            assert_eq!(
                stages,
                [Stage::Sketch, Stage::Smallest, Stage::Main, Stage::Rest]
            );
            let found = job
                .finish()
                .unwrap()
                .into_iter()
                .map(|entry| entry.map(|key| grams.bytes(key)));
            let unpruned =
                top_byte_grams(&corpus, &labels, 4, &query, &Limits::default(), &progress);
            assert_eq!(found.collect::<Vec<_>>(), unpruned.unwrap());
        }
    }
}
