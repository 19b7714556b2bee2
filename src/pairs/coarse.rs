//! A weighted row in float32. Its columns are only a sample, so more digits would buy nothing and cost thrice the time.

use super::squares::FAR;
use crate::sampling::{evenly, median};
use crate::simd::*;

/// The most points that a column can stand for.
pub(super) const MOST_COUNT: usize = i16::MAX as usize;
/// In units. Sums of larger excesses would overflow.
const MOST_EXCESS: f32 = 1e30;
/// A key leaves out these last bits of a float32. It keeps eleven, and spans 32 octaves.
const DROPPED_BITS: u32 = 12;
const FARTHEST_KEY: i32 = i16::MAX as i32 - 1;

#[derive(Default)]
pub struct Coarse {
    /// By how much each square exceeds the smallest, in units.
    excesses: Vec<f32>,
    /// A typical excess, so that a wild outlier leaves the others their digits.
    unit: f64,
    /// 0 at the point itself and in the padding.
    counts: Vec<f32>,
}

/// Sums over a row under a Gaussian, with x = rate × excess and w = count × e⁻ˣ.
pub struct GaussianSums {
    /// Σ w, Σ wx, Σ wx² and Σ wx³
    pub moments: [f64; 4],
    /// Σ w × the same column's excess in another row.
    pub beside: f64,
}

/// What one thread writes to while it counts ranks.
#[derive(Default)]
pub struct RankKeys {
    keys: Vec<i16>,
    counts: Vec<i16>,
}

impl Coarse {
    pub(super) fn set_counts(&mut self, counts: &[f64]) {
        self.counts.resize(counts.len(), 0.0);
        vectorized!(write_narrowly(counts, 0.0, 1.0, MOST_COUNT as f32, &mut self.counts));
    }

    /// Comes after the counts. The square in column `own` is [`FAR`]. Returns the smallest.
    pub(super) fn set_squares(&mut self, squares: &[f64], own: usize) -> f64 {
        let [smallest, largest] = vectorized!(extremes(squares));
        let mut some: Vec<f64> = evenly(squares, 7).map(|square| square.min(largest)).collect();
        let typical = median(&mut some);
        self.unit = (if typical > smallest { typical } else { largest } - smallest).max(1e-300);
        self.excesses.resize(squares.len(), 0.0);
        vectorized!(write_narrowly(squares, smallest, 1.0 / self.unit, MOST_EXCESS, &mut self.excesses));
        self.counts[own] = 0.0;
        smallest
    }

    /// The points whose squares exceed the smallest by no more than `excess`.
    pub(super) fn points_within(&self, excess: f64) -> f64 {
        vectorized!(count_within(self, (excess / self.unit) as f32))
    }

    /// `beside` has the same columns.
    pub fn sums_under(&self, rate: f64, beside: &Self) -> GaussianSums {
        let rate = (rate * self.unit).min(1e37) as f32;
        let [sum, first, second, third, other] = vectorized!(gaussian_sums(self, rate, &beside.excesses));
        GaussianSums { moments: [sum, first, second, third], beside: other * beside.unit }
    }

    /// For each column, about how many points are nearer. Of those that tie, the columns before its `place` count.
    pub(super) fn count_nearer(&self, columns_and_places: &[[usize; 2]], room: &mut RankKeys) -> Vec<u32> {
        room.keys.resize(self.counts.len(), 0);
        room.counts.resize(self.counts.len(), 0);
        let mut nearer = vec![0; columns_and_places.len()];
        let mut waiting: Vec<usize> = (0..nearer.len()).collect();
        // One set of keys serves all, unless some columns are tens of thousands of times nearer than others.
        while !waiting.is_empty() {
            let farthest = waiting.iter().map(|&at| self.excesses[columns_and_places[at][0]]).fold(0.0, f32::max);
            vectorized!(write_keys(self, farthest, room));
            for at in waiting.extract_if(.., |&mut at| room.keys[columns_and_places[at][0]] > i16::MIN) {
                nearer[at] = vectorized!(count_below_key(room, columns_and_places[at]));
            }
        }
        nearer
    }
}

