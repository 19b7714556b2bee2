//! The data's graph without a sweep.
//!
//! The distinct points are cut into cells, and each looks for its neighbours in the cells around it. A few look in
//! every cell first, which shows how far the rest must reach. Where that would cost too much, rounds of
//! NN-descent find the rest. Other rows are then swept exactly, to measure the recall.

use std::sync::{Mutex, PoisonError};

use super::cells::{Cells, FITTED_PER_CELL};
use super::copies::Copies;
use super::lists::{Graph, Nearest};
use super::precision::{DIMENSIONS_FOR_BYTES, Precision};
use super::reach::Trials;
use super::recall::measured_recall;
use super::refine::refine;
use super::search::{Batch, Index};
use super::shortlist::Shortlist;
use super::sieve::Sieve;
use super::vectors::Frame;
use crate::data::{Data, Metric, check_memory};
use crate::error::Result;
use crate::pairs::{Distances, Needs, Row, every_point, in_parallel};
use crate::progress::Progress;

/// Up to this many points, comparing every pair takes next to no time.
const MOST_SWEPT: usize = 4000;
/// A search that finds a smaller share of the true neighbours is done again.
const LEAST_RECALL: f64 = 0.95;
/// A graph is refined if the cells give it a smaller share of the trials' neighbours.
const GOOD_RECALL: f64 = 0.968;
/// A second round gains a tenth of what the first does, so it is made only below this share.
const FAIR_RECALL: f64 = 0.954;
/// The least share that the cells alone must give at each attempt, and its codes, if it has any.
const ATTEMPTS: [(f64, Option<Precision>); 4] =
    [(0.82, Some(Precision::Bytes)), (0.9, Some(Precision::Bytes)), (0.95, Some(Precision::Words)), (0.99, None)];
const MOST_ROUNDS: usize = 3;
/// Multiplications per point that take about as long as the rest of the work on it.
const CHEAP: usize = 200_000;
/// Multiplications in all that take about a second.
const THOROUGH: usize = 50_000_000_000;
const LEAST_THOROUGH_PAIRS: usize = 7000;
/// The points of a batch. The more there are, the more share each cell that is fetched.
const BATCH: usize = 2048;
/// Wide data has fewer, so that their vectors hold no more than this many numbers.
const MOST_BATCH_VALUES: usize = 1 << 22;

#[derive(Clone, Copy)]
struct Goal {
    k: usize,
    /// More candidates that are measured exactly, in case their codes ranked them wrongly.
    spare: usize,
    /// Per point. A search spends them even if fewer would give a good recall.
    multiplications: usize,
}

impl Graph {
    /// At least 95% of each point's `k` nearest on average, with their exact distances. It is exact where that is as
    /// cheap. `k` must be below the number of points.
    pub fn approximate(distances: &Distances, k: usize, progress: &Progress) -> Result<Self> {
        let spare = usize::from(coarsest_for(distances.data()) == Precision::Bytes);
        Self::searched(distances, Goal { k, spare, multiplications: CHEAP }, progress)
    }

    /// The same with a wider search, which in data of few dimensions most often misses nothing at all.
    pub fn nearly_exact(distances: &Distances, k: usize, progress: &Progress) -> Result<Self> {
        let multiplications = (THOROUGH / distances.points()).max(CHEAP);
        let spare = if coarsest_for(distances.data()) == Precision::Bytes { 7 } else { 2 };
        Self::searched(distances, Goal { k, spare, multiplications }, progress)
    }

    /// Whether [`nearly_exact`](Self::nearly_exact) can afford a search that is wide enough to be worth making.
    pub fn can_be_nearly_exact(data: &Data) -> bool {
        THOROUGH / (data.points() * data.dimensions()) >= LEAST_THOROUGH_PAIRS
    }

    fn searched(distances: &Distances, goal: Goal, progress: &Progress) -> Result<Self> {
        let k = goal.k;
        let data = distances.data();
        if Self::is_cheap_when_exact(data) {
            return Self::of_data(distances, k, progress);
        }
        distances.release_buffers();
        check_memory((data.points() * (3 * data.dimensions() + 8 * k + 64)) as u64, "finding neighbours in this data")?;
        let copies = Copies::new(distances.hashed());
        let distinct = copies.originals.len();
        if distinct <= 2 * (k + goal.spare) {
            return of_few_originals(distances, &copies, k, progress);
        }
        progress.begin("Grouping the points", distinct);
        let frame = Frame::new(data, &copies.shuffled[..distinct.min(31)]);
        let count = cell_count(distinct, k);
        let sample = &copies.shuffled[..distinct.min(FITTED_PER_CELL * count)];
        let coarsest = coarsest_for(data);
        let cells = Cells::new(&frame, &copies.originals, sample, count, coarsest, progress)?;

        for (least_aim, codes) in ATTEMPTS {
            let codes = codes.filter(|_| data.metric().is_straight_line());
            let precision = codes.map(|own| if own == Precision::Bytes { coarsest } else { own });
            let index = Index::new(&frame, distances.hashed(), &cells, k + 1 + goal.spare, precision, progress)?;
            let mut graph = of_originals(index, least_aim, goal, progress)?;
            copies.fill_in(&mut graph);
            let recall = measured_recall(&graph, distances.hashed(), progress)?;
            if recall >= LEAST_RECALL {
                return Ok(graph.with_recall(recall));
            }
        }
        Self::of_data(distances, k, progress)
    }

