//! A faster descent for KL under the t kernel and the joint norm, which is t-SNE with or without importance weights.
//!
//! There the gradient splits into an attraction that needs only P, which is sparse, and a repulsion that needs
//! only the layout, for which single precision is enough: 4 Σⱼ (pᵢⱼ − qᵢⱼ) tᵢⱼ (yᵢ − yⱼ), with t = 1/(1 + e²).

use rayon::prelude::*;

use super::{Run, Start};
use crate::error::Result;
use crate::objective::{Cost, Kernel, Norm, Recipe, Target, TargetRow, Transform, spread};
use crate::pairs::{Distances, Needs, Row, every_point};
use crate::progress::Progress;
use crate::simd::*;

const EXAGGERATED_STEPS: usize = 150;
const EXAGGERATION: f32 = 12.0;
/// Exaggeration fades over this many steps, which ends lower than dropping it at once.
const FADING_STEPS: usize = 50;
const FREE_STEPS: usize = 550;
/// A pair with less than this part of an average row is kept by chance, at this weight, so that P stays unbiased.
const FAINT: f64 = 1e-3;
/// Rows that share each load of the other points.
const TOGETHER: usize = 4;

pub(super) fn suits(recipe: &Recipe) -> bool {
    let parts = (recipe.cost, recipe.transform, recipe.kernel, recipe.norms);
    matches!(parts, (Cost::Kl, Transform::Square, Kernel::TDistributed, [Norm::Joint, Norm::Joint | Norm::Pair]))
}

pub(super) fn steps(start: &Start) -> usize {
    FREE_STEPS + if start.is_fresh() { EXAGGERATED_STEPS + FADING_STEPS } else { 0 }
}

pub(super) struct Student {
    /// Per point: the others that attract it, and their p. Both are padded to whole vectors.
    links: Vec<(Vec<u32>, Vec<f32>)>,
    /// Importance weights with a mean near 1, and 0 in the padding.
    importances: Vec<f32>,
    /// Σ p ln(p / importances), the part of the cost that the layout cannot change.
    entropy: f64,
}

impl Student {
    pub fn new(distances: &Distances, target: &Target, faint: f64, progress: &Progress) -> Result<Self> {
        let (points, faint) = (target.points, faint / target.points as f64);
        let mut importances = vec![0.0; points.next_multiple_of(PADDING)];
        let importance =
            |point: usize| target.ln_importance.as_ref().map_or(1.0, |logs| (logs[point] - logs[0]).exp() as f32);
        (0..points).for_each(|point| importances[point] = importance(point));
        let thin = |written: &mut TargetRow, row: &Row| {
            target.write(row, written);
            let (mut others, mut weights, mut entropy) = (Vec::new(), Vec::new(), 0.0);
            for (other, &p) in written.p[..points].iter().enumerate().filter(|(_, p)| **p > 1e-4 * faint) {
                // Both directions of a pair draw the same number.
                if p >= faint
                    || p > faint
                        * fastrand::Rng::with_seed((row.point.min(other) * points + row.point.max(other)) as u64).f64()
                {
                    others.push(other as u32);
                    weights.push(p.max(faint) as f32);
                    entropy += p.max(faint) * (p / f64::from(importances[row.point] * importances[other])).ln();
                }
            }
            others.resize(others.len().next_multiple_of(16), row.point as u32);
            weights.resize(others.len(), 0.0);
            ((others, weights), entropy)
        };
        let (links, entropies): (_, Vec<f64>) =
            distances.map_rows(&every_point(points), Needs::default(), progress, thin)?.into_iter().unzip();
        Ok(Self { links, importances, entropy: entropies.iter().sum() })
    }

    /// A quarter of the gradient at each point, and the total weight.
    pub fn forces(&self, places: &[[f32; 2]], exaggeration: f32) -> (Vec<[f32; 2]>, f64) {
        let axes = [0, 1].map(|axis| {
            (0..self.importances.len())
                .map(|point| places.get(point).map_or(0.0, |place| place[axis]))
                .collect::<Vec<f32>>()
        });
        let mut rows = vec![[0.0f32; 5]; self.importances.len()];
        rows.par_chunks_mut(PADDING)
            .enumerate()
            .for_each(|(block, rows)| vectorized!(block_forces(self, places, &axes, block * PADDING, rows)));
        let total: f64 = rows.iter().map(|row| f64::from(row[4])).sum::<f64>().max(1e-30);
        let force = |row: &[f32; 5]| [0, 1].map(|axis| exaggeration * row[axis] - row[2 + axis] / total as f32);
        (rows[..places.len()].iter().map(force).collect(), total)
    }

    fn cost(&self, places: &[[f32; 2]], total: f64) -> f64 {
        let row = |((others, weights), own): (&(Vec<u32>, Vec<f32>), &[f32; 2])| {
            let spread = |&other: &u32| {
                (1.0 + (own[0] - places[other as usize][0]).powi(2) + (own[1] - places[other as usize][1]).powi(2)).ln()
            };
            others.iter().zip(weights).map(|(other, weight)| f64::from(weight * spread(other))).sum::<f64>()
        };
        self.entropy + total.ln() + self.links.par_iter().zip(places).map(row).sum::<f64>()
    }
}

