//! How far to search, as learnt from a few points that look in every cell.

use super::codes::TILE_ROWS;
use super::lists::Graph;
use super::search::{Batch, Index, Trial};
use crate::error::Result;
use crate::pairs::in_parallel;
use crate::progress::Progress;
use crate::sampling::evenly;

const TRIALS: usize = 384;
/// Under a straight-line metric, this reach misses nothing.
const FULL_REACH: f32 = 4.0;
const HALVINGS: usize = 7;

pub struct Trials {
    trials: Vec<Trial>,
    /// The reach that each of their neighbours needs, in order.
    needed: Vec<f32>,
    cell_sizes: Vec<usize>,
}

impl Trials {
    pub fn new(index: &Index, k: usize, progress: &Progress) -> Result<Self> {
        let cells = index.cells;
        // Places go cell by cell, so an even step takes from each in proportion.
        let places: Vec<u32> = evenly(0..cells.members.len() as u32, TRIALS).collect();
        let batches: Vec<&[u32]> = places.chunks(4 * TILE_ROWS).collect();
        let try_batch = |batch: &mut Batch, at: usize| index.trials(batches[at], k, batch, progress);
        let trials: Vec<Trial> =
            in_parallel(batches.len(), Batch::default, try_batch)?.0.into_iter().flatten().collect();
        let mut needed: Vec<f32> = trials.iter().flat_map(|trial| &trial.needed).copied().collect();
        needed.sort_unstable_by(f32::total_cmp);
        Ok(Self { trials, needed, cell_sizes: (0..cells.len()).map(|cell| cells.places(cell).len()).collect() })
    }

    /// The least reach that finds this share of the neighbours.
    pub fn reach(&self, aim: f64) -> f32 {
        self.needed[((aim * self.needed.len() as f64) as usize).min(self.needed.len() - 1)]
    }

    /// The share of the neighbours that a reach finds.
    pub fn share_within(&self, reach: f32) -> f64 {
        self.needed.partition_point(|&needed| needed <= reach) as f64 / self.needed.len() as f64
    }

    /// The widest reach at which a point is compared with no more than so many others, on average.
    pub fn affordable_reach(&self, pairs: usize) -> f32 {
        let mut reach = 0.0;
        // Some neighbours of other points need more than any of the trials', but not twice as much.
        let mut step = 0.5 * FULL_REACH.min(2.0 * self.reach(1.0));
        for _ in 0..HALVINGS {
            if self.pairs(reach + step) <= pairs {
                reach += step;
            }
            step *= 0.5;
        }
        reach
    }

    pub fn pairs(&self, reach: f32) -> usize {
        let mut pairs = 0;
        for trial in &self.trials {
            for (&own, size) in trial.reaches.iter().zip(&self.cell_sizes) {
                pairs += usize::from(own <= reach) * size;
            }
        }
        pairs / self.trials.len()
    }

    /// The share of the trials' neighbours that the graph does as well as.
    pub fn share_found(&self, graph: &Graph) -> f64 {
        let found = |trial: &Trial| {
            let own = graph.neighbours(trial.point as usize);
            own.iter().filter(|other| trial.neighbours.contains(other)).count()
        };
        self.trials.iter().map(found).sum::<usize>() as f64 / (self.trials.len() * graph.k()) as f64
    }
}