/// The smallest square and the largest that is not [`FAR`].
#[inline(always)]
fn extremes<S: Simd>(simd: S, squares: &[f64]) -> [f64; 2] {
    let (first, second) = squares.split_at(squares.len() / 2);
    let mut smallest = splat(simd, FAR);
    let mut largest = splat(simd, 0.0);
    for_lanes!(simd: S::f64s, a in first, b in second; {
        smallest = smallest.min(a.min(b));
        largest = largest.max(only(a.simd_lt(FAR), a).max(only(b.simd_lt(FAR), b)));
    });
    [smallest.reduce_min(), largest.reduce_max()]
}

#[inline(always)]
fn write_narrowly<S: Simd>(simd: S, values: &[f64], shift: f64, factor: f64, most: f32, narrow: &mut [f32]) {
    for (values, narrow) in values.chunks_exact(S::f32s::LEN).zip(narrow.chunks_exact_mut(S::f32s::LEN)) {
        let (low, high) = values.split_at(S::f64s::LEN);
        let low = (S::f64s::from_slice(simd, low) - shift) * factor;
        let high = (S::f64s::from_slice(simd, high) - shift) * factor;
        low.narrow(high).min(most).store_slice(narrow);
    }
}

#[inline(always)]
fn count_within<S: Simd>(simd: S, row: &Coarse, limit: f32) -> f64 {
    let zero = S::f32s::splat(simd, 0.0);
    let mut sum = zero;
    for_lanes!(simd: S::f32s, excess in row.excesses, count in row.counts; {
        sum += excess.simd_le(limit).select(count, zero);
    });
    f64::from(sum.reduce_sum())
}

#[inline(always)]
fn gaussian_sums<S: Simd>(simd: S, row: &Coarse, rate: f32, beside: &[f32]) -> [f64; 5] {
    let [mut sum, mut first, mut second, mut third, mut other] = [S::f32s::splat(simd, 0.0); 5];
    for_lanes!(simd: S::f32s, excess in row.excesses, count in row.counts, beside in beside; {
        let x = (excess * rate).min(100.0);
        let weight = decay::<S>(x) * count;
        let once = weight * x;
        let twice = once * x;
        sum += weight;
        first += once;
        second += twice;
        third = twice.mul_add(x, third);
        other = weight.mul_add(beside, other);
    });
    [sum.reduce_sum(), first.reduce_sum(), second.reduce_sum(), third.reduce_sum(), other.reduce_sum()].map(f64::from)
}

/// e⁻ˣ to 1e-5, for x from 0 to 100. It is exactly 0 from 60 on, which keeps slow subnormals out of the sums.
#[inline(always)]
fn decay<S: Simd>(x: S::f32s) -> S::f32s {
    // A least-squares fit of (2ʳ − 1)/r on ±½.
    const C: [f32; 4] = [0.693122, 0.240237, 0.0559173, 0.00960046];
    /// Adding this leaves a float's nearest integer in the low bits of its mantissa.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x.mul_add(-std::f32::consts::LOG2_E, ROUNDER);
    let r = x.mul_sub(-std::f32::consts::LOG2_E, rounded - ROUNDER);
    let power = r.mul_add(C[3], C[2]).mul_add(r, C[1]).mul_add(r, C[0]).mul_add(r, 1.0);
    let is_felt: S::u32s = x.simd_lt(60.0).to_vector().bitcast();
    S::f32s::from_bits((power.to_bits() + (rounded.to_bits() << 23)) & is_felt)
}

/// The bits of an excess sort as it does. Those near to `farthest` fit in 16, and sixteen or more fill a vector.
#[inline(always)]
fn write_keys<S: Simd>(simd: S, row: &Coarse, farthest: f32, room: &mut RankKeys) {
    let offset = (farthest.to_bits() >> DROPPED_BITS) as i32 - FARTHEST_KEY;
    let lanes = S::i16s::LEN;
    for (excesses, keys) in row.excesses.chunks_exact(lanes).zip(room.keys.chunks_exact_mut(lanes)) {
        let (low, high) = excesses.split_at(lanes / 2);
        let low = (S::f32s::from_slice(simd, low).bitcast::<S::i32s>() >> DROPPED_BITS) - offset;
        let high = (S::f32s::from_slice(simd, high).bitcast::<S::i32s>() >> DROPPED_BITS) - offset;
        low.saturating_narrow(high).store_slice(keys);
    }
    for (counts, narrow) in row.counts.chunks_exact(lanes).zip(room.counts.chunks_exact_mut(lanes)) {
        let (low, high) = counts.split_at(lanes / 2);
        let low: S::i32s = S::f32s::from_slice(simd, low).to_int();
        let high: S::i32s = S::f32s::from_slice(simd, high).to_int();
        low.saturating_narrow(high).store_slice(narrow);
    }
}

