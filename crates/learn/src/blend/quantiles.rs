//! Quantiles of weighted scores.

/// Weighted scores in rising order, each with the weight up to and including its own.
pub(super) struct WeightedQuantiles(Vec<(f32, f64)>);

impl WeightedQuantiles {
    pub(super) fn new(mut scores: Vec<(f32, f32)>) -> Self {
        scores.sort_by(|left, right| left.0.total_cmp(&right.0));
        let running = scores.into_iter().scan(0.0, |total, (score, weight)| {
            *total += f64::from(weight);
            Some((score, *total))
        });
        Self(running.collect())
    }

    pub(super) fn total(&self) -> f64 {
        self.0.last().map_or(0.0, |&(_, total)| total)
    }

    /// The lowest score that has at least `share` of the weight at or below it.
    pub(super) fn quantile(&self, share: f64) -> Option<f32> {
        let index = self
            .0
            .partition_point(|&(_, below)| below < share * self.total());
        self.0.get(index).or(self.0.last()).map(|&(score, _)| score)
    }
}
