//! What a measure is. The table declares each one.

use super::parameters::Setting;
use super::pass::Pass;
use super::records::Records;
use super::score::{Outcome, Undefined};
use super::sums::{self, Sums};
use crate::error::Result;

/// The range of a cost.
pub(super) const UNBOUNDED: [f64; 2] = [0.0, f64::INFINITY];

/// Which way a measure runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Better {
    /// It is a cost.
    Lower,
    /// It is a merit.
    Higher,
}

/// How a measure's per-point values relate to its total.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PerPoint {
    /// It has none.
    None,
    /// They add up to the total.
    Sum,
    /// They average to the total.
    Mean,
    /// They add up to 1.
    Share,
    /// They are ln(drawn radius ÷ true radius), less its mean, and make up no total.
    LogRatio,
}

/// What a measure asks of a projection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// Are the right points side by side?
    Neighbours,
    /// Are distances true?
    Distances,
    /// Is the overall picture right?
    Global,
    /// Are the clusters and gaps real?
    Clusters,
    /// Are the classes drawn apart?
    Classes,
    /// Are the classes drawn as they are in the data?
    TrueClasses,
    /// Does it do what a method wants?
    Objective,
}

impl Question {
    /// Whether its measures need labels.
    pub fn needs_labels(self) -> bool {
        matches!(self, Self::Classes | Self::TrueClasses)
    }
}

/// One way to score a projection.
#[derive(Debug)]
pub struct Measure {
    /// Its name on the command line and in files.
    pub id: &'static str,
    /// Its name in a sentence or a legend.
    pub name: &'static str,
    /// Its name above a column.
    pub short_name: &'static str,
    /// What it punishes and what it forgives.
    pub about: &'static str,
    /// The question that it answers.
    pub question: Question,
    /// Which way it runs.
    pub better: Better,
    /// The least and the most that it can be.
    pub range: [f64; 2],
    /// How far reruns of one method with other seeds may move it, as a share of its distance from a perfect score.
    pub seed_spread: f64,
    /// What its per-point values are.
    pub per_point: PerPoint,
    /// Whether it depends on the projection's units, and so also has a fitted value.
    pub has_scale: bool,
    pub(super) chance: Chance,
    pub(super) pass: fn(&Setting) -> Planned,
    pub(super) read: fn(&Sums) -> Outcome,
}

pub(super) type Chance = Option<fn(usize, usize) -> f64>;
/// An error if the user must mend something, and otherwise the pass or the reason that there can be none.
pub(super) type Planned = Result<Result<Pass, Undefined>>;

impl Measure {
    /// What a random layout scores, where that is known in advance.
    pub fn chance(&self, points: usize, k: usize) -> Option<f64> {
        self.chance.map(|chance| chance(points, k))
    }

    /// An arrow that points the better way.
    pub(crate) fn arrow(&self) -> &'static str {
        if self.better == Better::Lower { "↓" } else { "↑" }
    }

    pub(crate) fn pass(&self, setting: &Setting) -> Planned {
        (self.pass)(setting)
    }

    /// NeRV's λ is the one parameter that no pass depends on.
    pub(crate) fn read(&self, records: &Records, nerv_lambda: f64) -> Outcome {
        let is_cost = self.range == UNBOUNDED && matches!(self.per_point, PerPoint::Sum | PerPoint::Mean);
        let mut score = sums::read(records, nerv_lambda, is_cost, self.read)?;
        for reading in score.readings() {
            if !reading.value.is_finite() {
                return Err(Undefined::new("the value is too large for a float; rescale the data or the projection"));
            }
            if let Some(ends) = reading.interval {
                let [low, high] = self.range;
                reading.value = reading.value.clamp(low, high);
                reading.interval = Some(ends.map(|end| end.clamp(low, high)));
            }
        }
        Ok(score)
    }
}

impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
