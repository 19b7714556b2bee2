//! Every point's nearest neighbours in a layout, without visiting every pair.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::curve::nested_order;
use super::layout_tree::{LEAF, LayoutTree};
use super::parallel::in_parallel;
use super::squares::Viewpoint;
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::*;

/// Points that one thread takes in a row, each starting from the neighbours of the last.
const RUN: usize = 1024;
/// The order is sorted down to so few points that each is near to the last.
const FINEST: usize = 8;
/// More candidates than this are quicker to sort than to rank.
const MOST_RANKED: usize = 96;

/// Per point, its `k` nearest and the mean distance to them. As in a whole row, ties go to the earlier point.
pub fn drawn_neighbours(axes: &[Lanes], points: usize, k: usize, progress: &Progress) -> Result<(Vec<u32>, Vec<f64>)> {
    let place = |point: usize| std::array::from_fn(|axis| axes.get(axis).map_or(0.0, |axis| axis[point]));
    let tree = LayoutTree::new(axes, nested_order(points, place, FINEST));
    let found = Mutex::new((vec![0; points * k], vec![0.0; points]));
    let search_run = |search: &mut Search, run: usize| {
        let places = run * RUN..points.min((run + 1) * RUN);
        vectorized!(search_all(search, &tree, places.clone(), k));
        let (neighbours, radii) = &mut *found.lock().unwrap_or_else(PoisonError::into_inner);
        for ((&point, nearest), &radius) in
            tree.order[places.clone()].iter().zip(search.lists.chunks(k)).zip(&search.radii)
        {
            neighbours[point as usize * k..][..k].copy_from_slice(nearest);
            radii[point as usize] = radius;
        }
        progress.advance(places.len())
    };
    in_parallel(points.div_ceil(RUN), Search::default, search_run)?;
    Ok(found.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// One value per point, from the point and its `k` nearest.
pub fn map_drawn_neighbours<T: Send>(
    axes: &[Lanes],
    points: usize,
    k: usize,
    progress: &Progress,
    value: impl Fn(u32, &[u32]) -> T + Sync,
) -> Result<Vec<T>> {
    let (neighbours, _) = drawn_neighbours(axes, points, k, progress)?;
    Ok(neighbours.par_chunks(k).zip(0..points as u32).map(|(nearest, point)| value(point, nearest)).collect())
}

/// What one thread writes to. A place is an index into the tree's order.
#[derive(Default)]
struct Search {
    /// The candidates. Past `len` is room to write a leaf.
    len: usize,
    squares: Vec<f64>,
    places: Vec<u64>,
    /// The `k + 1` nearest to the last point's spot, by their squares and places.
    nearest: Vec<(f64, u32)>,
    leaves: Vec<u32>,
    /// The results of the run.
    lists: Vec<u32>,
    radii: Vec<f64>,
}

#[inline(always)]
fn search_all<S: Simd>(simd: S, search: &mut Search, tree: &LayoutTree, places: std::ops::Range<usize>, k: usize) {
    search.squares.resize(4 * k + 3 * LEAF, 0.0);
    search.places.resize(4 * k + 3 * LEAF, 0);
    search.nearest.clear();
    search.lists.clear();
    search.radii.clear();
    for place in places {
        // Points on one spot, of which there can be thousands, have the same nearest.
        if search.nearest.is_empty() || tree.axes.iter().any(|axis| axis[place] != axis[place - 1]) {
            search.find_nearest(simd, tree, place, k);
        }
        let mut total = 0.0;
        for &(square, other) in search.nearest.iter().filter(|&&(_, other)| other as usize != place).take(k) {
            search.lists.push(tree.order[other as usize]);
            total += square.sqrt();
        }
        search.radii.push(total / k as f64);
    }
}

impl Search {
    #[inline(always)]
    fn find_nearest<S: Simd>(&mut self, simd: S, tree: &LayoutTree, place: usize, k: usize) {
        let from = Viewpoint::new(&tree.axes, place);
        let mut bound = self.first_bound(tree, place, k);
        tree.leaves_within(simd, from.own, bound, &mut self.leaves);
        // Its own leaf and those beside it go first, so that a loose bound soon tightens.
        let own = self.leaves.partition_point(|&leaf| (leaf as usize) < place / LEAF);
        self.leaves.rotate_left(own);
        self.len = 0;
        for at in 0..self.leaves.len() {
            self.scan(simd, &from, self.leaves[at] as usize, bound);
            if self.len + 2 * LEAF > self.squares.len() {
                bound = self.keep_nearest(tree, k + 1);
            }
        }
        if self.len > MOST_RANKED || !self.rank(simd) {
            self.keep_nearest(tree, k + 1);
            self.nearest.clear();
            self.nearest.extend((0..=k).map(|at| (self.squares[at], self.places[at] as u32)));
        }
        self.nearest.truncate(k + 1);
    }

    /// A square within which `k` others lie: those beside it in the order, or those nearest to the last point.
    #[inline(always)]
    fn first_bound(&self, tree: &LayoutTree, place: usize, k: usize) -> f64 {
        let farther = |most: f64, other: usize| most.max(tree.square(place, other));
        let beside = || {
            let start = place.saturating_sub(k / 2).min(tree.order.len() - k - 1);
            (start..=start + k).fold(0.0, farther)
        };
        let Some(&(last_square, _)) = self.nearest.last() else { return beside() };
        let step = tree.square(place, place - 1);
        let bound = self.nearest.iter().map(|&(_, other)| other as usize).fold(0.0, farther);
        if step > last_square { bound.min(beside()) } else { bound }
    }

    /// Adds the points of a leaf that are within the bound, the point itself too.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, from: &Viewpoint, leaf: usize, bound: f64) {
        let lanes = S::f64s::LEN;
        let [xs, ys, zs] = from.axes.map(|axis| &axis[leaf * LEAF..][..LEAF]);
        let mut places = S::u64s::from_fn(simd, |lane| lane as u64) + (leaf * LEAF) as u64;
        let mut len = self.len;
        for_lanes!(simd: S::f64s, x in xs, y in ys, z in zs; {
            let square = from.square([x, y, z]);
            let is_near = square.simd_le(bound);
            square.compress(is_near).store_slice(&mut self.squares[len..len + lanes]);
            places.compress(is_near).store_slice(&mut self.places[len..len + lanes]);
            len += is_near.to_bitmask().count_ones() as usize;
            places += lanes as u64;
        });
        self.len = len;
    }

    /// Leaves so many of the nearest candidates, in order, and returns the last one's square.
    fn keep_nearest(&mut self, tree: &LayoutTree, count: usize) -> f64 {
        // Squares are not negative, so their bits sort as they do.
        let key = |(square, &place): (&f64, &u64)| {
            u128::from(square.to_bits()) << 64 | u128::from(tree.order[place as usize]) << 32 | u128::from(place)
        };
        let mut keys: Vec<u128> = self.squares[..self.len].iter().zip(&self.places).map(key).collect();
        keys.select_nth_unstable(count - 1);
        keys[..count].sort_unstable();
        for (at, &key) in keys[..count].iter().enumerate() {
            self.squares[at] = f64::from_bits((key >> 64) as u64);
            self.places[at] = u64::from(key as u32);
        }
        self.len = count;
        self.squares[count - 1]
    }

    /// Sorts the candidates into `nearest` by counting those nearer than each, which has no branches. Ties defeat it.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S) -> bool {
        const TOGETHER: usize = 2;
        let lanes = S::f64s::LEN;
        self.nearest.clear();
        self.nearest.resize(self.len, (0.0, 0));
        let mut ranks = [0; MOST_RANKED];
        for first in (0..self.len).step_by(TOGETHER * lanes) {
            let ours: [S::f64s; TOGETHER] = [
                S::f64s::from_slice(simd, &self.squares[first..][..lanes]),
                S::f64s::from_slice(simd, &self.squares[first + lanes..][..lanes]),
            ];
            let mut counts = [S::i64s::splat(simd, 0); TOGETHER];
            for &square in &self.squares[..self.len] {
                for (count, ours) in counts.iter_mut().zip(ours) {
                    *count -= ours.simd_gt(square).to_vector();
                }
            }
            counts[0].store_slice(&mut ranks[first..][..lanes]);
            counts[1].store_slice(&mut ranks[first + lanes..][..lanes]);
        }
        let mut sum = 0;
        for (at, &rank) in ranks[..self.len].iter().enumerate() {
            self.nearest[rank as usize] = (self.squares[at], self.places[at] as u32);
            sum += rank as usize;
        }
        2 * sum == self.len * (self.len - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_sorting_every_row_finds() {
        // Coarse grids are full of ties and copies, and the cubes leave a dense core with sparse outskirts.
        let cases =
            [(5, 2, 4, 3), (700, 1, 20, 40), (1100, 2, 7, 9), (900, 3, 200, 1000), (400, 2, 3, 0), (2100, 2, 20, 9999)];
        for (points, dimensions, k, grid) in cases {
            let mut random = fastrand::Rng::with_seed(points as u64);
            let mut axis = || Lanes::padded((0..points).map(|_| f64::from(random.i32(-grid..=grid)).powi(3)), 0.0);
            let axes: Vec<Lanes> = (0..dimensions).map(|_| axis()).collect();
            let found = map_drawn_neighbours(&axes, points, k, &Progress::new(), |_, near| near.to_vec()).unwrap();
            for (point, found) in found.iter().enumerate() {
                let square = |other: usize| axes.iter().map(|axis| (axis[point] - axis[other]).powi(2)).sum::<f64>();
                let mut others: Vec<u32> = (0..points as u32).filter(|&other| other as usize != point).collect();
                others.sort_by(|&a, &b| square(a as usize).total_cmp(&square(b as usize)));
                assert_eq!(found[..], others[..k], "point {point} of {points}");
            }
        }
    }
}
