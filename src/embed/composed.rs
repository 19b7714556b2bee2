//! Optimising an objective made of parts.

use super::descent::{Extras, Slope, Stage};
use super::{FittedKernel, Run, Start, student};
use crate::error::Result;
use crate::objective::{Composed, Cost, Evaluator, Kernel, Layout, Norm, Recipe, Shape, Target};
use crate::pairs::{every_point, sample_of_points};
use crate::progress::Progress;
use crate::simd::Lanes;

/// Up to this many points P is kept between steps, in 800 MB at most. Beyond, it is recomputed from the data.
pub(super) const KEPT_POINTS: usize = 7000;
const WARM_UP_STEPS: usize = 60;
/// Fitted α and ν stay within a factor of 1,000 of 1.
const LN_SHAPE_LIMIT: f64 = 6.9;

pub(super) fn optimise(run: &mut Run, objective: Composed) -> Result<(f64, Option<FittedKernel>)> {
    let (points, recipe, start, distances) = (run.points(), objective.recipe, &run.embedder.start, run.distances);
    let target = Target::new(distances, &objective, run.progress)?;
    // Steps are what is counted from here on, so the rows within them report nowhere.
    let quiet = run.progress.quiet();
    let streaming = || Evaluator::streaming(objective, distances, &target);
    match start {
        Start::Resumed(_) => {}
        Start::Pca if recipe.kernel == Kernel::None => {}
        Start::Given(_) => run.rescale(
            streaming()
                .keeping(sample_of_points(points, (1_000_000 / points).max(64)), &quiet)?
                .best_scale(&run.axes, &quiet)?,
        ),
        fresh => run.rescale(fresh.factor(&run.axes, points, streaming().natural_length())),
    }

    let is_student = student::suits(&recipe) && run.axes.len() == 2;
    let warm_ups = if start.is_fresh() && !is_student { warm_ups(objective) } else { Vec::new() };
    // The fast descent works on a thinned P, and exact steps finish it where they are cheap.
    let steps =
        if is_student { (30_000_000 / (points * points)).min(300) / 50 * 50 } else { (points / 2).clamp(280, 500) };
    let student_steps = if is_student { student::steps(start) } else { 0 };
    run.progress.begin("Optimising", student_steps + warm_ups.len() * WARM_UP_STEPS + steps);
    if is_student {
        student::optimise(run, &target)?;
    }
    let mut evaluator = if points <= KEPT_POINTS && steps > 0 {
        streaming().keeping(every_point(points), &quiet)?
    } else {
        streaming()
    };
    for warm_up in warm_ups {
        evaluator.objective = warm_up;
        let stage = Stage { steps: WARM_UP_STEPS, tolerance: 1e-3, is_final: false };
        run.descend(stage, &mut Extras::default(), |axes, extras| slope(&evaluator, axes, extras, &quiet))?;
    }
    evaluator.objective = objective;
    let mut extras = match (recipe.fit_kernel, recipe.kernel, recipe.norms[1]) {
        (true, Kernel::HeavyTailed, _) => {
            Extras { values: vec![recipe.alpha.max(0.01).ln()], mobility: 0.1 / points as f64 }
        }
        (true, Kernel::Inhomogeneous, Norm::Point) => Extras { values: vec![recipe.dof.ln(); points], mobility: 1.0 },
        _ => Extras::default(),
    };
    if steps > 0 {
        run.descend(Stage { steps, tolerance: 2e-5, is_final: true }, &mut extras, |axes, extras| {
            slope(&evaluator, axes, extras, &quiet)
        })?;
    }

    let cost =
        |shape: Shape| evaluator.evaluate(Layout { axes: &run.axes, shape }, false, &quiet).map(|done| done.total());
    let values = shape_values(&extras.values);
    let name = if recipe.kernel == Kernel::HeavyTailed { "alpha" } else { "dof" };
    let fitted = if values.is_empty() {
        None
    } else {
        Some(FittedKernel { name, cost: cost(shape_of(&values))?, values: values.clone() })
    };
    Ok((cost(Shape::Fixed)?, fitted))
}

/// Easier objectives with the same P, whose minima lie in the basin of a good one. Light tails arrange the
/// clusters before heavy tails shut them in, and KL finds neighbours before reverse KL may tear them apart.
fn warm_ups(objective: Composed) -> Vec<Composed> {
    let recipe = objective.recipe;
    if recipe.kernel == Kernel::None {
        return Vec::new();
    }
    let mut stages = vec![
        Recipe { cost: Cost::Kl, kernel: Kernel::Exponential, ..recipe },
        Recipe { cost: Cost::Kl, ..recipe },
        recipe,
    ];
    stages.dedup();
    stages.pop();
    stages.into_iter().map(|recipe| Composed { recipe, ..objective }).collect()
}

fn shape_values(logs: &[f64]) -> Vec<f64> {
    logs.iter().map(|log| log.clamp(-LN_SHAPE_LIMIT, LN_SHAPE_LIMIT).exp()).collect()
}

fn shape_of(values: &[f64]) -> Shape<'_> {
    match values {
        [] => Shape::Fixed,
        [alpha] => Shape::Alpha(*alpha),
        dofs => Shape::Dofs(dofs),
    }
}

pub(super) fn slope(evaluator: &Evaluator, axes: &[Lanes], ln_shape: &[f64], progress: &Progress) -> Result<Slope> {
    let evaluation = evaluator.evaluate(Layout { axes, shape: shape_of(&shape_values(ln_shape)) }, true, progress)?;
    let by_shape = if ln_shape.len() == 1 {
        vec![evaluation.shape_gradient.iter().sum()]
    } else {
        evaluation.shape_gradient.clone()
    };
    let by_shape =
        by_shape.into_iter().zip(ln_shape).map(|(slope, log)| if log.abs() < LN_SHAPE_LIMIT { slope } else { 0.0 });
    let by_place =
        evaluation.gradient.iter().flat_map(|forces| &forces.0).flat_map(|axis| &axis[..evaluation.rows.len()]);
    Ok((evaluation.total(), by_place.copied().chain(by_shape).collect()))
}
