//! Measures of distances: Sammon, CCA, stress and Pearson. Each row's sums also give the best scale.

use std::sync::Arc;

use super::records::Sums;
use super::score::{Outcome, Part, Reading, Score, Undefined};
use crate::objective::CcaKernel;
use crate::pairs::Row;
use crate::simd::*;

/// Σ w(d − e)², Σ w·d², Σ w·d·e and Σ w·e² with w = 1/d.
pub(super) fn sammon_row(data: &Row, drawn: &Row) -> [f64; 4] {
    #[inline(always)]
    fn sums<S: Simd>(simd: S, data: &Row, drawn: &Row) -> [f64; 4] {
        let [mut error, mut dd, mut de, mut ee] = [splat(simd, 0.0); 4];
        for_lanes!(simd: S::f64s, d in data.distances, w in data.inverses, e in drawn.distances; {
            error += (d - e) * w * (d - e);
            dd += d;
            de += d.simd_gt(0.0).select(e, d);
            ee += e * w * e;
        });
        [error.reduce_sum(), dd.reduce_sum(), de.reduce_sum(), ee.reduce_sum()]
    }
    vectorized!(sums(data, drawn))
}

/// The same four sums for any weight.
pub(super) struct WeightedSums<S: Simd>([S::f64s; 4]);

impl<S: Simd> WeightedSums<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([splat(simd, 0.0); 4])
    }

    #[inline(always)]
    pub fn add(&mut self, d: S::f64s, e: S::f64s, w: S::f64s) {
        let ([error, dd, de, ee], wd, we) = (self.0, w * d, w * e);
        self.0 = [(wd - we).mul_add(d - e, error), wd.mul_add(d, dd), wd.mul_add(e, de), we.mul_add(e, ee)];
    }

    #[inline(always)]
    pub fn totals(self) -> [f64; 4] {
        [self.0[0].reduce_sum(), self.0[1].reduce_sum(), self.0[2].reduce_sum(), self.0[3].reduce_sum()]
    }
}

/// With w = F(e).
pub(super) fn cca_row(data: &Row, drawn: &Row, kernel: CcaKernel, radius: f64) -> [f64; 4] {
    #[inline(always)]
    fn sums<S: Simd>(simd: S, data: &Row, drawn: &Row, kernel: CcaKernel, radius: f64) -> [f64; 4] {
        let mut sums = WeightedSums::new(simd);
        for_lanes!(simd: S::f64s, d in data.distances, e in drawn.distances; { sums.add(d, e, kernel.weight(simd, e, radius)); });
        sums.totals()
    }
    vectorized!(sums(data, drawn, kernel, radius))
}

/// With w = 1, followed by Σ d and Σ e.
pub(super) fn moments_row(data: &Row, drawn: &Row) -> [f64; 6] {
    #[inline(always)]
    fn sums<S: Simd>(simd: S, data: &Row, drawn: &Row) -> [f64; 6] {
        let (mut sums, mut all_d, mut all_e) = (WeightedSums::new(simd), splat(simd, 0.0), splat(simd, 0.0));
        for_lanes!(simd: S::f64s, d in data.distances, e in drawn.distances; {
            sums.add(d, e, splat(simd, 1.0));
            all_d += d;
            all_e += e;
        });
        let [error, dd, de, ee] = sums.totals();
        [error, dd, de, ee, all_d.reduce_sum(), all_e.reduce_sum()]
    }
    vectorized!(sums(data, drawn))
}

const IDENTICAL: &str = "all points are identical in the data";

/// Σ w(d − a·e)² ÷ Σ w·d², at a = 1 and at the best a.
fn weighted_stress(sums: &Sums, if_weightless: &str) -> Outcome {
    let [error, dd, de, ee] = sums.columns();
    let (denominator, cross, drawn) = (sums.sum(dd), sums.sum(de), sums.sum(ee));
    if denominator <= 0.0 {
        return Err(Undefined::new(if_weightless));
    }
    let reading = |points: Arc<[f64]>, scale| Reading { scale, ..Reading::with_points(sums.sum(&points), points) };
    let given = reading(sums.per_slot(|row| error[row].max(0.0) / denominator), 1.0);
    let scale = if drawn > 0.0 { cross / drawn } else { 1.0 };
    let fitted = reading(
        sums.per_slot(|row| (dd[row] - scale * (2.0 * de[row] - scale * ee[row])).max(0.0) / denominator),
        scale,
    );
    // The expanded square carries rounding error that can exceed the stress of a layout that is already exact.
    Ok(Score { fitted: Some(if fitted.value <= given.value { fitted } else { given.clone() }), given })
}

pub(super) fn sammon(sums: &Sums) -> Outcome {
    weighted_stress(sums, IDENTICAL)
}

pub(super) fn cca(sums: &Sums) -> Outcome {
    let mut score = weighted_stress(sums, "no two distinct points are drawn within reach of the CCA radius; raise it")?;
    let denominator = sums.sum(sums.columns::<2>()[1]);
    for reading in score.readings() {
        reading.parts.push(Part::new("raw", reading.value * denominator / 2.0, None));
    }
    Ok(score)
}

pub(super) fn stress(sums: &Sums) -> Outcome {
    let mut score = weighted_stress(sums, IDENTICAL)?;
    for reading in score.readings() {
        reading.points = reading.points.as_ref().map(|points| shares(points, reading.value, sums.records.points));
        reading.value = reading.value.sqrt();
    }
    Ok(score)
}

/// Each value's part of `total`. Of a total of 0, every point has an equal part.
pub(super) fn shares(values: &[f64], total: f64, points: usize) -> Arc<[f64]> {
    values.iter().map(|value| if total > 0.0 { value / total } else { 1.0 / points as f64 }).collect()
}

/// Pearson's r from Σ x, Σ y, Σ x², Σ y² and Σ xy. `None` where either side is constant.
pub(super) fn correlation(count: f64, [x, y, xx, yy, xy]: [f64; 5]) -> Option<f64> {
    let (spread_x, spread_y) = (xx - x * x / count, yy - y * y / count);
    (spread_x > 1e-13 * xx && spread_y > 1e-13 * yy)
        .then(|| ((xy - x * y / count) / spread_x.sqrt() / spread_y.sqrt()).clamp(-1.0, 1.0))
}

pub(super) const CONSTANT_DISTANCES: &str = "all distances are equal in the data or in the projection";

pub(super) fn pearson(sums: &Sums) -> Outcome {
    let [_, dd, de, ee, d, e] = sums.columns().map(|column| sums.sum(column));
    let points = sums.records.points as f64;
    let r = correlation(points * (points - 1.0), [d, e, dd, ee, de]).ok_or(Undefined::new(CONSTANT_DISTANCES))?;
    Ok(Reading::total(r).into())
}

pub(super) fn residual_variance(sums: &Sums) -> Outcome {
    Ok(Reading::total(1.0 - pearson(sums)?.given.value.powi(2)).into())
}
