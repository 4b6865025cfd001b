//! An ensemble of pooled networks, cross-validated over blocks of time, and its share of a forecast.
//!
//! Series move together, so many series over a short time are less evidence than they seem. The
//! blocks that a network did not see show whether its corrections carry over to other times.

use rayon::prelude::*;

use super::Band;
use super::base::FEATURES;
use super::pooled::{ErrorQuantiles, Example, PooledNetwork};

const MEMBERS: usize = 3;
/// The length of a block, in the band's longest horizons.
const BLOCK: usize = 4;
/// However many series there are, a period counts as no more examples than one over this.
const PERIOD_CORRELATION: f32 = 0.005;
/// The shares for the networks that are weighed against each other.
const SHARES: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// With so many independent examples, the networks get half of the share that those suggest.
const HALF_SHARE_EVIDENCE: f32 = 30.0;

pub(super) struct NetworkEnsemble {
    members: Vec<PooledNetwork>,
    /// The networks' share of a forecast, from 0 to 1.
    pub share: f32,
}

impl NetworkEnsemble {
    /// Trains on examples that are the share `sampled` of all there were.
    pub fn train(examples: &[Example], band: &Band, sampled: f32, seed: u64) -> Self {
        let span = examples
            .iter()
            .map(|example| example.age)
            .max()
            .unwrap_or(1);
        let block = (BLOCK * band.last).min(span.div_ceil(MEMBERS)).max(1);
        // Examples count less where they look at the same future, and where their time is short.
        let overlap = 1.0 + (band.first - 1) as f32 * sampled;
        let scarcity = overlap / examples.len().max(1) as f32
            + PERIOD_CORRELATION * band.first as f32 / span as f32;
        let train = |member: usize| {
            let (unseen, seen): (Vec<&Example>, Vec<&Example>) = examples
                .iter()
                .partition(|example| example.age / block % MEMBERS == member);
            let network = PooledNetwork::train(&seen, scarcity, seed.wrapping_add(member as u64));
            let mut losses = [0.0; SHARES.len()];
            for example in unseen {
                let quantiles = network.quantiles(&example.features);
                for (loss, share) in losses.iter_mut().zip(SHARES) {
                    *loss += ErrorQuantiles::usual()
                        .toward(&quantiles, share)
                        .loss(example);
                }
            }
            (network, losses)
        };
        let (members, losses): (Vec<_>, Vec<_>) = (0..MEMBERS).into_par_iter().map(train).unzip();
        let losses = std::array::from_fn(|share| losses.iter().map(|losses| losses[share]).sum());
        Self {
            members,
            share: share(losses, 1.0 / scarcity),
        }
    }

    /// The members' mean quantiles, shrunk by their share.
    pub fn quantiles(&self, features: &[f32; FEATURES]) -> ErrorQuantiles {
        let mut mean = ErrorQuantiles::usual();
        for (index, member) in self.members.iter().enumerate() {
            mean = mean.toward(&member.quantiles(features), 1.0 / (index + 1) as f32);
        }
        ErrorQuantiles::usual().toward(&mean, self.share)
    }
}

/// The mean of the shares, each weighted by its likelihood over so many independent examples. A few
/// examples make all shares about equally likely, so their mean is drawn toward none.
fn share(losses: [f32; SHARES.len()], evidence: f32) -> f32 {
    let least = losses.into_iter().fold(f32::INFINITY, f32::min);
    let weights = losses.map(|loss| ((least + 1e-6) / (loss + 1e-6)).powf(evidence));
    let mean = weights
        .iter()
        .zip(SHARES)
        .map(|(weight, share)| weight * share)
        .sum::<f32>()
        / weights.iter().sum::<f32>();
    mean * evidence / (evidence + HALF_SHARE_EVIDENCE)
}
