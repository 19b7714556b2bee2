//! Reading a measure from records. Complete and sampled records go through the same sums, with other weights.

use std::sync::Arc;

use super::correction::Errors;
use super::records::{Recorded, Records};
use super::score::{Outcome, Reading, Score};
use crate::estimate::{Sample, interval};

/// Reads a measure out. From a sample it estimates the totals, with intervals, and spreads the rows back out.
///
/// `is_cost` says that its values per point make up its total from 0 upwards, so that they can be corrected along.
pub(super) fn read(records: &Records, nerv_lambda: f64, is_cost: bool, read: fn(&Sums) -> Outcome) -> Outcome {
    if let Recorded::Undefined(reason) = &records.recorded {
        return Err(reason.clone());
    }
    let weights = records.sample.as_ref().map(|sample| &sample.weights[..]);
    let mut score = read(&Sums { records, nerv_lambda, weights, known: None })?;
    for reading in score.readings() {
        reading.accuracy = records.accuracy;
    }
    if let Some(correction) = &records.correction {
        let both = [&*correction.exact, &correction.rough].map(|records| {
            let plain = read(&Sums { records, nerv_lambda, weights: None, known: None });
            (records, plain.ok().and_then(|score| score.given.points))
        });
        let read_both = |weights: &[f64]| {
            let [exact, rough] = both.clone().map(|(records, known)| {
                read(&Sums { records, nerv_lambda, weights: Some(weights), known }).ok().map(Score::without_points)
            });
            Some([exact?, rough?])
        };
        if let Some(errors) = Errors::new(correction, read_both) {
            errors.correct(&mut score, is_cost);
            for reading in score.readings() {
                reading.points = reading.at_lambda(nerv_lambda).points;
            }
        }
    }
    let Some(sample) = &records.sample else { return Ok(score) };

    let replicate = |weights: Vec<f64>| {
        let sums = Sums { records, nerv_lambda, weights: Some(&weights), known: score.given.points.clone() };
        read(&sums).ok().map(Score::without_points)
    };
    let replicates: Vec<Score> = sample.replicates().filter_map(replicate).collect();
    for (is_fitted, reading) in [false, true].into_iter().zip(score.readings()) {
        let others = replicates.iter().map(|replicate| replicate.at(is_fitted));
        reading.interval = Some(interval(reading.value, others.clone().map(|other| other.value)));
        for part in &mut reading.parts {
            let values = others.clone().filter_map(|other| Some(other.part(part.name)?.value));
            part.interval = Some(interval(part.value, values));
        }
    }

    let glimpsed = records.glimpse.as_deref().and_then(|records| {
        let sample = records.sample.as_ref()?;
        Some((read(&Sums { records, nerv_lambda, weights: Some(&sample.weights), known: None }).ok()?, sample))
    });
    for (is_fitted, reading) in [false, true].into_iter().zip(score.readings()) {
        let glimpsed = glimpsed.as_ref().map(|(score, sample)| (score.at(is_fitted), *sample));
        let parts = reading.parts.iter_mut().map(|part| (Some(part.name), &mut part.points));
        for (part, values) in parts.chain([(None, &mut reading.points)]) {
            let Some(values) = values else { continue };
            let rough = glimpsed.and_then(|(reading, sample)| Some((&reading.points_of(part)?[..], &**sample)));
            *values = by_point(rough.into_iter().chain([(&values[..], &**sample)]), records.points);
        }
        reading.sample = Some(glimpsed.map_or(sample, |(_, sample)| sample).clone());
    }
    Ok(score)
}

/// From values per slot to a value per point, with NaN for the points that are not done. A later sample prevails.
fn by_point<'a>(samples: impl Iterator<Item = (&'a [f64], &'a Sample)>, points: usize) -> Arc<[f64]> {
    let mut spread: Arc<[f64]> = std::iter::repeat_n(f64::NAN, points).collect();
    let by_point = Arc::make_mut(&mut spread);
    for (values, sample) in samples {
        for (&point, &value) in sample.points.iter().zip(values) {
            by_point[point as usize] = value;
        }
    }
    spread
}

/// Sums over the rows of some records, each row standing for as many points as its weight says.
pub(super) struct Sums<'a> {
    pub records: &'a Records,
    pub nerv_lambda: f64,
    weights: Option<&'a [f64]>,
    /// The per-point values, where they were already read under other weights.
    pub known: Option<Arc<[f64]>>,
}

impl<'a> Sums<'a> {
    pub fn recorded(&self) -> &'a Recorded {
        &self.records.recorded
    }

    /// One of the scores of a pass that leaves them finished.
    pub fn finished(&self, place: usize) -> Outcome {
        let Recorded::Finished(outcomes) = self.recorded() else { self.wrong_pass() };
        outcomes[place].clone()
    }

    pub fn wrong_pass(&self) -> ! {
        unreachable!("the table of measures pairs a read-out with the wrong pass")
    }

    /// Given a value per slot: the sum of those that are defined, and the number of points that they stand for.
    pub fn sum_and_count(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        // Eight running sums, so that the additions need not wait for each other.
        let mut sums = [0.0; 8];
        let mut counts = [0.0; 8];
        for (slot, value) in values.enumerate() {
            if !value.is_nan() {
                let weight = self.weights.map_or(1.0, |weights| weights[slot]);
                sums[slot % 8] += value * weight;
                counts[slot % 8] += weight;
            }
        }
        (sums.iter().sum(), counts.iter().sum())
    }

    pub fn sum(&self, values: impl Iterator<Item = f64>) -> f64 {
        self.sum_and_count(values).0
    }

    pub fn mean(&self, values: impl Iterator<Item = f64>) -> f64 {
        let (sum, count) = self.sum_and_count(values);
        sum / count
    }

    /// A reading that is the sum of its points.
    pub fn summed(&self, points: Arc<[f64]>) -> Reading {
        Reading::with_points(self.sum(points.iter().copied()), points)
    }

    /// A score that is the mean of its points.
    pub fn averaged(&self, points: Arc<[f64]>) -> Outcome {
        Ok(Reading::with_points(self.mean(points.iter().copied()), points).into())
    }
}
