//! An estimate of the score of each list's last gram. A wrong one costs time, never exactness.

use super::rows::STRIP;
use super::{Layout, Sketch};
use crate::Labels;
use crate::rank::{CountTable, List, Lists, Ranking, RowCount, TopK};
use crate::{Query, Rank};

/// One bucket in so many is ranked as if it were a gram.
const SAMPLE_ONE_IN: usize = 32;
/// The estimate is that of a list this many times as long, plus a few.
const LENGTH_FACTOR: usize = 2;
const EXTRA_LENGTH: usize = 8;
/// Grams that share a bucket can make it look better than any of them, above all by gain. Too high
/// an estimate costs a further pass, so it is lowered to these shares.
const FREQUENCY_SHARE: f64 = 0.9;
const GAIN_SHARE: f64 = 0.72;
/// Without rows by family, the share of the highest possible gain that a common gram may have.
const POOLED_GAIN_SHARE: f64 = 0.5;

/// For each list, a score that its last gram probably reaches.
pub(crate) fn likely_scores(sketch: &Sketch, layout: &Layout, lists: &Lists<'_>) -> Vec<u64> {
    let buckets = 1usize << layout.bits;
    let sampled = (buckets / SAMPLE_ONE_IN).max(STRIP).min(buckets);
    let blind = !layout.by_family && lists.query.rank == Rank::Gain;
    let query = Query {
        k: lists.query.k.min(buckets) * LENGTH_FACTOR / (buckets / sampled) + EXTRA_LENGTH,
        rank: if blind {
            Rank::Frequency
        } else {
            lists.query.rank
        },
        ..lists.query
    };
    let sizes = layout.row_sizes(lists.labels);
    let scores = rank_buckets(sketch, &sizes, sampled, query);
    let guess = |list: List| {
        let score = scores[list.family.unwrap_or(0)] as f64;
        match lists.query.rank {
            Rank::Frequency => score * FREQUENCY_SHARE,
            Rank::Gain if blind => lists.most_gain(score as u32) as f64 * POOLED_GAIN_SHARE,
            Rank::Gain => score * GAIN_SHARE,
        }
    };
    lists.lists.iter().map(|&list| guess(list) as u64).collect()
}

/// The last score of each list of `query`, among the first `buckets` buckets.
fn rank_buckets(sketch: &Sketch, sizes: &[u32], buckets: usize, query: Query) -> Vec<u64> {
    let labels = Labels::of_sizes(sizes);
    let lists = Lists::new(&labels, query);
    let ranking = Ranking::new(&lists, lists.lists.iter().map(|_| None));
    let mut counts = vec![0; STRIP.min(buckets)];
    let mut table = CountTable::default();
    for start in (0..buckets).step_by(STRIP) {
        table.clear();
        table
            .keys
            .extend(start as u128..(start + counts.len()) as u128);
        for (row, &size) in sizes.iter().enumerate() {
            sketch.unpack(row, start, &mut counts);
            // A bucket's count is that of its commonest gram, plus chance among the other samples.
            let chance =
                counts.iter().map(|&count| count as f32).sum::<f32>() / counts.len() as f32;
            let scale = size as f32 / (sketch.samples(row) as f32 - chance).max(1.0);
            let held = (0..).zip(&counts).map(|(row, &count)| RowCount {
                row,
                samples: (((count as f32 - chance) * scale + 0.5) as u32).min(size),
            });
            table.entries.extend(held.filter(|held| held.samples > 0));
            table.close_column(row);
        }
        ranking.offer(&mut table);
    }
    ranking.finish().iter().map(TopK::least_score).collect()
}
