//! A learner for each view, and their pooled verdict.

mod census;
mod explain;
mod importance;
mod naming;
mod parts;
mod pooling;
mod refit;
mod similar;
mod summary;
mod threshold;
mod trials;
mod view_model;

use std::sync::{Arc, OnceLock};

use malcast_learn::Learner;
use malcast_progress::Progress;
use malcast_samples::{Handle, Wanted};

use census::Census;
use naming::Naming;
use pooling::{Pooled, Pooling};
pub use similar::SimilarSample;
pub use summary::{Estimate, FamilySummary, Summary, Suspect, ViewSummary};
use view_model::{ViewModel, ViewPrediction};

use crate::file::stored;
use crate::{Dataset, Evidence, UNKNOWN};
use crate::{Error, FamilyId, Measured, NearestSample, Reason, RunnerUp, Vectorizer, Verdict};

/// When to abstain, and how much a verdict tells.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct VerdictOptions {
    /// The share of known families' samples to call unknown, in place of the model's own choice.
    pub refusal: Option<f64>,
    /// The share of names that has to be right, from 0.5 to below 1, in place of 0.9.
    pub precision: Option<f64>,
    /// How much evidence to list for every guess. With 0, a name still gets a little.
    pub evidence: usize,
    /// Whether to list every family's probability.
    pub probabilities: bool,
    /// Whether to give the MD5 and SHA-1 too.
    pub all_hashes: bool,
}

/// All that is needed to classify a sample.
#[derive(Debug, Clone)]
pub struct Model {
    /// That of the file that it was read from.
    format_version: u32,
    learner: Learner,
    vectorizer: Arc<Vectorizer>,
    /// One for each of the vectorizer's views.
    views: Vec<ViewModel>,
    pooling: Pooling,
    naming: Naming,
    estimate: Option<Estimate>,
    census: OnceLock<Census>,
    /// What an update needs of the training samples.
    kept: Option<Arc<stored::Collection>>,
    /// That of its file.
    pub(crate) checksum: OnceLock<u32>,
}

impl Model {
    pub(crate) fn fit(
        dataset: &Dataset,
        learner: Learner,
        with_novelty: bool,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut model = Self::fit_views(dataset, learner, with_novelty, seed, progress)?;
        if model.abstains() {
            model.calibrate(dataset, seed, progress)?;
        }
        if model.vectorizer.reads_tables() {
            model.views[0].medians = view_model::medians(&dataset.trainings()[0]);
        }
        Ok(model)
    }

    fn fit_views(
        dataset: &Dataset,
        learner: Learner,
        with_novelty: bool,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (vectorizer, trainings) = (dataset.vectorizer.clone(), dataset.trainings());
        let benign = vectorizer.benign();
        let views = trainings
            .iter()
            .zip(&vectorizer.parts)
            .map(|(training, part)| {
                let class = benign.and_then(|family| part.class_of(family));
                let class = class.map(|class| class as u32);
                ViewModel::fit(training, learner, with_novelty, class, seed, progress)
            });
        Ok(Self {
            format_version: Self::FORMAT_VERSION,
            learner,
            views: views.collect::<Result<_, _>>()?,
            vectorizer,
            pooling: Pooling::DEFAULT,
            naming: Naming::new(vec![0.0]),
            estimate: None,
            census: OnceLock::new(),
            kept: None,
            checksum: OnceLock::new(),
        })
    }

    /// The families that it knows, sorted by name. One that was only renamed keeps its place.
    pub fn families(&self) -> &[String] {
        self.vectorizer.families()
    }

    /// Whether it says `unknown` where a name would be doubtful. The study's learners do not.
    pub fn abstains(&self) -> bool {
        self.views.iter().all(|view| view.report.is_some())
    }

    /// What measures samples for it.
    pub fn vectorizer(&self) -> &Vectorizer {
        &self.vectorizer
    }

    /// Reads a sample and classifies it.
    pub fn classify(&self, handle: &Handle, options: &VerdictOptions) -> Result<Verdict, Error> {
        let measured = self.vectorizer.measure(handle, options.wanted())?;
        Ok(self.classify_measured(&[measured], options).remove(0))
    }

    /// How many of so many samples are best [classified](Self::classify_measured) together.
    pub fn batch_size(&self, samples: usize) -> usize {
        let widest = self.views.iter().map(|view| view.model.columns()).max();
        malcast_learn::batch_size(widest.unwrap_or_default(), samples)
    }

