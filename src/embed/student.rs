//! A faster descent for KL under the t kernel and the joint norm, which is t-SNE with or without importance weights.
//!
//! There the gradient splits into an attraction that needs only P, which is sparse, and a repulsion that needs
//! only the layout, for which single precision is enough: 4 Σⱼ (pᵢⱼ − qᵢⱼ) tᵢⱼ (yᵢ − yⱼ), with t = 1/(1 + e²).

use rayon::prelude::*;

use super::{Run, Start};
use crate::error::Result;
use crate::objective::{Cost, Kernel, Norm, Recipe, Target, TargetRow, Transform, spread};
use crate::pairs::{Distances, Needs, Row, curve_order, every_point};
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
const BLOCK: usize = 32;
/// Up to this many points every pair repels. Beyond, a block this many of its radii away acts as one point.
const EXACT_POINTS: usize = 3000;
const FAR_RADII: f32 = 4.0;
/// Steps after which points have moved enough to need new blocks.
const REGROUPING: usize = 5;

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
    /// Importance weights, relative to that of the first point.
    importances: Vec<f32>,
    /// Σ p ln(p / importances), the part of the cost that the layout cannot change.
    entropy: f64,
}

impl Student {
    pub fn new(distances: &Distances, target: &Target, faint: f64, progress: &Progress) -> Result<Self> {
        let (points, faint) = (target.points, faint / target.points as f64);
        let importance =
            |point: usize| target.ln_importance.as_ref().map_or(1.0, |logs| (logs[point] - logs[0]).exp() as f32);
        let importances: Vec<f32> = (0..points).map(importance).collect();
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

    /// A quarter of the gradient at each point, and the total weight. `order` lists neighbours on the plot together.
    pub fn forces(&self, places: &[[f32; 2]], order: &[u32], exaggeration: f32) -> (Vec<[f32; 2]>, f64) {
        let blocks: Vec<Block> = order
            .par_chunks(BLOCK)
            .with_min_len(64)
            .map(|points| Block::new(points, places, &self.importances))
            .collect();
        let of_block = |sources: &mut Sources, (block, points): (&Block, &[u32])| {
            sources.seen_from(block, &blocks, places.len() > EXACT_POINTS);
            vectorized!(block_forces(self, places, block, points, sources))
        };
        let rows: Vec<[[f32; 5]; BLOCK]> = blocks
            .par_iter()
            .zip(order.par_chunks(BLOCK))
            .with_min_len(4)
            .map_init(Sources::default, of_block)
            .collect();
        let total: f64 = rows.as_flattened().iter().map(|row| f64::from(row[4])).sum::<f64>().max(1e-30);
        let mut forces = vec![[0.0; 2]; places.len()];
        for (&point, row) in order.iter().zip(rows.as_flattened()) {
            forces[point as usize] = [0, 1].map(|axis| exaggeration * row[axis] - row[2 + axis] / total as f32);
        }
        (forces, total)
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

/// Points that lie together on the plot.
struct Block {
    /// x, y and importance, with no importance in the padding.
    points: [[f32; BLOCK]; 3],
    /// The same for the block as one point.
    centre: [f32; 3],
    radius: f32,
}

impl Block {
    fn new(members: &[u32], places: &[[f32; 2]], importances: &[f32]) -> Self {
        let (mut points, mut sums) = ([[0.0; BLOCK]; 3], [0.0; 3]);
        for (slot, &point) in members.iter().enumerate() {
            let ([x, y], weight) = (places[point as usize], importances[point as usize]);
            (points[0][slot], points[1][slot], points[2][slot]) = (x, y, weight);
            sums = [sums[0] + weight * x, sums[1] + weight * y, sums[2] + weight];
        }
        let centre = [sums[0] / sums[2], sums[1] / sums[2], sums[2]];
        let square = |slot: usize| (points[0][slot] - centre[0]).powi(2) + (points[1][slot] - centre[1]).powi(2);
        Self { radius: (0..members.len()).map(square).fold(0.0, f32::max).sqrt(), points, centre }
    }
}

/// What repels one block: the points of the blocks near it, and the centres of the rest (Barnes and Hut, one level).
#[derive(Default)]
struct Sources([Vec<f32>; 3]);

impl Sources {
    fn seen_from(&mut self, own: &Block, blocks: &[Block], may_merge: bool) {
        if !may_merge && !self.0[0].is_empty() {
            return;
        }
        self.0.iter_mut().for_each(Vec::clear);
        for block in blocks {
            let square = (block.centre[0] - own.centre[0]).powi(2) + (block.centre[1] - own.centre[1]).powi(2);
            // The kernel is flat within a distance of 1, so a block much smaller than that is one point from anywhere.
            let is_far = may_merge
                && !std::ptr::eq(block, own)
                && (block.radius < 0.1 || square > (own.radius + FAR_RADII * block.radius).powi(2));
            for (part, sources) in self.0.iter_mut().enumerate() {
                if is_far { sources.push(block.centre[part]) } else { sources.extend_from_slice(&block.points[part]) }
            }
        }
        self.0.iter_mut().for_each(|sources| sources.resize(sources.len().next_multiple_of(16), 0.0));
    }
}

/// Per point: the attraction, the repulsion before it is normalised, and the weight of its row.
#[inline(always)]
fn block_forces<S: Simd>(
    simd: S,
    student: &Student,
    places: &[[f32; 2]],
    block: &Block,
    points: &[u32],
    Sources([xs, ys, importances]): &Sources,
) -> [[f32; 5]; BLOCK] {
    let (zero, mut rows) = (S::f32s::splat(simd, 0.0), [[0.0; 5]; BLOCK]);
    for (group, (rows, points)) in rows.chunks_exact_mut(TOGETHER).zip(points.chunks(TOGETHER)).enumerate() {
        let own: [[f32; 2]; TOGETHER] =
            std::array::from_fn(|row| [0, 1].map(|axis| block.points[axis][group * TOGETHER + row]));
        let mut sums = [[zero; 3]; TOGETHER];
        for_lanes!(simd: S::f32s, x in xs, y in ys, importance in importances; {
            for (sums, own) in sums.iter_mut().zip(own) {
                let (dx, dy) = (x - own[0], y - own[1]);
                let t = dx.mul_add(dx, dy.mul_add(dy, 1.0)).recip();
                let (weight, push) = (t * importance, t * importance * t);
                *sums = [push.mul_add(dx, sums[0]), push.mul_add(dy, sums[1]), sums[2] + weight];
            }
        });
        for (point, (row, sums)) in points.iter().map(|&point| point as usize).zip(rows.iter_mut().zip(sums)) {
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
    rows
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
    let mut order = every_point(points);
    for left in (0..steps(start)).rev() {
        let exaggeration = EXAGGERATION.powf((left.saturating_sub(FREE_STEPS) as f32 / FADING_STEPS as f32).min(1.0));
        if points > EXACT_POINTS && (left + 1) % REGROUPING == 0 {
            order = curve_order(points, |point| [f64::from(places[point][0]), f64::from(places[point][1]), 0.0], BLOCK);
        }
        let (forces, total) = student.forces(&places, &order, exaggeration);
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
