//! From one score per class to a choice and to probabilities.

/// The index of the largest score, or of the first among equals.
pub(crate) fn best(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, class| {
        if scores[class] > scores[best] {
            class
        } else {
            best
        }
    })
}

/// The index of the largest score other than that of `class`.
pub(crate) fn best_rival(scores: &[f32], class: usize) -> usize {
    let mut rivals = scores.to_vec();
    rivals[class] = f32::NEG_INFINITY;
    best(&rivals)
}

/// Turns log-odds into probabilities. None counts as more than `range` below the highest, which
/// keeps sums and products of probabilities clear of slow subnormal numbers.
pub(crate) fn softmax(scores: &mut [f32], range: f32) {
    let top = scores[best(scores)];
    scores
        .iter_mut()
        .for_each(|score| *score = (*score - top).max(-range).exp());
    normalise(scores);
}

/// Scales shares to add up to one; all zeros become equal shares.
pub(crate) fn normalise(shares: &mut [f32]) {
    let total: f32 = shares.iter().sum();
    if total > 0.0 {
        shares.iter_mut().for_each(|share| *share /= total);
    } else {
        shares.fill(1.0 / shares.len() as f32);
    }
}

/// `sums += scale * scores`
pub(crate) fn add(sums: &mut [f32], scale: f32, scores: &[f32]) {
    sums.iter_mut()
        .zip(scores)
        .for_each(|(sum, score)| *sum += scale * score);
}
