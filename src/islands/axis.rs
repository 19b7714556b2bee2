//! The direction between two groups: a shrunken linear discriminant, cross-fitted.
//!
//! In many dimensions any two groups separate along a direction that is fitted to them. So the points are dealt into
//! folds, and each is projected on the direction that the other folds give.

use rustc_hash::FxHashMap;

use super::coordinates::{Coordinates, add_scaled, centre, dot, mean_vector, normalise, scatter_times};
use super::valley::Profile;
use crate::sampling::evenly;

const FOLDS: usize = 5;
const MOST_SAMPLED: usize = 1500;
/// Steps of conjugate gradients. A few take out the widest directions of spread, which are those that matter.
const STEPS: usize = 3;

pub struct Axis<'a> {
    coordinates: &'a Coordinates,
    origin: Vec<f64>,
    /// Unit vectors from the first group to the second, one per fold.
    directions: Vec<Vec<f64>>,
    mean_direction: Vec<f64>,
    fold_of: FxHashMap<u32, usize>,
}

/// Where a point lies in relation to an axis.
#[derive(Clone, Copy)]
pub struct Foot {
    pub along: f64,
    /// The squared distance from the axis.
    pub off_squared: f64,
}

impl<'a> Axis<'a> {
    /// Each group needs at least two points.
    pub fn fit(coordinates: &'a Coordinates, groups: [&[u32]; 2], origin: Vec<f64>) -> Self {
        let dimensions = coordinates.dimensions();
        let mut residuals = groups.map(|group| coordinates.gather(group));
        let means = residuals.each_mut().map(|vectors| centre(vectors, dimensions));
        let scatter: f64 = residuals.iter().map(|vectors| dot(vectors, vectors)).sum();
        // The fewer points there are to a dimension, the less their scatter says.
        let points = (groups[0].len() + groups[1].len()) as f64;
        let ridge = scatter * (0.5 / dimensions as f64 + 8.0 / points);

        let direction = |fold: usize| {
            let mut difference = vec![0.0; dimensions];
            let mut training = Vec::new();
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                add_scaled(&mut difference, sign, &means[side]);
                let kept = (0..groups[side].len()).filter(|at| at % FOLDS != fold).count();
                for (at, residual) in residuals[side].chunks_exact(dimensions).enumerate() {
                    if at % FOLDS == fold {
                        add_scaled(&mut difference, -sign / kept as f64, residual);
                    } else {
                        training.push(residual);
                    }
                }
            }
            discriminant(&training, ridge, difference)
        };
        let fold_of = groups.iter().flat_map(|group| group.iter().copied().zip((0..FOLDS).cycle())).collect();
        let directions: Vec<Vec<f64>> = (0..FOLDS).map(direction).collect();
        let mut mean_direction = mean_vector(&directions.concat(), dimensions);
        normalise(&mut mean_direction);
        Self { coordinates, origin, directions, mean_direction, fold_of }
    }

    /// The axis between two whole groups, and an even sample of each along it.
    pub fn between(coordinates: &'a Coordinates, groups: [&[u32]; 2]) -> (Self, Profile) {
        let samples: [Vec<u32>; 2] = groups.map(|group| evenly(group, MOST_SAMPLED).copied().collect());
        let dimensions = coordinates.dimensions();
        let means = samples.each_ref().map(|sample| mean_vector(&coordinates.gather(sample), dimensions));
        let axis = Self::fit(coordinates, [&samples[0], &samples[1]], mean_vector(&means.concat(), dimensions));
        let groups = samples.map(|sample| sample.into_iter().map(|point| axis.project(point).along).collect());
        (axis, Profile { groups, ..Profile::default() })
    }

    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// Takes from a point's vector its foot on the axis.
    pub fn leave_sideways_part(&self, vector: &mut [f64]) {
        add_scaled(vector, -1.0, &self.origin);
        self.leave_part_across(vector);
    }

    /// Takes from a direction its part along the axis.
    pub fn leave_part_across(&self, direction: &mut [f64]) {
        add_scaled(direction, -dot(direction, &self.mean_direction), &self.mean_direction);
    }

    pub fn project(&self, point: u32) -> Foot {
        let fold = self.fold_of.get(&point).copied().unwrap_or(point as usize % FOLDS);
        let [along, square] = self.coordinates.along_and_square(point, &self.origin, &self.directions[fold]);
        Foot { along, off_squared: square - along * along }
    }
}

/// The direction of (scatter + ridge)⁻¹ × difference.
fn discriminant(residuals: &[&[f64]], ridge: f64, mut difference: Vec<f64>) -> Vec<f64> {
    normalise(&mut difference);
    if ridge == 0.0 {
        return difference;
    }
    let mut solution = vec![0.0; difference.len()];
    let mut search = difference.clone();
    let mut remainder = difference;
    for _ in 0..STEPS {
        let error = dot(&remainder, &remainder);
        if error < 1e-3 {
            break;
        }
        let mut image = scatter_times(residuals, &search);
        add_scaled(&mut image, ridge, &search);
        let step = error / dot(&search, &image);
        add_scaled(&mut solution, step * ridge, &search);
        add_scaled(&mut remainder, -step, &image);
        let mut next = remainder.clone();
        add_scaled(&mut next, dot(&remainder, &remainder) / error, &search);
        search = next;
    }
    normalise(&mut solution);
    solution
}
