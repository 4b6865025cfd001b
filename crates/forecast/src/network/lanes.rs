//! Eight numbers worked on at once, one per network. This is the crate's only unsafe code.
//!
//! The type `Avx2` is private and [`Instructions`] is sealed, so other modules can reach AVX2 only
//! as the type parameter of a [`Kernel`] that [`dispatch`] runs, after it has checked the processor.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::array::from_fn;
use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Sub};

/// The networks that train side by side.
pub(super) const LANES: usize = 8;

mod sealed {
    pub trait Sealed {
        const IS_AVX2: bool;
    }
}

/// An instruction set that this processor has.
pub(super) trait Instructions: sealed::Sealed + Copy + Default {}

/// Plain arithmetic, for any processor.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Portable;

impl Instructions for Portable {}
impl sealed::Sealed for Portable {
    const IS_AVX2: bool = false;
}

/// A computation that is written once for every instruction set.
pub(super) trait Kernel {
    type Output;

    /// Has to be inlined, so that it is compiled for the instructions that it is given.
    fn run<I: Instructions>(self) -> Self::Output;
}

/// Runs a kernel with the best instructions of this processor.
pub(super) fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[derive(Clone, Copy, Default)]
        struct Avx2;

        impl Instructions for Avx2 {}
        impl sealed::Sealed for Avx2 {
            const IS_AVX2: bool = true;
        }

        #[target_feature(enable = "avx2,fma")]
        fn run<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Avx2>()
        }

        // SAFETY: both features were just detected.
        return unsafe { run(kernel) };
    }
    kernel.run::<Portable>()
}

/// Under AVX2, each operation is one instruction. Left to itself, the compiler vectorises across
/// the rows of a batch instead of across lanes, and spends its time transposing.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Lanes<I = Portable>(pub [f32; LANES], PhantomData<I>);

/// Defines an operation twice: on registers, and on the numbers of one lane.
macro_rules! lanewise {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident($first:ident $(, $other:ident)*) $on_registers:expr, $on_numbers:expr) => {
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name(self $(, $other: Self)*) -> Self {
            #[cfg(target_arch = "x86_64")]
            if I::IS_AVX2 {
                // SAFETY: only `dispatch` names the type that sets `IS_AVX2`, after it has detected
                // the instructions. A register is eight floats.
                return unsafe {
                    let $first: __m256 = std::mem::transmute(self.0);
                    $(let $other: __m256 = std::mem::transmute($other.0);)*
                    Self(std::mem::transmute::<__m256, [f32; LANES]>($on_registers), PhantomData)
                };
            }
            Self::from_fn(|lane| {
                let $first = self.0[lane];
                $(let $other = $other.0[lane];)*
                $on_numbers
            })
        }
    };
}

impl<I: Instructions> Add for Lanes<I> {
    type Output = Self;
    lanewise!(fn add(a, b) _mm256_add_ps(a, b), a + b);
}

impl<I: Instructions> Sub for Lanes<I> {
    type Output = Self;
    lanewise!(fn sub(a, b) _mm256_sub_ps(a, b), a - b);
}

impl<I: Instructions> Mul for Lanes<I> {
    type Output = Self;
    lanewise!(fn mul(a, b) _mm256_mul_ps(a, b), a * b);
}

impl<I: Instructions> Div for Lanes<I> {
    type Output = Self;
    lanewise!(fn div(a, b) _mm256_div_ps(a, b), a / b);
}

impl<I: Instructions> Lanes<I> {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        #[cfg(target_arch = "x86_64")]
        if I::IS_AVX2 {
            // SAFETY: as in `lanewise`.
            return Self(
                unsafe { std::mem::transmute::<__m256, [f32; LANES]>(_mm256_set1_ps(value)) },
                PhantomData,
            );
        }
        Self([value; LANES], PhantomData)
    }

    /// A value for each lane.
    #[inline(always)]
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self(from_fn(value), PhantomData)
    }

    lanewise!(pub fn mul_add(a, b, c) _mm256_fmadd_ps(a, b, c), a * b + c);
    lanewise!(pub fn max(a, b) _mm256_max_ps(a, b), if a > b { a } else { b });
    lanewise!(pub fn min(a, b) _mm256_min_ps(a, b), if a < b { a } else { b });
    lanewise!(pub fn abs(a) _mm256_andnot_ps(_mm256_set1_ps(-0.0), a), a.abs());
    lanewise!(pub fn sqrt(a) _mm256_sqrt_ps(a), a.sqrt());
    lanewise!(
        /// `self` where `test` is above zero, and `other` elsewhere.
        pub fn where_positive(a, test, other)
            _mm256_blendv_ps(other, a, _mm256_cmp_ps::<_CMP_GT_OQ>(test, _mm256_setzero_ps())),
            if test > 0.0 { a } else { other }
    );
    lanewise!(
        /// Adds the lowest bits of `power` to the exponent.
        fn shift_exponent(a, power)
            _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(a), _mm256_slli_epi32::<23>(_mm256_castps_si256(power)))),
            f32::from_bits(a.to_bits().wrapping_add(power.to_bits() << 23))
    );

    /// The polynomial with these coefficients, lowest power first.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(coefficients[N - 1]);
        for power in (0..N - 1).rev() {
            sum = sum.mul_add(self, Self::splat(coefficients[power]));
        }
        sum
    }

    /// `exp(-|x|)` to 4 parts in a million: a power of two, times a Chebyshev fit of the rest.
    #[inline(always)]
    pub fn exp_of_minus_abs(self) -> Self {
        const FIT: [f32; 5] = [1.0, 0.693_121, 0.240_223_5, 0.055_921_976, 0.009_666_368];
        // Adding this rounds to a whole number, and leaves that number in the lowest bits.
        let rounder = Self::splat(12_582_912.0);
        let power = self.abs().min(Self::splat(20.0)) * Self::splat(-std::f32::consts::LOG2_E);
        let whole = power + rounder;
        (power - (whole - rounder))
            .polynomial(FIT)
            .shift_exponent(whole)
    }

    /// `log(1 + x)` for `x` from 0 to 1, to 2e-6, by a Chebyshev fit.
    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        self.polynomial([
            1.693_662_6e-6,
            0.999_832_6,
            -0.497_203_32,
            0.315_041_27,
            -0.189_019_55,
            0.081_523_18,
            -0.017_029_611,
        ])
    }
}
