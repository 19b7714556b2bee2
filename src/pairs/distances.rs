//! Sweeps over the data's rows.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

use super::forecast::forecast;
use super::product::{Panels, Source, TILE_ROWS};
use super::survey::{Leaf, survey};
use super::{Needs, Row, Schedule, every_point, in_parallel};
use crate::data::{Data, Projection};
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::Lanes;

/// Bytes of rows in flight, over all threads.
const BLOCK_MEMORY: usize = 300 << 20;
/// Schedules are kept up to this many points in all, and for a window full of panes and its baseline in any case.
const SCHEDULED_POINTS: usize = 4_000_000;

/// The data, laid out for computing rows of squared distances. Making one is free until it is first swept.
pub struct Distances {
    data: Data,
    panels: OnceLock<Panels<'static>>,
    survey: OnceLock<Vec<Leaf>>,
    /// Kept between sweeps, because touching fresh memory costs as much as a short sweep of large data.
    idle: Mutex<Vec<(Row, Vec<Lanes>)>>,
    /// By the projection's fingerprint, with the newest last.
    schedules: Mutex<Vec<(blake3::Hash, Arc<Schedule>)>>,
}

impl Distances {
    pub fn new(data: &Data) -> Self {
        Self {
            data: data.clone(),
            panels: OnceLock::new(),
            survey: OnceLock::new(),
            idle: Mutex::default(),
            schedules: Mutex::default(),
        }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn points(&self) -> usize {
        self.data.points()
    }

    fn panels(&self) -> &Panels<'static> {
        self.panels.get_or_init(|| Panels::new(Cow::Owned(Source::new(&self.data)), every_point(self.points())))
    }

    /// It must first be asked for outside any parallel work.
    pub(super) fn source(&self) -> &Source {
        self.panels().source()
    }

    pub(super) fn survey(&self, progress: &Progress) -> Result<&[Leaf]> {
        if let Some(leaves) = self.survey.get() {
            return Ok(leaves);
        }
        let leaves = survey(self, progress)?;
        Ok(self.survey.get_or_init(|| leaves))
    }

    /// The order in which to score the rows of a projection. It depends on no parameter, so it is made once.
    pub fn schedule(&self, projection: &Projection, progress: &Progress) -> Result<Arc<Schedule>> {
        let key = projection.fingerprint();
        let known = self.schedules.lock().ok().and_then(|kept| kept.iter().find(|entry| entry.0 == key).cloned());
        if let Some((_, schedule)) = known {
            return Ok(schedule);
        }
        let schedule = Arc::new(Schedule::new(forecast(self, projection, &progress.quiet())?));
        if let Ok(mut kept) = self.schedules.lock() {
            kept.push((key, schedule.clone()));
            let surplus = kept.len().saturating_sub((SCHEDULED_POINTS / self.points()).clamp(7, 64));
            kept.drain(..surplus);
        }
        Ok(schedule)
    }

    /// More rows share each trip through the data, and fewer stay in cache for the kernels that follow.
    fn block_rows(&self) -> usize {
        let affordable = BLOCK_MEMORY / (8 * self.points() * rayon::current_num_threads());
        self.data.dimensions().clamp(12, 48).min(affordable).max(TILE_ROWS) / TILE_ROWS * TILE_ROWS
    }

    /// Hands `visit` the data's row of each of `points`, with what `needs` asks for.
    ///
    /// It returns one `T` per block of rows, in order, and one `W` per thread. What is known of a row does
    /// not depend on its block or its thread.
    pub fn sweep<W: Send, T: Default + Send>(
        &self,
        points: &[u32],
        needs: Needs,
        progress: &Progress,
        state: impl Fn() -> W + Sync,
        visit: impl Fn(&mut W, &Row, &mut T) + Sync,
    ) -> Result<(Vec<T>, Vec<W>)> {
        let blocks: Vec<&[u32]> = points.chunks(self.block_rows()).collect();
        // Packing is itself parallel, so it must not start inside a worker.
        let panels = self.panels();
        let (results, workers) = in_parallel(
            blocks.len(),
            || (state(), self.idle.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default()),
            |(state, (row, squares)), block| {
                let mut result = T::default();
                panels.fill(blocks[block], squares);
                for (&point, squares) in blocks[block].iter().zip(squares) {
                    row.lend(point as usize, self.points(), squares, needs, |row| visit(state, row, &mut result));
                    progress.advance(1)?;
                }
                Ok(result)
            },
        )?;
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
        let (originals, slots) = self.source().originals();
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
        Ok(self.sweep(points, needs, progress, W::default, visit)?.0.into_iter().flatten().collect())
    }
}
