//! One point's view of one space.

use super::nearest::{Gathered, group_minima, nearest};
use super::order::Sorter;
use super::perplexity::{Affinity, calibrate};
use crate::simd::*;

/// The squared distance that stands for the point itself and for padding. It is finite so that 0 × FAR is 0.
pub const FAR: f64 = f64::MAX;

/// What is wanted of a row besides its squared distances and the smallest of them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    pub distances: bool,
    pub inverses: bool,
    pub nearest: usize,
    pub ranks: bool,
    pub perplexity: Option<f64>,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            distances: self.distances || other.distances,
            inverses: self.inverses || other.inverses,
            nearest: self.nearest.max(other.nearest),
            ranks: self.ranks || other.ranks,
            perplexity: self.perplexity.or(other.perplexity),
        }
    }
}

/// A point's distances to all points, and whatever [`Needs`] asked to derive from them. The rest is stale.
#[derive(Default)]
pub struct Row {
    pub point: usize,
    pub points: usize,
    /// [`FAR`] at the point itself and in the padding.
    pub squares: Lanes,
    pub smallest_square: f64,
    /// 0 at the point itself and in the padding, which therefore drop out of sums.
    pub distances: Lanes,
    /// 1/distance, and 0 where the distance is 0.
    pub inverses: Lanes,
    /// Nearest first. Ties go to the earlier row.
    pub nearest: Vec<u32>,
    /// Every other point, nearest first.
    pub order: Vec<u32>,
    pub affinity: Affinity,
    /// exp(−β(d² − smallest d²)), to be divided by the affinity's sum.
    pub weights: Lanes,
    minima: Lanes,
    gathered: Gathered,
    sorter: Sorter,
}

impl Row {
    /// Becomes the row of `point` in a layout.
    pub fn draw(&mut self, axes: &[Lanes], point: usize, points: usize, needs: Needs) {
        self.squares.fit(points);
        // One loop hides the squares behind the square roots, which are slow.
        let rooted = needs.distances && !needs.inverses;
        if rooted {
            self.distances.fit(points);
            vectorized!(layout_row::<true>(axes, point, &mut self.squares, &mut self.distances));
            self.distances[points..].fill(0.0);
        } else {
            drawn_squares(axes, point, &mut self.squares);
        }
        self.derive(point, points, Needs { distances: needs.distances && !rooted, ..needs });
    }

    /// Becomes the row with the given squared distances while `visit` runs.
    pub(super) fn lend(
        &mut self,
        point: usize,
        points: usize,
        squares: &mut Lanes,
        needs: Needs,
        visit: impl FnOnce(&Row),
    ) {
        std::mem::swap(&mut self.squares, squares);
        self.derive(point, points, needs);
        visit(self);
        std::mem::swap(&mut self.squares, squares);
    }

    fn derive(&mut self, point: usize, points: usize, needs: Needs) {
        (self.point, self.points) = (point, points);
        if needs.distances || needs.inverses {
            self.blank(0.0);
            self.distances.fit(points);
            if needs.inverses {
                vectorized!(roots_and_inverses(&self.squares, &mut self.distances, self.inverses.fit(points)));
            } else {
                vectorized!(roots(&self.squares, &mut self.distances));
            }
        }
        self.blank(FAR);
        let wanted = needs.nearest.max(needs.perplexity.map_or(0, |perplexity| perplexity.ceil() as usize));
        self.minima.fit((8 * wanted).max(128).min(points));
        self.smallest_square = vectorized!(group_minima(&self.squares, &mut self.minima));
        if let Some(perplexity) = needs.perplexity {
            let weights = self.weights.fit(points);
            self.affinity =
                calibrate(&self.squares, &self.minima, self.smallest_square, perplexity, &mut self.gathered, weights);
        }
        if needs.ranks {
            self.sorter.sort(&self.squares[..points], point, &mut self.order);
            self.nearest.clear();
            self.nearest.extend(&self.order[..needs.nearest]);
        } else if needs.nearest > 0 {
            nearest(&self.squares, &mut self.minima, needs.nearest, &mut self.gathered, &mut self.nearest);
        }
    }

    /// The distance to the last of the nearest points.
    pub fn radius(&self) -> f64 {
        self.nearest.last().map_or(0.0, |&last| self.squares[last as usize].sqrt())
    }

    fn blank(&mut self, value: f64) {
        self.squares[self.point] = value;
        self.squares[self.points..].fill(value);
    }
}

/// Writes the squared distances from `point` in a layout. The padding is arbitrary.
pub fn drawn_squares(axes: &[Lanes], point: usize, squares: &mut [f64]) {
    vectorized!(layout_row::<false>(axes, point, squares, &mut []));
}

/// Products and sums are not fused, so that mirror-image pairs on a grid tie exactly.
#[inline(always)]
fn layout_row<S: Simd, const ROOTS: bool>(
    simd: S,
    axes: &[Lanes],
    point: usize,
    squares: &mut [f64],
    distances: &mut [f64],
) {
    let lanes = S::f64s::LEN;
    // An absent axis repeats the first one and is then left out of the sum.
    let [x, y, z] = [0, 1, 2].map(|axis| &axes.get(axis).unwrap_or(&axes[0])[..]);
    let (own, dimensions) = ([x[point], y[point], z[point]], axes.len());
    let mut distances = distances.chunks_exact_mut(lanes);
    for_lanes!(simd: S::f64s, x in x, y in y, z in z => out in squares; {
        let mut square = (x - own[0]) * (x - own[0]);
        if dimensions > 1 {
            square += (y - own[1]) * (y - own[1]);
        }
        if dimensions > 2 {
            square += (z - own[2]) * (z - own[2]);
        }
        square.store_slice(out);
        if ROOTS && let Some(out) = distances.next() {
            square.sqrt().store_slice(out);
        }
    });
}

#[inline(always)]
fn roots<S: Simd>(simd: S, squares: &[f64], distances: &mut [f64]) {
    for_lanes!(simd: S::f64s, square in squares => out in distances; { square.sqrt().store_slice(out); });
}

#[inline(always)]
fn roots_and_inverses<S: Simd>(simd: S, squares: &[f64], distances: &mut [f64], inverses: &mut [f64]) {
    for_lanes!(simd: S::f64s, square in squares => distances in distances, inverses in inverses; {
        let distance = square.sqrt();
        distance.store_slice(distances);
        distance.simd_gt(0.0).select(distance.recip(), distance).store_slice(inverses);
    });
}
