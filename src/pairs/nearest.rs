//! Finding a row's nearest points, and the ranks of a few, without sorting it.

use super::gather::{Gathered, count_up_to, share_up_to};
use super::row::{FAR, Row};
use crate::simd::*;

/// Deals the squares out among the entries of `minima`, each of which keeps its smallest. With many more groups
/// than neighbours wanted, the minima are nearly the row's smallest values. Returns the smallest of all.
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
    let bound = f64::from_bits(bound);
    let key = |(square, index): (&f64, u32)| (u128::from(square.to_bits()) << 32) | u128::from(index);
    // Copies of a point can tie in their thousands, and only the first few can be among the nearest.
    let is_tied = count_up_to(minima, bound) > k + 2;
    gathered.gather(squares, if is_tied { bound.next_down() } else { bound });
    let mut keys: Vec<u128> = gathered.values().iter().zip(gathered.indices().iter().copied()).map(key).collect();
    if is_tied {
        keys.extend(
            squares.iter().zip(0..).filter(|entry| *entry.0 == bound).take(k.saturating_sub(keys.len())).map(key),
        );
    }
    if keys.len() > 2 * k {
        keys.select_nth_unstable(k);
        keys.truncate(k);
    }
    keys.sort_unstable();
    nearest.clear();
    nearest.extend(keys.iter().take(k).map(|&key| key as u32));
}

impl Row {
    /// Writes each other point's place in the full order, from 0.
    pub fn write_ranks(&self, ranks: &mut Vec<u32>) {
        ranks.resize(self.points, 0);
        self.order.iter().zip(0..).for_each(|(&point, rank)| ranks[point as usize] = rank);
    }

    /// Appends the rank of each of `others` in this row, from 1. Ties go to the earlier row.
    pub fn push_ranks(&self, others: &[u32], gathered: &mut Gathered, ranks: &mut Vec<u32>) {
        let key = |point: u32| (self.squares[point as usize].to_bits(), point);
        let first = ranks.len();
        ranks.extend(
            others.iter().map(|&other| self.nearest.partition_point(|&point| key(point) < key(other)) as u32 + 1),
        );
        // The rest are counted, the farthest first. Once most of the row lies beyond them, it is dropped.
        let is_far = |&at: &usize| ranks[first + at] as usize > self.nearest.len();
        let mut far: Vec<u64> =
            (0..others.len()).filter(is_far).map(|at| (!key(others[at]).0 >> 16 << 16) | at as u64).collect();
        far.sort_unstable();
        let far: Vec<usize> = far.into_iter().map(|entry| usize::from(entry as u16)).collect();
        let mut is_gathered = false;
        for (group, left) in far.chunks(TOGETHER).zip((1..=far.len().div_ceil(TOGETHER)).rev()) {
            let members: [u32; TOGETHER] = std::array::from_fn(|member| others[group[member.min(group.len() - 1)]]);
            let squares = members.map(|other| self.squares[other as usize]);
            // The keys that sorted them lack their last bits.
            let farthest = squares[0] * (1.0 + 1e-9) + f64::MIN_POSITIVE;
            if !is_gathered && left > 1 && share_up_to(&self.squares, farthest) < 0.2 {
                gathered.gather(&self.squares, farthest);
                is_gathered = true;
            }
            let place = |other: u32| {
                if is_gathered { gathered.indices().partition_point(|&index| index < other) } else { other as usize }
            };
            let counts = vectorized!(count_closer(
                if is_gathered { gathered.values() } else { &self.squares },
                members.map(place)
            ));
            group.iter().zip(counts).for_each(|(&at, closer)| ranks[first + at] = closer as u32 + 1);
        }
    }
}

/// Ranks that are counted in one pass over a row.
const TOGETHER: usize = 7;

/// For each place, how many values are below the one there, or equal to it and before it.
#[inline(always)]
fn count_closer<S: Simd>(simd: S, values: &[f64], places: [usize; TOGETHER]) -> [usize; TOGETHER] {
    let (owns, splits) = (places.map(|place| values[place]), places.map(|place| place - place % PADDING));
    let mut ends = splits;
    ends.sort_unstable();
    let (mut counts, mut start) = ([S::i64s::splat(simd, 0); TOGETHER], 0);
    // Before its own block a place also counts the values equal to its own, so its limit changes there.
    for end in ends.into_iter().chain([values.len()]) {
        let limits: [f64; TOGETHER] =
            std::array::from_fn(|member| if start < splits[member] { owns[member].next_up() } else { owns[member] });
        for_lanes!(simd: S::f64s, value in values[start..end]; {
            for (count, limit) in counts.iter_mut().zip(limits) {
                *count = value.simd_lt(limit).select(*count + 1, *count);
            }
        });
        start = end;
    }
    let mut closer = [0; TOGETHER];
    for (member, closer) in closer.iter_mut().enumerate() {
        let tied_nearby = values[splits[member]..places[member]].iter().filter(|&&value| value == owns[member]).count();
        *closer = counts[member].reduce_sum() as usize + tied_nearby;
    }
    closer
}
