//! The study's five activations.

use serde::{Deserialize, Serialize};

use super::lanes::{Instructions, Lanes};

/// What a hidden unit makes of its input `x`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// max(x, 0)
    Relu,
    /// 1 / (1 + exp(-x))
    Sigmoid,
    /// 0.2 x + 0.5, kept between 0 and 1
    HardSigmoid,
    /// log(1 + exp(x))
    Softplus,
    /// x / (1 + |x|)
    Softsign,
}

impl Activation {
    /// All five.
    pub const ALL: [Self; 5] = [
        Self::Relu,
        Self::Sigmoid,
        Self::HardSigmoid,
        Self::Softplus,
        Self::Softsign,
    ];

    /// Its name in running text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relu => "relu",
            Self::Sigmoid => "sigmoid",
            Self::HardSigmoid => "hard sigmoid",
            Self::Softplus => "softplus",
            Self::Softsign => "softsign",
        }
    }

    /// Replaces each input by the unit's output, and writes the derivative there to `slopes`.
    #[inline(always)]
    pub(super) fn apply<I: Instructions>(self, values: &mut [Lanes<I>], slopes: &mut [Lanes<I>]) {
        let (zero, one) = (Lanes::splat(0.0), Lanes::splat(1.0));
        macro_rules! each {
            (|$x:ident| $pair:expr) => {
                for (value, slope) in values.iter_mut().zip(slopes) {
                    let $x = *value;
                    (*value, *slope) = $pair;
                }
            };
        }
        match self {
            Self::Relu => each!(|x| (x.max(zero), one.where_positive(x, zero))),
            Self::Sigmoid => each!(|x| {
                let sigmoid = sigmoid(x, x.exp_of_minus_abs());
                (sigmoid, sigmoid * (one - sigmoid))
            }),
            Self::HardSigmoid => each!(|x| {
                let line = x.mul_add(Lanes::splat(0.2), Lanes::splat(0.5));
                (
                    line.max(zero).min(one),
                    Lanes::splat(0.2).where_positive(Lanes::splat(2.5) - x.abs(), zero),
                )
            }),
            Self::Softplus => each!(|x| {
                let small = x.exp_of_minus_abs();
                (x.max(zero) + small.ln_1p(), sigmoid(x, small))
            }),
            Self::Softsign => each!(|x| {
                let inverse = one / (one + x.abs());
                (x * inverse, inverse * inverse)
            }),
        }
    }
}

/// The sigmoid of `x`, given `exp(-|x|)`.
#[inline(always)]
fn sigmoid<I: Instructions>(x: Lanes<I>, small: Lanes<I>) -> Lanes<I> {
    let one = Lanes::splat(1.0);
    one.where_positive(x, small) / (one + small)
}
