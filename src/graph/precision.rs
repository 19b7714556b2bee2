//! The two sizes of integer that coordinates are coded in.

use super::vectors::VECTOR_PADDING;
use crate::simd::*;

/// The length of a vector that is coded in words. The product of two stays within 32 bits.
const WORDS_LENGTH: f32 = 32_000.0;
/// What makes the bytes of a row positive.
const ROW_OFFSET: i8 = 64;
/// With fewer dimensions, bytes save little. With more, their rounding takes up much of their range.
pub const DIMENSIONS_FOR_BYTES: std::ops::RangeInclusive<usize> = 24..=4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// 16 bits, which give about five digits.
    Words,
    /// 8 bits, which give over two digits in half the time.
    Bytes,
}

/// Which side of a product a vector is on.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Row,
    Column,
}

#[derive(Clone, Copy, Default)]
pub struct Scale {
    /// The squared length.
    pub norm: f32,
    /// The length of one step of the code.
    pub step: f32,
}

impl Precision {
    /// The coordinates that share a 32-bit integer.
    pub fn packed(self) -> usize {
        match self {
            Self::Words => 2,
            Self::Bytes => 4,
        }
    }

    /// What the sum of a column's products starts from, to take the rows' offset out again.
    pub fn start_of(self, column: &[i32]) -> i32 {
        let mut halves = [0i16; 2];
        if self == Self::Bytes {
            for (at, &byte) in bytemuck::cast_slice::<i32, i8>(column).iter().enumerate() {
                let half = &mut halves[at / 2 % 2];
                *half = half.wrapping_sub(i16::from(ROW_OFFSET) * i16::from(byte));
            }
        }
        bytemuck::cast(halves)
    }
}

/// Writes the code of a vector less the centre.
#[inline(always)]
pub fn encode<S: Simd>(
    simd: S,
    precision: Precision,
    side: Side,
    vector: &[f32],
    centre: &[f32],
    code: &mut [i32],
) -> Scale {
    debug_assert!(vector.len().is_multiple_of(VECTOR_PADDING));
    // Two halves, so that the sums do not wait for each other.
    let half = vector.len() / 2;
    let mut sums = [S::f32s::splat(simd, 0.0); 2];
    let mut largest = sums[0];
    for_lanes!(simd: S::f32s, a in vector[..half], b in vector[half..], from_a in centre, from_b in centre[half..]; {
        let [a, b] = [a - from_a, b - from_b];
        sums = [a.mul_add(a, sums[0]), b.mul_add(b, sums[1])];
        largest = largest.max(a.abs().max(b.abs()));
    });
    let norm = (sums[0] + sums[1]).reduce_sum();
    let length = norm.max(f32::MIN_POSITIVE).sqrt();
    // Bytes must not overflow: neither the product of two lengths, nor the sum of two products of coordinates.
    let rounding = 0.5 * (vector.len() as f32).sqrt();
    let step = match (precision, side) {
        (Precision::Words, _) => length * (1.0 / WORDS_LENGTH),
        (Precision::Bytes, Side::Row) => (length / (150.0 - rounding)).max(largest.reduce_max() * (1.0 / 63.0)),
        (Precision::Bytes, Side::Column) => (length / (218.0 - rounding)).max(largest.reduce_max() * (1.0 / 127.0)),
    };

    let factor = 1.0 / step;
    let lanes = S::f32s::LEN;
    let packed = precision.packed();
    let mut rounded_sum = S::f32s::splat(simd, 0.0);
    let pieces = vector.chunks_exact(packed * lanes).zip(centre.chunks_exact(packed * lanes));
    for ((values, centre), code) in pieces.zip(code.chunks_exact_mut(lanes)) {
        let first = rounded_words(simd, values, centre, factor);
        if precision == Precision::Words {
            first.bitcast::<S::i32s>().store_slice(code);
            continue;
        }
        let second = rounded_words(simd, &values[2 * lanes..], &centre[2 * lanes..], factor);
        rounded_sum += (first.pairwise_dot_product(first) + second.pairwise_dot_product(second)).to_float::<S::f32s>();
        let offset = if side == Side::Row { ROW_OFFSET } else { 0 };
        (first.saturating_narrow(second) + offset).bitcast::<S::i32s>().store_slice(code);
    }
    // With the rounded vector's own length, the error of a short distance is small too.
    Scale { norm: if precision == Precision::Words { norm } else { rounded_sum.reduce_sum() * step * step }, step }
}

