//! One point's view of one space.

use super::gather::Gathered;
use super::nearest::{group_minima, nearest};
use super::order::Sorter;
use super::perplexity::{Affinity, Weights, calibrate};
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
    /// A β even where too many points tie for nearest to reach the perplexity.
    pub tied_beta: bool,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            distances: self.distances || other.distances,

            inverses: self.inverses || other.inverses,
            nearest: self.nearest.max(other.nearest),
            ranks: self.ranks || other.ranks,
            perplexity: self.perplexity.or(other.perplexity),
            tied_beta: self.tied_beta || other.tied_beta,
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
    /// [`inverse_root`] of the squares, and empty unless it was asked for.
    pub inverses: Lanes,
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
        self.written(point, points, needs, |squares| drawn_squares(axes, point, squares));
    }

    /// Becomes the row whose squared distances `write` writes, for a kernel that has its own use for them on the way.
    pub fn written<T>(&mut self, point: usize, points: usize, needs: Needs, write: impl FnOnce(&mut [f64]) -> T) -> T {
        let result = write(self.squares.fit(points));
        self.derive(point, points, needs);
        result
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
        self.squares[point] = FAR;
        self.squares[points..].fill(FAR);
        let wanted = needs.nearest.max(needs.perplexity.map_or(0, |perplexity| perplexity.ceil() as usize));
        self.smallest_square =
            vectorized!(group_minima(&self.squares, self.minima.fit((8 * wanted).max(128).min(points))));
        if needs.distances {
            vectorized!(roots(&self.squares, self.distances.fit(points)));
        }
        self.inverses.fit(if needs.inverses { points } else { 0 });
        vectorized!(inverse_roots(&self.squares, &mut self.inverses));
        if let Some(perplexity) = needs.perplexity {
            self.affinity = calibrate(
                &self.squares,
                &self.minima,
                self.smallest_square,
                perplexity,
                needs.tied_beta,
                &mut self.gathered,
                &mut self.weights,
            );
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
    #[inline(always)]
    fn write<S: Simd>(simd: S, from: Viewpoint, squares: &mut [f64]) {
        for_lanes!(simd: S::f64s, x in from.axes[0], y in from.axes[1], z in from.axes[2] => out in squares; {
            from.square::<S>([x, y, z]).store_slice(out);
        });
    }
    vectorized!(write(Viewpoint::new(axes, point), squares));
}

/// One point of a layout, with the coordinates of all. An absent axis repeats the first one and is not counted.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub axes: [&'a [f64]; 3],
    pub own: [f64; 3],
    pub dimensions: usize,
}

impl<'a> Viewpoint<'a> {
    pub fn new(layout: &'a [Lanes], point: usize) -> Self {
        let axes = [0, 1, 2].map(|axis| &layout.get(axis).unwrap_or(&layout[0])[..]);
        Self { axes, own: axes.map(|axis| axis[point]), dimensions: layout.len() }
    }

    /// Products and sums are not fused, so that mirror-image pairs on a grid tie exactly.
    #[inline(always)]
    pub fn square<S: Simd>(&self, [x, y, z]: [S::f64s; 3]) -> S::f64s {
        let (x, y, z) = (x - self.own[0], y - self.own[1], z - self.own[2]);
        match self.dimensions {
            1 => x * x,
            2 => x * x + y * y,
            _ => x * x + y * y + z * z,
        }
    }
}

#[inline(always)]
fn inverse_roots<S: Simd>(simd: S, squares: &[f64], inverses: &mut [f64]) {
    for_lanes!(simd: S::f64s, square in squares => out in inverses; { inverse_root(simd, square).store_slice(out); });
}

#[inline(always)]
fn roots<S: Simd>(simd: S, squares: &[f64], distances: &mut [f64]) {
    for_lanes!(simd: S::f64s, square in squares => out in distances; {
        square.simd_lt(FAR).select(square, splat(simd, 0.0)).sqrt().store_slice(out);
    });
}
