//! One point's view of one space.

use std::sync::Arc;

use super::columns::Columns;
use super::gather::Gathered;
use super::nearest::{group_minima, nearest};
use super::order::Sorter;
use super::perplexity::{Affinity, Pairs, Weights, calibrate};
use super::squares::{FAR, drawn_squares};
use crate::simd::*;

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
///
/// A weighted row has only some columns. Its points are then numbered by their columns, and there are that many.
#[derive(Default)]
pub struct Row {
    pub point: usize,
    pub points: usize,
    /// `None` in a whole row.
    pub columns: Option<Arc<Columns>>,
    /// How many points each of those columns stands for.
    pub(super) counts: Lanes,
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
    /// Makes the rows that follow weighted, or whole.
    pub fn look_at(&mut self, columns: Option<&Arc<Columns>>) {
        self.columns = columns.cloned();
        if let Some(columns) = columns {
            self.counts.fit(columns.counts.len()).copy_from_slice(&columns.counts);
        }
    }

    /// How many points each column of a weighted row stands for. They are whole numbers.
    pub fn counts(&self) -> Option<&[f64]> {
        self.columns.as_ref().map(|_| &self.counts[..])
    }

    /// The number of points in the data.
    pub fn all_points(&self) -> usize {
        self.columns.as_ref().map_or(self.points, |columns| columns.all_points)
    }

    pub fn point_in(&self, column: u32) -> u32 {
        self.columns.as_ref().map_or(column, |columns| columns.points[column as usize])
    }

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
        self.point = point;
        self.points = points;
        self.squares[point] = FAR;
        self.squares[points..].fill(FAR);
        // The search for β starts from the minima, so they must not depend on what else is wanted of the row.
        let grouped_for = needs.perplexity.map_or(needs.nearest, |perplexity| perplexity.ceil() as usize);
        self.group_for(grouped_for);
        if needs.distances {
            vectorized!(roots(&self.squares, self.distances.fit(points)));
        }
        self.inverses.fit(if needs.inverses { points } else { 0 });
        vectorized!(inverse_roots(&self.squares, &mut self.inverses));
        if let Some(perplexity) = needs.perplexity {
            self.affinity = calibrate(
                Pairs { squares: &self.squares, counts: self.columns.as_ref().map(|_| &self.counts[..]) },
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
            if needs.nearest > grouped_for {
                self.group_for(needs.nearest);
            }
            nearest(&self.squares, &mut self.minima, needs.nearest, &mut self.gathered, &mut self.nearest);
        }
    }

    /// Finds the minima of enough groups to hold about the `wanted` nearest points.
    fn group_for(&mut self, wanted: usize) {
        self.minima.fit((8 * wanted).max(128).min(self.points));
        self.smallest_square = vectorized!(group_minima(&self.squares, &mut self.minima));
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
