//! A graph as lists of neighbours, and the exact ways to make one.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::{Data, Projection};
use crate::error::Result;
use crate::estimate::{Accuracy, Sample};
use crate::pairs::{Distances, Needs, Row, drawn_neighbours, every_point};
use crate::progress::Progress;

/// A directed graph from each point to its `k` nearest. While a sweep is under way it holds only the rows done.
#[derive(Debug, PartialEq)]
pub struct Graph {
    points: usize,
    k: usize,
    /// `k` to a slot, nearest first. Ties go to the earlier point.
    neighbours: Vec<u32>,
    /// Per slot, the mean distance to those neighbours.
    radii: Vec<f64>,
    /// Each neighbour's distance in the row's [`unit`], which keeps it within float32. It may be empty.
    relative_distances: Vec<f32>,
    /// Of an approximate graph, the share of the true neighbours that it holds.
    recall: Option<f64>,
    /// The point in each slot. Without a sample, slot and point are the same.
    sample: Option<Arc<Sample>>,
}

/// One point's row of a graph.
#[derive(Clone, Copy)]
pub struct Neighbourhood<'a> {
    pub point: usize,
    /// Nearest first.
    pub neighbours: &'a [u32],
    /// The mean distance to them.
    pub radius: f64,
    /// How many points this row stands for.
    pub weight: f64,
}

/// A data set and one projection of it, each with its graph. Both graphs have the same `k` and the same slots.
#[derive(Clone, Copy)]
pub struct Graphs<'a> {
    pub data: &'a Data,
    pub projection: &'a Projection,
    pub in_data: &'a Graph,
    pub drawn: &'a Graph,
}

impl Graphs<'_> {
    /// The share of all true neighbours that are drawn as neighbours, in complete graphs.
    pub fn share_kept(&self) -> f64 {
        let points = self.data.points();
        let kept: usize = (0..points).into_par_iter().map(|point| self.in_data.shared_with(self.drawn, point)).sum();
        kept as f64 / (points * self.in_data.k()) as f64
    }
}

impl Graph {
    pub fn new(points: usize, neighbours: Vec<u32>, radii: Vec<f64>, sample: Option<Arc<Sample>>) -> Self {
        Self {
            points,
            k: neighbours.len() / radii.len(),
            neighbours,
            radii,
            relative_distances: Vec::new(),
            recall: None,
            sample,
        }
    }

    /// The exact graph of the data, from one sweep.
    pub fn of_data(distances: &Distances, k: usize, progress: &Progress) -> Result<Self> {
        let points = distances.points();
        progress.begin("Finding neighbours", points);
        let needs = Needs { nearest: k, ..Needs::default() };
        let list = |(): &mut (), row: &Row| (row.nearest.clone(), mean_distance(row, k));
        Ok(Self::of_rows(distances.map_rows(&every_point(points), needs, progress, list)?)
            .with_distances(distances.data()))
    }

    /// Measures the distance to each neighbour in a complete graph of the data.
    pub fn with_distances(mut self, data: &Data) -> Self {
        let mut relative_distances = vec![0.0; self.neighbours.len()];
        relative_distances.par_chunks_mut(self.k).enumerate().with_min_len(256).for_each(|(point, relative)| {
            let unit = unit(self.radii[point]);
            for (relative, &other) in relative.iter_mut().zip(self.neighbours(point)) {
                *relative = (data.squared_distance(point, other as usize).sqrt() / unit) as f32;
            }
        });
        self.relative_distances = relative_distances;
        self
    }

    /// A complete graph whose rows are all yet to be set.
    pub(super) fn blank(points: usize, k: usize) -> Self {
        Self {
            relative_distances: vec![0.0; points * k],
            ..Self::new(points, vec![0; points * k], vec![0.0; points], None)
        }
    }

    /// Takes the first `k` of these points and their distances.
    pub(super) fn set_row(&mut self, point: usize, nearest: impl Iterator<Item = (u32, f64)> + Clone) {
        let radius = nearest.clone().take(self.k).map(|(_, distance)| distance).sum::<f64>() / self.k as f64;
        let factor = 1.0 / unit(radius);
        self.radii[point] = radius;
        for (at, (other, distance)) in (point * self.k..(point + 1) * self.k).zip(nearest) {
            self.neighbours[at] = other;
            self.relative_distances[at] = (distance * factor) as f32;
        }
    }

    /// Marks it as approximate.
    pub fn with_recall(self, recall: f64) -> Self {
        Self { recall: Some(recall), ..self }
    }

    /// The `k` nearest alone, of a graph that has its distances.
    pub fn truncated(&self, k: usize) -> Self {
        let mut neighbours = Vec::with_capacity(self.slots() * k);
        let mut relative_distances = Vec::with_capacity(self.slots() * k);
        let mut radii = Vec::with_capacity(self.slots());
        for slot in 0..self.slots() {
            let radius = self.distances(slot).take(k).sum::<f64>() / k as f64;
            let unit = unit(radius);
            neighbours.extend(&self.neighbours(slot)[..k]);
            relative_distances.extend(self.distances(slot).take(k).map(|distance| (distance / unit) as f32));
            radii.push(radius);
        }
        Self { k, neighbours, radii, relative_distances, sample: self.sample.clone(), ..*self }
    }

