//! From the scores that are wanted to the passes that give them.

use std::sync::Arc;

use crate::data::Projection;
use crate::error::Result;
use crate::measure::{Measure, Pass, Request, Setting, Undefined};

/// Distinct passes, in the order in which they were first wanted.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

/// A pass, and the measures to read from it as soon as it has records.
#[derive(Clone)]
pub struct Step {
    pub request: Request,
    pub(super) measures: Vec<&'static Measure>,
    pub(super) nerv_lambda: f64,
}

impl Step {
    pub fn gives(&self, measure: &Measure) -> bool {
        self.measures.contains(&measure)
    }

    /// Whether the quick path has anything to give. The curves over k come only from whole rows.
    pub fn gains_by_haste(&self) -> bool {
        let is_for_curves = self.request.pass == Pass::Order && self.measures.is_empty();
        self.request.pass.has_quick_form() && !is_for_curves
    }
}

impl Plan {
    /// Returns the index of the step that gives the score, or the reason that there can be none. An error is
    /// something that the user must mend.
    pub fn add_score(
        &mut self,
        projection: &Arc<Projection>,
        measure: &'static Measure,
        setting: &Setting,
    ) -> Result<Result<usize, Undefined>> {
        let pass = match measure.pass(setting)? {
            Ok(pass) => pass,
            Err(reason) => return Ok(Err(reason)),
        };
        let index = self.add_pass(Request { projection: projection.clone(), pass });
        let step = &mut self.steps[index];
        step.nerv_lambda = setting.parameters.nerv_lambda;
        if !step.measures.contains(&measure) {
            step.measures.push(measure);
        }
        Ok(Ok(index))
    }

    /// Returns the index of its step.
    pub fn add_pass(&mut self, request: Request) -> usize {
        if let Some(index) = self.steps.iter().position(|step| step.request == request) {
            return index;
        }
        self.steps.push(Step { request, measures: Vec::new(), nerv_lambda: 0.0 });
        self.steps.len() - 1
    }
}
