//! The data without its duplicates, in an order that does not depend on the order of the rows.
//!
//! Copies fill each other's lists of neighbours and count as evidence many times over. Whatever is computed on the
//! distinct points depends neither on them nor on how the file was sorted.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::sets::DisjointSets;
use crate::data::{Data, Metric};
use crate::error::Result;
use crate::estimate::leaves;
use crate::graph::Graph;
use crate::measure::default_k;
use crate::pairs::{Distances, HashedData, Needs};
use crate::progress::Progress;
use crate::sampling::quantile;

/// Points nearer than this part of a typical neighbourhood differ only by rounding.
const ROUNDING: f64 = 1e-5;
/// Lists that copies left short are searched again exactly, up to this many multiplications.
const EXACT_SEARCH: f64 = 1e10;
/// With more lists than this still short, an approximate graph is made anew.
const MOST_SEARCHED_EXACTLY: usize = 4000;
/// The links of more points than this do not fit in cache. They are put in leaves, so that neighbours are near in memory.
const MOST_UNGROUPED: usize = 100_000;
const LEAF: usize = 2048;

pub struct Distinct {
    /// The row of each distinct point.
    pub rows: Vec<u32>,
    /// Per row, the distinct point that stands for it.
    pub of_row: Vec<u32>,
    /// Among the distinct points.
    pub graph: Graph,
}

/// Per row, the first row that is equal to it. The graph must be complete.
fn first_copies(data: &Data, graph: &Graph) -> Vec<u32> {
    let mut radii: Vec<f64> = graph.rows().map(|row| row.radius).collect();
    let tolerance = (ROUNDING * quantile(&mut radii, 0.5)).powi(2);
    let count_copies = |point: usize| {
        let is_copy = |other: &&u32| data.squared_distance(point, **other as usize) <= tolerance;
        graph.neighbours(point).iter().take_while(is_copy).count()
    };
    let copies: Vec<usize> = (0..graph.points()).into_par_iter().with_min_len(1024).map(count_copies).collect();
    let mut sets = DisjointSets::new(graph.points());
    for (point, &copies) in copies.iter().enumerate() {
        for &copy in &graph.neighbours(point)[..copies] {
            sets.join(point as u32, copy);
        }
    }
    sets.roots()
}

impl Distinct {
    pub fn new(data: &Data, graph: &Graph, progress: &Progress) -> Result<Self> {
        let stand_ins = first_copies(data, graph);
        let rows: Vec<u32> = (0..stand_ins.len() as u32).filter(|&row| stand_ins[row as usize] == row).collect();
        let mut of_row = vec![0; stand_ins.len()];
        for (point, &row) in (0..).zip(&rows) {
            of_row[row as usize] = point;
        }
        let of_row: Vec<u32> = stand_ins.iter().map(|&row| of_row[row as usize]).collect();
        if rows.len() == stand_ins.len() {
            return Self::ordered(data, graph, &rows, &of_row, progress);
        }
        let graph = graph_among(data, graph, &rows, &of_row, progress)?;
        Self::ordered(data, &graph, &rows, &of_row, progress)
    }

    /// Sorts the points by a hash that neither the order of the rows nor doubling the data changes, and
    /// large data then by leaves.
    fn ordered(data: &Data, graph: &Graph, rows: &[u32], of_row: &[u32], progress: &Progress) -> Result<Self> {
        let hashes = match data.metric() {
            Metric::Precomputed => hashes_of_distances(data, graph, rows),
            _ => hashes_of_coordinates(data, rows),
        };
        let mut order: Vec<(u64, u32)> = hashes.into_iter().zip(0..).collect();
        order.par_sort_unstable();
        let mut old_points: Vec<u32> = order.into_iter().map(|(_, old)| old).collect();
        if rows.len() > MOST_UNGROUPED {
            let shuffled: Vec<u32> = old_points.iter().map(|&old| rows[old as usize]).collect();
            let leaves = leaves(&HashedData::new(data), &shuffled, LEAF, progress)?;
            old_points = leaves.iter().flatten().map(|&row| of_row[row as usize]).collect();
        }
        let mut place = vec![0; rows.len()];
        for (new, &old) in (0..).zip(&old_points) {
            place[old as usize] = new;
        }
        Ok(Self {
            rows: old_points.iter().map(|&old| rows[old as usize]).collect(),
            of_row: of_row.iter().map(|&old| place[old as usize]).collect(),
            graph: graph.renumbered(&old_points, &place),
        })
    }
}

/// They do not depend on the graph, so that an approximate one leads the same way as the exact one.
fn hashes_of_coordinates(data: &Data, rows: &[u32]) -> Vec<u64> {
    let scratch = || vec![0.0; data.dimensions()];
    let largest_in = |vector: &mut Vec<f64>, &row: &u32| {
        data.write_row(row as usize, vector);
        vector.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0)
    };
    let largest = rows.par_iter().with_min_len(1024).map_init(scratch, largest_in).max().unwrap_or(0);
    let factor = 1.0 / f64::from_bits(largest).max(f64::MIN_POSITIVE);
    let hash = |(vector, rounded): &mut (Vec<f64>, Vec<f32>), &row: &u32| {
        data.write_row(row as usize, vector);
        // Rounding hides the last bits of a scaling, which depend on the order of the rows.
        rounded.clear();
        rounded.extend(vector.iter().map(|value| (value * factor) as f32 + 0.0));
        FxBuildHasher.hash_one(bytemuck::cast_slice::<f32, u8>(rounded))
    };
    rows.par_iter().with_min_len(1024).map_init(|| (scratch(), Vec::new()), hash).collect()
}