    /// A complete graph with the points of `order` first to last, and no distances. `place` is the inverse of `order`.
    pub fn renumbered(&self, order: &[u32], place: &[u32]) -> Self {
        let mut neighbours = vec![0; order.len() * self.k];
        neighbours.par_chunks_mut(self.k).zip(order).with_min_len(1024).for_each(|(list, &old)| {
            for (neighbour, &other) in list.iter_mut().zip(self.neighbours(old as usize)) {
                *neighbour = place[other as usize];
            }
        });
        let radii = order.iter().map(|&old| self.radii[old as usize]).collect();
        Self::new(order.len(), neighbours, radii, None)
    }

    /// The exact graph of a projection, in time close to linear.
    pub fn of_projection(projection: &Projection, k: usize, progress: &Progress) -> Result<Self> {
        let (neighbours, radii) = drawn_neighbours(projection.lanes(), projection.points(), k, &progress.quiet())?;
        Ok(Self::new(projection.points(), neighbours, radii, None))
    }

    fn of_rows(rows: Vec<(Vec<u32>, f64)>) -> Self {
        let (lists, radii): (Vec<Vec<u32>>, Vec<f64>) = rows.into_iter().unzip();
        Self::new(radii.len(), lists.concat(), radii, None)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.neighbours[..]) + size_of_val(&self.radii[..]) + size_of_val(&self.relative_distances[..])
    }

    pub fn points(&self) -> usize {
        self.points
    }

    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of rows that it holds.
    pub fn slots(&self) -> usize {
        self.radii.len()
    }

    pub fn is_complete(&self) -> bool {
        self.sample.is_none()
    }

    /// The neighbours in a slot, nearest first. In a complete graph, the slot is the point.
    pub fn neighbours(&self, slot: usize) -> &[u32] {
        &self.neighbours[slot * self.k..][..self.k]
    }

    /// The distances to those neighbours, to seven digits. Only the data's graphs from the store, from
    /// [`of_data`](Self::of_data) and from [`approximate`](Self::approximate) have them.
    pub fn distances(&self, slot: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        let unit = unit(self.radii[slot]);
        self.relative_distances[slot * self.k..][..self.k].iter().map(move |&relative| f64::from(relative) * unit)
    }

    /// Asks for a slot's neighbours and their distances to be brought into cache.
    pub fn prefetch(&self, slot: usize) {
        prefetch_index::prefetch_index(&self.radii, slot);
        for at in (slot * self.k..(slot + 1) * self.k).step_by(16).chain([(slot + 1) * self.k - 1]) {
            prefetch_index::prefetch_index(&self.neighbours, at);
            prefetch_index::prefetch_index(&self.relative_distances, at);
        }
    }

    /// How many of a slot's neighbours it also has in another graph.
    pub fn shared_with(&self, other: &Self, slot: usize) -> usize {
        self.neighbours(slot).iter().filter(|neighbour| other.neighbours(slot).contains(neighbour)).count()
    }

    pub fn accuracy(&self) -> Accuracy {
        match (&self.sample, self.recall) {
            (Some(_), _) => Accuracy::Sampled { rows: self.slots() },
            (None, Some(_)) => Accuracy::Approximate,
            (None, None) => Accuracy::Exact,
        }
    }

    /// Of an approximate graph, the share of the true neighbours that it holds, as measured on some exact rows.
    pub fn recall(&self) -> Option<f64> {
        self.recall
    }

    pub fn row(&self, slot: usize) -> Neighbourhood<'_> {
        let (point, weight) = match &self.sample {
            Some(sample) => (sample.points[slot] as usize, sample.weights[slot]),
            None => (slot, 1.0),
        };
        Neighbourhood { point, neighbours: self.neighbours(slot), radius: self.radii[slot], weight }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Neighbourhood<'_>> + Clone {
        (0..self.slots()).map(|slot| self.row(slot))
    }
}

/// The power of two under a radius. It changes no digit, so a distance is the same in a graph of any k.
fn unit(radius: f64) -> f64 {
    f64::from_bits(radius.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}

/// Points with their distances from one, to be put in the order of a graph's row.
#[derive(Default)]
pub(super) struct Nearest(Vec<u128>);

impl Nearest {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, point: u32, distance: f64) {
        // A distance is not negative, so its bits sort as it does.
        self.0.push(u128::from(distance.to_bits()) << 64 | u128::from(point));
    }

    pub fn sort(&mut self) {
        self.0.sort_unstable();
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.0.iter().map(|&key| (key as u32, f64::from_bits((key >> 64) as u64)))
    }
}

/// The mean distance from a row's point to its `k` nearest.
pub fn mean_distance(row: &Row, k: usize) -> f64 {
    row.nearest[..k].iter().map(|&other| row.squares[other as usize].sqrt()).sum::<f64>() / k as f64
}
