//! An objective's value and gradient: the chain rule through its parts, a row at a time.
//!
//! With h = q·∂c/∂q, and H its sum over the pairs that share a divisor, ∂C/∂ ln w = h − q·H.

use super::cost::compare;
use super::kernel::KernelRow;
use super::{Composed, LN_ZERO, Norm, Target, TargetRow};
use crate::error::Result;
use crate::pairs::{Distances, Needs, Row, drawn_squares, every_point, in_parallel};
use crate::progress::Progress;
use crate::simd::*;

/// Kernel parameters that replace the recipe's while they are being fitted.
#[derive(Debug, Clone, Copy)]
pub enum Shape<'a> {
    Fixed,
    Alpha(f64),
    Dofs(&'a [f64]),
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub axes: &'a [Lanes],
    pub shape: Shape<'a>,
}

/// Σ force · (yᵢ − yⱼ) on both ends of every pair, per axis: half the gradient when the force is ∂C/∂e².
#[derive(Clone)]
pub struct Forces(pub Vec<Lanes>);

impl Forces {
    pub fn zeros(axes: &[Lanes]) -> Self {
        Self(axes.iter().map(|axis| Lanes::zeros(axis.len())).collect())
    }

    pub fn add(&mut self, other: &Self, factor: f64) {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            ours.iter_mut().zip(&theirs[..]).for_each(|(ours, theirs)| *ours += factor * theirs);
        }
    }
}

/// Adds the forces `a · b` between `point` and every other point.
fn pull(axes: &[Lanes], point: usize, a: &[f64], b: &[f64], forces: &mut Forces) {
    #[inline(always)]
    fn along<S: Simd>(simd: S, axis: &[f64], own: f64, a: &[f64], b: &[f64], totals: &mut [f64]) -> f64 {
        let mut sum = splat(simd, 0.0);
        for_lanes!(simd: S::f64s, y in axis, a in a, b in b => total in totals; {
            let force = a * b * (y - own);
            (S::f64s::from_slice(simd, total) + force).store_slice(total);
            sum += force;
        });
        sum.reduce_sum()
    }
    for (axis, totals) in axes.iter().zip(&mut forces.0) {
        totals[point] -= vectorized!(along(axis, axis[point], a, b, totals));
    }
}

/// Rows per task. It depends on nothing but their number, so sums have the same order on any number of threads.
fn gradient_groups(rows: usize) -> usize {
    rows.div_ceil(64).max(64)
}

pub struct Evaluation {
    /// Each evaluated row's share of the cost.
    pub rows: Vec<f64>,
    /// ∂C/∂y, if it was asked for.
    pub gradient: Option<Forces>,
    /// ∂C/∂ ln(α or ν), row by row, while the shape is being fitted.
    pub shape_gradient: Vec<f64>,
}

impl Evaluation {
    /// Infinite where a weight of 0 meets one that is not.
    pub fn total(&self) -> f64 {
        Some(self.rows.iter().sum::<f64>()).filter(|total| *total < -LN_ZERO * 1e-30).unwrap_or(f64::INFINITY)
    }
}

pub struct Evaluator<'a> {
    pub objective: Composed,
    pub(super) distances: &'a Distances,
    pub(super) target: &'a Target,
    rows: Vec<u32>,
    /// P for `rows`, where it is worth keeping between evaluations.
    kept: Option<Vec<TargetRow>>,
}

#[derive(Default)]
struct Scratch {
    kernel: KernelRow,
    target: TargetRow,
    h: Lanes,
}

/// The work of some rows. Under a global norm H is not known yet, so h and q pull separately.
#[derive(Default)]
struct Partial {
    costs: Vec<f64>,
    total_h: f64,
    forces: Option<[Forces; 2]>,
    shape_slopes: Vec<[f64; 2]>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates every row and recomputes P each time, in linear memory.
    pub fn streaming(objective: Composed, distances: &'a Distances, target: &'a Target) -> Self {
        Self { objective, distances, target, rows: every_point(target.points), kept: None }
    }

    /// Keeps P for `rows` and evaluates only those. The others are taken to be like them.
    pub fn keeping(self, rows: Vec<u32>, progress: &Progress) -> Result<Self> {
        let write = |(): &mut (), row: &Row| {
            let mut written = TargetRow::default();
            self.target.write(row, &mut written);
            written
        };
        let kept = Some(self.distances.map_rows(&rows, Needs::default(), progress, write)?);
        Ok(Self { rows, kept, ..self })
    }

    pub fn evaluate(&self, layout: Layout, with_gradient: bool, progress: &Progress) -> Result<Evaluation> {
        Ok(self.evaluate_each(&[layout], with_gradient, progress)?.swap_remove(0))
    }

