//! Selection by the definitions, with nothing clever.

use std::collections::{BTreeMap, BTreeSet};

use malcast_grams::{Query, Rank, Ranked, Scope};

/// `sum over v, c of P(v,c) * log2(P(v,c) / (P(v) * P(c)))`, from (holders, size) of each class.
fn mutual_information(classes: &[(u32, u32)]) -> f64 {
    let total = f64::from(classes.iter().map(|class| class.1).sum::<u32>());
    let holders = f64::from(classes.iter().map(|class| class.0).sum::<u32>());
    let term = |joint: u32, side: f64, size: u32| match f64::from(joint) {
        0.0 => 0.0,
        joint => joint / total * (joint * total / (side * f64::from(size))).log2(),
    };
    let both = |&(held, size)| term(held, holders, size) + term(size - held, total - holders, size);
    (classes.iter().map(both).sum::<f64>() * 1e12)
        .round()
        .max(0.0)
        / 1e12
}

/// The selection among samples given as their family and their runs of items between breaks.
pub fn select<T: Ord + Clone>(
    samples: &[(u32, &[Vec<T>])],
    n: usize,
    query: &Query,
) -> Vec<Ranked<Vec<T>>> {
    let mut sizes = BTreeMap::<u32, u32>::new();
    let mut holders = BTreeMap::<&[T], Vec<u32>>::new();
    for (family, runs) in samples {
        *sizes.entry(*family).or_default() += 1;
        for gram in runs
            .iter()
            .flat_map(|run| run.windows(n))
            .collect::<BTreeSet<_>>()
        {
            holders.entry(gram).or_default().push(*family);
        }
    }
    let total = samples.len() as u32;
    let entry = |gram, holders: &[u32], family: Option<u32>| {
        let held_by = |family| holders.iter().filter(|&&holder| holder == family).count() as u32;
        let samples = holders.len() as u32;
        let Some(own) = family else {
            let classes: Vec<_> = sizes
                .iter()
                .map(|(&family, &size)| (held_by(family), size))
                .collect();
            return Some(Ranked {
                gram,
                family,
                samples,
                in_family: samples,
                gain: mutual_information(&classes),
            });
        };
        let (in_family, size) = (held_by(own), sizes[&own]);
        let listed = match query.scope {
            Scope::Markers => in_family * (total - size) > (samples - in_family) * size,
            _ => query.rank == Rank::Gain || in_family > 0,
        };
        let gain = mutual_information(&[(in_family, size), (samples - in_family, total - size)]);
        listed.then_some(Ranked {
            gram,
            family,
            samples,
            in_family,
            gain,
        })
    };
    let list = |family| {
        let mut entries: Vec<_> = holders
            .iter()
            .filter_map(|(&gram, holders)| entry(gram, holders, family))
            .collect();
        entries.sort_by(|a, b| match query.rank {
            Rank::Frequency => b.in_family.cmp(&a.in_family),
            Rank::Gain => b.gain.total_cmp(&a.gain),
        });
        entries
            .into_iter()
            .take(query.k)
            .map(|entry| entry.map(<[T]>::to_vec))
    };
    match query.scope {
        Scope::Overall => list(None).collect(),
        _ => sizes
            .keys()
            .flat_map(|&family| list(Some(family)))
            .collect(),
    }
}

#[track_caller]
pub fn assert_same<G: PartialEq + std::fmt::Debug>(
    found: &[Ranked<G>],
    expected: &[Ranked<G>],
    case: &str,
) {
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        let same = (&a.gram, a.family, a.samples, a.in_family)
            == (&b.gram, b.family, b.samples, b.in_family);
        assert!(
            same && (a.gain - b.gain).abs() < 1e-9,
            "{case}: at {index}, {a:?} is not {b:?}"
        );
    }
    assert_eq!(found.len(), expected.len(), "{case}");
}
