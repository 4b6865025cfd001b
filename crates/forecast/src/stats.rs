//! Summary statistics of a list of numbers.

/// The arithmetic mean, or 0 of nothing.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0usize), |(sum, count), value| {
            (sum + value, count + 1)
        });
    sum / count.max(1) as f64
}

/// The values in rising order.
pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The quantile of sorted values, interpolated as NumPy does, or 0 of nothing.
pub(crate) fn quantile(sorted: &[f64], level: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else {
        return 0.0;
    };
    let place = level * last as f64;
    let below = place as usize;
    between(
        sorted[below],
        sorted[last.min(below + 1)],
        place - below as f64,
    )
}

/// The median, or 0 of nothing.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

/// The point that lies `share` of the way from one value to another.
pub(crate) fn between(from: f64, to: f64, share: f64) -> f64 {
    from + share * (to - from)
}

/// The chance that a standard normal variable exceeds `z`.
pub(crate) fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z / std::f64::consts::SQRT_2)
}

/// The standard normal quantile of a level, by bisection.
pub(crate) fn normal_quantile(level: f64) -> f64 {
    let (mut low, mut high) = (-10.0, 10.0);
    for _ in 0..40 {
        let middle = 0.5 * (low + high);
        if normal_tail(-middle) < level {
            low = middle
        } else {
            high = middle
        }
    }
    0.5 * (low + high)
}

/// The last `count` values, or all if there are fewer.
pub(crate) fn tail<T>(values: &[T], count: usize) -> &[T] {
    &values[values.len().saturating_sub(count)..]
}

/// The sum of the products of two lists' values.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// Each value less the one before it.
pub(crate) fn differences(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// The sample autocorrelations at lags 1 to `lags`; none for a constant. NaN is missing.
pub(crate) fn autocorrelations(values: &[f64], lags: usize) -> Vec<f64> {
    let centre = mean(values.iter().copied().filter(|value| !value.is_nan()));
    let centred: Vec<f64> = values
        .iter()
        .map(|value| if value.is_nan() { 0.0 } else { value - centre })
        .collect();
    let total = dot(&centred, &centred);
    let lags = if total > 1e-12 {
        lags.min(values.len() - 1)
    } else {
        0
    };
    (1..=lags)
        .map(|lag| dot(&centred, &centred[lag..]) / total)
        .collect()
}

/// The mean over its standard error; 0 for fewer than three values.
pub(crate) fn t_statistic(values: &[f64]) -> f64 {
    if values.len() < 3 {
        return 0.0;
    }
    let centre = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - centre).powi(2)));
    centre / (variance / (values.len() - 1) as f64).sqrt().max(1e-12)
}

/// One term of the symmetric mean absolute percentage error: `2|A - F| / (|A| + |F|)`, or 0.
pub(crate) fn smape_term(actual: f64, forecast: f64) -> f64 {
    let size = actual.abs() + forecast.abs();
    if size > 0.0 {
        2.0 * (actual - forecast).abs() / size
    } else {
        0.0
    }
}
