//! Sweeps in which a row sees about a thousand weighted columns in place of every point.
//!
//! Points that are drawn together form a block. They share their columns, so one matrix product gives their rows and
//! each scattered point of the data is fetched once for them all.

use std::sync::Arc;

use super::columns::Columns;
use super::hashed::HashedData;
use super::parallel::in_parallel;
use super::row::{Needs, Row};
use super::strata::Strata;
use crate::data::Projection;
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::*;

/// A block fills one panel. A larger one would give each row more columns that it hardly needs.
const BLOCK: usize = PADDING;
/// How fast the cap on a column's count rises beyond the known neighbours. Less is steadier, and more biased.
const LOOSENING: f64 = 6.0;

/// A point's nearest in the data and on the plot, nearest first. Its row is sure to see them.
pub type NearestOf<'a> = &'a (dyn Fn(usize) -> [&'a [u32]; 2] + Sync);

pub struct WeightedRows<'a> {
    hashed: &'a HashedData,
    projection: &'a Projection,
    strata: Strata<'a>,
    nearest_of: NearestOf<'a>,
}

impl<'a> WeightedRows<'a> {
    pub fn new(hashed: &'a HashedData, projection: &'a Projection, nearest_of: NearestOf<'a>) -> Self {
        Self { hashed, projection, strata: Strata::new(projection, BLOCK), nearest_of }
    }

    pub fn blocks(&self) -> usize {
        self.strata.order.len().div_ceil(BLOCK)
    }

    /// In the order in which a sweep visits them. Blocks that follow each other are drawn near each other.
    pub fn points_in(&self, block: usize) -> &[u32] {
        let order = &self.strata.order;
        &order[block * BLOCK..order.len().min((block + 1) * BLOCK)]
    }

    fn columns(&self, block: &[u32]) -> Columns {
        let mut certain = block.to_vec();
        for &point in block {
            for nearest in (self.nearest_of)(point as usize) {
                certain.extend(nearest);
            }
        }
        Columns::new(&self.strata, self.projection, block, &certain)
    }

    /// As [`Distances::sweep`](super::Distances::sweep), over the points of some blocks.
    pub fn sweep<W: Send, T: Default + Send>(
        &self,
        blocks: &[usize],
        needs: Needs,
        progress: &Progress,
        state: impl Fn() -> W + Sync,
        visit: impl Fn(&mut W, &Row, &mut T) + Sync,
    ) -> Result<(Vec<T>, Vec<W>)> {
        let visit_block = |(state, row, squares): &mut (W, Row, Vec<Lanes>), index: usize| {
            let block = self.points_in(blocks[index]);
            let columns = Arc::new(self.columns(block));
            self.hashed.panels(block).fill_transposed(&columns.points, squares);
            let mut result = T::default();
            for (&point, squares) in block.iter().zip(squares) {
                let [nearest, _] = (self.nearest_of)(point as usize);
                let square_to = |rank: usize| squares[columns.column_of(nearest[rank])];
                let known = [square_to(nearest.len() / 2), square_to(nearest.len() - 1)];
                row.look_at(Some(&columns));
                vectorized!(temper(squares, known, &mut row.counts));
                let own = columns.column_of(point);
                row.lend(own, columns.points.len(), squares, needs, |row| visit(state, row, &mut result));
            }
            progress.advance(block.len())?;
            Ok(result)
        };
        let (results, workers) = in_parallel(blocks.len(), || (state(), Row::default(), Vec::new()), visit_block)?;
        Ok((results, workers.into_iter().map(|(state, ..)| state).collect()))
    }
}

/// A column that stands for many but turns out to be near in the data is a fluke, and would swamp the row. So counts
/// are capped: at 1 among the known neighbours, and ever higher beyond. `halfway` and `last` are squares to those.
#[inline(always)]
fn temper<S: Simd>(simd: S, squares: &[f64], [halfway, last]: [f64; 2], counts: &mut [f64]) {
    let per_step = LOOSENING / (last - halfway).max(1e-200);
    for_lanes!(simd: S::f64s, square in squares => count in counts; {
        let own = S::f64s::from_slice(simd, count);
        let steps = ((square - last) * per_step).min(1e9);
        let cap = steps.mul_add(steps, 1.0);
        square.simd_lt(last).select(own.min(1.0), own.min(cap.floor())).store_slice(count);
    });
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::data::Data;

    #[test]
    fn columns_stand_for_every_point_once_and_the_nearest_for_themselves() {
        for (points, dimensions, grid) in [(2, 1, 3), (25, 2, 1), (3000, 1, 40), (9000, 2, 100_000), (5000, 3, 4)] {
            let mut random = fastrand::Rng::with_seed(points as u64);
            let layout = Array2::from_shape_fn((points, dimensions), |_| f64::from(random.i32(-grid..=grid)).powi(3));
            let projection = Projection::new("layout", layout.view()).unwrap();
            let hashed = HashedData::new(&Data::new(layout).unwrap());
            let nearest: Vec<u32> = (0..4 * points).map(|_| random.u32(..points as u32)).collect();
            let nearest_of = |point: usize| [&nearest[4 * point..][..3], &nearest[4 * point + 3..][..1]];
            let rows = WeightedRows::new(&hashed, &projection, &nearest_of);
            for block in 0..rows.blocks() {
                let block = rows.points_in(block);
                let columns = rows.columns(block);
                assert!(columns.points.is_sorted_by(|a, b| a < b) && columns.points.len() < 1300);
                assert_eq!(columns.counts.iter().sum::<f64>(), points as f64);
                for &point in block {
                    for certain in nearest_of(point as usize).concat().into_iter().chain([point]) {
                        let column = columns.column_of(certain);
                        assert_eq!((columns.points[column], columns.counts[column]), (certain, 1.0));
                    }
                }
            }
        }
    }
}
