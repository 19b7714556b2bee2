//! Sweeps in which a row sees about a thousand weighted columns in place of every point.
//!
//! Points that are drawn together form a block. They share most of their columns, so one matrix product gives those and
//! each scattered point of the data is fetched once for them all. Only its true neighbours are a row's own.

use super::columns::Columns;
use super::hashed::HashedData;
use super::parallel::in_parallel;
use super::row::{Needs, Row};
use super::strata::{Fineness, Strata};
use crate::data::Projection;
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::*;

/// A block fills one panel. A larger one would give each row more columns that it hardly needs.
const BLOCK: usize = PADDING;
/// How fast the cap on a column's count rises beyond the known neighbours. Less is steadier, and more biased.
const LOOSENING: f64 = 6.0;

/// A row gains a little from seeing the true neighbours of the rest of its block, and pays for each. So many are shared
/// in the whole data: every one in small data, and none in large.
const SHARED_NEIGHBOURS: usize = 300_000;
/// The squares of known neighbours are off by less than this part.
const ROUNDING: f64 = 3e-7;

/// The points that a row is sure to see, nearest first.
pub trait KnownNeighbours: Sync {
    fn in_data(&self, point: usize) -> &[u32];

    /// The distances to those, to seven digits.
    fn distances(&self, point: usize) -> Vec<f64>;

    fn drawn(&self, point: usize) -> &[u32];

    /// Asks for a point's true neighbours and their distances to be brought into cache.
    fn prefetch(&self, _point: usize) {}
}

pub struct WeightedRows<'a> {
    hashed: &'a HashedData,
    projection: &'a Projection,
    strata: Strata<'a>,
    known: &'a dyn KnownNeighbours,
}

impl<'a> WeightedRows<'a> {
    pub fn new(
        hashed: &'a HashedData,
        projection: &'a Projection,
        known: &'a dyn KnownNeighbours,
        fineness: Fineness,
    ) -> Self {
        Self { hashed, projection, strata: Strata::new(projection, BLOCK, fineness), known }
    }

    pub fn blocks(&self) -> usize {
        self.strata.order.len().div_ceil(BLOCK)
    }

    /// In the order in which a sweep visits them. Blocks that follow each other are drawn near each other.
    pub fn points_in(&self, block: usize) -> &[u32] {
        let order = &self.strata.order;
        &order[block * BLOCK..order.len().min((block + 1) * BLOCK)]
    }

    fn shared_columns(&self, block: &[u32]) -> Columns {
        let shared_each = SHARED_NEIGHBOURS / self.projection.points();
        let mut certain = block.to_vec();
        for &point in block {
            certain.extend(self.known.drawn(point as usize));
            certain.extend(self.known.in_data(point as usize).iter().take(shared_each));
        }
        Columns::new(&self.strata, self.projection, block, &certain)
    }

    /// Makes `columns` a point's own, completes its `squares` to the shared ones, and writes its `counts` in the data.
    fn turn_to(&self, point: usize, columns: &mut Columns, squares: &mut Lanes, counts: &mut Lanes) {
        columns.turn_to(self.projection, self.known.in_data(point), self.known.drawn(point));
        let distances = self.known.distances(point);
        squares.fit(columns.points.len());
        for (&column, distance) in columns.nearest_in_data.iter().zip(&distances) {
            squares[column as usize] = distance * distance;
        }
        let known = [distances[distances.len() / 2].powi(2), distances[distances.len() - 1].powi(2)];
        vectorized!(temper(&columns.counts, known, squares, counts.fit(columns.points.len())));
    }

    /// A row's true neighbours are scattered over the whole layout.
    fn prefetch_places(&self, point: u32) {
        for &other in self.known.in_data(point as usize) {
            for axis in self.projection.lanes() {
                prefetch_index::prefetch_index(&axis[..], other as usize);
            }
        }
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
        let visit_block = |(state, row, squares, counts): &mut (W, Row, Vec<Lanes>, Lanes), index: usize| {
            let block = self.points_in(blocks[index]);
            let mut columns = self.shared_columns(block);
            for &point in block {
                self.known.prefetch(point as usize);
            }
            self.hashed.panels(block).fill_transposed(&columns.points, squares);
            let mut result = T::default();
            for (at, (&point, squares)) in block.iter().zip(squares).enumerate() {
                self.turn_to(point as usize, &mut columns, squares, counts);
                if let Some(&next) = block.get(at + 1) {
                    self.prefetch_places(next);
                }
                let (own, len) = (columns.place_of(point), columns.points.len());
                row.weigh(counts, columns.all_points, &columns.nearest_in_data);
                row.columns = Some(columns);
                row.lend(own, len, squares, needs, |row| visit(state, row, &mut result));
                columns = row.columns.take().expect("a row keeps its columns");
            }
            progress.advance(block.len())?;
            Ok(result)
        };
        let worker = || (state(), Row::default(), Vec::new(), Lanes::default());
        let (results, workers) = in_parallel(blocks.len(), worker, visit_block)?;
        Ok((results, workers.into_iter().map(|(state, ..)| state).collect()))
    }
}

