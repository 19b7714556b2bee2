//! A few pairs per point that stand for all of its pairs, from which CCA at any radius is roughly known at once.

use rayon::prelude::*;

use super::records::Records;
use crate::data::{Data, Projection};
use crate::error::Result;
use crate::objective::CcaKernel;
use crate::pairs::curve_order;
use crate::progress::Progress;
use crate::simd::*;

/// Partners on each side of a point.
const STRATA: usize = 16;

/// Partners are drawn from ever longer stretches of a space-filling order, so all drawn distances are represented.
pub struct PairSketch {
    /// Per point: d, e, and the number of pairs that each stands for.
    rows: Vec<[[f64; 2 * STRATA]; 3]>,
}

impl PairSketch {
    pub fn new(data: &Data, projection: &Projection, progress: &Progress) -> Result<Self> {
        let (order, points) = (curve_order(projection.points(), |point| projection.place(point), 8), data.points());
        let mut places = vec![0; points];
        order.iter().enumerate().for_each(|(place, &point)| places[point as usize] = place);
        let half = (points - 1) / 2;
        let edges: Vec<usize> = (0..=STRATA)
            .map(|edge| (((half + 1) as f64).powf(edge as f64 / STRATA as f64).round() as usize).max(edge + 1))
            .collect();
        let row = |point: usize| {
            let (mut row, mut random) = ([[0.0; 2 * STRATA]; 3], fastrand::Rng::with_seed(point as u64));
            for slot in 0..2 * STRATA {
                let stretch = edges[slot / 2]..edges[slot / 2 + 1];
                let offset = random.usize(stretch.clone()) % points;
                let other =
                    order[(places[point] + if slot % 2 == 0 { offset } else { points - offset }) % points] as usize;
                row[0][slot] = data.squared_distance(point, other).sqrt();
                row[1][slot] = projection.distance(point, other);
                row[2][slot] = stretch.len() as f64;
            }
            progress.check().map(|()| row)
        };
        Ok(Self { rows: (0..points).into_par_iter().map(row).collect::<Result<_>>()? })
    }

    /// Rough records of a CCA pass.
    pub fn cca(&self, kernel: CcaKernel, radius: f64) -> Records {
        #[inline(always)]
        fn sums<S: Simd>(simd: S, row: &[[f64; 2 * STRATA]; 3], kernel: CcaKernel, radius: f64) -> [f64; 4] {
            let mut sums = super::stress::WeightedSums::new(simd);
            for_lanes!(simd: S::f64s, d in row[0], e in row[1], pairs in row[2]; { sums.add(d, e, kernel.weight(simd, e, radius) * pairs); });
            sums.totals()
        }
        let rows: Vec<[f64; 4]> = self.rows.par_iter().map(|row| vectorized!(sums(row, kernel, radius))).collect();
        Records::of_columns(
            rows.len(),
            (0..4).map(|column| rows.iter().map(|row| row[column]).collect()).collect(),
            Vec::new(),
        )
    }
}