    /// The layouts share each row of P.
    pub fn evaluate_each(
        &self,
        layouts: &[Layout],
        with_gradient: bool,
        progress: &Progress,
    ) -> Result<Vec<Evaluation>> {
        let global = matches!(self.objective.recipe.norms[1], Norm::Pair | Norm::Joint);
        let ln_total = |&layout: &Layout| global.then(|| self.ln_total_weight(layout, progress)).transpose();
        let ln_totals = layouts.iter().map(ln_total).collect::<Result<Vec<_>>>()?;
        let rows = |point: usize, kept: Option<&TargetRow>, scratch: &mut Scratch, partials: &mut Vec<Partial>| {
            partials.resize_with(layouts.len(), Partial::default);
            for ((&layout, &ln_total), partial) in layouts.iter().zip(&ln_totals).zip(partials) {
                self.row(layout, point, kept, ln_total, with_gradient, scratch, partial);
            }
        };
        let mut wholes: Vec<Partial> = layouts.iter().map(|_| Partial::default()).collect();
        let mut absorb =
            |parts: Vec<Partial>| wholes.iter_mut().zip(parts).for_each(|(whole, part)| whole.absorb(part));
        if let Some(kept) = &self.kept {
            let group = gradient_groups(self.rows.len());
            let work = |scratch: &mut Scratch, task: usize| {
                let mut partials = Vec::new();
                for (&point, target) in self.rows.iter().zip(kept).skip(task * group).take(group) {
                    rows(point as usize, Some(target), scratch, &mut partials);
                }
                progress.check().map(|()| partials)
            };
            in_parallel(self.rows.len().div_ceil(group), Scratch::default, work)?.0.into_iter().for_each(absorb);
        } else {
            let visit = |scratch: &mut Scratch, row: &Row, partials: &mut Vec<Partial>| {
                self.target.write(row, &mut scratch.target);
                rows(row.point, None, scratch, partials);
            };
            // Each block of rows has forces on all points, so only so many blocks may be held at once.
            for rows in self.rows.chunks(if with_gradient { 1536 } else { usize::MAX }) {
                let parts = self.distances.sweep(rows, Needs::default(), progress, Scratch::default, visit)?.0;
                parts.into_iter().for_each(&mut absorb);
            }
        }
        Ok(wholes.into_iter().zip(layouts).map(|(whole, layout)| whole.finished(layout.axes, global)).collect())
    }

    fn weigh(&self, layout: Layout, point: usize, row: &mut KernelRow) {
        let shape = match layout.shape {
            Shape::Fixed => None,
            Shape::Alpha(alpha) => Some(alpha),
            Shape::Dofs(dofs) => Some(dofs[point]),
        };
        drawn_squares(layout.axes, point, row.squares.fit(self.target.points));
        row.weigh(&self.objective.recipe, self.target, point, shape);
    }

    fn ln_total_weight(&self, layout: Layout, progress: &Progress) -> Result<f64> {
        let groups: Vec<&[u32]> = self.rows.chunks(64).collect();
        let sums = |row: &mut KernelRow, group: usize| {
            let sum = |&point: &u32| {
                self.weigh(layout, point as usize, row);
                (row.offset, row.sum)
            };
            progress.check().map(|()| groups[group].iter().map(sum).collect::<Vec<_>>())
        };
        let sums = in_parallel(groups.len(), KernelRow::default, sums)?.0.concat();
        let largest = sums.iter().fold(f64::MIN, |largest, sum| largest.max(sum.0));
        let total: f64 = sums.iter().map(|(offset, sum)| sum * (offset - largest).exp()).sum();
        Ok(largest + (total * self.target.points as f64 / self.rows.len() as f64).ln())
    }

    #[expect(clippy::too_many_arguments, reason = "the kept and the streamed rows meet here")]
    fn row(
        &self,
        layout: Layout,
        point: usize,
        kept: Option<&TargetRow>,
        ln_total: Option<f64>,
        with_gradient: bool,
        scratch: &mut Scratch,
        partial: &mut Partial,
    ) {
        let (kernel, h) = (&mut scratch.kernel, scratch.h.fit(self.target.points));
        self.weigh(layout, point, kernel);
        let by_row = self.objective.recipe.norms[1] == Norm::Point;
        let ln_divisor = ln_total.unwrap_or(if by_row { kernel.offset + kernel.sum.ln() } else { 0.0 });
        let (cost, row_h) = compare(&self.objective, kept.unwrap_or(&scratch.target), kernel, ln_divisor, h);
        partial.costs.push(cost);
        partial.total_h += row_h;
        if !with_gradient {
            return;
        }
        let q = &kernel.weights;
        if by_row {
            vectorized!(subtract_multiple(h, q, row_h));
        }
        let [of_h, of_q] = partial.forces.get_or_insert_with(|| [(); 2].map(|()| Forces::zeros(layout.axes)));
        pull(layout.axes, point, h, &kernel.slopes, of_h);
        if ln_total.is_some() {
            pull(layout.axes, point, q, &kernel.slopes, of_q);
        }
        if !matches!(layout.shape, Shape::Fixed) {
            partial.shape_slopes.push([&h[..], q].map(|factor| vectorized!(dot(factor, &kernel.shape_slopes))));
        }
    }
}

impl Partial {
    fn finished(self, axes: &[Lanes], has_global_norm: bool) -> Evaluation {
        let total_h = if has_global_norm { self.total_h } else { 0.0 };
        let gradient = self.forces.map(|[of_h, of_q]| {
            let mut gradient = Forces::zeros(axes);
            gradient.add(&of_h, 2.0);
            gradient.add(&of_q, -2.0 * total_h);
            gradient
        });
        let shape_gradient = self.shape_slopes.iter().map(|[of_h, of_q]| of_h - total_h * of_q).collect();
        Evaluation { rows: self.costs, gradient, shape_gradient }
    }

    fn absorb(&mut self, later: Self) {
        self.costs.extend(later.costs);
        self.total_h += later.total_h;
        self.shape_slopes.extend(later.shape_slopes);
        match (&mut self.forces, later.forces) {
            (Some(ours), Some(theirs)) => ours.iter_mut().zip(&theirs).for_each(|(ours, theirs)| ours.add(theirs, 1.0)),
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
    }
}

#[inline(always)]
fn subtract_multiple<S: Simd>(simd: S, values: &mut [f64], others: &[f64], factor: f64) {
    for_lanes!(simd: S::f64s, other in others => value in values; {
        other.mul_add(-factor, S::f64s::from_slice(simd, value)).store_slice(value);
    });
}
