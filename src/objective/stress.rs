//! The weights of Sammon and CCA stress, and the forces that lower Σ w(d − e)².

use serde::{Deserialize, Serialize};

use crate::pairs::{Row, Viewpoint};
use crate::simd::*;

/// How CCA's weight falls with the drawn distance e.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum CcaKernel {
    /// exp(−e/λ)
    #[default]
    Exponential,
    /// 1 up to λ, and 0 beyond.
    Step,
}

impl CcaKernel {
    #[inline(always)]
    pub(crate) fn weight<S: Simd, V: Floats<S>>(self, simd: S, drawn: V, radius: f64) -> V {
        match self {
            Self::Exponential => exp(simd, drawn * (-1.0 / radius)),
            Self::Step => drawn.simd_le(radius).select(V::splat(simd, 1.0), V::splat(simd, 0.0)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum StressWeight<'a> {
    /// 1/d
    Sammon,
    /// The kernel of the distances in an earlier layout. Were the weights to follow the moving layout, it could
    /// lower its stress by flying apart.
    Cca { kernel: CcaKernel, radius: f64, anchor: &'a Row },
}

/// One row's part of a weighted stress.
pub struct StressRow {
    /// Σ w(d − e)²
    pub error: f64,
    /// Σ w·d²
    pub scale: f64,
    /// The derivative of all rows' error in this point's coordinates.
    pub gradient: [f64; 3],
}

/// `data` holds the true distances from the point whose `drawn` row is given, with 0 at the point itself.
pub fn stress_row(weight: StressWeight, data: &[f64], drawn: &Row, axes: &[Lanes]) -> StressRow {
    vectorized!(sums(weight, data, drawn, axes))
}

#[inline(always)]
fn sums<S: Simd>(simd: S, weight: StressWeight, data: &[f64], drawn: &Row, axes: &[Lanes]) -> StressRow {
    let zero = splat(simd, 0.0);
    let anchored = if let StressWeight::Cca { anchor, .. } = weight { &anchor.distances } else { &drawn.distances };
    let Viewpoint { axes: [x, y, z], own, .. } = Viewpoint::new(axes, drawn.point);
    let mut error = zero;
    let mut scale = zero;
    let mut pulls = [zero; 3];
    for_lanes!(simd: S::f64s, d in data, e in drawn.distances, anchor in anchored, x in x, y in y, z in z; {
        let w = match weight {
            StressWeight::Sammon => d.simd_gt(0.0).select(d.recip(), zero),
            StressWeight::Cca { kernel, radius, .. } => kernel.weight(simd, anchor, radius),
        };
        let force = e.simd_gt(0.0).select(w * (d - e) / e, zero);
        pulls[0] = force.mul_add(x - own[0], pulls[0]);
        pulls[1] = force.mul_add(y - own[1], pulls[1]);
        pulls[2] = force.mul_add(z - own[2], pulls[2]);
        error += w * (d - e) * (d - e);
        scale += w * d * d;
    });
    // The weights are symmetric, so the point's column adds as much as its row.
    let gradient = [4.0 * pulls[0].reduce_sum(), 4.0 * pulls[1].reduce_sum(), 4.0 * pulls[2].reduce_sum()];
    StressRow { error: error.reduce_sum(), scale: scale.reduce_sum(), gradient }
}
