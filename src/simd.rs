//! What every vector kernel needs: run-time dispatch, aligned buffers, `exp` and `ln`.
//!
//! A kernel is an `#[inline(always)]` function, generic over [`Simd`], that is called through [`vectorized`].

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use fearless_simd::Level;
pub use fearless_simd::prelude::*;

/// Buffers are padded to a multiple of this, so that no kernel needs a remainder loop.
pub const PADDING: usize = 32;

/// The widest instructions that this processor has. For tests and benchmarks, `TEARLINE_SIMD` caps them at `avx2`,
/// `sse4.2` or `sse2`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        capped(best, &std::env::var("TEARLINE_SIMD").unwrap_or_default()).unwrap_or(best)
    });
    *LEVEL
}

/// The level called `name`, if `best` includes it.
#[cfg(target_arch = "x86_64")]
fn capped(best: Level, name: &str) -> Option<Level> {
    match name {
        "avx2" => best.as_avx2().map(Level::Avx2),
        "sse4.2" => best.as_sse4_2().map(Level::Sse4_2),
        "sse2" => best.as_sse2().map(Level::Sse2),
        _ => None,
    }
}

/// Other processors have one level.
#[cfg(not(target_arch = "x86_64"))]
fn capped(_: Level, _: &str) -> Option<Level> {
    None
}

/// Calls a kernel, with the processor's [`Simd`] token before the given arguments.
macro_rules! vectorized {
    ($kernel:ident $(::<$($constant:tt),*>)? ($($argument:expr),* $(,)?)) => {
        fearless_simd::dispatch!($crate::simd::level(), simd => $kernel::<_ $($(, $constant)*)?>(simd, $($argument),*))
    };
}
pub(crate) use vectorized;

/// Runs the body once per vector of the named slices. Each name is bound to its vector, and each
/// name after `=>` to the matching piece of an output slice.
macro_rules! for_lanes {
    ($simd:ident: $vector:ty, $($name:ident in $input:expr),+ $(=> $($piece:ident in $output:expr),+)?; $body:block) => {{
        $(let mut $name = $input.chunks_exact(<$vector>::LEN);)+
        $($(let mut $piece = $output.chunks_exact_mut(<$vector>::LEN);)+)?
        let steps = usize::MAX $(.min($name.len()))+ $($(.min($piece.len()))+)?;
        for _ in 0..steps {
            $(let Some($name) = $name.next() else { break }; let $name = <$vector>::from_slice($simd, $name);)+
            $($(let Some($piece) = $piece.next() else { break };)+)?
            $body
        }
    }};
}
pub(crate) use for_lanes;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct AlignedBlock([f64; PADDING]);

/// Numbers aligned to a cache line and padded to a multiple of [`PADDING`].
#[derive(Clone, Default)]
pub struct Lanes(Vec<AlignedBlock>);

impl Lanes {
    pub fn zeros(len: usize) -> Self {
        Self(bytemuck::zeroed_vec(len.div_ceil(PADDING)))
    }

    pub fn padded(values: impl ExactSizeIterator<Item = f64>, padding: f64) -> Self {
        let mut lanes = Self(vec![AlignedBlock([padding; PADDING]); values.len().div_ceil(PADDING)]);
        for (lane, value) in lanes.iter_mut().zip(values) {
            *lane = value;
        }
        lanes
    }

    /// Makes room for `len` numbers, whatever they then hold.
    pub fn fit(&mut self, len: usize) -> &mut Self {
        self.0.resize(len.div_ceil(PADDING), AlignedBlock([0.0; PADDING]));
        self
    }
}

impl Deref for Lanes {
    type Target = [f64];
    #[inline(always)]
    fn deref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// A precision in which data is stored. Arithmetic is in float64 for both.
pub trait Number: bytemuck::Pod + Into<f64> + std::fmt::Display + Send + Sync {
    /// Reads one vector's worth of numbers.
    fn load<S: Simd>(simd: S, numbers: &[Self]) -> S::f64s;
}

impl Number for f64 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, numbers: &[Self]) -> S::f64s {
        S::f64s::from_slice(simd, numbers)
    }
}

impl Number for f32 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, numbers: &[Self]) -> S::f64s {
        let mut half_full = S::f32s::splat(simd, 0.0);
        half_full.as_mut_slice()[..S::f64s::LEN].copy_from_slice(numbers);
        half_full.widen().0
    }
}

/// Eight numbers, which without AVX-512 fill several registers. A long chain of steps on one would leave the processor
/// idle.
pub type Eight<S> = fearless_simd::f64x8<S>;

/// A vector of float64 of any width.
pub trait Floats<S: Simd>: SimdFloat<S, Element = f64, Bits: SimdInt<S, Element = u64>> {}
impl<S: Simd, V: SimdFloat<S, Element = f64, Bits: SimdInt<S, Element = u64>>> Floats<S> for V {}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> S::f64s {
    S::f64s::splat(simd, value)
}

/// The values where the mask is set, and 0 elsewhere. Without AVX-512 this is one instruction, and a selection is two.
#[inline(always)]
pub fn only<S: Simd, V: Floats<S>>(mask: V::Mask, values: V) -> V {
    let mask = V::Bits::from_slice(values.token(), bytemuck::cast_slice(mask.to_vector().as_slice()));
    V::from_bits(values.to_bits() & mask)
}

