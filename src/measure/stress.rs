//! Measures of distances: Sammon, CCA, stress and Pearson. Each row's sums also give the best scale.

use std::sync::Arc;

use super::records::Sums;
use super::score::{Outcome, Part, Reading, Score, Undefined};
use crate::objective::CcaKernel;
use crate::pairs::{FAR, Row, Viewpoint};
use crate::simd::*;

/// Σ w(d − e)², Σ w·d², Σ w·d·e and Σ w·e².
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

    /// With w = 1/d, where most of the products cancel.
    #[inline(always)]
    fn add_inversely(&mut self, d: S::f64s, e: S::f64s, inverse: S::f64s, counts: S::mask64s) {
        let ([error, dd, de, ee], we) = (self.0, e * inverse);
        self.0 = [
            counts.select((we - 1.0).mul_add(e - d, error), error),
            counts.select(dd + d, dd),
            counts.select(de + e, de),
            counts.select(we.mul_add(e, ee), ee),
        ];
    }

    #[inline(always)]
    pub fn totals(self) -> [f64; 4] {
        [self.0[0].reduce_sum(), self.0[1].reduce_sum(), self.0[2].reduce_sum(), self.0[3].reduce_sum()]
    }
}

/// Writes the drawn row's squares, and returns Sammon's sums, with w = 1/d, and CCA's, with w = F(e). One loop does
/// all three, because the roots are most of the arithmetic and the arithmetic hides the trips to memory.
pub(super) fn weighted_rows(
    data: &Row,
    from: Viewpoint,
    squares: &mut [f64],
    cca: Option<(CcaKernel, f64)>,
) -> [[f64; 4]; 2] {
    #[inline(always)]
    fn sums<S: Simd, const SHARED: bool>(
        simd: S,
        data: &Row,
        from: Viewpoint,
        squares: &mut [f64],
        weight: Option<(CcaKernel, f64)>,
    ) -> [[f64; 4]; 2] {
        let (mut sammon, mut cca, zero) = (WeightedSums::new(simd), WeightedSums::new(simd), splat(simd, 0.0));
        let inverses = if SHARED { &data.inverses } else { &data.squares };
        // Each vector takes two turns of the loop, because in one its chain of steps would leave the processor idle.
        let (mut d, mut e) = (zero, zero);
        for_lanes!(simd: S::f64s, square in data.squares, inverse in inverses, x in from.axes[0], y in from.axes[1], z in from.axes[2] => out in squares; {
            if let Some((kernel, radius)) = weight {
                cca.add(d, e, kernel.weight(simd, e, radius));
            }
            let (drawn, is_pair) = (from.square::<S>([x, y, z]), square.simd_lt(FAR));
            drawn.store_slice(out);
            let inverse = if SHARED { inverse } else { inverse_root(simd, square) };
            (d, e) = (is_pair.select(square * inverse, zero), is_pair.select(drawn.sqrt(), zero));
            sammon.add_inversely(d, e, inverse, d.simd_gt(0.0));
        });
        if let Some((kernel, radius)) = weight {
            cca.add(d, e, kernel.weight(simd, e, radius));
        }
        [sammon.totals(), cca.totals()]
    }
    // The usual cases get loops with no branches in them.

    match (cca, from.dimensions, data.inverses.is_empty()) {
        (Some((CcaKernel::Exponential, radius)), 2, true) => vectorized!(sums::<false>(
            data,
            Viewpoint { dimensions: 2, ..from },
            squares,
            Some((CcaKernel::Exponential, radius))
        )),
        (Some((CcaKernel::Exponential, radius)), 2, false) => vectorized!(sums::<true>(
            data,
            Viewpoint { dimensions: 2, ..from },
            squares,
            Some((CcaKernel::Exponential, radius))
        )),
        _ => vectorized!(sums::<false>(data, from, squares, cca)),
    }
}

/// The sums with w = 1, followed by Σ d and Σ e.
pub(super) fn moments_row(data: &Row, drawn: &Row) -> [f64; 6] {
    #[inline(always)]
    fn sums<S: Simd>(simd: S, data: &Row, drawn: &Row) -> [f64; 6] {
        let (mut sums, mut all_d, mut all_e) = (WeightedSums::new(simd), splat(simd, 0.0), splat(simd, 0.0));
        for_lanes!(simd: S::f64s, data_square in data.squares, drawn_square in drawn.squares; {
            let (d, e) = (data_square * inverse_root(simd, data_square), drawn_square.sqrt());
            let w = data_square.simd_lt(FAR).select(splat(simd, 1.0), splat(simd, 0.0));
            sums.add(d, e, w);
            (all_d, all_e) = (w.mul_add(d, all_d), w.mul_add(e, all_e));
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
