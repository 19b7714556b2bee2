//! The points that are placed worst.

use crate::measure::Better;
use crate::session::{Colouring, Session};
use crate::shared::Shared;

/// What the points are ranked by, their values, and which way those run.
pub type Input = (Colouring, Shared<[f64]>, Better);

impl Session {
    pub fn worst_points(&self) -> Option<&[(u32, f64)]> {
        Some(self.results.worst.recent(|input| input.0 == self.about() && input.1.0 == self.ranking())?.1)
    }

    /// What the list of worst points is ranked by: the colouring, where that is a measure, and otherwise NeRV.
    pub fn ranking(&self) -> Colouring {
        match &self.document.colouring {
            own @ (Colouring::Recall | Colouring::Precision) => own.clone(),
            Colouring::Measure(id) if id != "density-preservation" => Colouring::Measure(id.clone()),
            _ => Colouring::Measure("nerv".into()),
        }
    }

    pub(super) fn ranked_values(&self) -> Option<(Shared<[f64]>, Better)> {
        match self.ranking() {
            Colouring::Recall => Some((self.nerv_part("recall")?.values, Better::Lower)),
            Colouring::Precision => Some((self.nerv_part("precision")?.values, Better::Lower)),
            other => other.measure().and_then(|measure| {
                Some((Shared(self.reading(self.active(), measure.id)?.points.clone()?), measure.better))
            }),
        }
    }
}

pub(super) fn worst_of(values: &[f64], better: Better) -> Vec<(u32, f64)> {
    const MOST: usize = 200;
    let mut ranked: Vec<(u32, f64)> = (0..).zip(values.iter().copied()).filter(|entry| !entry.1.is_nan()).collect();
    let worse_first = |a: &(u32, f64), b: &(u32, f64)| {
        if better == Better::Lower { b.1.total_cmp(&a.1) } else { a.1.total_cmp(&b.1) }.then(a.0.cmp(&b.0))
    };
    if ranked.len() > MOST {
        ranked.select_nth_unstable_by(MOST, worse_first);
        ranked.truncate(MOST);
    }
    ranked.sort_by(worse_first);
    ranked
}