    /// Whether [`approximate`](Self::approximate) gives the exact graph at once.
    pub fn is_cheap_when_exact(data: &Data) -> bool {
        data.metric() == Metric::Precomputed || data.points() <= MOST_SWEPT
    }
}

fn coarsest_for(data: &Data) -> Precision {
    if DIMENSIONS_FOR_BYTES.contains(&data.dimensions()) { Precision::Bytes } else { Precision::Words }
}

/// Every point is compared with every centre, and with the members of a few dozen cells. This balances the two.
fn cell_count(points: usize, k: usize) -> usize {
    let count = 1.6 * (points as f64).sqrt();
    (count as usize).min(points / (2 * k)).max(1)
}

/// The exact graph, from a sweep of the originals alone.
fn of_few_originals(distances: &Distances, copies: &Copies, k: usize, progress: &Progress) -> Result<Graph> {
    progress.begin("Finding neighbours", copies.originals.len());
    let list = |(): &mut (), row: &Row| {
        let mut nearest = Nearest::default();
        nearest.push(row.point as u32, 0.0);
        for &other in &row.nearest {
            nearest.push(other, row.squares[other as usize].sqrt());
        }
        nearest.sort();
        nearest
    };
    let lists = distances.map_rows(&copies.originals, Needs { nearest: k, ..Needs::default() }, progress, list)?;
    let mut graph = Graph::blank(distances.points(), k);
    for (&original, nearest) in copies.originals.iter().zip(&lists) {
        copies.share(original, nearest, &mut graph);
    }
    Ok(graph)
}

/// A graph in which only the members of the cells have rows, and are neighbours.
fn of_originals(index: Index, least_aim: f64, goal: Goal, progress: &Progress) -> Result<Graph> {
    let Index { frame, cells, .. } = index;
    let data = frame.data;
    let trials = Trials::new(&index, goal.k, progress)?;
    let cheap_pairs = goal.multiplications / data.dimensions();
    let mut reach = trials.affordable_reach(cheap_pairs).max(trials.reach(least_aim));
    // A wider search is worth more if it spares the refinement.
    let unrefined = trials.reach(GOOD_RECALL + 0.005);
    if trials.pairs(unrefined) <= 5 * cheap_pairs / 2 {
        reach = reach.max(unrefined);
    }
    let aim = trials.share_within(reach);
    let is_refined = aim < GOOD_RECALL;
    let (mut graph, seen) = search(index, reach, is_refined, data, goal.k, progress)?;
    let sieve = (is_refined && data.metric().is_straight_line()).then(|| Sieve::new(frame));
    for _ in 0..MOST_ROUNDS {
        if !is_refined || trials.share_found(&graph) >= FAIR_RECALL {
            break;
        }
        refine(&mut graph, data, sieve.as_ref(), cells, &seen, progress)?;
    }
    Ok(graph)
}

/// The graph, and on request the cells that each place has looked in.
fn search(
    index: Index,
    reach: f32,
    lists_seen: bool,
    data: &Data,
    k: usize,
    progress: &Progress,
) -> Result<(Graph, Vec<Vec<u16>>)> {
    let members = &index.cells.members;
    progress.begin("Finding neighbours", members.len());
    let places = every_point(members.len());
    let size = BATCH.min(MOST_BATCH_VALUES / data.dimensions());
    let batches: Vec<&[u32]> = places.chunks(size).collect();
    let graph = Mutex::new(Graph::blank(data.points(), k));
    let search_batch = |(batch, lists): &mut (Batch, Vec<Nearest>), at: usize| {
        let places = batches[at];
        batch.seen.resize(if lists_seen { places.len() } else { 0 }, Vec::new());
        index.search(places, reach, batch, progress)?;
        lists.resize_with(places.len(), Nearest::default);
        for (index, (&place, nearest)) in places.iter().zip(lists.iter_mut()).enumerate() {
            for (_, upcoming) in batch.shortlists.get(index + 1).into_iter().flat_map(Shortlist::candidates) {
                data.prefetch(members[upcoming as usize] as usize);
            }
            let point = members[place as usize] as usize;
            nearest.clear();
            for (_, other) in batch.shortlists[index].candidates().filter(|&(_, other)| other != place) {
                let other = members[other as usize];
                nearest.push(other, data.squared_distance(point, other as usize).sqrt());
            }
            nearest.sort();
        }
        let mut graph = graph.lock().unwrap_or_else(PoisonError::into_inner);
        for (&place, nearest) in places.iter().zip(lists) {
            graph.set_row(members[place as usize] as usize, nearest.iter());
        }
        progress.advance(places.len())?;
        Ok(std::mem::take(&mut batch.seen))
    };
    let (seen, _) = in_parallel(batches.len(), Default::default, search_batch)?;
    Ok((graph.into_inner().unwrap_or_else(PoisonError::into_inner), seen.into_iter().flatten().collect()))
}