/// Of the first two vectors' worth of values.
#[inline(always)]
fn rounded_words<S: Simd>(simd: S, values: &[f32], centre: &[f32], factor: f32) -> S::i16s {
    let lanes = S::f32s::LEN;
    let low = S::f32s::from_slice(simd, &values[..lanes]) - S::f32s::from_slice(simd, &centre[..lanes]);
    let high =
        S::f32s::from_slice(simd, &values[lanes..2 * lanes]) - S::f32s::from_slice(simd, &centre[lanes..2 * lanes]);
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let low = low.mul_add(factor, ROUNDER).bitcast::<S::i32s>() - ROUNDER.to_bits() as i32;
    let high = high.mul_add(factor, ROUNDER).bitcast::<S::i32s>() - ROUNDER.to_bits() as i32;
    low.saturating_narrow(high)
}

/// Adds the products of the coordinates in each lane. Bytes keep two sums to a lane, which may wrap on the way.
#[inline(always)]
pub fn add_products<S: Simd>(simd: S, precision: Precision, sums: S::i32s, row: S::i32s, columns: S::i32s) -> S::i32s {
    match precision {
        Precision::Words => sums + columns.bitcast::<S::i16s>().pairwise_dot_product(row.bitcast::<S::i16s>()),
        Precision::Bytes => {
            (sums.bitcast::<S::i16s>() + byte_products(simd, row.bitcast(), columns.bitcast())).bitcast()
        }
    }
}

/// Each lane's whole sum.
#[inline(always)]
pub fn totals<S: Simd>(simd: S, precision: Precision, sums: S::i32s) -> S::i32s {
    match precision {
        Precision::Words => sums,
        Precision::Bytes => sums.bitcast::<S::i16s>().pairwise_dot_product(S::i16s::splat(simd, 1)),
    }
}

/// x86 has one instruction for this, provided that one side is not negative.
#[inline(always)]
fn byte_products<S: Simd>(simd: S, positive: S::i8s, signed: S::i8s) -> S::i16s {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{_mm256_maddubs_epi16, _mm512_maddubs_epi16};

        use fearless_simd::{Avx2, Avx512, Level, i8x32, i8x64, i16x16, i16x32, kernel};
        kernel!(
            #[inline(always)]
            fn on_avx2(avx2: Avx2, a: i8x32<Avx2>, b: i8x32<Avx2>) -> i16x16<Avx2> {
                _mm256_maddubs_epi16(a.into(), b.into()).simd_into(avx2)
            }
        );
        kernel!(
            #[inline(always)]
            fn on_avx512(avx512: Avx512, a: i8x64<Avx512>, b: i8x64<Avx512>) -> i16x32<Avx512> {
                _mm512_maddubs_epi16(a.into(), b.into()).simd_into(avx512)
            }
        );
        let (a, b) = (positive.as_slice(), signed.as_slice());
        match simd.level() {
            Level::Avx2(own) => {
                return S::i16s::from_slice(
                    simd,
                    on_avx2(own, i8x32::from_slice(own, a), i8x32::from_slice(own, b)).as_slice(),
                );
            }
            Level::Avx512(own) => {
                return S::i16s::from_slice(
                    simd,
                    on_avx512(own, i8x64::from_slice(own, a), i8x64::from_slice(own, b)).as_slice(),
                );
            }
            _ => {}
        }
    }
    positive.pairwise_dot_product(signed)
}