#[inline(always)]
fn count_below_key<S: Simd>(simd: S, room: &RankKeys, [column, place]: [usize; 2]) -> u32 {
    let lanes = S::i16s::LEN;
    let lane_numbers = S::i16s::from_fn(simd, |lane| lane as i16);
    let own = S::i16s::splat(simd, room.keys[column]);
    let start = place.min(room.keys.len() - 1) / lanes * lanes;
    let end = start + lanes;
    // As an integer, a mask is −1 or 0. So the middle limit is one more before the place, and the sum counts down.
    let middle = own - lane_numbers.simd_lt((place - start) as i16).to_vector();
    let mut sum = S::i32s::splat(simd, 0);
    for (columns, limit) in [(0..start, own + 1), (start..end, middle), (end..room.keys.len(), own)] {
        for_lanes!(simd: S::i16s, key in room.keys[columns.clone()], count in room.counts[columns]; {
            sum += key.simd_lt(limit).to_vector().pairwise_dot_product(count);
        });
    }
    sum.reduce_sum().unsigned_abs()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Squares of any size, with ties if they have few `levels`, and their counts. The point itself is in column 3,
    /// and an odd seed puts a wild outlier in column 5.
    fn random_row(seed: u64, levels: u32) -> (Coarse, Lanes, Lanes) {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = 10f64.powi(random.i32(-60..60));
        let mut squares = Lanes::padded((0..300).map(|_| size * f64::from(5 + random.u32(..levels)).powi(2)), FAR);
        let mut counts = Lanes::padded((0..300).map(|_| f64::from(random.u16(1..3000))), 0.0);
        squares[3] = FAR;
        if seed % 2 == 1 {
            squares[5] *= 1e70;
        }
        let mut coarse = Coarse::default();
        coarse.set_counts(&counts);
        let smallest = coarse.set_squares(&squares, 3);
        assert_eq!(smallest, squares.iter().copied().fold(FAR, f64::min));
        counts[3] = 0.0;
        (coarse, Lanes::padded(squares.iter().map(|square| square - smallest), 0.0), counts)
    }

    #[test]
    fn sums_under_a_gaussian_match_the_plain_formula() {
        for seed in 0..20 {
            let (row, excesses, counts) = random_row(seed, 10_000);
            let (other, beside, _) = random_row(2 * seed + 100, 10_000);
            let rate = 2f64.powi(seed as i32 - 9) / row.unit;
            let mut expected = [0.0; 5];
            for column in (0..300).filter(|&column| column != 3) {
                let x = rate * excesses[column];
                for (sum, factor) in expected.iter_mut().zip([1.0, x, x * x, x * x * x, beside[column]]) {
                    *sum += counts[column] * (-x).exp() * factor;
                }
            }
            let sums = row.sums_under(rate, &other);
            for (found, expected) in sums.moments.into_iter().chain([sums.beside]).zip(expected) {
                assert!((found - expected).abs() <= 2e-5 * expected, "seed {seed}: {found} for {expected}");
            }
        }
    }

    #[test]
    fn nearer_points_are_counted_with_the_ties_before_a_place() {
        for (seed, levels) in [(0, 1), (1, 2), (2, 30), (3, 500)] {
            let (row, excesses, counts) = random_row(seed, levels);
            let wanted: Vec<[usize; 2]> = (4..300).map(|column| [column, column * 7 % (column + 1)]).collect();
            for (&[own, place], found) in wanted.iter().zip(row.count_nearer(&wanted, &mut RankKeys::default())) {
                let is_nearer = |&column: &usize| (excesses[column], column) < (excesses[own], place);
                assert_eq!(f64::from(found), (0..300).filter(is_nearer).map(|column| counts[column]).sum::<f64>());
            }
            let tied = (0..300).filter(|&column| excesses[column] == 0.0).map(|column| counts[column]);
            assert_eq!(row.points_within(0.0), tied.sum::<f64>());
        }
    }
}
