//! The kinds of costly work that measures are read from.

use std::sync::Arc;

use super::neighbours::MOST_COUNTED_RANKS;
use super::records::{NeighbourLists, Recorded, Records};
use super::{class_centroids, classes, coranking, gap_index, monotone, objective, steadiness};
use crate::data::{Labels, Projection};
use crate::error::Result;
use crate::estimate::Schedule;
use crate::graph::Graph;
use crate::objective::{CcaKernel, Composed};
use crate::pairs::{Distances, Needs};
use crate::progress::Progress;

/// A piece of work with every parameter that it depends on, so records are current exactly when their pass is equal.
#[derive(Debug, Clone, PartialEq)]
pub enum Pass {
    Sammon,
    Cca {
        radius: f64,
        kernel: CcaKernel,
    },
    Nerv {
        perplexity: f64,
    },
    Moments,
    Neighbours {
        k: usize,
    },
    /// The same lists, with the labels to read them by.
    ClassNeighbours {
        k: usize,
        labels: Arc<Labels>,
    },
    Order,
    Triplets,
    Monotone,
    Silhouette(Arc<Labels>),
    Votes(Arc<Labels>, usize),
    Centroids(Arc<Labels>),
    ClassCentroids(Arc<Labels>),
    Coranking,
    GapIndex,
    Steadiness,
    Objective(Composed),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub projection: Arc<Projection>,
    pub pass: Pass,
}

/// What passes need of the data, whatever the projection. The store provides it, so that each part is made once.
pub trait DataSide: Sync {
    fn distances(&self) -> &Distances;

    /// The order in which to score the rows of a projection.
    fn schedule(&self, projection: &Projection, progress: &Progress) -> Result<Arc<Schedule>>;

    /// The data's graph with `k` neighbours, in time close to linear.
    fn graph_with(&self, k: usize, progress: &Progress) -> Result<Arc<Graph>>;

    /// A projection's graph with at least `k` neighbours.
    fn drawn_graph_with(&self, projection: &Projection, k: usize, progress: &Progress) -> Result<Arc<Graph>>;
}

/// What a pass needs of a point's two rows.
#[derive(Clone, Copy, Default)]
pub(super) struct RowNeeds {
    pub data: Needs,
    pub drawn: Needs,
}

impl Pass {
    /// `None` for a pass that is not part of the sweep over the data's rows.
    pub(super) fn needs(&self) -> Option<RowNeeds> {
        let nothing = Needs::default();
        let of_both = |needs| Some(RowNeeds { data: needs, drawn: needs });
        match *self {
            Self::Sammon | Self::Cca { .. } | Self::Moments => of_both(nothing),
            Self::Nerv { perplexity } => {
                Some(RowNeeds { data: Needs { perplexity: Some(perplexity), ..nothing }, drawn: nothing })
            }
            Self::Neighbours { k } | Self::ClassNeighbours { k, .. } => {
                of_both(Needs { nearest: k, ranks: k > MOST_COUNTED_RANKS, ..nothing })
            }
            Self::Order | Self::Triplets => of_both(Needs { ranks: true, ..nothing }),
            Self::Monotone | Self::Silhouette(_) | Self::Votes(..) | Self::Centroids(_) | Self::Objective(_) => None,
            Self::ClassCentroids(_) | Self::Coranking | Self::GapIndex | Self::Steadiness => None,
        }
    }

    /// Whether it can share a sweep over the data's rows.
    pub fn is_swept(&self) -> bool {
        self.needs().is_some()
    }

    /// Whether some rows of it estimate the rest.
    pub fn goes_row_by_row(&self) -> bool {
        self.is_swept() || matches!(self, Self::Silhouette(_))
    }

    /// Whether it sorts whole rows, which makes it several times slower than the other swept passes.
    pub fn sorts_rows(&self) -> bool {
        matches!(self, Self::Order | Self::Triplets)
    }

    /// Whether it ranks each point's nearest neighbours on the other side.
    pub fn ranks_neighbours(&self) -> bool {
        matches!(self, Self::Neighbours { .. } | Self::ClassNeighbours { .. })
    }

    /// Records with no rows yet, for a pass that goes row by row.
    pub(super) fn no_rows(&self) -> Recorded {
        let lists =
            |k, labels| Recorded::Neighbours(NeighbourLists { k, indices: Vec::new(), figures: Vec::new(), labels });
        match *self {
            Self::Sammon => Recorded::Sammon(Vec::new()),
            Self::Cca { .. } => Recorded::Cca(Vec::new()),
            Self::Moments => Recorded::Moments(Vec::new()),
            Self::Nerv { .. } => Recorded::Nerv { scale: 1.0, rows: Vec::new() },
            Self::Neighbours { k } => lists(k, None),
            Self::ClassNeighbours { k, ref labels } => lists(k, Some(labels.clone())),
            Self::Order => Recorded::Order { areas: Vec::new(), tally: Arc::default() },
            Self::Triplets => Recorded::Triplets(Vec::new()),
            Self::Silhouette(_) => Recorded::Silhouettes(Vec::new()),
            _ => {
                unreachable!("{self:?} does not go row by row")
            }
        }
    }

    /// Runs a pass that has no result until it is done with every point.
    pub(super) fn run_whole(
        &self,
        distances: &Distances,
        projection: &Projection,
        progress: &Progress,
    ) -> Result<Records> {
        match self {
            Self::Monotone => monotone::records(distances.data(), projection, progress),
            Self::Votes(labels, k) => classes::votes(projection, labels, *k, progress),
            Self::Centroids(labels) => classes::centroids(projection, labels, progress),
            Self::ClassCentroids(labels) => class_centroids::records(distances.data(), projection, labels, progress),
            Self::Coranking => coranking::records(distances, projection, progress),
            Self::GapIndex => gap_index::records(distances.data(), projection, progress),
            Self::Steadiness => steadiness::records(distances.data(), projection, progress),
            Self::Objective(composed) => objective::records(distances, projection, composed, progress),
            _ => unreachable!("{self:?} goes row by row"),
        }
    }
}