/// Per row: the attraction, the repulsion before it is normalised, and the row's weight.
#[inline(always)]
fn block_forces<S: Simd>(
    simd: S,
    student: &Student,
    places: &[[f32; 2]],
    [xs, ys]: &[Vec<f32>; 2],
    first: usize,
    rows: &mut [[f32; 5]],
) {
    let zero = S::f32s::splat(simd, 0.0);
    for (group, rows) in rows.chunks_exact_mut(TOGETHER).enumerate() {
        let first = first + group * TOGETHER;
        let own: [[f32; 2]; TOGETHER] = std::array::from_fn(|row| [xs[first + row], ys[first + row]]);
        let mut sums = [[zero; 3]; TOGETHER];
        for_lanes!(simd: S::f32s, x in xs, y in ys, importance in student.importances; {
            for (sums, own) in sums.iter_mut().zip(own) {
                let (dx, dy) = (x - own[0], y - own[1]);
                let t = dx.mul_add(dx, dy.mul_add(dy, 1.0)).recip();
                let (weight, push) = (t * importance, t * importance * t);
                *sums = [push.mul_add(dx, sums[0]), push.mul_add(dy, sums[1]), sums[2] + weight];
            }
        });
        for (point, (row, sums)) in (first..places.len()).zip(rows.iter_mut().zip(sums)) {
            let (importance, own, (others, weights)) =
                (student.importances[point], places[point], &student.links[point]);
            let mut pull = [zero; 2];
            for (others, weights) in others.chunks_exact(S::f32s::LEN).zip(weights.chunks_exact(S::f32s::LEN)) {
                let mut gathered = [[0.0f32; 2]; 16];
                for (place, &other) in gathered.iter_mut().zip(others) {
                    *place = places[other as usize];
                }
                let (low, high) = gathered.as_flattened()[..2 * S::f32s::LEN].split_at(S::f32s::LEN);
                let (x, y) = S::f32s::from_slice(simd, low).deinterleave(S::f32s::from_slice(simd, high));
                let (dx, dy) = (x - own[0], y - own[1]);
                let force = S::f32s::from_slice(simd, weights) / dx.mul_add(dx, dy.mul_add(dy, 1.0));
                pull = [force.mul_add(dx, pull[0]), force.mul_add(dy, pull[1])];
            }
            let weight = (sums[2].reduce_sum() - importance) * importance;
            *row = [
                -pull[0].reduce_sum(),
                -pull[1].reduce_sum(),
                -importance * sums[0].reduce_sum(),
                -importance * sums[1].reduce_sum(),
                weight,
            ];
        }
    }
}

/// Momentum with a gain per coordinate (Jacobs, 1988), at the rate N/exaggeration (Belkina et al., 2019).
pub(super) fn optimise(run: &mut Run, target: &Target) -> Result<()> {
    let (points, start) = (run.points(), &run.embedder.start);
    let student = Student::new(run.distances, target, FAINT, &run.progress.quiet())?;
    if *start == Start::Pca {
        run.rescale(1e-3 / spread(&run.axes, points));
    }
    // Single precision needs the layout near the origin, and points that stay must not pass through it.
    let centre = [0, 1].map(|axis| run.axes[axis][..points].iter().sum::<f64>() / points as f64);
    let mut places: Vec<[f32; 2]> =
        (0..points).map(|point| [0, 1].map(|axis| (run.axes[axis][point] - centre[axis]) as f32)).collect();
    let (mut velocities, mut gains) = (vec![[0.0f32; 2]; points], vec![[1.0f32; 2]; points]);
    for left in (0..steps(start)).rev() {
        let exaggeration = EXAGGERATION.powf((left.saturating_sub(FREE_STEPS) as f32 / FADING_STEPS as f32).min(1.0));
        let (forces, total) = student.forces(&places, exaggeration);
        let cost = (left < FREE_STEPS && left % 25 == 0).then(|| student.cost(&places, total));
        let (rate, momentum) = (points as f32 / exaggeration, if left < FREE_STEPS { 0.88 } else { 0.8 });
        for point in (0..points).filter(|&point| run.mobility[point] > 0.0) {
            for axis in 0..2 {
                let (force, velocity, gain) =
                    (forces[point][axis], &mut velocities[point][axis], &mut gains[point][axis]);
                *gain = if force * *velocity < 0.0 { *gain + 0.2 } else { (*gain * 0.8).max(0.01) };
                *velocity = (momentum * *velocity - rate * *gain * force).clamp(-5.0, 5.0);
                places[point][axis] += *velocity;
                run.axes[axis][point] = f64::from(places[point][axis]) + centre[axis];
            }
        }
        run.stepped(cost)?;
    }
    Ok(())
}
