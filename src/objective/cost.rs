//! c(p, q) and q·∂c/∂q, for a row.

use super::kernel::KernelRow;
use super::{Composed, Cost, TargetRow};
use crate::simd::*;

#[derive(Clone, Copy)]
enum Form {
    /// λ·k(p, q) + (1 − λ)·k(q, p), where k is the generalised KL divergence.
    Blend(f64),
    JensenShannon(f64),
    Square,
}

fn form_of(objective: &Composed) -> Form {
    match (objective.recipe.cost, objective.recipe.kappa) {
        (Cost::Kl, _) | (Cost::Js, ..1e-7) => Form::Blend(1.0),
        (Cost::ReverseKl, _) | (Cost::Js, 0.999_999_9..) => Form::Blend(0.0),
        (Cost::Nerv, _) => Form::Blend(objective.lambda),
        (Cost::Js, kappa) => Form::JensenShannon(kappa),
        (Cost::Square, _) => Form::Square,
    }
}

/// Turns the row's weights into q by dividing by exp(`ln_divisor`), and writes h = q·∂c/∂q. Returns Σ c and Σ h.
pub(super) fn compare(
    objective: &Composed,
    target: &TargetRow,
    row: &mut KernelRow,
    ln_divisor: f64,
    h: &mut [f64],
) -> (f64, f64) {
    vectorized!(compare_row(form_of(objective), target, row, ln_divisor, h))
}

#[inline(always)]
fn compare_row<S: Simd>(
    simd: S,
    form: Form,
    target: &TargetRow,
    row: &mut KernelRow,
    ln_divisor: f64,
    h: &mut [f64],
) -> (f64, f64) {
    let factor = (row.offset - ln_divisor).exp();
    let (mut total, mut total_h) = (splat(simd, 0.0), splat(simd, 0.0));
    for_lanes!(simd: S::f64s, p in target.p, ln_p in target.ln_p, ln_w in row.ln_w => weight in row.weights, out in h; {
        let (q, ln_q) = (S::f64s::from_slice(simd, weight) * factor, ln_w - ln_divisor);
        let (cost, h) = match form {
            Form::Blend(lambda) => {
                let (reverse, ratio) = (q * (1.0 - lambda), ln_p - ln_q);
                ((p * lambda - reverse) * ratio + (q - p) * (2.0 * lambda - 1.0), (q - p) * lambda - reverse * ratio)
            }
            Form::JensenShannon(kappa) => {
                // The linear terms of the two divergences cancel.
                let ln_mixture = ln::<S>(p * kappa + q * (1.0 - kappa));
                let h = q * (ln_q - ln_mixture) * (1.0 / kappa);
                ((p * (ln_p - ln_mixture)).mul_add(1.0 / (1.0 - kappa), h), h)
            }
            Form::Square => ((p - q) * (p - q) * 0.5, q * (q - p)),
        };
        q.store_slice(weight);
        h.store_slice(out);
        total += cost;
        total_h += h;
    });
    (total.reduce_sum(), total_h.reduce_sum())
}
