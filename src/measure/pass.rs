//! The kinds of costly work that measures are read from.

use std::sync::Arc;

use super::records::Records;
use super::{classes, monotone, neighbours, nerv, objective, order, stress};
use crate::data::{Labels, Projection};
use crate::error::Result;
use crate::objective::{CcaKernel, Composed};
use crate::pairs::{Distances, Gathered, Needs, Row, Viewpoint};
use crate::progress::Progress;

/// A piece of work with every parameter that it depends on, so records are current exactly when their pass is equal.
#[derive(Debug, Clone, PartialEq)]
pub enum Pass {
    Sammon,
    Cca { radius: f64, kernel: CcaKernel },
    Nerv { perplexity: f64 },
    Moments,
    Neighbours { k: usize },
    Order,
    Triplets,
    Monotone,
    Silhouette(Arc<Labels>),
    Votes(Arc<Labels>, usize),
    Centroids(Arc<Labels>),
    Objective(Composed),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub projection: Arc<Projection>,
    pub pass: Pass,
}

/// What a kernel appends for each row.
#[derive(Default)]
pub(super) struct Written {
    pub numbers: Vec<f64>,
    pub indices: Vec<u32>,
}

/// A thread's working space for one kernel.
#[derive(Default)]
pub(super) struct Scratch {
    pub gathered: [Gathered; 2],
    pub ranks: [Vec<u32>; 3],
    pub tally: Vec<u64>,
    pub worths: Vec<f64>,
}

/// One point's two rows, and the sums that several passes share.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    data: &'a Row,
    drawn: &'a Row,
    weighted: [[f64; 4]; 2],
}

impl<'a> Rows<'a> {
    /// Makes `drawn` the same point's row in the projection.
    pub fn new<'p>(
        data: &'a Row,
        drawn: &'a mut Row,
        projection: &Projection,
        needs: Needs,
        mut passes: impl Iterator<Item = &'p Pass> + Clone,
    ) -> Self {
        let (from, sammon) =
            (Viewpoint::new(projection.lanes(), data.point), passes.clone().any(|pass| matches!(pass, Pass::Sammon)));
        let cca = passes
            .find_map(|pass| if let Pass::Cca { radius, kernel } = *pass { Some((kernel, radius)) } else { None });
        let weighted = if sammon || cca.is_some() {
            drawn.written(data.point, data.points, needs, |squares| stress::weighted_rows(data, from, squares, cca))
        } else {
            drawn.draw(projection.lanes(), data.point, data.points, needs);
            Default::default()
        };
        Self { data, drawn, weighted }
    }
}

impl Pass {
    /// What the pass needs of the data's row and the drawn row. `None` for a pass that is not part of the sweep.
    pub(super) fn needs(&self) -> Option<[Needs; 2]> {
        let nothing = Needs::default();
        Some(match *self {
            Self::Sammon | Self::Cca { .. } | Self::Moments => [nothing; 2],
            Self::Nerv { perplexity } => [Needs { perplexity: Some(perplexity), ..nothing }, nothing],
            Self::Neighbours { k } => [Needs { nearest: k, ranks: k > 200, ..nothing }; 2],
            Self::Order | Self::Triplets => [Needs { ranks: true, ..nothing }; 2],
            Self::Monotone | Self::Silhouette(_) | Self::Votes(..) | Self::Centroids(_) | Self::Objective(_) => {
                return None;
            }
        })
    }

    pub fn is_swept(&self) -> bool {
        self.needs().is_some()
    }

    /// Turns one point's rows into its record. `scale` is NeRV's fitted scale.
    pub(super) fn visit(&self, rows: &Rows, scale: f64, scratch: &mut Scratch, out: &mut Written) {
        let Rows { data, drawn, weighted } = *rows;
        match *self {
            Self::Sammon => out.numbers.extend(weighted[0]),
            Self::Cca { .. } => out.numbers.extend(weighted[1]),
            Self::Moments => out.numbers.extend(stress::moments_row(data, drawn)),
            Self::Nerv { .. } => out.numbers.extend(nerv::row(data, drawn, scale, &mut scratch.gathered)),
            Self::Neighbours { k } => neighbours::row(data, drawn, k, scratch, out),
            Self::Order => out.numbers.push(order::overlap_row(data, drawn, scratch)),
            Self::Triplets => out.numbers.push(order::triplet_row(data, drawn, scratch)),
            Self::Monotone | Self::Silhouette(_) | Self::Votes(..) | Self::Centroids(_) | Self::Objective(_) => {}
        }
    }

    /// Runs a pass that has no result until it is done with every point.
    pub(super) fn run_alone(
        &self,
        distances: &Distances,
        projection: &Projection,
        progress: &Progress,
    ) -> Result<Records> {
        match self {
            Self::Monotone => monotone::records(distances.data(), projection, progress),

            Self::Votes(labels, k) => classes::votes(projection, labels, *k, progress),
            Self::Centroids(labels) => classes::centroids(projection, labels, progress),
            Self::Objective(composed) => objective::records(distances, projection, composed, progress),
            swept => unreachable!("{swept:?} goes row by row"),
        }
    }
}
