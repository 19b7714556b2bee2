//! A projection of the distinct points alone.

use rayon::prelude::*;

use super::pieces::Pieces;
use crate::data::Projection;
use crate::error::Result;
use crate::graph::{Graph, Graphs};
use crate::progress::Progress;

/// The points are in the order that the pieces give them. One copy stands for the rest.
pub struct DistinctPlot {
    /// Each point's row.
    pub rows: Vec<u32>,
    pub projection: Projection,
    pub graph: Graph,
}

impl DistinctPlot {
    /// There is none when all rows are copies of one.
    pub fn new(graphs: Graphs, pieces: &Pieces, progress: &Progress) -> Result<Option<Self>> {
        let rows = best_placed_copies(graphs.projection, pieces);
        if rows.len() < 2 {
            return Ok(None);
        }
        let projection = graphs.projection.of_points("", &rows.iter().map(|&row| row as usize).collect::<Vec<_>>())?;
        // For exact results the graph is made anew even with no duplicates, so that ties on the plot do not go by row.
        let graph = if pieces.recall().is_some() && rows.len() == graphs.projection.points() {
            graphs.drawn.renumbered(&rows, pieces.distinct_points())
        } else {
            Graph::of_projection(&projection, pieces.distinct_graph().k(), progress)?
        };
        Ok(Some(Self { rows, projection, graph }))
    }
}

/// Per distinct point, the copy that is drawn nearest to its true neighbours.
fn best_placed_copies(projection: &Projection, pieces: &Pieces) -> Vec<u32> {
    let graph = pieces.distinct_graph();
    let mut copies: Vec<(u32, u32)> = pieces.distinct_points().iter().copied().zip(0..).collect();
    let place = |row: u32| projection.place(row as usize);
    copies.par_sort_by(|a, b| a.0.cmp(&b.0).then_with(|| place(a.1).partial_cmp(&place(b.1)).unwrap_or(a.1.cmp(&b.1))));
    let runs: Vec<&[(u32, u32)]> = copies.chunk_by(|a, b| a.0 == b.0).collect();
    let best = |run: &&[(u32, u32)]| {
        let remoteness = |&&(point, row): &&(u32, u32)| {
            let others = graph.neighbours(point as usize).iter().map(|&other| runs[other as usize][0].1);
            others.map(|other| projection.distance(row as usize, other as usize).sqrt()).sum::<f64>().to_bits()
        };
        if run.len() == 1 { run[0].1 } else { run.iter().min_by_key(remoteness).unwrap_or(&run[0]).1 }
    };
    runs.par_iter().map(best).collect()
}
