//! Per-point values that may come from a sample. It may favour the worst points, so a summary must use its weights.

use super::sample::Sample;
use crate::shared::Shared;

#[derive(Clone, PartialEq)]
pub struct Weighted {
    /// NaN for a point that is left out or not yet scored.
    pub values: Shared<[f64]>,
    sample: Option<Shared<Sample>>,
}

impl From<Shared<[f64]>> for Weighted {
    fn from(values: Shared<[f64]>) -> Self {
        Self { values, sample: None }
    }
}

struct WeightedValue {
    point: usize,
    value: f64,
    /// The number of points that it stands for.
    weight: f64,
}

impl Weighted {
    pub fn new(values: Shared<[f64]>, sample: Option<Shared<Sample>>) -> Self {
        Self { values, sample }
    }

    /// Other values for the same rows.
    pub fn replaced(&self, values: Shared<[f64]>) -> Self {
        Self { values, sample: self.sample.clone() }
    }

    pub fn is_estimate(&self) -> bool {
        self.sample.is_some()
    }

    /// The points that summaries are made from.
    pub fn slots(&self) -> usize {
        self.sample.as_ref().map_or(self.values.len(), |sample| sample.points.len())
    }

    /// Every `step`-th row that has a value.
    fn rows(&self, step: usize) -> impl Iterator<Item = WeightedValue> {
        let row = |slot: usize| {
            let (point, weight) = match &self.sample {
                Some(sample) => (sample.points[slot] as usize, sample.weights[slot]),
                None => (slot, 1.0),
            };
            WeightedValue { point, value: self.values[point], weight }
        };
        (0..self.slots()).step_by(step).map(row).filter(|row| row.value.is_finite())
    }

    /// The mean of each of some groups of points, which is NaN for a group with no value.
    pub fn means(&self, groups: usize, group_of: impl Fn(usize) -> Option<usize>) -> Vec<f64> {
        let mut sums = vec![0.0; groups];
        let mut weights = vec![0.0; groups];
        for row in self.rows(1) {
            if let Some(group) = group_of(row.point) {
                sums[group] += row.weight * row.value;
                weights[group] += row.weight;
            }
        }
        sums.iter().zip(weights).map(|(sum, weight)| sum / weight).collect()
    }

    /// Up to about `most` values in ascending order, distributed as those of all points are.
    pub fn quantiles(&self, most: usize) -> Vec<f64> {
        let mut rows: Vec<_> = self.rows(self.slots().div_ceil(most) | 1).collect();
        if rows.len() < most / 10 {
            rows = self.rows(1).collect();
        }
        rows.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        if self.sample.is_none() {
            return rows.into_iter().map(|row| row.value).collect();
        }
        let places_per_weight = most as f64 / rows.iter().map(|row| row.weight).sum::<f64>();
        let mut places = 0.0;
        let mut quantiles = Vec::new();
        for row in &rows {
            places += row.weight * places_per_weight;
            quantiles.resize(places.round() as usize, row.value);
        }
        // The largest may stand for too few points to have a place, and the legend must still know of it.
        if let Some(largest) = rows.last() {
            quantiles.push(largest.value);
        }
        quantiles
    }
}
