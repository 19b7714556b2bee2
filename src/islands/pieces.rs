//! The data's pieces: points that are joined, with no valley in density between them.

use std::sync::Arc;

use super::adjacency::Adjacency;
use super::cells::cells;
use super::coordinates::Coordinates;
use super::distinct::Distinct;
use super::merge::{Seeds, merge};
use super::sets::{NO_GROUP, groups_of_points, members_of_groups};
use super::split::{deal_by_valleys, split_at_valleys};
use super::tube::Terrain;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::estimate::Accuracy;
use crate::graph::Graph;
use crate::progress::Progress;

const LEAST_PIECE: usize = 4;

/// The pieces of a data set. They depend on no labels.
pub struct Pieces {
    members: Vec<Vec<u32>>,
    /// Per row, its distinct point.
    pub(super) of_row: Arc<[u32]>,
    pub(super) terrain: Arc<Terrain>,
    /// Per distinct point.
    pub(super) piece_of: Vec<u32>,
    recall: Option<f64>,
}

impl Pieces {
    /// From the complete graph of the data.
    pub(crate) fn new(data: &Data, graph: &Graph, progress: &Progress) -> Result<Self> {
        if !graph.is_complete() {
            return Err(Error::Internal("pieces need the neighbours of every point".into()));
        }
        progress.begin("Linking the points", 0);
        let recall = graph.recall();
        let Distinct { rows, of_row, graph } = Distinct::new(data, graph, progress)?;
        let terrain = Terrain { links: Adjacency::new(graph), coordinates: Coordinates::new(data, &rows) };
        let cell_of = groups_of_points(&members_of_groups(&cells(&terrain.links, progress)?, 1), rows.len());
        let group_of = joined(&terrain, &cell_of, progress)?;
        Ok(Self::of_groups(of_row.into(), Arc::new(terrain), &group_of, recall))
    }

    /// The same points in other pieces.
    pub(super) fn regrouped(&self, group_of: &[u32]) -> Self {
        Self::of_groups(self.of_row.clone(), self.terrain.clone(), group_of, self.recall)
    }

    /// `group_of` gives each distinct point's piece, under any number.
    fn of_groups(of_row: Arc<[u32]>, terrain: Arc<Terrain>, group_of: &[u32], recall: Option<f64>) -> Self {
        let group_of_row: Vec<u32> = of_row.iter().map(|&point| group_of[point as usize]).collect();
        let members = members_of_groups(&group_of_row, LEAST_PIECE);
        let mut piece_of = vec![NO_GROUP; group_of.len()];
        for (&point, piece) in of_row.iter().zip(groups_of_points(&members, of_row.len())) {
            piece_of[point as usize] = piece;
        }
        Self { members, of_row, terrain, piece_of, recall }
    }

    /// The points of each piece, in order, with the largest piece first.
    pub fn members(&self) -> &[Vec<u32>] {
        &self.members
    }

    /// The point's index into [`members`](Self::members). A group too small to judge is in no piece.
    pub fn piece_of(&self, point: usize) -> Option<usize> {
        let piece = self.piece_of[self.of_row[point] as usize];
        (piece != NO_GROUP).then_some(piece as usize)
    }

    /// Whether they stand on each point's exact neighbours, or on approximate ones.
    pub fn accuracy(&self) -> Accuracy {
        if self.recall.is_some() { Accuracy::Approximate } else { Accuracy::Exact }
    }

    /// Of approximate neighbours, the share that are true ones, as measured on a sample of exact rows.
    pub fn recall(&self) -> Option<f64> {
        self.recall
    }

    /// Each row's distinct point.
    pub(crate) fn distinct_points(&self) -> &[u32] {
        &self.of_row
    }

    /// The graph of the distinct points. Their order does not depend on that of the rows.
    pub(crate) fn distinct_graph(&self) -> &Graph {
        &self.terrain.links.graph
    }

    /// The distinct points among these rows, in order.
    pub(super) fn distinct(&self, rows: &[u32]) -> Vec<u32> {
        let mut points: Vec<u32> = rows.iter().map(|&row| self.of_row[row as usize]).collect();
        points.sort_unstable();
        points.dedup();
        points
    }

    /// Roughly the memory that it holds, apart from the data.
    pub(crate) fn bytes(&self) -> usize {
        self.of_row.len() * (8 * self.terrain.links.graph.k() + 36)
    }
}

/// Each distinct point's piece, under any number.
fn joined(terrain: &Terrain, cell_of: &[u32], progress: &Progress) -> Result<Vec<u32>> {
    let mut merged = merge(terrain, cell_of, Seeds::Cells, progress)?;
    progress.begin("Finding the data's pieces", 0);
    let groups = members_of_groups(&merged.group_of, 1);
    let before = groups.len();
    let groups = split_at_valleys(terrain, groups, progress)?;
    if groups.len() > before {
        // A cut may have run through a piece as well as along a valley.
        merged = merge(terrain, &groups_of_points(&groups, cell_of.len()), Seeds::Groups, &progress.quiet())?;
    }
    let mut group_of = merged.group_of.clone();
    deal_by_valleys(terrain, &mut group_of, progress)?;
    for (group, before_dealing) in group_of.iter_mut().zip(&merged.group_of) {
        if merged.doubtful.binary_search(before_dealing).is_ok() {
            *group = NO_GROUP;
        }
    }
    Ok(group_of)
}
