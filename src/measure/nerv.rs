//! NeRV: the two KL divergences between a point's neighbour probabilities in the data and on the plot.
//!
//! With x = β(d² − min d²) and y = β(e² − min e²), no pair needs a logarithm:
//! KL(p‖q) = E_p[y − x] + ln(Z_q/Z_p), and KL(q‖p) = E_q[x − y] − ln(Z_q/Z_p).

use std::sync::Arc;

use super::records::{Divergences, NervCosts, Recorded};
use super::score::{Outcome, Part, Reading, Score, Undefined};
use super::sums::Sums;
use crate::pairs::{Gathered, NEGLIGIBLE, Row, share_up_to};
use crate::simd::*;

pub(super) fn row(data: &Row, drawn: &Row, scale: f64, [wide, narrow]: &mut [Gathered; 2]) -> NervCosts {
    let p = data.affinity;
    if !p.reached {
        return NervCosts::LEFT_OUT;
    }
    let rates = [p.beta, p.beta * scale * scale];
    let (mean_drawn, sums) = if data.columns.is_some() {
        let under_q = |rate: f64| {
            let sums = drawn.coarse.sums_under(rate, &data.coarse);
            [sums.moments[0], sums.moments[1], sums.beside]
        };
        (data.coarse.sums_under(p.beta, &drawn.coarse).beside / p.sum, rates.map(under_q))
    } else {
        let shift = drawn.smallest_square;
        let low_rate = rates[0].min(rates[1]);
        let wide = within([&drawn.squares, &data.squares], shift + NEGLIGIBLE / low_rate, wide);
        let narrow = within(wide, shift + NEGLIGIBLE / rates[0].max(rates[1]), narrow);
        let sums = rates.map(|rate| {
            let near = if rate == low_rate { wide } else { narrow };
            vectorized!(under_q(near, shift, rate, p.shift))
        });
        (mean_drawn_square(data, drawn), sums)
    };
    let [given, fitted] = [0, 1].map(|which| {
        let [sum, exponents, data_squares] = sums[which];
        let ln_ratio = (sum / p.sum).ln();
        Divergences {
            recall: (rates[which] * mean_drawn - p.mean_exponent + ln_ratio).max(0.0),
            precision: ((p.beta * data_squares - exponents) / sum - ln_ratio).max(0.0),
        }
    });
    NervCosts { sigma: (0.5 / p.beta).sqrt(), given, fitted }
}

/// The pairs drawn within `limit`, or all of them where picking those out would cost more than it saves.
fn within<'a>([drawn, data]: [&'a [f64]; 2], limit: f64, room: &'a mut Gathered) -> [&'a [f64]; 2] {
    if share_up_to(drawn, limit) > 0.3 {
        return [drawn, data];
    }
    room.gather(drawn, limit);
    room.beside(data)
}

/// E_p[e² − min e²]
pub(super) fn mean_drawn_square(data: &Row, drawn: &Row) -> f64 {
    (data.expected(&drawn.squares) - drawn.smallest_square).max(0.0)
}

/// Σ w, Σ w·y and Σ w(d² − min d²), with w = e⁻ʸ.
#[inline(always)]
fn under_q<S: Simd>(simd: S, [drawn, data]: [&[f64]; 2], shift: f64, rate: f64, data_shift: f64) -> [f64; 3] {
    let [mut sum, mut exponents, mut data_squares] = [Eight::splat(simd, 0.0); 3];
    for_lanes!(simd: Eight<S>, square in drawn, data_square in data; {
        let exponent = ((square - shift) * -rate).max(-1000.0);
        let weight = exp(simd, exponent);
        sum += weight;
        exponents = weight.mul_add(exponent, exponents);
        data_squares = weight.mul_add(data_square - data_shift, data_squares);
    });
    [sum.reduce_sum(), -exponents.reduce_sum(), data_squares.reduce_sum()]
}

pub(super) fn read(sums: &Sums) -> Outcome {
    let Recorded::Nerv { scale, rows } = sums.recorded() else { sums.wrong_pass() };
    let (sigma_sum, scored) = sums.sum_and_count(rows.iter().map(|row| row.sigma));
    if scored == 0.0 {
        return Err(Undefined::new(
            "every point's nearest distance is shared by more points than the perplexity; raise it",
        ));
    }
    let part = |name, points: Arc<[f64]>| Part::new(name, sums.mean(points.iter().copied()), Some(points));
    let reading = |scale: f64, costs: fn(&NervCosts) -> Divergences| {
        let recall = part("recall", rows.iter().map(|row| costs(row).recall).collect());
        let precision = part("precision", rows.iter().map(|row| costs(row).precision).collect());
        Reading { scale, parts: vec![recall, precision], ..Reading::total(0.0) }.at_lambda(sums.nerv_lambda)
    };
    let mut given = reading(1.0, |row| row.given);
    let fitted = reading(*scale, |row| row.fitted);
    let both_costs = |reading: &Reading| reading.parts.iter().map(|part| part.value).sum::<f64>();
    // The search stops a little short of the minimum, which the given scale can happen to beat.
    let fitted = if both_costs(&fitted) <= both_costs(&given) { fitted } else { given.clone() };
    given.parts.push(Part::new("sigma", sigma_sum / scored, Some(rows.iter().map(|row| row.sigma).collect())));
    given.parts.push(Part::new("left_out", (sums.records.points as f64 - scored).round().max(0.0), None));
    Ok(Score { given, fitted: Some(fitted) })
}

impl Score {
    /// A score of NeRV at another λ, from its recall and precision alone.
    pub(crate) fn at_lambda(&self, lambda: f64) -> Self {
        let (given, fitted) = rayon::join(
            || self.given.at_lambda(lambda),
            || self.fitted.as_ref().map(|fitted| fitted.at_lambda(lambda)),
        );
        Self { given, fitted }
    }
}

impl Reading {
    pub(super) fn at_lambda(&self, lambda: f64) -> Self {
        let (Some(recall), Some(precision)) = (self.part("recall"), self.part("precision")) else {
            return self.clone();
        };
        let blend = |recall: f64, precision: f64| lambda * recall + (1.0 - lambda) * precision;
        let points = recall.points.as_ref().zip(precision.points.as_ref());
        Self {
            value: blend(recall.value, precision.value),
            interval: recall.interval.zip(precision.interval).map(|(a, b)| [blend(a[0], b[0]), blend(a[1], b[1])]),
            points: points.map(|(a, b)| a.iter().zip(b.iter()).map(|(&a, &b)| blend(a, b)).collect()),
            ..self.clone()
        }
    }
}
