//! A value for every point in time close to linear. The kernels see weighted columns in place of whole rows, and a few
//! hundred exact rows then correct the totals.

use std::sync::Arc;

use super::checked::Checked;
use super::classes::Silhouettes;
use super::pass::{DataSide, Pass, Request};
use super::records::{Recorded, Records};
use super::sweep::{Deliver, Recording, Sweep, Task};
use super::visit::{Visitor, visit_weighted};
use crate::data::Projection;
use crate::error::Result;
use crate::estimate::FIRST_ROWS;
use crate::graph::Graph;
use crate::pairs::{Fineness, KnownNeighbours, WeightedRows, every_point};
use crate::progress::Progress;

/// The exact rows that correct the totals. They take about a fifth of the time.
const CHECKED_ROWS: usize = 384;
/// The same for the passes that sort whole rows, which cost more and need less correcting.
const CHECKED_SORTED_ROWS: usize = 144;
/// Blocks between one filing of the rows and the next, so that a second copy of the records is never held.
const BLOCKS_TOGETHER: usize = 1024;
/// The true neighbours that a row is sure to see. NeRV needs about as many as its perplexity.
const LEAST_NEIGHBOURS: usize = 30;
/// In many dimensions more of them tell, and data of up to so many points can afford them.
const AMPLE_NEIGHBOURS: usize = 40;
const MOST_POINTS_FOR_AMPLE: usize = 250_000;
/// Past this many, a block has so many columns and the graph takes so long that little is saved.
const MOST_NEIGHBOURS: usize = 100;
/// A preview shows one block in so many, and then one in so many. Each number divides the one before.
const GLIMPSES: [usize; 2] = [16, 4];

/// Delivers each task's exact rows, and then records of every point if its pass [has a quick
/// form](Pass::has_quick_form). The tasks must be new, go row by row and share one perplexity.
///
/// `preview` gets what there is to look at on the way. It changes no result.
pub fn compute_quickly(
    side: &dyn DataSide,
    tasks: &[Task],
    deliver: Deliver,
    preview: Option<Deliver>,
    progress: &Progress,
) -> Result<()> {
    let (swept, alone): (Vec<Task>, Vec<Task>) = tasks.iter().partition(|task| task.request.pass.is_swept());
    let (sorted, others): (Vec<Task>, Vec<Task>) = swept.iter().partition(|task| task.request.pass.sorts_rows());
    let mut checked = Vec::new();
    for (tasks, rows) in [(others, CHECKED_ROWS), (sorted, CHECKED_SORTED_ROWS)] {
        if !tasks.is_empty() {
            checked.extend(check(exact_rows(side, &tasks, rows, preview, progress)?, &tasks, deliver));
        }
    }
    for task in alone {
        silhouettes(side, task, deliver, progress)?;
    }

    checked.retain(|checked| checked.request.pass.has_quick_form());
    let Some(k) = checked.iter().map(|checked| checked.request.pass.neighbours_to_see()).max() else { return Ok(()) };
    let points = side.distances().points();
    let k = if points <= MOST_POINTS_FOR_AMPLE { k.max(AMPLE_NEIGHBOURS) } else { k };
    let graph = side.graph_with(k.min(points - 1), progress)?;
    while let Some(first) = checked.first() {
        let projection = first.request.projection.clone();
        let own: Vec<Checked> = checked.extract_if(.., |checked| checked.request.projection == projection).collect();
        let rows = weighted_rows(side, &graph, &projection, &own, preview, progress)?;
        let mut finished = Vec::new();
        for (mut checked, mut rows) in own.into_iter().zip(rows) {
            if checked.refit_scale(&rows, side, progress)? {
                rows =
                    weighted_rows(side, &graph, &projection, std::slice::from_ref(&checked), None, progress)?.remove(0);
            }
            checked.secure_total(&mut rows, side, progress)?;
            finished.push(checked.correcting(rows));
        }
        deliver(finished);
    }
    Ok(())
}

/// Ranks are bounded, so any rows estimate them. Only the other passes wait for a forecast of the costly rows.
fn exact_rows(
    side: &dyn DataSide,
    tasks: &[Task],
    rows: usize,
    preview: Option<Deliver>,
    progress: &Progress,
) -> Result<Vec<(usize, Recording)>> {
    let mut of_ranks = tasks.to_vec();
    of_ranks.retain(|task| task.request.pass.ranks_neighbours());
    if of_ranks.len() == tasks.len() {
        return Sweep::new(side, tasks, progress)?.at_random().first_rows(rows, preview, progress);
    }
    if let Some(preview) = preview.filter(|_| !of_ranks.is_empty()) {
        preview(Sweep::new(side, &of_ranks, progress)?.at_random().first_rows(FIRST_ROWS, None, progress)?);
    }
    Sweep::new(side, tasks, progress)?.first_rows(rows, preview, progress)
}

/// The exact rows are delivered at once. They are the first estimates, and an exact sweep can go on from them.
fn check<'a>(estimates: Vec<(usize, Recording)>, tasks: &[Task<'a>], deliver: Deliver) -> Vec<Checked<'a>> {
    let mut checked = Vec::new();
    for (task, (_, recording)) in tasks.iter().zip(&estimates) {
        checked.push(Checked { id: task.id, request: task.request, exact: recording.clone() });
    }
    deliver(estimates);
    checked
}

