//! One point's view of one space.

use super::gather::Gathered;
use super::nearest::{ group_minima, nearest, smallest};
use super::order::Sorter;
use super::perplexity::{Affinity, Weights, calibrate};
use crate::simd::*;

/// The squared distance that stands for the point itself and for padding. It is finite so that 0 × FAR is 0.
pub const FAR: f64 = f64::MAX;

/// What is wanted of a row besides its squared distances and the smallest of them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    pub distances: bool,
    
    pub nearest: usize,
    pub ranks: bool,
    pub perplexity: Option<f64>,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            distances: self.distances || other.distances,
            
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
    /// Nearest first. Ties go to the earlier row.
    pub nearest: Vec<u32>,
    /// Every other point, nearest first.
    pub order: Vec<u32>,
    pub affinity: Affinity,
    pub(super) weights: Weights,
minima: Lanes,
    gathered: Gathered,
    sorter: Sorter,
}

impl Row {
    /// Becomes the row of `point` in a layout.
    pub fn draw(&mut self, axes: &[Lanes], point: usize, points: usize, needs: Needs) {
        self.begin(point, points, needs);
        self.squares.fit(points);
        // A piece at a time, so that its minima are taken while it is in the fastest cache.
        let piece = self.minima.len() * (2048 / self.minima.len()).max(1);
        for first in (0..self.squares.len()).step_by(piece) {
            let (end, squares) = ((first + piece).min(self.squares.len()), &mut self.squares[..]);
            vectorized!(layout_row(axes, point, first, &mut squares[first..end]));
            squares[point] = FAR;
            squares[points.min(end)..end].fill(FAR);
            vectorized!(group_minima(&squares[first..end], &mut self.minima));
        }
        self.derive(needs);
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
        self.begin(point, points, needs);
        self.squares[point] = FAR;
        self.squares[points..].fill(FAR);
        vectorized!(group_minima(&self.squares, &mut self.minima));
        self.derive(needs);
        visit(self);
        std::mem::swap(&mut self.squares, squares);
    }

    fn begin(&mut self, point: usize, points: usize, needs: Needs) {
        (self.point, self.points) = (point, points);
        let wanted = needs.nearest.max(needs.perplexity.map_or(0, |perplexity| perplexity.ceil() as usize));
        self.minima.fit((8 * wanted).max(128).min(points)).fill(FAR);
    }

    fn derive(&mut self, needs: Needs) {
        let (point, points) = (self.point, self.points);
        self.smallest_square = vectorized!(smallest(&self.minima));
        if needs.distances {
            vectorized!(roots(&self.squares, self.distances.fit(points)));
        }
        if let Some(perplexity) = needs.perplexity {
            self.affinity = calibrate(&self.squares, &self.minima, self.smallest_square, perplexity, &mut self.gathered, &mut self.weights);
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

    /// The mean of `values` under the row's neighbour probabilities.
    pub fn expected(&self, values: &[f64]) -> f64 {
        self.weights.dot(values) / self.affinity.sum
    }
}

/// Writes the squared distances from `point` in a layout. The padding is arbitrary.
pub fn drawn_squares(axes: &[Lanes], point: usize, squares: &mut [f64]) {
    vectorized!(layout_row(axes, point, 0, squares));
}

/// Products and sums are not fused, so that mirror-image pairs on a grid tie exactly.
#[inline(always)]
fn layout_row<S: Simd>(simd: S, axes: &[Lanes], point: usize, first: usize, squares: &mut [f64]) {
    // An absent axis repeats the first one and is then left out of the sum.
    let [x, y, z] = [0, 1, 2].map(|axis| &axes.get(axis).unwrap_or(&axes[0])[..]);
    let (own, dimensions) = ([x[point], y[point], z[point]], axes.len());
    for_lanes!(simd: S::f64s, x in x[first..], y in y[first..], z in z[first..] => out in squares; {
        let mut square = (x - own[0]) * (x - own[0]);
        if dimensions > 1 {
            square += (y - own[1]) * (y - own[1]);
        }
        if dimensions > 2 {
            square += (z - own[2]) * (z - own[2]);
        }
        square.store_slice(out);
    });
}

#[inline(always)]
fn roots<S: Simd>(simd: S, squares: &[f64], distances: &mut [f64]) {
    for_lanes!(simd: S::f64s, square in squares => out in distances; {
        square.simd_lt(FAR).select(square, splat(simd, 0.0)).sqrt().store_slice(out);
    });
}
