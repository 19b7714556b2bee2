//! Sweeps over the data's rows.

use std::sync::{Mutex, OnceLock};

use super::hashed::HashedData;
use super::panels::Panels;
use super::parallel::in_parallel;
use super::points::every_point;
use super::product::TILE_ROWS;
use super::row::{Needs, Row};
use crate::data::{Data, check_memory};
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::Lanes;

/// Bytes of rows in flight, over all threads.
const BLOCK_MEMORY: usize = 300 << 20;
/// From this many rows on, a sweep of wide data takes larger blocks.
const LONG_SWEEP: usize = 4096;
const VERY_LONG_SWEEP: usize = 50_000;
/// Copies that share one row of distances. More would leave the threads uneven work.
const MOST_SHARING: usize = 16;

/// The data, laid out for computing rows of squared distances. Making one is free until it is first swept.
pub struct Distances {
    data: Data,
    hashed: OnceLock<HashedData>,
    panels: OnceLock<Panels>,
    /// Kept between sweeps, because touching fresh memory costs as much as a short sweep of large data.
    idle: Mutex<Vec<RowBuffers>>,
}

/// What one thread of a sweep writes to.
#[derive(Default)]
struct RowBuffers {
    row: Row,
    /// The squared distances of a block of rows.
    block: Vec<Lanes>,
}

impl Distances {
    pub fn new(data: &Data) -> Self {
        Self { data: data.clone(), hashed: OnceLock::new(), panels: OnceLock::new(), idle: Mutex::default() }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn points(&self) -> usize {
        self.data.points()
    }

    /// It must first be asked for outside any parallel work.
    pub fn hashed(&self) -> &HashedData {
        self.hashed.get_or_init(|| HashedData::new(&self.data))
    }

    /// The one copy of the data that a sweep needs, in the order that the product reads it.
    fn panels(&self) -> Result<&Panels> {
        if self.panels.get().is_none() {
            let rows_in_flight = self.block_rows(self.points()) * rayon::current_num_threads();
            let bytes = Panels::bytes_for(&self.data) + rows_in_flight * self.points() * size_of::<f64>();
            check_memory(bytes as u64, "computing distances in this data")?;
        }
        Ok(self.panels.get_or_init(|| self.hashed().panels(&every_point(self.points()))))
    }

    /// More rows share each trip through the data, and fewer stay in cache for the kernels that follow.
    fn block_rows(&self, swept_rows: usize) -> usize {
        let dimensions = self.data.dimensions();
        let mut rows = dimensions.clamp(12, 48);
        // A short sweep needs small blocks to keep every thread busy.
        if swept_rows >= LONG_SWEEP {
            rows = rows.max(dimensions / 2).min(192);
        }
        // So many long rows leave the cache anyway.
        if swept_rows >= VERY_LONG_SWEEP {
            rows = rows.max((2 * dimensions).min(96));
        }
        let affordable = BLOCK_MEMORY / (8 * self.points() * rayon::current_num_threads());
        rows.min(affordable).max(TILE_ROWS) / TILE_ROWS * TILE_ROWS
    }

    fn idle_buffers(&self) -> RowBuffers {
        self.idle.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default()
    }

    /// Frees the rows that are kept between sweeps, before other work that needs much memory.
    pub fn release_buffers(&self) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.clear();
        }
    }

    /// Hands `visit` the data's row of each of `points`, with what `needs` asks for.
    ///
    /// It returns one `T` per block of rows, in order, and one `W` per thread. What is known of a row does
    /// not depend on its block or its thread. Copies that follow each other share their distances.
    pub fn sweep<W: Send, T: Default + Send>(
        &self,
        points: &[u32],
        needs: Needs,
        progress: &Progress,
        state: impl Fn() -> W + Sync,
        visit: impl Fn(&mut W, &Row, &mut T) + Sync,
    ) -> Result<(Vec<T>, Vec<W>)> {
        let hashed = self.hashed();
        let runs = points.chunk_by(|&a, &b| hashed.are_copies(a, b)).flat_map(|run| run.chunks(MOST_SHARING));
        let runs: Vec<&[u32]> = runs.collect();
        let blocks: Vec<&[&[u32]]> = runs.chunks(self.block_rows(runs.len())).collect();
        // Packing is itself parallel, so it must not start inside a worker.
        let panels = self.panels()?;
        let visit_block = |(state, RowBuffers { row, block }): &mut (W, RowBuffers), index: usize| {
            let mut result = T::default();
            let firsts: Vec<u32> = blocks[index].iter().map(|run| run[0]).collect();
            panels.fill(&firsts, block);
            for (run, squares) in blocks[index].iter().zip(block) {
                for point in run.iter().map(|&point| point as usize) {
                    let own = squares[point];
                    row.lend(point, self.points(), squares, needs, |row| visit(state, row, &mut result));
                    squares[point] = own;
                    progress.advance(1)?;
                }
            }
            Ok(result)
        };
        let (results, workers) = in_parallel(blocks.len(), || (state(), self.idle_buffers()), visit_block)?;
        let (states, buffers): (Vec<_>, Vec<_>) = workers.into_iter().unzip();
        if let Ok(mut idle) = self.idle.lock() {
            *idle = buffers;
        }
        Ok((results, states))
    }

    /// A value for every point, of a kind that copies of a point share. It is found once for them all.
    pub fn map_distinct_rows<T: Clone + Send>(
        &self,
        needs: Needs,
        progress: &Progress,
        value: impl Fn(&Row) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (originals, slots) = self.hashed().originals();
        progress.advance(self.points() - originals.len())?;
        let values = self.map_rows(&originals, needs, progress, |(), row| value(row))?;
        Ok(slots.into_iter().map(|slot| values[slot].clone()).collect())
    }

    /// One value for each of `points`, in their order.
    pub fn map_rows<W: Default + Send, T: Send>(
        &self,
        points: &[u32],
        needs: Needs,
        progress: &Progress,
        value: impl Fn(&mut W, &Row) -> T + Sync,
    ) -> Result<Vec<T>> {
        let visit = |state: &mut W, row: &Row, block: &mut Vec<T>| block.push(value(state, row));
        let (blocks, _) = self.sweep(points, needs, progress, W::default, visit)?;
        Ok(blocks.into_iter().flatten().collect())
    }
}