fn silhouettes(side: &dyn DataSide, task: Task, deliver: Deliver, progress: &Progress) -> Result<()> {
    let Request { projection, pass: Pass::Silhouette(labels) } = task.request else {
        unreachable!("{:?} does not go row by row", task.request.pass)
    };
    let exact = match Silhouettes::new(projection, labels) {
        Ok(silhouettes) => silhouettes,
        Err(reason) => {
            deliver(vec![(task.id, Records::undefined(reason).into())]);
            return Ok(());
        }
    };
    let thinned = exact.thinned();
    let sweep = Sweep::new(side, &[task], progress)?.with_silhouettes(exact);
    for checked in check(sweep.first_rows(CHECKED_ROWS, None, progress)?, &[task], deliver) {
        progress.begin("Scoring quickly", projection.points());
        let rows = thinned.of(&every_point(projection.points()), progress)?;
        deliver(vec![checked.correcting(Recorded::Silhouettes(rows))]);
    }
    Ok(())
}

/// Every point's row of each pass of one projection.
fn weighted_rows(
    side: &dyn DataSide,
    graph: &Graph,
    projection: &Arc<Projection>,
    passes: &[Checked],
    preview: Option<Deliver>,
    progress: &Progress,
) -> Result<Vec<Recorded>> {
    let points = projection.points();
    let drawn_k = passes.iter().map(|checked| checked.request.pass.needs().unwrap_or_default().drawn.nearest).max();
    let drawn = side.drawn_graph_with(projection, drawn_k.unwrap_or(0), progress)?;
    let known = BothGraphs { in_data: graph, drawn: &drawn };
    let are_of_ranks = passes.iter().all(|checked| checked.request.pass.ranks_neighbours());
    let fineness = if are_of_ranks { Fineness::FOR_RANKS } else { Fineness::FOR_COSTS };
    let rows = WeightedRows::new(side.distances().hashed(), projection, &known, fineness);

    progress.begin("Scoring quickly", points);
    let mut all: Vec<Recorded> = passes.iter().map(|checked| checked.blank_rows(points)).collect();
    let mut waiting: Vec<usize> = (0..rows.blocks()).collect();
    if let Some(preview) = preview {
        let mut done = Vec::new();
        for step in GLIMPSES {
            let blocks: Vec<usize> = waiting.extract_if(.., |block| block.is_multiple_of(step)).collect();
            fill_in(&mut all, &rows, &blocks, passes, progress)?;
            done.extend(blocks.iter().flat_map(|&block| rows.points_in(block)));
            preview(passes.iter().zip(&all).map(|(checked, all)| checked.glimpsing(all, &done)).collect());
        }
    }
    fill_in(&mut all, &rows, &waiting, passes, progress)?;
    Ok(all)
}

struct BothGraphs<'a> {
    in_data: &'a Graph,
    drawn: &'a Graph,
}

impl KnownNeighbours for BothGraphs<'_> {
    fn in_data(&self, point: usize) -> &[u32] {
        self.in_data.neighbours(point)
    }

    fn distances(&self, point: usize) -> Vec<f64> {
        self.in_data.distances(point).collect()
    }

    fn drawn(&self, point: usize) -> &[u32] {
        self.drawn.neighbours(point)
    }

    fn prefetch(&self, point: usize) {
        self.in_data.prefetch(point);
    }
}

/// Does the rows of some blocks, and puts them in the records of `all` points.
fn fill_in(
    all: &mut [Recorded],
    rows: &WeightedRows,
    blocks: &[usize],
    passes: &[Checked],
    progress: &Progress,
) -> Result<()> {
    for blocks in blocks.chunks(BLOCKS_TOGETHER) {
        let mut some: Vec<Recorded> = passes.iter().map(|checked| checked.blank_rows(0)).collect();
        let mut visitors = Vec::new();
        for (checked, recorded) in passes.iter().zip(&mut some) {
            visitors.push(Visitor { request: checked.request, recorded });
        }
        visit_weighted(rows, blocks, &mut visitors, progress)?;
        let points: Vec<u32> = blocks.iter().flat_map(|&block| rows.points_in(block)).copied().collect();
        for (all, some) in all.iter_mut().zip(&some) {
            all.put(&points, some);
        }
    }
    Ok(())
}

impl Pass {
    /// Whether it can give every point a value without whole rows. One that cannot is estimated from some rows.
    pub fn has_quick_form(&self) -> bool {
        self.goes_row_by_row() && self.neighbours_to_see() <= MOST_NEIGHBOURS
    }

    /// How many true neighbours a weighted row must be sure to see.
    fn neighbours_to_see(&self) -> usize {
        let needs = self.needs().unwrap_or_default().data;
        // A wide Gaussian is well served by the sampled columns.
        let for_perplexity =
            needs.perplexity.map_or(0, |perplexity| (perplexity.ceil() as usize).min(2 * LEAST_NEIGHBOURS));
        LEAST_NEIGHBOURS.max(needs.nearest).max(for_perplexity)
    }
}
