//! The order in which to visit rows so that any number of them estimates the totals.
//!
//! Costs are often heavy-tailed: a few misplaced points hold most of the total, and a uniform sample misses them.
//! So rows are drawn by priority sampling (Duffield, Lund and Thorup, J. ACM 54, 2007), with cheap signs of
//! trouble raising a row's priority and its weight undoing the favour.

use rayon::prelude::*;

use super::{Distances, Needs, Row, curve_order, sample_of_points};
use crate::data::Projection;
use crate::error::Result;
use crate::progress::Progress;

const LANDMARKS: usize = 48;

pub struct Schedule {
    /// Every point, in the order to visit.
    pub order: Vec<u32>,
    /// Per point: its random key is a uniform number divided by this.
    sizes: Vec<f32>,
    /// Per place in `order`, ascending.
    keys: Vec<f32>,
}

impl Schedule {
    pub fn new(distances: &Distances, projection: &Projection, progress: &Progress) -> Result<Self> {
        let points = distances.points();
        let [mixed, intruding, stretched] = local_signs(distances, projection);
        let signs = [intruding, stretched, landmark_sign(distances, projection, progress)?];
        // A third of the effort is spread evenly, and a third by how mixed each place is. The rest goes by 1/rank under
        // each sign, so evenly to each decade of suspects.
        let suspects = points / 50;
        let harmonic: f64 = (0..suspects).map(|rank| 1.0 / (rank + 8) as f64).sum();
        let mean_mixed = mixed.iter().map(|&mixed| f64::from(mixed)).sum::<f64>() / points as f64;
        let mut sizes: Vec<f32> = mixed.iter().map(|mixed| 1.0 + mixed / (mean_mixed as f32).max(1e-9)).collect();
        for ranking in signs.par_iter().map(|sign| largest(sign, suspects)).collect::<Vec<_>>() {
            for (rank, point) in ranking.into_iter().enumerate() {
                sizes[point as usize] += (points as f64 / (signs.len() as f64 * harmonic * (rank + 8) as f64)) as f32;
            }
        }
        Ok(Self::with_sizes(sizes, 0x5EED))
    }

    pub fn with_sizes(sizes: Vec<f32>, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let keyed = |(point, size): (usize, &f32)| {
            (u64::from(((1.0 - random.f64()) as f32 / size).to_bits()) << 32) | point as u64
        };
        let mut keyed: Vec<u64> = sizes.iter().enumerate().map(keyed).collect();
        keyed.par_sort_unstable();
        let keys = keyed.iter().map(|entry| f32::from_bits((entry >> 32) as u32)).collect();
        Self { order: keyed.iter().map(|&entry| entry as u32).collect(), sizes, keys }
    }

    /// The chance that `point` had of being among the first `visited` of the order.
    pub fn chance(&self, point: u32, visited: usize) -> f64 {
        self.keys.get(visited).map_or(1.0, |key| f64::from(key * self.sizes[point as usize]).min(1.0))
    }

    /// The same sizes under other random keys.
    #[cfg(test)]
    pub fn reseeded(&self, seed: u64) -> Self {
        Self::with_sizes(self.sizes.clone(), seed)
    }
}

/// The points with the `most` largest values, largest first.
fn largest(values: &[f32], most: usize) -> Vec<u32> {
    let mut keyed: Vec<u64> =
        values.iter().zip(0..).map(|(value, point)| (u64::from(!value.to_bits()) << 32) | point).collect();
    keyed.select_nth_unstable(most);
    keyed.truncate(most);
    keyed.sort_unstable();
    keyed.into_iter().map(|entry| entry as u32).collect()
}

/// Per point, from the points drawn beside it: how uneven their true distances are, which is large in a fold; how
/// far it is from them in the data, large for an intruder; and drawn over true distance, large where tight data is
/// drawn loosely.
fn local_signs(distances: &Distances, projection: &Projection) -> [Vec<f32>; 3] {
    let order = curve_order(projection.points(), |point| projection.place(point), 8);
    let apart = |pair: &[u32]| {
        let (a, b) = (pair[0] as usize, pair[1] as usize);
        (distances.data().squared_distance(a, b).sqrt(), projection.distance(a, b))
    };
    let links: Vec<(f64, f64)> = order.par_windows(2).map(apart).collect();
    let (true_unit, drawn_unit) = links.iter().fold((1e-300, 1e-300), |sum, link| (sum.0 + link.0, sum.1 + link.1));
    let (mut intruding, mut stretched) = (vec![0.0; order.len()], vec![0.0; order.len()]);
    for (place, &point) in order.iter().enumerate() {
        let (before, after) = (links[place.saturating_sub(1)], links[place.min(links.len() - 1)]);
        let (apart, drawn) = (before.0.min(after.0) / true_unit, before.1.max(after.1) / drawn_unit);
        intruding[point as usize] = apart as f32;
        stretched[point as usize] = if apart > 0.0 { (drawn.sqrt() / apart) as f32 } else { 0.0 };
    }
    let mut mixed = vec![0.0; order.len()];
    for (points, links) in order.chunks(32).zip(links.chunks(32)) {
        let squares = || links.iter().map(|link| link.0 * link.0).filter(|&square| square > 0.0);
        let unevenness = squares().sum::<f64>() / (links.len() as f64 * squares().fold(f64::MAX, f64::min)) - 1.0;
        points.iter().for_each(|&point| mixed[point as usize] = unevenness.clamp(0.0, 100.0) as f32);
    }
    [mixed, intruding, stretched]
}

/// Per point, how far it is drawn from the landmark that is nearest to it in the data.
fn landmark_sign(distances: &Distances, projection: &Projection, progress: &Progress) -> Result<Vec<f32>> {
    let points = distances.points();
    let keep_nearer = |nearest: &mut Vec<(f64, u32)>, row: &Row, (): &mut ()| {
        for (best, &square) in nearest.iter_mut().zip(&row.squares[..]) {
            if square < best.0 {
                *best = (square, row.point as u32);
            }
        }
    };
    let landmarks = sample_of_points(points, LANDMARKS);
    let (_, threads) =
        distances.sweep(&landmarks, Needs::default(), progress, || vec![(f64::MAX, 0); points], keep_nearer)?;
    let unit = projection.extent().max(1e-300);
    let sign = |point: usize| {
        let nearest = threads.iter().map(|nearest| (nearest[point].0.to_bits(), nearest[point].1)).min();
        nearest.map_or(0.0, |(_, landmark)| (projection.distance(point, landmark as usize) / unit) as f32)
    };
    Ok((0..points).into_par_iter().map(sign).collect())
}
