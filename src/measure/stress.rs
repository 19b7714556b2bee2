//! Measures of distances: Sammon, CCA, stress and Pearson. Each row's sums also give the best scale.

use std::sync::Arc;

use super::records::{Moments, Recorded, StressSums};
use super::score::{Outcome, Part, Reading, Score, Undefined};
use super::sums::Sums;
use crate::objective::CcaKernel;
use crate::pairs::{FAR, Row, Viewpoint};
use crate::simd::*;

/// [`StressSums`] on their way, a partial sum to each lane.
pub(super) struct LaneSums<S: Simd> {
    error: S::f64s,
    dd: S::f64s,
    de: S::f64s,
    ee: S::f64s,
}

impl<S: Simd> LaneSums<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { error: zero, dd: zero, de: zero, ee: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, d: S::f64s, e: S::f64s, w: S::f64s) {
        let wd = w * d;
        let we = w * e;
        self.error = (wd - we).mul_add(d - e, self.error);
        self.dd = wd.mul_add(d, self.dd);
        self.de = wd.mul_add(e, self.de);
        self.ee = we.mul_add(e, self.ee);
    }

    /// With w = count/d, where most of the products cancel.
    #[inline(always)]
    fn add_inversely(&mut self, d: S::f64s, e: S::f64s, inverse: S::f64s, count: S::f64s) {
        let all_e = count * e;
        let we = all_e * inverse;
        self.error = (we - count).mul_add(e - d, self.error);
        self.dd = count.mul_add(d, self.dd);
        self.de += all_e;
        self.ee = we.mul_add(e, self.ee);
    }

    #[inline(always)]
    pub fn totals(self) -> StressSums {
        StressSums {
            error: self.error.reduce_sum(),
            dd: self.dd.reduce_sum(),
            de: self.de.reduce_sum(),
            ee: self.ee.reduce_sum(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct SammonAndCca {
    pub sammon: StressSums,
    pub cca: StressSums,
    /// Of the drawn squares.
    pub smallest: f64,
}

/// Pairs that go through each step before any goes through the next. Their numbers stay in the first cache.
const PIECE: usize = 8 * PADDING;

/// Those that are no pairs have a `d` and an `e` of 0.
#[repr(align(64))]
struct Roots {
    d: [f64; PIECE],
    /// 1/d
    inverses: [f64; PIECE],
    e: [f64; PIECE],
    /// CCA's.
    weights: [f64; PIECE],
}

/// Writes the drawn row's squares, and returns Sammon's sums, with w = 1/d, and CCA's, with w = F(e). They share
/// their roots, which are most of the arithmetic.
pub(super) fn weighted_rows(
    data: &Row,
    from: Viewpoint,
    squares: &mut [f64],
    cca: Option<(CcaKernel, f64)>,
) -> SammonAndCca {
    #[inline(always)]
    fn sums<S: Simd, const SHARED: bool, const WEIGHTED: bool>(
        simd: S,
        data: &Row,
        from: Viewpoint,
        squares: &mut [f64],
        weight: Option<(CcaKernel, f64)>,
    ) -> SammonAndCca {
        let mut sammon = LaneSums::new(simd);
        let mut cca = LaneSums::new(simd);
        let mut smallest = splat(simd, FAR);
        let mut roots = Roots { d: [0.0; PIECE], inverses: [0.0; PIECE], e: [0.0; PIECE], weights: [0.0; PIECE] };
        for (first, squares) in (0..).step_by(PIECE).zip(squares.chunks_mut(PIECE)) {
            let piece = first..first + squares.len();
            let own = &data.squares[piece.clone()];
            let known = if SHARED { &data.inverses[piece.clone()] } else { own };
            let counts = &counts_of(data)[piece];
            let [xs, ys, zs] = [&from.axes[0][first..], &from.axes[1][first..], &from.axes[2][first..]];
            for_lanes!(simd: Eight<S>, square in own, known in known, x in xs, y in ys, z in zs
                => out in squares, d in roots.d, inverses in roots.inverses, e in roots.e; {
                let drawn = from.square([x, y, z]);
                drawn.store_slice(out);
                let is_pair = square.simd_lt(FAR);
                only(is_pair, drawn).sqrt().store_slice(e);
                let inverse = if SHARED { known } else { inverse_root(simd, square) };
                inverse.store_slice(inverses);
                only(is_pair, square * inverse).store_slice(d);
            });
            for_lanes!(simd: S::f64s, square in own, drawn in squares, count in counts,
                d in roots.d, inverse in roots.inverses, e in roots.e; {
                smallest = smallest.min(square.simd_lt(FAR).select(drawn, square));
                let count = if WEIGHTED { count } else { splat(simd, 1.0) };
                sammon.add_inversely(d, e, inverse, only(d.simd_gt(0.0), count));
            });
            let Some((kernel, radius)) = weight else { continue };
            let mut ahead = PIECE;
            for_lanes!(simd: Eight<S>, e in roots.e[..own.len()] => out in roots.weights; {
                // This step leaves memory idle, so it fetches the next piece.
                for row in [own, xs, ys, squares] {
                    prefetch_index::prefetch_index(row, ahead);
                }
                ahead += Eight::<S>::LEN;
                kernel.weight(simd, e, radius).store_slice(out);
            });
            for_lanes!(simd: S::f64s, d in roots.d, e in roots.e, weight in roots.weights, count in counts; {
                cca.add(d, e, if WEIGHTED { weight * count } else { weight });
            });
        }
        SammonAndCca { sammon: sammon.totals(), cca: cca.totals(), smallest: smallest.reduce_min() }
    }

    if data.columns.is_some() {
        return vectorized!(sums::<false, true>(data, from, squares, cca));
    }
    // The usual cases get loops with no branches in them.
    match (cca, from.dimensions, data.inverses.is_empty()) {
        (Some((CcaKernel::Exponential, radius)), 2, true) => {
            vectorized!(sums::<false, false>(
                data,
                Viewpoint { dimensions: 2, ..from },
                squares,
                Some((CcaKernel::Exponential, radius))
            ))
        }
        (Some((CcaKernel::Exponential, radius)), 2, false) => {
            vectorized!(sums::<true, false>(
                data,
                Viewpoint { dimensions: 2, ..from },
                squares,
                Some((CcaKernel::Exponential, radius))
            ))
        }
        _ => vectorized!(sums::<false, false>(data, from, squares, cca)),
    }
}

/// The counts of a weighted row's columns. A whole row has none, and any slice of its length serves the loop.
fn counts_of(data: &Row) -> &[f64] {
    data.columns.as_ref().map_or(&data.squares, |columns| &columns.counts)
}

pub(super) fn moments_row(data: &Row, drawn: &Row) -> Moments {
    #[inline(always)]
    fn sums<S: Simd>(simd: S, data: &Row, drawn: &Row) -> Moments {
        let is_weighted = data.columns.is_some();
        let mut products = LaneSums::new(simd);
        let mut all_d = splat(simd, 0.0);
        let mut all_e = splat(simd, 0.0);
        for_lanes!(simd: S::f64s, data_square in data.squares, drawn_square in drawn.squares, count in counts_of(data); {
            let d = data_square * inverse_root(simd, data_square);
            let e = drawn_square.sqrt();
            let pairs = if is_weighted { count } else { splat(simd, 1.0) };
            let w = data_square.simd_lt(FAR).select(pairs, splat(simd, 0.0));
            products.add(d, e, w);
            all_d = w.mul_add(d, all_d);
            all_e = w.mul_add(e, all_e);
        });
        Moments { products: products.totals(), d: all_d.reduce_sum(), e: all_e.reduce_sum() }
    }
    vectorized!(sums(data, drawn))
}

const IDENTICAL: &str = "all points are identical in the data";

/// Σ w(d − a·e)² ÷ Σ w·d², at a = 1 and at the best a.
fn weighted_stress(sums: &Sums, rows: impl Iterator<Item = StressSums> + Clone, if_weightless: &str) -> Outcome {
    let denominator = sums.sum(rows.clone().map(|row| row.dd));
    if denominator <= 0.0 {
        return Err(Undefined::new(if_weightless));
    }
    let cross = sums.sum(rows.clone().map(|row| row.de));
    let drawn = sums.sum(rows.clone().map(|row| row.ee));
    let scale = if drawn > 0.0 { cross / drawn } else { 1.0 };

    let given = sums.summed(rows.clone().map(|row| row.error.max(0.0) / denominator).collect());
    let fitted_error = |row: StressSums| row.dd - scale * (2.0 * row.de - scale * row.ee);
    let fitted = Reading { scale, ..sums.summed(rows.map(|row| fitted_error(row).max(0.0) / denominator).collect()) };
    // The expanded square carries rounding error that can exceed the stress of a layout that is already exact.
    Ok(Score { fitted: Some(if fitted.value <= given.value { fitted } else { given.clone() }), given })
}

pub(super) fn sammon(sums: &Sums) -> Outcome {
    let Recorded::Sammon(rows) = sums.recorded() else { sums.wrong_pass() };
    weighted_stress(sums, rows.iter().copied(), IDENTICAL)
}

pub(super) fn cca(sums: &Sums) -> Outcome {
    let Recorded::Cca(rows) = sums.recorded() else { sums.wrong_pass() };
    let out_of_reach = "no two distinct points are drawn within reach of the CCA radius; raise it";
    let mut score = weighted_stress(sums, rows.iter().copied(), out_of_reach)?;
    let denominator = sums.sum(rows.iter().map(|row| row.dd));
    for reading in score.readings() {
        reading.parts.push(Part::new("raw", reading.value * denominator / 2.0, None));
    }
    Ok(score)
}

pub(super) fn stress(sums: &Sums) -> Outcome {
    let Recorded::Moments(rows) = sums.recorded() else { sums.wrong_pass() };
    let mut score = weighted_stress(sums, rows.iter().map(|row| row.products), IDENTICAL)?;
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

/// The sums that Pearson's r comes from.
#[derive(Default)]
pub(super) struct Correlation {
    pub count: f64,
    pub x: f64,
    pub y: f64,
    pub xx: f64,
    pub yy: f64,
    pub xy: f64,
}

impl Correlation {
    /// For values whose means are 0.
    pub fn centred(xx: f64, yy: f64, xy: f64) -> Self {
        Self { count: 1.0, xx, yy, xy, ..Self::default() }
    }

    /// `None` where either side is constant.
    pub fn r(&self) -> Option<f64> {
        let spread_x = self.xx - self.x * self.x / self.count;
        let spread_y = self.yy - self.y * self.y / self.count;
        let covariance = self.xy - self.x * self.y / self.count;
        let both_vary = spread_x > 1e-13 * self.xx && spread_y > 1e-13 * self.yy;
        both_vary.then(|| (covariance / spread_x.sqrt() / spread_y.sqrt()).clamp(-1.0, 1.0))
    }
}

/// Pearson's r of some pairs. `None` where either side is constant.
pub fn correlation(pairs: impl Iterator<Item = [f64; 2]>) -> Option<f64> {
    let mut sums = Correlation::default();
    for [x, y] in pairs {
        sums.count += 1.0;
        sums.x += x;
        sums.y += y;
        sums.xx += x * x;
        sums.yy += y * y;
        sums.xy += x * y;
    }
    sums.r()
}

pub(super) const CONSTANT_DISTANCES: &str = "all distances are equal in the data or in the projection";

pub(super) fn pearson(sums: &Sums) -> Outcome {
    let Recorded::Moments(rows) = sums.recorded() else { sums.wrong_pass() };
    let total = |value: fn(&Moments) -> f64| sums.sum(rows.iter().map(value));
    let points = sums.records.points as f64;
    let correlation = Correlation {
        count: points * (points - 1.0),
        x: total(|row| row.d),
        y: total(|row| row.e),
        xx: total(|row| row.products.dd),
        yy: total(|row| row.products.ee),
        xy: total(|row| row.products.de),
    };
    Ok(Reading::total(correlation.r().ok_or(Undefined::new(CONSTANT_DISTANCES))?).into())
}

pub(super) fn residual_variance(sums: &Sums) -> Outcome {
    Ok(Reading::total(1.0 - pearson(sums)?.given.value.powi(2)).into())
}
