//! The plot's islands, set beside the data's pieces.

use std::sync::Arc;

use serde::Serialize;

use super::distinct_plot::DistinctPlot;
use super::drawn::drawn_islands;
use super::joins::{Forest, Holding, Join};
use super::pieces::Pieces;
use super::sets::{NO_GROUP, groups_of_points, tally};
use crate::error::Result;
use crate::graph::Graphs;
use crate::progress::Progress;

/// An island holds a piece when they share this part of the island, or half of the piece, and this many points.
const HELD_SHARE: f64 = 0.1;
const LEAST_HELD: usize = 10;
/// An island that is joined to no other is a piece of its own when it has this share of the piece.
const OWN_SHARE: f64 = 0.7;
/// An island this small may have gone into a cell with its neighbours, so it is tested by itself.
const SMALL_ISLAND: usize = 20;
/// In standard deviations. The two halves of an even stretch are 3.5 apart.
const FAR_APART: f64 = 5.0;

/// What an island is in the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It is a piece of its own, so the gap around it is real.
    OwnPiece,
    /// It is a part of a piece that other islands share.
    SharedPiece,
    /// It hides several pieces.
    SeveralPieces,
    /// Its points do not show whether it is apart.
    Unclear,
}

/// Points that are drawn together, with empty plot around them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Island {
    /// In order.
    pub points: Vec<u32>,
    /// The pieces that it holds, each with its number of points here, the most first. Stray points are left out.
    pub pieces: Vec<(usize, usize)>,
    /// What it is in the data.
    pub standing: Standing,
}

/// The islands of one projection, and what they are in the data.
pub struct Islands {
    islands: Vec<Island>,
    island_of: Vec<u32>,
    joins: Vec<Join>,
    pieces: Arc<Pieces>,
    plot: Option<DistinctPlot>,
}

impl Islands {
    /// From complete graphs, and the pieces of the same data.
    pub(crate) fn new(graphs: Graphs, mut pieces: Arc<Pieces>, progress: &Progress) -> Result<Self> {
        progress.begin("Finding islands", 0);
        let plot = DistinctPlot::new(graphs, &pieces, progress)?;
        let drawn = plot.as_ref().map(|plot| drawn_islands(graphs, plot, pieces.distinct_points())).unwrap_or_default();
        let island_of = groups_of_points(&drawn, graphs.projection.points());
        let mut islands: Vec<Island> = drawn
            .into_iter()
            .map(|points| Island { points, pieces: Vec::new(), standing: Standing::Unclear })
            .collect();
        let mut forest = Forest::new(hold(&mut islands, &pieces), &pieces, progress)?;
        if let Some(cut) = forest.cut_pieces(&pieces) {
            pieces = Arc::new(cut);
            forest = Forest::new(hold(&mut islands, &pieces), &pieces, progress)?;
        }
        let joins = forest.joins(&pieces);
        // With one piece in the data, no gap between islands is known to be real.
        let could_be_apart = islands.len() == 1 || pieces.members().len() > 1;
        for (index, island) in islands.iter_mut().enumerate() {
            let is_most =
                |(piece, points): (usize, usize)| points as f64 >= OWN_SHARE * pieces.members()[piece].len() as f64;
            island.standing = match island.pieces[..] {
                [_] if joins.iter().any(|join| join.islands.contains(&index)) => Standing::SharedPiece,
                [held] if is_most(held) && could_be_apart => Standing::OwnPiece,
                [] | [_] => Standing::Unclear,
                _ => Standing::SeveralPieces,
            };
        }
        Ok(Self { islands, island_of, joins, pieces, plot })
    }

    /// Largest first.
    pub fn islands(&self) -> &[Island] {
        &self.islands
    }

    /// The point's index into [`islands`](Self::islands). A loose point is on none.
    pub fn island_of(&self, point: usize) -> Option<usize> {
        let island = self.island_of[point];
        (island != NO_GROUP).then_some(island as usize)
    }

    /// The fewest joins that connect the islands of each piece, the best linked first. Their sides are continuous.
    pub fn joins(&self) -> &[Join] {
        &self.joins
    }

    /// The points that a join was tested on: those of each of its islands that are in its piece.
    pub fn sides_of(&self, join: &Join) -> [Vec<u32>; 2] {
        join.islands.map(|island| self.islands[island].part_in(join.piece, &self.pieces))
    }

    /// The data's pieces, cut again wherever two of these islands show a valley. They also compare any two groups.
    pub fn pieces(&self) -> &Arc<Pieces> {
        &self.pieces
    }

    /// The plot that the islands were found in. There is none when all rows are copies of one.
    pub(crate) fn distinct_plot(&self) -> Option<&DistinctPlot> {
        self.plot.as_ref()
    }

    /// Roughly the memory that it holds, apart from the pieces.
    pub(crate) fn bytes(&self) -> usize {
        self.island_of.len() * (4 * self.pieces.distinct_graph().k() + 40)
    }

    /// The number of islands with this standing.
    pub fn count(&self, standing: Standing) -> usize {
        self.islands.iter().filter(|island| island.standing == standing).count()
    }
}

/// Notes the pieces that each island holds.
fn hold(islands: &mut [Island], pieces: &Pieces) -> Vec<Holding> {
    let mut holdings = Vec::new();
    for (index, island) in islands.iter_mut().enumerate() {
        island.pieces = pieces_held(&island.points, pieces);
        for &(piece, _) in &island.pieces {
            holdings.push(Holding { piece, island: index, rows: island.part_in(piece, pieces) });
        }
    }
    holdings
}

impl Island {
    fn part_in(&self, piece: usize, pieces: &Pieces) -> Vec<u32> {
        self.points.iter().copied().filter(|&point| pieces.piece_of(point as usize) == Some(piece)).collect()
    }
}

fn pieces_held(island: &[u32], pieces: &Pieces) -> Vec<(usize, usize)> {
    let mut held = tally(island.iter().filter_map(|&point| pieces.piece_of(point as usize)));
    if 2 * held.iter().map(|entry| entry.1).sum::<usize>() < island.len() {
        return Vec::new();
    }
    let (main, in_main) = held[0];
    held.retain(|&(piece, points)| {
        let is_much = points as f64 >= HELD_SHARE * island.len() as f64 || 2 * points >= pieces.members()[piece].len();
        piece == main || (is_much && points >= LEAST_HELD)
    });
    if island.len() < SMALL_ISLAND && 2 * in_main < pieces.members()[main].len() && may_be_apart(island, main, pieces) {
        return Vec::new();
    }
    held
}

/// Whether a small island is far from the nearby points of its piece, though it is too small to prove a valley.
fn may_be_apart(island: &[u32], piece: usize, pieces: &Pieces) -> bool {
    let own = pieces.distinct(island);
    let is_of_piece = |point: u32| pieces.piece_of[point as usize] as usize == piece;
    let mut around = pieces.terrain.links.flood(&own, 3 * SMALL_ISLAND, is_of_piece);
    around.retain(|point| own.binary_search(point).is_err());
    pieces.distance_between([&own, &around]).is_none_or(|distance| distance > FAR_APART)
}
