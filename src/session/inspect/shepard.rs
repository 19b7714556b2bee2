//! True against drawn distance, for all pairs or a seeded sample of them.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::{Data, Projection};
use crate::scene::{Place, View};
use crate::shared::Shared;

pub const CELLS: [usize; 2] = [150, 100];

#[derive(Clone, PartialEq)]
pub struct Input {
    pub data: Shared<Data>,
    pub projection: Arc<Projection>,
    pub selection: Shared<[u32]>,
}

pub struct Shepard {
    pub view: View,
    /// Pairs per cell, row by row from the top: all pairs, then those with an end in the selection.
    pub counts: [Vec<u32>; 2],
    pub is_sample: bool,
    /// Those of the selection, if there is one.
    pairs: Vec<([u32; 2], Place)>,
}

impl Shepard {
    pub fn new(Input { data, projection, selection }: &Input) -> Self {
        let points = data.points();
        let budget = (100_000_000 / data.dimensions()).clamp(100_000, 600_000);
        let pairs_of = |ends: &(dyn Fn(usize) -> usize + Sync), rows: usize| -> Vec<([u32; 2], Place)> {
            let pair = |index: usize| {
                let mut random = fastrand::Rng::with_seed(index as u64);
                let all = rows * (points - 1) <= budget;
                let (row, step) = if all {
                    (index % rows, 1 + index / rows)
                } else {
                    (random.usize(..rows), random.usize(1..points))
                };
                let (a, b) = (ends(row), (ends(row) + step) % points);
                ([a as u32, b as u32], [data.squared_distance(a, b).sqrt(), projection.distance(a, b)])
            };
            (0..budget.min(rows * (points - 1))).into_par_iter().map(pair).collect()
        };
        let all = pairs_of(&|row| row, points);
        let selected = pairs_of(&|row| selection[row] as usize, selection.len());
        let most = [0, 1].map(|axis| all.iter().chain(&selected).fold(0.0, |most: f64, pair| most.max(pair.1[axis])));
        let view = View { min: [0.0; 2], max: most.map(|most| if most > 0.0 { 1.02 * most } else { 1.0 }) };
        let counts = [&all, &selected].map(|pairs| {
            let mut counts = vec![0; CELLS[0] * CELLS[1]];
            for (_, place) in pairs {
                let [column, row] = [0, 1].map(|axis| (place[axis] / view.max[axis] * CELLS[axis] as f64) as usize);
                counts[(CELLS[1] - 1 - row) * CELLS[0] + column] += 1;
            }
            counts
        });
        Self {
            view,
            counts,
            is_sample: points * (points - 1) > budget,
            pairs: if selection.is_empty() { all } else { selected },
        }
    }

    pub fn pairs_in(&self, brush: View) -> impl Iterator<Item = [u32; 2]> {
        self.pairs.iter().filter(move |pair| brush.contains(pair.1)).map(|pair| pair.0)
    }
}
