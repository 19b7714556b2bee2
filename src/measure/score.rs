use std::sync::Arc;

use crate::estimate::{Accuracy, Sample, Weighted};
use crate::shared::Shared;

/// A score, or the reason that the measure has none on this input.
pub type Outcome = Result<Score, Undefined>;

/// Why a measure has no value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Undefined(String);

impl Undefined {
    pub(crate) fn new(reason: impl ToString) -> Self {
        Self(reason.to_string())
    }
}

/// What a measure says of one projection.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The formula on the coordinates as given.
    pub given: Reading,
    /// The formula with the projection scaled to suit the measure, for measures that depend on its units.
    pub fitted: Option<Reading>,
}

impl Score {
    /// The reading to compare projections by: fitted where there is one.
    pub fn comparable(&self) -> &Reading {
        self.fitted.as_ref().unwrap_or(&self.given)
    }

    pub(crate) fn at(&self, fitted: bool) -> &Reading {
        if fitted { self.comparable() } else { &self.given }
    }

    /// The size of its values per point.
    pub(crate) fn bytes(&self) -> usize {
        let mut values = 0;
        for reading in std::iter::once(&self.given).chain(&self.fitted) {
            let parts = reading.parts.iter().map(|part| &part.points);
            values += parts.chain([&reading.points]).flatten().map(|points| points.len()).sum::<usize>();
        }
        values * size_of::<f64>()
    }

    pub(super) fn without_points(mut self) -> Self {
        for reading in self.readings() {
            reading.points = None;
            for part in &mut reading.parts {
                part.points = None;
            }
        }
        self
    }

    pub(super) fn readings(&mut self) -> impl Iterator<Item = &mut Reading> {
        std::iter::once(&mut self.given).chain(&mut self.fitted)
    }
}

impl From<Reading> for Score {
    fn from(given: Reading) -> Self {
        Self { given, fitted: None }
    }
}

/// A measure's value at one scale.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The total.
    pub value: f64,
    /// What the projection's distances were multiplied by.
    pub scale: f64,
    /// Whether the total and the values per point are exact.
    pub accuracy: Accuracy,
    /// A 95% interval, when the value is an estimate.
    pub interval: Option<[f64; 2]>,
    /// A value per point, where the measure has one. NaN marks a point that is left out or not yet scored.
    pub points: Option<Arc<[f64]>>,
    /// Further figures, such as NeRV's `recall`, `precision`, `sigma` and `left_out`, and CCA's `raw`.
    pub parts: Vec<Part>,
    /// Where not all points have a value, those that stand for the rest.
    pub(super) sample: Option<Arc<Sample>>,
}

/// A named figure beside a total.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its name.
    pub name: &'static str,
    /// Its total, or its mean over the points.
    pub value: f64,
    /// A 95% interval, when the value is an estimate.
    pub interval: Option<[f64; 2]>,
    /// A value per point, where it has one.
    pub points: Option<Arc<[f64]>>,
}

impl Part {
    pub(super) fn new(name: &'static str, value: f64, points: Option<Arc<[f64]>>) -> Self {
        Self { name, value, interval: None, points }
    }
}

impl Reading {
    pub(super) fn total(value: f64) -> Self {
        Self {
            value,
            scale: 1.0,
            accuracy: Accuracy::Exact,
            interval: None,
            points: None,
            parts: Vec::new(),
            sample: None,
        }
    }

    pub(super) fn with_points(value: f64, points: Arc<[f64]>) -> Self {
        Self { points: Some(points), ..Self::total(value) }
    }

    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.name == name)
    }

    /// About how many points have a value so far, if not all. It can be more than the totals come from.
    pub(crate) fn points_so_far(&self) -> Option<usize> {
        self.sample.as_ref().map(|sample| sample.points.len())
    }

    /// The values per point of the reading itself, or of one of its parts.
    pub(super) fn points_of(&self, part: Option<&str>) -> Option<&Arc<[f64]>> {
        match part {
            Some(name) => self.part(name)?.points.as_ref(),
            None => self.points.as_ref(),
        }
    }

    /// The same, with the weights that a summary of them needs.
    pub(crate) fn weighted(&self, part: Option<&str>) -> Option<Weighted> {
        Some(Weighted::new(Shared(self.points_of(part)?.clone()), self.sample.clone().map(Shared)))
    }
}
