//! NeRV: the two KL divergences between a point's neighbour probabilities in the data and on the plot.
//!
//! With x = β(d² − min d²) and y = β(e² − min e²), no pair needs a logarithm:
//! KL(p‖q) = E_p[y − x] + ln(Z_q/Z_p), and KL(q‖p) = E_q[x − y] − ln(Z_q/Z_p).

use super::records::Sums;
use super::score::{Outcome, Part, Reading, Score, Undefined};
use crate::pairs::{Gathered, NEGLIGIBLE, Row, share_up_to};
use crate::simd::*;

/// σ, then recall and precision as given, then both at `scale`. All are NaN for a point with no finite β.
pub(super) fn row(data: &Row, drawn: &Row, scale: f64, [wide, narrow]: &mut [Gathered; 2]) -> [f64; 5] {
    let (p, shift) = (data.affinity, drawn.smallest_square);
    if !p.reached {
        return [f64::NAN; 5];
    }
    let mean_drawn = mean_drawn_square(data, drawn);
    let costs = |near: [&[f64]; 2], rate: f64| {
        let [sum, exponents, data_squares] = vectorized!(under_q(near, shift, rate, p.shift));
        let ln_ratio = (sum / p.sum).ln();
        let recall = rate * mean_drawn - p.mean_exponent + ln_ratio;
        [recall.max(0.0), ((p.beta * data_squares - exponents) / sum - ln_ratio).max(0.0)]
    };
    let rates = [p.beta, p.beta * scale * scale];
    let (low, high) = (rates[0].min(rates[1]), rates[0].max(rates[1]));
    let wide = within([&drawn.squares, &data.squares], shift + NEGLIGIBLE / low, wide);
    let narrow = within(wide, shift + NEGLIGIBLE / high, narrow);
    let [given, fitted] = rates.map(|rate| costs(if rate == low { wide } else { narrow }, rate));
    [(0.5 / p.beta).sqrt(), given[0], given[1], fitted[0], fitted[1]]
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
    let [mut sum, mut exponents, mut data_squares] = [splat(simd, 0.0); 3];
    for_lanes!(simd: S::f64s, square in drawn, data_square in data; {
        let exponent = ((square - shift) * -rate).max(-1000.0);
        let weight = exp(simd, exponent);
        sum += weight;
        exponents = weight.mul_add(exponent, exponents);
        data_squares = weight.mul_add(data_square - data_shift, data_squares);
    });
    [sum.reduce_sum(), -exponents.reduce_sum(), data_squares.reduce_sum()]
}

pub(super) fn read(sums: &Sums) -> Outcome {
    let [sigma, recall, precision, fitted_recall, fitted_precision] = sums.columns();
    let (sigma_sum, scored) = sums.sum_and_count(sigma);
    if scored == 0.0 {
        return Err(Undefined::new(
            "every point's nearest distance is shared by more points than the perplexity; raise it",
        ));
    }
    let reading = |recall: &std::sync::Arc<[f64]>, precision: &std::sync::Arc<[f64]>, scale: f64| {
        let parts = [("recall", recall), ("precision", precision)]
            .map(|(name, points)| Part::new(name, sums.mean(points), Some(points.clone())));
        Reading { scale, parts: parts.into(), ..Reading::total(0.0) }.blended(sums.setting.parameters.nerv_lambda)
    };
    let mut given = reading(recall, precision, 1.0);
    let fitted = reading(fitted_recall, fitted_precision, sums.records.figures[0]);
    let balanced = |reading: &Reading| reading.parts[0].value + reading.parts[1].value;
    // The search stops a little short of the minimum, which the given scale can happen to beat.
    let fitted = if balanced(&fitted) <= balanced(&given) { fitted } else { given.clone() };
    given.parts.push(Part::new("sigma", sigma_sum / scored, Some(sigma.clone())));
    given.parts.push(Part::new("left_out", (sums.records.points as f64 - scored).round().max(0.0), None));
    Ok(Score { given, fitted: Some(fitted) })
}

impl Reading {
    /// A reading of NeRV at another λ, from its recall and precision alone.
    pub(crate) fn blended(&self, lambda: f64) -> Self {
        let [recall, precision, ..] = &self.parts[..] else { return self.clone() };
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
