//! Embedding objectives made of parts, with their derivatives: a cost, a transform, a kernel and a norm.

mod cost;
mod evaluate;
mod kernel;
mod parts;
mod scale;
mod stress;
mod target;

pub use evaluate::{Evaluator, Layout, Shape};
pub use parts::{Composed, Cost, Kernel, Norm, Objective, Recipe, Transform, choose};
pub use scale::{minimise, scaled, spread, typical_spread};
pub use stress::{CcaKernel, StressRow, StressWeight, stress_row};
pub use target::{Target, TargetRow};

use crate::simd::*;

/// Stands for ln 0. It is finite so that 0 · ln 0 is 0, and a sum that it dominates is read as infinite.
const LN_ZERO: f64 = -1e280;

/// ln(eᵃ + eᵇ), and eᵃ's share of that sum.
#[inline(always)]
fn ln_of_sum<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> (S::f64s, S::f64s) {
    let sum = exp(simd, -(a - b).abs()) + 1.0;
    let larger_share = sum.recip();
    (a.max(b) + ln::<S>(sum), a.simd_ge(b).select(larger_share, -larger_share + 1.0))
}

#[inline(always)]
fn ln_or_zero<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    x.simd_gt(f64::MIN_POSITIVE).select(ln::<S>(x), splat(simd, LN_ZERO))
}

/// Takes a point itself and the padding out of a row.
fn blank(row: &mut [f64], point: usize, points: usize, value: f64) {
    row[point] = value;
    row[points..].fill(value);
}
