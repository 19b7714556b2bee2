//! What a pass leaves behind: a few numbers per row, from which measures are read out.

use std::sync::Arc;

use super::parameters::Setting;
use super::score::{Outcome, Reading, Score, Undefined};

/// The rows done so far, when they are not all.
#[derive(Debug)]
pub struct Sample {
    /// The point in each slot of the records.
    pub points: Vec<u32>,
    /// The chance that each had of being done by now.
    pub chances: Vec<f64>,
}

#[derive(Debug, Default)]
pub struct Records {
    /// The number of points in the data.
    pub points: usize,
    /// Each holds a number per slot. Without a sample, slot and point are the same.
    pub(super) columns: Vec<Arc<[f64]>>,
    /// The same number of indices for each slot.
    pub(super) indices: Vec<u32>,
    /// Counts that are summed over the rows.
    pub(super) tally: Vec<u64>,
    /// Figures of the pass as a whole, such as a fitted scale.
    pub(super) figures: Vec<f64>,
    pub(super) sample: Option<Arc<Sample>>,
    pub(super) undefined: Option<Undefined>,
}

impl Records {
    pub(super) fn of_columns(points: usize, columns: Vec<Vec<f64>>, figures: Vec<f64>) -> Self {
        Self { points, columns: columns.into_iter().map(Arc::from).collect(), figures, ..Self::default() }
    }

    pub(super) fn undefined(reason: impl ToString) -> Self {
        Self { undefined: Some(Undefined::new(reason)), ..Self::default() }
    }

    /// The number of rows done.
    pub fn slots(&self) -> usize {
        self.sample.as_ref().map_or(self.points, |sample| sample.points.len())
    }

    pub fn is_complete(&self) -> bool {
        self.sample.is_none()
    }

    pub fn point_in(&self, slot: usize) -> usize {
        self.sample.as_ref().map_or(slot, |sample| sample.points[slot] as usize)
    }

    /// How many points the row in a slot stands for.
    pub fn weight_of(&self, slot: usize) -> f64 {
        self.sample.as_ref().map_or(1.0, |sample| sample.chances[slot].recip())
    }

    /// Reads a measure out. From a sample it estimates the totals, with intervals, and spreads the rows back out.
    pub(super) fn read(&self, setting: &Setting, read: fn(&Sums) -> Outcome) -> Outcome {
        if let Some(reason) = &self.undefined {
            return Err(reason.clone());
        }
        let Some(sample) = &self.sample else {
            return read(&Sums { records: self, setting, weights: None, known: None });
        };
        let weighted = |weights: Vec<f64>, known: Option<Arc<[f64]>>| {
            let factor = self.points as f64 / weights.iter().sum::<f64>();
            read(&Sums {
                records: self,
                setting,
                weights: Some(weights.into_iter().map(|weight| weight * factor).collect()),
                known,
            })
        };
        let mut score = weighted(sample.chances.iter().map(|chance| chance.recip()).collect(), None)?;
        let mut random = fastrand::Rng::with_seed(0xB007);
        let replicates = (300_000 / sample.points.len()).clamp(24, 200);
        let replicate = |_| {
            weighted(resampled(&sample.chances, &mut random), score.given.points.clone())
                .ok()
                .map(Score::without_points)
        };
        let replicates: Vec<_> = (0..replicates).filter_map(replicate).collect();
        for (fitted, reading) in [false, true].into_iter().zip(score.readings()) {
            reading.interval = Some(interval(reading.value, replicates.iter().map(|score| score.at(fitted).value)));
            for (index, part) in reading.parts.iter_mut().enumerate() {
                part.interval = Some(interval(
                    part.value,
                    replicates.iter().filter_map(|score| Some(score.at(fitted).parts.get(index)?.value)),
                ));
            }
            let parts = reading.parts.iter_mut().map(|part| &mut part.points);
            for values in parts.chain([&mut reading.points]).flatten() {
                let mut spread: Arc<[f64]> = std::iter::repeat_n(f64::NAN, self.points).collect();
                let by_point = Arc::make_mut(&mut spread);
                sample.points.iter().zip(values.iter()).for_each(|(&point, &value)| by_point[point as usize] = value);
                *values = spread;
            }
        }
        Ok(score)
    }
}

/// Weights that vary as they would between samples: a row that was sure to be drawn does not vary at all.
fn resampled(chances: &[f64], random: &mut fastrand::Rng) -> Vec<f64> {
    // Mammen's two-point law has mean 0, variance 1 and skewness 1, so replicates keep the costs' skew.
    let mut wobble = || if random.f64() < 0.723_607 { -0.618_034 } else { 1.618_034 };
    chances.iter().map(|chance| (1.0 + (1.0 - chance).sqrt() * wobble()) / chance).collect()
}

/// A normal interval, stretched towards the long tail: a sample that misses the tail also understates the spread.
fn interval(value: f64, replicates: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let number = replicates.clone().count().max(1) as f64;
    let mean = replicates.clone().sum::<f64>() / number;
    let moment = |power| replicates.clone().map(|replicate| (replicate - mean).powi(power)).sum::<f64>() / number;
    let deviation = moment(2).sqrt();
    let skew = if deviation > 0.0 { moment(3) / deviation.powi(3) } else { 0.0 };
    let reach = |towards: f64| (1.96 + 3.0 / number + 1.45 * (skew * towards).max(0.0)) * deviation;
    [value - reach(-1.0), value + reach(1.0)]
}

/// Sums over the rows of some records, each row standing for as many points as its weight says.
pub(super) struct Sums<'a> {
    pub records: &'a Records,
    pub setting: &'a Setting,
    weights: Option<Vec<f64>>,
    /// The per-point values, where they were already read under other weights.
    pub known: Option<Arc<[f64]>>,
}

impl Sums<'_> {
    pub fn columns<const COUNT: usize>(&self) -> [&Arc<[f64]>; COUNT] {
        std::array::from_fn(|column| &self.records.columns[column])
    }

    pub fn per_slot(&self, value: impl FnMut(usize) -> f64) -> Arc<[f64]> {
        (0..self.records.slots()).map(value).collect()
    }

    /// The sum of the values that are defined, and the number of points that they stand for.
    pub fn sum_and_count(&self, values: &[f64]) -> (f64, f64) {
        // Eight running sums, so that the additions need not wait for each other.
        let (mut sums, mut counts) = ([0.0; 8], [0.0; 8]);
        for (block, values) in values.chunks(8).enumerate() {
            let weights = self.weights.as_ref().map_or(&[1.0; 8][..], |weights| &weights[8 * block..]);
            for (((sum, count), value), weight) in sums.iter_mut().zip(&mut counts).zip(values).zip(weights) {
                (*sum, *count) = if value.is_nan() { (*sum, *count) } else { (*sum + value * weight, *count + weight) };
            }
        }
        (sums.iter().sum(), counts.iter().sum())
    }

    pub fn sum(&self, values: &[f64]) -> f64 {
        self.sum_and_count(values).0
    }

    pub fn mean(&self, values: &[f64]) -> f64 {
        let (sum, count) = self.sum_and_count(values);
        sum / count
    }

    /// A score that is the mean of its points.
    pub fn averaged(&self, points: Arc<[f64]>) -> Outcome {
        Ok(Reading::with_points(self.mean(&points), points).into())
    }
}
