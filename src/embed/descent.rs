//! L-BFGS over a layout and any further variables.

use std::collections::VecDeque;

use ndarray::Array1;

use super::Run;
use crate::error::{Result, refuse};
use crate::objective::spread;
use crate::simd::Lanes;

const MEMORY: usize = 10;
/// Progress is judged over this many steps, because single steps of L-BFGS vary a lot.
const WINDOW: usize = 10;

/// A cost, and its gradient: axis after axis, and then the further variables.
pub(super) type Slope = (f64, Array1<f64>);

pub(super) struct Stage {
    pub steps: usize,
    /// Stop when [`WINDOW`] steps gain less than this part of the cost.
    pub tolerance: f64,
    /// Whether the cost is the objective's own.
    pub is_final: bool,
}

/// Variables besides the coordinates, and how far they should move for a given gradient, relative to those.
#[derive(Default)]
pub(super) struct Extras {
    pub values: Vec<f64>,
    pub mobility: f64,
}

impl Run<'_> {
    pub(super) fn descend(
        &mut self,
        stage: Stage,
        extras: &mut Extras,
        slope: impl Fn(&[Lanes], &[f64]) -> Result<Slope>,
    ) -> Result<()> {
        let (points, coordinates) = (self.points(), self.points() * self.axes.len());
        let unpack = |place: &Array1<f64>| {
            let place = place.as_slice().unwrap_or_default();
            let axes: Vec<Lanes> =
                place[..coordinates].chunks(points).map(|axis| Lanes::padded(axis.iter().copied(), 0.0)).collect();
            (axes, place[coordinates..].to_vec())
        };
        let mobility: Array1<f64> = self
            .mobility
            .iter()
            .cycle()
            .take(coordinates)
            .copied()
            .chain(extras.values.iter().map(|_| extras.mobility))
            .collect();
        let mut place: Array1<f64> =
            self.axes.iter().flat_map(|axis| &axis[..points]).chain(&extras.values).copied().collect();
        let (mut cost, mut gradient) = slope(&self.axes, &extras.values)?;
        if !cost.is_finite() {
            refuse!(
                "the objective has no finite value at the start, as happens when points coincide under kernel none or all points are identical"
            );
        }
        let mut history: VecDeque<(Array1<f64>, Array1<f64>, f64)> = VecDeque::new();
        let mut costs = vec![cost];
        while costs.len() <= stage.steps {
            let direction = direction(&gradient, &mobility, &history);
            let (descent, longest) = (
                direction.dot(&gradient),
                direction.iter().take(coordinates).fold(0.0, |most: f64, step| most.max(step.abs())),
            );
            if !(descent < 0.0 && longest > 0.0) {
                break;
            }
            // No point may cross the whole layout in one step.
            let reach = spread(&self.axes, points).max(f64::MIN_POSITIVE) / longest;
            let mut length = if history.is_empty() { 0.1 * reach } else { reach.min(1.0) };
            let mut accepted = None;
            for _ in 0..24 {
                let moved = &direction * length;
                let (axes, values) = unpack(&(&place + &moved));
                let tried = slope(&axes, &values)?;
                if tried.0 <= cost + 1e-4 * length * descent {
                    (self.axes, extras.values, accepted) = (axes, values, Some((moved, tried)));
                    break;
                }
                // The minimum of the parabola through what is known, within reason.
                let minimum = -0.5 * length * descent / (tried.0 - cost - length * descent);
                length *= if minimum.is_nan() { 0.1 } else { minimum.clamp(0.1, 0.5) };
            }
            let Some((moved, (new_cost, new_gradient))) = accepted else { break };
            let change = &new_gradient - &gradient;
            let curvature = moved.dot(&change);
            place += &moved;
            if curvature > 0.0 {
                history.push_front((moved, change, curvature));
                history.truncate(MEMORY);
            } else {
                history.clear();
            }
            (cost, gradient) = (new_cost, new_gradient);
            costs.push(cost);
            self.stepped(stage.is_final.then_some(cost))?;
            // A start that is still unfolding from a dot gains little at first.
            if history.len() == MEMORY
                && costs.len() > WINDOW
                && costs[costs.len() - 1 - WINDOW] - cost <= stage.tolerance * cost
            {
                break;
            }
        }
        self.progress.advance(stage.steps + 1 - costs.len())
    }
}

/// The two-loop recursion, with the newest pair first in `history`.
fn direction(
    gradient: &Array1<f64>,
    mobility: &Array1<f64>,
    history: &VecDeque<(Array1<f64>, Array1<f64>, f64)>,
) -> Array1<f64> {
    let mut direction = -gradient;
    let mut shares = Vec::with_capacity(history.len());
    for (moved, change, curvature) in history {
        shares.push(moved.dot(&direction) / curvature);
        direction.scaled_add(-shares[shares.len() - 1], change);
    }
    direction *= mobility;
    if let Some((_, change, curvature)) = history.front() {
        direction *= curvature / (change * mobility).dot(change);
    }
    for ((moved, change, curvature), share) in history.iter().zip(shares).rev() {
        let correction = share - change.dot(&direction) / curvature;
        direction.scaled_add(correction, moved);
    }
    direction
}