/// A column that stands for many but turns out to be near in the data is a fluke, and would swamp the row. So counts
/// are capped: at 1 among the known neighbours, and ever higher beyond. `halfway` and `last` are squares to those.
///
/// Copies of the last are given its square to the bit, so that they tie with it.
#[inline(always)]
fn temper<S: Simd>(simd: S, counts: &[f64], [halfway, last]: [f64; 2], squares: &mut [f64], capped: &mut [f64]) {
    let per_step = LOOSENING / (last - halfway).max(1e-200);
    for_lanes!(simd: S::f64s, count in counts => snapped in squares, out in capped; {
        let square = S::f64s::from_slice(simd, snapped);
        let excess = square - last;
        excess.abs().simd_le(ROUNDING * last).select(splat(simd, last), square).store_slice(snapped);
        let steps = ((excess - ROUNDING * last) * per_step).max(0.0).min(1e9);
        count.min(steps.mul_add(steps, 1.0).floor()).store_slice(out);
    });
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::data::Data;

    /// Any other points will do.
    struct Arbitrary {
        data: Data,
        lists: Vec<Vec<u32>>,
    }

    impl KnownNeighbours for Arbitrary {
        fn in_data(&self, point: usize) -> &[u32] {
            &self.lists[point]
        }

        fn distances(&self, point: usize) -> Vec<f64> {
            self.lists[point].iter().map(|&other| self.data.squared_distance(point, other as usize).sqrt()).collect()
        }

        fn drawn(&self, point: usize) -> &[u32] {
            &self.lists[point][..1]
        }
    }

    #[test]
    fn shared_columns_stand_for_every_point_once_and_the_nearest_for_themselves() {
        for (points, dimensions, grid) in [(2, 1, 3), (25, 2, 1), (3000, 1, 40), (9000, 2, 100_000), (5000, 3, 4)] {
            let mut random = fastrand::Rng::with_seed(points as u64);
            let layout = Array2::from_shape_fn((points, dimensions), |_| f64::from(random.i32(-grid..=grid)).powi(3));
            let projection = Projection::new("layout", layout.view()).unwrap();
            let data = Data::new(layout).unwrap();
            let hashed = HashedData::new(&data);
            let others = |point: usize| (1..points.min(5)).map(move |step| ((point + step * 7919) % points) as u32);
            let known = Arbitrary { data, lists: (0..points).map(|point| others(point).collect()).collect() };
            let rows = WeightedRows::new(&hashed, &projection, &known, Fineness::FOR_COSTS);
            let check = |(): &mut (), row: &Row, (): &mut ()| {
                let columns = row.columns.as_ref().unwrap();
                let point = columns.points[row.point] as usize;
                for (nearest, expected) in
                    [(&columns.nearest_in_data, known.in_data(point)), (&columns.nearest_drawn, known.drawn(point))]
                {
                    assert!(nearest.iter().map(|&column| row.point_in(column)).eq(expected.iter().copied()));
                    for &column in nearest {
                        let other = row.point_in(column) as usize;
                        let square = known.data.squared_distance(point, other);
                        assert!((row.squares[column as usize] - square).abs() <= ROUNDING * square);
                        assert_eq!(columns.counts[column as usize], 1.0);
                        assert_eq!(columns.layout[0][column as usize], projection.place(other)[0]);
                    }
                }
            };
            let blocks: Vec<usize> = (0..rows.blocks()).collect();
            rows.sweep(&blocks, Needs::default(), &Progress::new(), || (), check).unwrap();
            for block in blocks {
                let shared = rows.shared_columns(rows.points_in(block));
                assert!(shared.points.is_sorted_by(|a, b| a < b) && shared.points.len() < 1300);
                assert_eq!(shared.counts.iter().sum::<f64>(), points as f64);
            }
        }
    }
}
