//! Finding a row's nearest points, and the ranks of a few, without sorting it.

use super::row::{FAR, Row};
use crate::simd::*;

/// The entries of a row that passed a test, each with a companion value, padded to whole vectors.
#[derive(Default)]
pub struct Gathered {
    values: Lanes,
    companions: Lanes,
    len: usize,
}

impl Gathered {
    /// Padded with [`FAR`].
    pub fn values(&self) -> &[f64] {
        &self.values[..self.len.next_multiple_of(PADDING)]
    }

    /// Padded with 0.
    pub fn companions(&self) -> &[f64] {
        &self.companions[..self.len.next_multiple_of(PADDING)]
    }
}

/// Keeps the `values` up to `limit`, each with the entry of `companions` at the same place.
pub fn gather_pairs(values: &[f64], companions: &[f64], limit: f64, into: &mut Gathered) {
    vectorized!(gather::<false>(values, companions, limit, into));
}

/// Keeps the `values` up to `limit`, each with its index.
pub(super) fn gather_indexed(values: &[f64], limit: f64, into: &mut Gathered) {
    vectorized!(gather::<true>(values, values, limit, into));
}

#[inline(always)]
fn gather<S: Simd, const INDEXED: bool>(simd: S, values: &[f64], companions: &[f64], limit: f64, into: &mut Gathered) {
    let (lanes, limit) = (S::f64s::LEN, limit.min(FAR.next_down()));
    let kept_values = &mut into.values.fit(values.len() + PADDING)[..];
    let kept_companions = &mut into.companions.fit(values.len() + PADDING)[..];
    let mut index = S::f64s::from_slice(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0][..lanes]);
    let mut len = 0;
    for_lanes!(simd: S::f64s, value in values, companion in companions; {
        let keep = value.simd_le(limit);
        value.compress(keep).store_slice(&mut kept_values[len..len + lanes]);
        if INDEXED { index } else { companion }.compress(keep).store_slice(&mut kept_companions[len..len + lanes]);
        len += keep.to_bitmask().count_ones() as usize;
        index += lanes as f64;
    });
    kept_values[len..len + PADDING].fill(FAR);
    kept_companions[len..len + PADDING].fill(0.0);
    into.len = len;
}

/// Deals the row out among the entries of `minima`, keeps each one's smallest, and returns the smallest of all.
/// With many more groups than neighbours wanted, the minima are nearly the row's smallest values.
#[inline(always)]
pub(super) fn group_minima<S: Simd>(simd: S, squares: &[f64], minima: &mut [f64]) -> f64 {
    minima.fill(FAR);
    for piece in squares.chunks(minima.len()) {
        for_lanes!(simd: S::f64s, square in piece => least in minima; {
            square.min(S::f64s::from_slice(simd, least)).store_slice(least);
        });
    }
    let mut smallest = splat(simd, FAR);
    for_lanes!(simd: S::f64s, least in minima; { smallest = smallest.min(least); });
    smallest.reduce_min()
}

/// The `k` nearest points. At least `k` points lie within the k-th smallest group minimum.
pub(super) fn nearest(squares: &[f64], minima: &mut [f64], k: usize, gathered: &mut Gathered, nearest: &mut Vec<u32>) {
    // Squares are not negative, so their bits sort as they do.
    let bound = *bytemuck::cast_slice_mut::<f64, u64>(minima).select_nth_unstable(k - 1).1;
    gather_indexed(squares, f64::from_bits(bound), gathered);
    nearest.clear();
    nearest.extend(gathered.companions[..gathered.len].iter().map(|&index| index as u32));
    let key = |&point: &u32| (u128::from(squares[point as usize].to_bits()) << 32) | u128::from(point);
    if nearest.len() > 2 * k {
        nearest.select_nth_unstable_by_key(k, key);
        nearest.truncate(k);
    }
    nearest.sort_unstable_by_key(key);
    nearest.truncate(k);
}

impl Row {
    /// Writes each other point's place in the full order, from 0.
    pub fn write_ranks(&self, ranks: &mut Vec<u32>) {
        ranks.resize(self.points, 0);
        self.order.iter().zip(0..).for_each(|(&point, rank)| ranks[point as usize] = rank);
    }

    /// Appends the rank of each of `others` in this row, from 1. Ties go to the earlier row.
    pub fn push_ranks(&self, others: &[u32], gathered: &mut Gathered, ranks: &mut Vec<u32>) {
        let square = |other: u32| self.squares[other as usize];
        let known = self.nearest.last().map_or(-1.0, |&last| square(last));
        let farthest = others.iter().map(|&other| square(other)).fold(0.0, f64::max);
        if farthest >= known {
            gather_indexed(&self.squares, farthest, gathered);
        }
        ranks.extend(others.iter().map(|&other| {
            let key = (square(other), other);
            let closer = if key.0 < known {
                self.nearest.partition_point(|&point| (square(point), point) < key)
            } else {
                let place = gathered.companions[..gathered.len].partition_point(|&index| index < f64::from(other));
                vectorized!(count_closer(gathered.values(), place))
            };
            closer as u32 + 1
        }));
    }
}

/// How many values are below the one at `place`, or equal to it and before it.
#[inline(always)]
fn count_closer<S: Simd>(simd: S, values: &[f64], place: usize) -> usize {
    let (own, split) = (values[place], place - place % PADDING);
    let tied_nearby = values[split..place].iter().filter(|&&value| value == own).count();
    tied_nearby + count_below(simd, &values[..split], own.next_up()) + count_below(simd, &values[split..], own)
}

#[inline(always)]
fn count_below<S: Simd>(simd: S, values: &[f64], limit: f64) -> usize {
    let mut counts = [S::i64s::splat(simd, 0); 4];
    for four in values.chunks_exact(4 * S::f64s::LEN) {
        for (count, values) in counts.iter_mut().zip(four.chunks_exact(S::f64s::LEN)) {
            *count = S::f64s::from_slice(simd, values).simd_lt(limit).select(*count + 1, *count);
        }
    }
    (counts[0] + counts[1] + counts[2] + counts[3]).reduce_sum() as usize
}