    /// Classifies samples.
    ///
    /// # Panics
    /// If another vectorizer than this model's measured them.
    pub fn classify_measured(
        &self,
        samples: &[Measured],
        options: &VerdictOptions,
    ) -> Vec<Verdict> {
        let parts = samples.iter().flat_map(|sample| &sample.of_parts);
        let all = Vec::from_iter(samples.iter().chain(parts.map(|part| &part.1)));
        let verdict = |(sample, views): (&&Measured, Vec<_>)| self.verdict(sample, &views, options);
        let predictions = self.predict(&all, options.refusal);
        let mut verdicts = Vec::from_iter(all.iter().zip(predictions).map(verdict));
        let mut of_parts = verdicts.split_off(samples.len()).into_iter();
        let combine = |(sample, whole)| parts::combine(sample, whole, &mut of_parts);
        samples.iter().zip(verdicts).map(combine).collect()
    }

    /// For each sample, the prediction of each view that it has.
    fn predict<'a>(
        &'a self,
        samples: &[&'a Measured],
        refusal: Option<f64>,
    ) -> Vec<Vec<ViewPrediction<'a>>> {
        let mut predictions: Vec<Vec<_>> = samples.iter().map(|_| Vec::new()).collect();
        for (index, (model, part)) in self.views.iter().zip(&self.vectorizer.parts).enumerate() {
            let (measures, lists): (Vec<_>, Vec<_>) = (samples.iter().zip(&mut predictions))
                .filter_map(|(sample, list)| Some((sample.views[index].as_ref()?, list)))
                .unzip();
            let predicted = model.predict(part, &measures, refusal);
            (lists.into_iter().zip(predicted)).for_each(|(list, view)| list.push(view));
        }
        predictions
    }

    fn verdict(
        &self,
        sample: &Measured,
        views: &[ViewPrediction<'_>],
        options: &VerdictOptions,
    ) -> Verdict {
        let mut pooled = self.pooling.pool(views, &self.vectorizer);
        let is_novel = pooled.threshold.is_some_and(|it| pooled.novelty > it);
        let candidate = self.candidate(views, &pooled, &sample.platform);
        // The study's learners have no threshold, and a share to refuse goes by novelty alone.
        let least_margin = (pooled.threshold.is_some() && options.refusal.is_none())
            .then(|| self.least_margin(candidate.family, options.precision));
        let reason = match least_margin {
            _ if views.is_empty() => Some(Reason::Empty),
            Some(threshold) => candidate
                .objection(&self.naming, threshold, is_novel)
                .or_else(|| {
                    self.rests_on_stub(sample, views, candidate.family)
                        .then_some(Reason::Packed)
                }),
            None => is_novel.then_some(Reason::UnlikeEveryFamily),
        };
        if least_margin.is_some() && reason.is_none() && candidate.family != pooled.guess {
            (pooled.guess, pooled.probabilities) = (candidate.family, candidate.probabilities());
        }
        let runner_up = pooling::likeliest(&pooled.probabilities, Some(pooled.guess));
        Verdict {
            sample: sample.name.clone(),
            sha256: sample.sha256.map(hex::encode),
            md5: sample.md5.map(hex::encode),
            sha1: sample.sha1.map(hex::encode),
            family: reason.map_or_else(|| self.name(pooled.guess), |_| UNKNOWN.to_owned()),
            guess: self.name(pooled.guess),
            probability: pooled.probabilities[pooled.guess.index()],
            novelty: pooled.novelty,
            threshold: pooled.threshold,
            margin: (!views.is_empty()).then_some(candidate.margin),
            least_margin,
            reason,
            kind: sample.kind,
            packed: sample.packed,
            layers: Vec::new(),
            parts: Vec::new(),
            views: views.iter().map(|view| view.part.view()).collect(),
            runner_up: runner_up
                .filter(|_| !views.is_empty())
                .map(|family| RunnerUp {
                    family: self.name(family),
                    probability: pooled.probabilities[family.index()],
                }),
            nearest: pooled.nearest.map(|found| NearestSample {
                sample: self.vectorizer.samples[found.sample].name.clone(),
                family: self.name(self.vectorizer.samples[found.sample].family),
                similarity: found.similarity,
            }),
            evidence: self.evidence(views, &pooled, reason.is_none(), options.evidence),
            probabilities: match options.probabilities {
                true => pooled.probabilities,
                false => Vec::new(),
            },
            duplicate_of: None,
            model: String::new(),
        }
    }

    fn evidence(
        &self,
        views: &[ViewPrediction<'_>],
        pooled: &Pooled,
        is_named: bool,
        asked: usize,
    ) -> Vec<Evidence> {
        let limit = if asked == 0 && is_named {
            VerdictOptions::BRIEF_EVIDENCE
        } else {
            asked
        };
        let mut evidence = explain::content(views, pooled.guess, limit);
        if evidence.is_empty() {
            evidence = explain::features(views, pooled.guess, asked);
        }
        if let (true, Some(nearest)) = (evidence.is_empty() && is_named, pooled.nearest) {
            let name = &self.vectorizer.samples[nearest.sample].name;
            evidence.extend(
                views
                    .first()
                    .map(|view| explain::nearness(view, nearest, name)),
            );
        }
        evidence
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(|| Census::of(&self.vectorizer))
    }

    fn name(&self, family: FamilyId) -> String {
        self.families()[family.index()].clone()
    }

    pub(crate) fn to_stored(&self) -> stored::Model {
        stored::Model {
            vectorizer: self.vectorizer.to_stored(),
            pooling: stored::Pooling {
                learner: self.learner.into(),
                least_probability: self.pooling.least_probability,
                novelty_cost: self.pooling.novelty_cost,
                ample_samples: self.pooling.ample_samples,
                empty_novelty: self.pooling.empty_novelty,
            },
            naming: stored::Naming {
                thresholds: self.naming.thresholds.clone(),
                ample_samples: self.naming.ample_samples,
                fewest_rivals: self.naming.fewest_rivals,
                least_similarity: self.naming.least_similarity,
                benign_share: self.naming.benign_share,
                least_conflict: self.naming.least_conflict,
                single_sample_margin: self.naming.single_sample_margin,
                fewest_core_strings: self.naming.fewest_core_strings,
                core_shares: self.naming.core_shares,
                least_probability: self.naming.least_probability,
                estimate: self.estimate.map(|it| {
                    (
                        [it.accuracy, it.named, it.wrong_names],
                        it.unknown_named,
                        it.is_in_time_order,
                    )
                }),
            },
            learners: self.views.iter().map(ViewModel::to_stored).collect(),
            collection: self.kept.clone(),
        }
    }

    /// `None` unless its parts fit together.
    pub(crate) fn from_stored(it: stored::Model, format_version: u32) -> Option<Self> {
        let vectorizer = Vectorizer::from_stored(it.vectorizer)?;
        let is_paired = it.learners.len() == vectorizer.parts.len();
        let views = it.learners.into_iter().zip(&vectorizer.parts);
        let views = views.map(|(learner, part)| ViewModel::from_stored(learner, part));
        Some(Self {
            format_version,
            learner: it.pooling.learner.try_into().ok()?,
            views: views.collect::<Option<_>>().filter(|_| is_paired)?,
            vectorizer: Arc::new(vectorizer),
            pooling: Pooling {
                least_probability: it.pooling.least_probability,
                novelty_cost: it.pooling.novelty_cost,
                ample_samples: it.pooling.ample_samples,
                empty_novelty: it.pooling.empty_novelty,
            },
            naming: Naming {
                thresholds: Some(it.naming.thresholds).filter(|all| !all.is_empty())?,
                ample_samples: it.naming.ample_samples,
                fewest_rivals: it.naming.fewest_rivals,
                least_similarity: it.naming.least_similarity,
                benign_share: it.naming.benign_share,
                least_conflict: it.naming.least_conflict,
                single_sample_margin: it.naming.single_sample_margin,
                fewest_core_strings: it.naming.fewest_core_strings,
                core_shares: it.naming.core_shares,
                least_probability: it.naming.least_probability,
            },
            estimate: it.naming.estimate.map(
                |([accuracy, named, wrong_names], unknown_named, is_in_time_order)| Estimate {
                    accuracy,
                    named,
                    wrong_names,
                    unknown_named,
                    is_in_time_order,
                },
            ),
            census: OnceLock::new(),
            kept: it.collection,
            checksum: OnceLock::new(),
        })
    }
}

impl VerdictOptions {
    /// What a precision may be.
    pub const PRECISIONS: std::ops::RangeInclusive<f64> = 0.5..=0.999;
    /// A name always comes with up to so many pieces of evidence.
    pub const BRIEF_EVIDENCE: usize = 3;

    /// What has to be read of a sample besides its features: an explanation says if it is packed.
    pub fn wanted(&self) -> Wanted {
        let mut wanted = Wanted::PARTS;
        wanted.set(Wanted::STRUCTURE, self.evidence > 0);
        wanted.set(Wanted::MD5 | Wanted::SHA1, self.all_hashes);
        wanted
    }
}