/// Of the distances to the first and the last neighbour, without their exponents.
fn hashes_of_distances(data: &Data, graph: &Graph, rows: &[u32]) -> Vec<u64> {
    let hash = |point: usize| {
        let neighbours = graph.neighbours(point);
        let bits = |other: u32| data.squared_distance(rows[point] as usize, rows[other as usize] as usize).to_bits();
        FxBuildHasher.hash_one([neighbours[0], neighbours[graph.k() - 1]].map(|other| bits(other) << 12 >> 12))
    };
    (0..rows.len()).into_par_iter().with_min_len(1024).map(hash).collect()
}

/// The graph of `rows` alone. Each keeps its distinct neighbours, and finds as many more as copies took from it.
fn graph_among(data: &Data, graph: &Graph, rows: &[u32], of_row: &[u32], progress: &Progress) -> Result<Graph> {
    if rows.len() == 1 {
        return Ok(Graph::new(1, vec![0], vec![0.0], None));
    }
    let k = graph.k().min(default_k(rows.len()));
    let square = |a: usize, b: u32| data.squared_distance(rows[a] as usize, rows[b as usize] as usize);
    let distinct_neighbours = |point: usize| {
        let mut list = Vec::with_capacity(k);
        let others = graph.neighbours(rows[point] as usize).iter().map(|&row| of_row[row as usize]);
        extend_list(&mut list, point, others, k);
        list
    };
    let mut lists: Vec<Vec<u32>> = (0..rows.len()).into_par_iter().map(distinct_neighbours).collect();
    let short_lists = |lists: &[Vec<u32>]| -> Vec<u32> {
        (0..lists.len() as u32).filter(|&point| lists[point as usize].len() < k).collect()
    };
    if short_lists(&lists).len() as f64 * rows.len() as f64 * data.dimensions() as f64 > EXACT_SEARCH {
        lists = (0..rows.len()).into_par_iter().map(|point| filled_from_neighbours(point, &lists, k, square)).collect();
    }
    let short = short_lists(&lists);
    if !short.is_empty() {
        let among = data.of_points(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>());
        if graph.recall().is_some() && short.len() > MOST_SEARCHED_EXACTLY {
            return Graph::approximate(&Distances::new(&among), k, progress);
        }
        let needs = Needs { nearest: k, ..Needs::default() };
        let found = Distances::new(&among).map_rows(&short, needs, &progress.quiet(), |(), row| row.nearest.clone())?;
        for (&point, list) in short.iter().zip(found) {
            lists[point as usize] = list;
        }
    }
    let radius = |point: usize| lists[point].iter().map(|&other| square(point, other).sqrt()).sum::<f64>() / k as f64;
    let radii = (0..rows.len()).into_par_iter().map(radius).collect();
    Ok(Graph::new(rows.len(), lists.concat(), radii, None))
}

/// Adds the candidates that are new to a point's list, until it holds `most`.
fn extend_list(list: &mut Vec<u32>, point: usize, candidates: impl Iterator<Item = u32>, most: usize) {
    for candidate in candidates {
        if list.len() == most {
            return;
        }
        if candidate as usize != point && !list.contains(&candidate) {
            list.push(candidate);
        }
    }
}

/// A short list, topped up with the nearest of some of its neighbours' neighbours.
fn filled_from_neighbours(point: usize, lists: &[Vec<u32>], k: usize, square: impl Fn(usize, u32) -> f64) -> Vec<u32> {
    let mut list = lists[point].clone();
    let known = list.len();
    let candidates = lists[point].iter().flat_map(|&other| &lists[other as usize]).copied();
    extend_list(&mut list, point, candidates, known + 4 * (k - known));
    list[known..].sort_by_cached_key(|&other| square(point, other).to_bits());
    list.truncate(k);
    list
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};

    use super::*;
    use crate::data::Projection;

    #[test]
    fn large_data_has_its_neighbours_near_in_an_order_that_ignores_that_of_the_rows() {
        let points = MOST_UNGROUPED + 1;
        let mut random = fastrand::Rng::with_seed(8);
        let values = Array2::from_shape_fn((points, 2), |_| random.f64());
        let [forwards, backwards] = [values.clone(), values.slice(s![..;-1, ..]).to_owned()].map(|values| {
            let progress = Progress::new();
            let graph = Graph::of_projection(&Projection::new("same", values.view()).unwrap(), 3, &progress).unwrap();
            Distinct::new(&Data::new(values).unwrap(), &graph, &progress).unwrap()
        });
        assert!(forwards.rows.iter().zip(&backwards.rows).all(|(a, b)| (a + b) as usize == points - 1));
        assert_eq!(forwards.graph, backwards.graph);
        let near = forwards.graph.rows().filter(|row| row.point.abs_diff(row.neighbours[0] as usize) < 2 * LEAF);
        assert!(near.count() > points * 9 / 10);
    }
}
