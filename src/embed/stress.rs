//! Optimising Sammon and CCA stress.

use super::composed::KEPT_POINTS;
use super::descent::{Extras, Slope, Stage};
use super::{Run, Start};
use crate::error::Result;
use crate::objective::{CcaKernel, StressRow, StressWeight, spread, stress_row, typical_spread};
use crate::pairs::{Distances, Needs, Row, every_point, in_parallel};
use crate::progress::Progress;
use crate::simd::Lanes;

const SAMMON_STEPS: usize = 400;
/// CCA's radius shrinks over the first rounds and then stays.
const SHRINKING_ROUNDS: usize = 24;
const SETTLING_ROUNDS: usize = 8;
const STEPS_PER_ROUND: usize = 10;
const DISTANCES: Needs =
    Needs { distances: true, inverses: false, nearest: 0, ranks: false, perplexity: None, tied_beta: false };

pub(super) struct Stress<'a> {
    distances: &'a Distances,
    kept: Option<Vec<Lanes>>,
    progress: Progress,
}

/// CCA's kernel and radius, and the layout whose distances they weigh.
type Anchor<'a> = (CcaKernel, f64, &'a [Lanes]);

impl<'a> Stress<'a> {
    pub fn new(distances: &'a Distances, progress: Progress) -> Result<Self> {
        let keep = || {
            distances.map_rows(&every_point(distances.points()), DISTANCES, &progress, |(), row| row.distances.clone())
        };
        Ok(Self { distances, kept: (distances.points() <= KEPT_POINTS).then(keep).transpose()?, progress })
    }

    /// Sammon stress without an anchor, and CCA stress with one.
    pub fn slope(&self, axes: &[Lanes], anchor: Option<Anchor>) -> Result<Slope> {
        let points = self.distances.points();
        let row = |[drawn, anchored]: &mut [Row; 2], point: usize, data: &[f64]| {
            drawn.draw(axes, point, points, DISTANCES);
            let weight = anchor.map_or(StressWeight::Sammon, |(kernel, radius, earlier)| {
                anchored.draw(earlier, point, points, DISTANCES);
                StressWeight::Cca { kernel, radius, anchor: anchored }
            });
            stress_row(weight, data, drawn, axes)
        };
        let rows: Vec<StressRow> = match &self.kept {
            Some(kept) => {
                let group = |state: &mut [Row; 2], group: usize| {
                    self.progress.check().map(|()| {
                        (32 * group..points).take(32).map(|point| row(state, point, &kept[point])).collect::<Vec<_>>()
                    })
                };
                in_parallel(points.div_ceil(32), Default::default, group)?.0.into_iter().flatten().collect()
            }
            None => self.distances.map_rows(&every_point(points), DISTANCES, &self.progress, |state, data| {
                row(state, data.point, &data.distances)
            })?,
        };
        // Where no pair has weight there is nothing to gain.
        let scale = rows.iter().map(|row| row.scale).sum::<f64>().max(f64::MIN_POSITIVE);
        let gradient = (0..axes.len()).flat_map(|axis| rows.iter().map(move |row| row.gradient[axis] / scale));
        Ok((rows.iter().map(|row| row.error).sum::<f64>() / scale, gradient.collect()))
    }
}

/// Brings the start to the data's units, which these layouts share.
fn prepare<'a>(run: &mut Run<'a>, steps: usize) -> Result<Stress<'a>> {
    let (points, data) = (run.points(), run.distances.data());
    match &run.embedder.start {
        Start::Pca | Start::Resumed(_) => {}
        Start::Given(given) => {
            // Sammon's best scale, over a pair or two per point.
            let pairs = (0..points.max(2000)).map(|pair| (pair % points, (pair * 7919 + 1 + pair / points) % points));
            let terms = pairs
                .map(|(a, b)| (data.squared_distance(a, b).sqrt(), given.distance(a, b)))
                .filter(|pair| pair.0 > 0.0);
            let (drawn, squared) = terms.fold((0.0, 0.0), |sums, (d, e)| (sums.0 + e, sums.1 + e * e / d));
            run.rescale(if squared > 0.0 { drawn / squared } else { 1.0 });
        }
        fresh => run.rescale(fresh.factor(&run.axes, points, typical_spread(data))),
    }
    run.progress.begin("Optimising", steps);
    Stress::new(run.distances, run.progress.quiet())
}

pub(super) fn sammon(run: &mut Run) -> Result<f64> {
    let stress = prepare(run, SAMMON_STEPS)?;
    run.descend(Stage { steps: SAMMON_STEPS, tolerance: 1e-5, is_final: true }, &mut Extras::default(), |axes, _| {
        stress.slope(axes, None)
    })?;
    Ok(stress.slope(&run.axes, None)?.0)
}

pub(super) fn cca(run: &mut Run, kernel: CcaKernel, radius: f64) -> Result<f64> {
    let shrinking = if run.embedder.start.is_fresh() { SHRINKING_ROUNDS } else { 0 };
    let settling = if shrinking > 0 { SETTLING_ROUNDS } else { 3 * SETTLING_ROUNDS };
    let stress = prepare(run, (shrinking + settling) * STEPS_PER_ROUND)?;
    let widest = (2.0 * typical_spread(run.distances.data()).max(spread(&run.axes, run.points()))).max(radius);
    for round in 0..shrinking + settling {
        let now = radius * (widest / radius).powf(shrinking.saturating_sub(round) as f64 / shrinking.max(1) as f64);
        let (anchor, stage) =
            (run.axes.clone(), Stage { steps: STEPS_PER_ROUND, tolerance: 0.0, is_final: round >= shrinking });
        run.descend(stage, &mut Extras::default(), |axes, _| stress.slope(axes, Some((kernel, now, &anchor))))?;
    }
    Ok(stress.slope(&run.axes, Some((kernel, radius, &run.axes)))?.0)
}