/// Asks for these numbers to be brought into cache.
#[inline(always)]
pub fn prefetch(block: &[f64; PADDING]) {
    for line in block.as_chunks::<8>().0 {
        prefetch_index::prefetch_index(line, 0);
    }
}

/// Adding this leaves a double's nearest integer in the low bits of its mantissa.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// eˣ to 3e-12, for x up to 709. It is exactly 0 below −700, which keeps slow subnormals out of the sums.
#[inline(always)]
pub fn exp<S: Simd, V: Floats<S>>(_: S, x: V) -> V {
    // A Chebyshev interpolant of (eʳ − 1)/r on ±ln(2)/2.
    const C: [f64; 8] = [
        0.9999999999955093,
        0.4999999999995516,
        0.16666666786303375,
        0.04166666678623017,
        0.008333283539772456,
        0.001388883911644585,
        0.000199075687478496,
        2.4867867340637677e-5,
    ];
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-LN_2, x);
    let r2 = r * r;
    let odd = r2.mul_add(C[6], C[4]).mul_add(r2, C[2]).mul_add(r2, C[0]);
    let even = r2.mul_add(C[7], C[5]).mul_add(r2, C[3]).mul_add(r2, C[1]).mul_add(r2, 1.0);
    let value = V::from_bits(odd.mul_add(r, even).to_bits() + (rounded.to_bits() << 52));
    only(x.simd_gt(-700.0), value)
}

/// The natural logarithm of a positive normal number, to 1e-12. It gives −709 for 0.
#[inline(always)]
pub fn ln<S: Simd>(x: S::f64s) -> S::f64s {
    // x = 2ᵏ·m with m in [√½, √2), and ln m = 2·atanh((m − 1)/(m + 1)).
    let biased = (x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let m = S::f64s::from_bits(x.to_bits() + 1f64.to_bits() - (biased << 52));
    let k = S::f64s::from_bits(biased | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let s = (m - 1.0) / (m + 1.0);
    let s2 = s * s;
    let high = s2.mul_add(2.0 / 13.0, 2.0 / 11.0).mul_add(s2, 2.0 / 9.0).mul_add(s2, 2.0 / 7.0);
    let series = high.mul_add(s2, 2.0 / 5.0).mul_add(s2, 2.0 / 3.0).mul_add(s2, 2.0);
    k.mul_add(LN_2, s * series)
}

/// 1/√x to the last few bits, and a large finite number for 0. It leaves the divider free for another square root.
#[inline(always)]
pub fn inverse_root<S: Simd, V: Floats<S>>(simd: S, x: V) -> V {
    // Halving the exponent is within 4%. A step of fourth order and one of third do the rest.
    let y = V::from_bits(V::Bits::splat(simd, 0x5FE6_EB50_C7B5_37A9) - (x.to_bits() >> 1));
    let h = (-x * y).mul_add(y, 1.0);
    let y = (y * h).mul_add(h.mul_add(0.3125, 0.375).mul_add(h, 0.5), y);
    let h = (-x * y).mul_add(y, 1.0);
    (y * h).mul_add(h.mul_add(0.375, 0.5), y)
}

/// Σ a·b
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let mut sum = splat(simd, 0.0);
    for_lanes!(simd: S::f64s, a in a, b in b; { sum += a * b; });
    sum.reduce_sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(always)]
    fn all_three<S: Simd>(simd: S, x: f64) -> (f64, f64, f64) {
        (exp(simd, splat(simd, x))[0], ln::<S>(splat(simd, x.exp()))[0], inverse_root(simd, splat(simd, x.exp()))[0])
    }

    /// A misspelt cap would leave a level untested without a word.
    #[test]
    #[cfg(target_arch = "x86_64")]
    fn kernels_run_at_the_level_that_was_asked_for() {
        #[inline(always)]
        fn level_in_use<S: Simd>(simd: S) -> Level {
            simd.level()
        }
        let in_use = match vectorized!(level_in_use()) {
            Level::Sse2(_) => "sse2",
            Level::Sse4_2(_) => "sse4.2",
            Level::Avx2(_) => "avx2",
            _ => "avx512",
        };
        match std::env::var("TEARLINE_SIMD") {
            Ok(asked) => assert_eq!(in_use, asked),
            Err(_) => assert_eq!(in_use == "avx512", Level::new().as_avx512().is_some()),
        }
    }

    #[test]
    fn functions_match_the_standard_library() {
        for step in -6990..7000 {
            let x = f64::from(step) * 0.1 + 0.0123;
            let (power, logarithm, root) = vectorized!(all_three(x));
            assert!((root * x.exp().sqrt() - 1.0).abs() < 2e-15, "1/sqrt(exp({x}))");
            assert!((power / x.exp() - 1.0).abs() < 4e-12, "exp({x})");
            assert!((logarithm - x).abs() < 1e-12, "ln(exp({x}))");
        }
        assert_eq!(vectorized!(all_three(f64::NEG_INFINITY)).0, 0.0);
        assert_eq!(vectorized!(all_three(0.0)).0, 1.0);
    }
}
