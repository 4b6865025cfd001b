//! Student's t distribution.

/// The continued fraction needs about the root of the degrees of freedom in terms.
const MOST_TERMS: u32 = 10_000;

/// The chance of a value further from 0 than `t`: the regularised incomplete beta function
/// `I_x(freedom / 2, 1 / 2)` at `x = freedom / (freedom + t^2)`.
pub(super) fn two_sided_p(t: f64, freedom: f64) -> f64 {
    let (a, b) = (freedom / 2.0, 0.5);
    let [x, y] = [freedom, t * t].map(|part| part / (freedom + t * t));
    let ln_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let front = libm::exp(a * libm::log(x) + b * libm::log(y) - ln_beta);
    // The fraction converges quickly only on one side, and `I_x(a, b) = 1 - I_y(b, a)`.
    if x < (a + 1.0) / (a + b + 2.0) {
        front / a / continued_fraction(a, b, x)
    } else {
        1.0 - front / b / continued_fraction(b, a, y)
    }
}

/// The `t` that has this [`two_sided_p`], by bisection of its arctangent.
pub(super) fn critical_value(p: f64, freedom: f64) -> f64 {
    let (mut low, mut high) = (0.0, std::f64::consts::FRAC_PI_2);
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        if two_sided_p(libm::tan(middle), freedom) > p {
            low = middle;
        } else {
            high = middle;
        }
    }
    libm::tan(high)
}

/// `1 + d1 / (1 + d2 / (1 + ...))` by Lentz's method, with `d(2m) = m (b - m) x / ((a + 2m - 1)
/// (a + 2m))` and `d(2m + 1) = -(a + m) (a + b + m) x / ((a + 2m) (a + 2m + 1))`.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut value, mut upper, mut lower) = (1.0, 1.0, 0.0);
    for term in 1..MOST_TERMS {
        let (n, m) = (f64::from(term), f64::from(term / 2));
        let numerator = match term % 2 {
            0 => m * (b - m),
            _ => -(a + m) * (a + b + m),
        };
        let d = numerator * x / ((a + n - 1.0) * (a + n));
        (upper, lower) = (1.0 + d / upper, 1.0 / (1.0 + d * lower));
        value *= upper * lower;
        if (upper * lower - 1.0).abs() < 1e-15 {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are those of `2 * scipy.stats.t.sf(t, freedom)`.
    #[test]
    fn tails_and_critical_values_are_those_of_scipy() {
        for (t, freedom, p) in [
            (0.0, 7.0, 1.0000000000e+00),
            (0.3, 1.0, 8.1445284184e-01),
            (12.0, 1.0, 5.2929352119e-02),
            (2.5, 4.37, 6.1530218063e-02),
            (1.7, 60.0, 9.4309819069e-02),
            (9.0, 250.0, 5.8484730599e-17),
            (1.8, 1000000.0, 7.1860939500e-02),
        ] {
            let own = two_sided_p(t, freedom);
            assert!((own / p - 1.0).abs() < 1e-7, "{t}, {freedom}: {own}");
            let critical = critical_value(p, freedom);
            assert!((critical - t).abs() < 1e-6, "{t}, {freedom}: {critical}");
        }
    }
}
