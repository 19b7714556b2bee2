//! Runs the steps of a plan, from where the store says that they had got to.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::analysis::Analysis;
use super::plan::Step;
use super::shelf::{Item, Kept, ResultKey};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::estimate::Effort;
use crate::graph::Graph;
use crate::measure::{Measure, Outcome, Pace, Pass, Recording, Records, Request, Task, compute, compute_quickly};
use crate::progress::Progress;

/// A sweep that has done less than one row in so many is not worth resuming by itself.
const POINTS_PER_ROW_REDONE: usize = 200;

/// A pass's records, with the scores that were read from them in the background.
pub struct PassResult {
    recording: Recording,
    outcomes: Vec<(&'static Measure, Outcome)>,
    /// The λ that they were read at, if the pass is NeRV's.
    nerv_lambda: Option<f64>,
}

impl PassResult {
    fn new(step: &Step, recording: Recording) -> Self {
        let read = |&measure: &&'static Measure| (measure, measure.read(&recording.records, step.nerv_lambda));
        Self {
            outcomes: step.measures.iter().map(read).collect(),
            nerv_lambda: matches!(step.request.pass, Pass::Nerv { .. }).then_some(step.nerv_lambda),
            recording,
        }
    }

    pub fn records(&self) -> &Arc<Records> {
        &self.recording.records
    }

    pub fn depends_on_lambda(&self) -> bool {
        self.nerv_lambda.is_some()
    }

    pub fn outcome(&self, measure: &Measure, nerv_lambda: f64) -> Outcome {
        match self.outcomes.iter().find(|(known, _)| *known == measure) {
            Some((_, Ok(score))) if self.nerv_lambda.is_some_and(|own| own != nerv_lambda) => {
                Ok(score.at_lambda(nerv_lambda))
            }
            Some((_, outcome)) => outcome.clone(),
            None => measure.read(self.records(), nerv_lambda),
        }
    }
}

impl Kept for PassResult {
    fn bytes(&self) -> usize {
        let scores = self.outcomes.iter().filter_map(|(_, outcome)| outcome.as_ref().ok());
        self.recording.bytes() + scores.map(|score| score.bytes()).sum::<usize>()
    }

    fn rows_done(&self) -> usize {
        if self.records().is_complete() { usize::MAX } else { self.records().slots() }
    }
}

impl Analysis {
    fn pass_key(&self, request: &Request, effort: Effort) -> ResultKey {
        self.key(Item::Pass { projection: request.projection.fingerprint(), pass: request.pass.clone(), effort })
    }

    /// The exact rows that are known so far, which may not be all.
    pub fn result(&self, request: &Request) -> Option<Arc<PassResult>> {
        self.store.get(&self.pass_key(request, Effort::Exact))
    }

    /// The result with a value for every point, exact or else quick. Failing both, it is the exact rows so far.
    pub fn best_result(&self, request: &Request) -> Option<Arc<PassResult>> {
        let exact = self.result(request);
        if exact.as_ref().is_some_and(|exact| exact.records().is_complete()) {
            return exact;
        }
        self.store.get(&self.pass_key(request, Effort::Quick)).or(exact)
    }

    /// The exact rows that each step goes on from. A very few are done again, if that lets the steps share a sweep.
    fn starts_of(&self, steps: &[Step]) -> Vec<Option<Arc<PassResult>>> {
        let mut known: Vec<_> = steps.iter().map(|step| self.result(&step.request)).collect();
        if cohorts(&known).len() > 1 {
            for result in &mut known {
                result.take_if(|result| result.rows_done() < self.data().points() / POINTS_PER_ROW_REDONE);
            }
        }
        known
    }

    /// Divides steps into sets to run side by side, so that a slow pass or a resumed sweep holds nothing else up.
    pub fn divided(&self, steps: Vec<Step>) -> Vec<Vec<Step>> {
        let is_slow = |step: &Step| !step.request.pass.is_swept() || step.request.pass.sorts_rows();
        let (slow, quick): (Vec<Step>, Vec<Step>) = steps.into_iter().partition(is_slow);
        let known = self.starts_of(&quick);
        let steps_of = |cohort: Vec<usize>| cohort.into_iter().map(|index| quick[index].clone()).collect();
        cohorts(&known).into_iter().map(steps_of).chain(slow.into_iter().map(|step| vec![step])).collect()
    }

    /// The last result of each step. Only a step that the onlooker retired can have none. The onlooker knows steps by
    /// their index.
    pub fn run(&self, steps: &[Step], pace: Pace, progress: &Progress) -> Result<Vec<Option<Arc<PassResult>>>> {
        let known = self.starts_of(steps);
        let latest = Mutex::new(known.clone());
        let deliver = |recordings| self.file(recordings, steps, pace, &latest);
        for cohort in cohorts(&known) {
            let task = |id: usize| Task {
                id,
                request: &steps[id].request,
                so_far: known[id].as_ref().map(|known| &known.recording),
            };
            let tasks: Vec<Task> = cohort.into_iter().map(task).collect();
            compute(self, &tasks, pace, &deliver, progress)?;
        }
        Ok(latest.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// The same in time close to linear. A deadline that leaves no time for that gives estimates from some rows.
    pub fn run_quickly(&self, steps: &[Step], pace: Pace, progress: &Progress) -> Result<Vec<Option<Arc<PassResult>>>> {
        let time_left = pace.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let projections = steps.chunk_by(|a, b| a.request.projection == b.request.projection).count();
        let is_in_time = time_left.is_none_or(|left| left > quick_duration(self.data(), projections));
        if Graph::is_cheap_when_exact(self.data()) || !is_in_time {
            return self.run(steps, pace, progress);
        }

        let known: Vec<_> = steps.iter().map(|step| self.best_result(&step.request)).collect();
        let mut tasks = Vec::new();
        for (id, (Step { request, .. }, known)) in steps.iter().zip(&known).enumerate() {
            if request.pass.goes_row_by_row() && known.as_ref().is_none_or(|known| !known.records().is_complete()) {
                tasks.push(Task { id, request, so_far: None });
            }
        }
        let latest = Mutex::new(known);
        let deliver = |recordings| self.file(recordings, steps, pace, &latest);
        let wants_preview = pace.onlooker.is_some_and(|onlooker| onlooker.wants_previews());
        let preview = wants_preview.then_some(&deliver as _);
        // Some time is left for reading the scores out and writing them.
        let cutoff = pace.deadline.zip(time_left).map(|(deadline, left)| deadline - left / 8);
        match progress.until(cutoff, || compute_quickly(self, &tasks, &deliver, preview, progress)) {
            Err(Error::Cancelled) if progress.check().is_ok() => {}
            outcome => outcome?,
        }

        // What is left are the passes that take all points at once, and any that the deadline cut short.
        let mut latest = latest.into_inner().unwrap_or_else(PoisonError::into_inner);
        let left: Vec<usize> = (0..steps.len()).filter(|&id| latest[id].is_none()).collect();
        let left_steps: Vec<Step> = left.iter().map(|&id| steps[id].clone()).collect();
        for (id, result) in left.into_iter().zip(self.run(&left_steps, Pace { onlooker: None, ..pace }, progress)?) {
            latest[id] = result;
        }
        Ok(latest)
    }

    /// Reads the scores from new records, keeps them, and notes them under their steps in `latest`.
    fn file(
        &self,
        recordings: Vec<(usize, Recording)>,
        steps: &[Step],
        pace: Pace,
        latest: &Mutex<Vec<Option<Arc<PassResult>>>>,
    ) {
        let read = |(id, recording)| (id, Arc::new(PassResult::new(&steps[id], recording)));
        let results: Vec<(usize, Arc<PassResult>)> = recordings.into_par_iter().map(read).collect();
        // A pass that a deadline cut short may pass for complete, with no value. That must not be remembered.
        let is_lasting = |result: &PassResult| pace.deadline.is_none() || result.records().points > 0;
        let keyed = |(id, result): &(usize, Arc<PassResult>)| {
            let effort = if result.records().is_quick() { Effort::Quick } else { Effort::Exact };
            (self.pass_key(&steps[*id].request, effort), result.clone())
        };
        self.store.keep(results.iter().filter(|(_, result)| is_lasting(result)).map(keyed));
        let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
        for (id, result) in results {
            latest[id] = Some(result);
        }
        if let Some(onlooker) = pace.onlooker {
            onlooker.notify();
        }
    }
}

/// About how long the quick path takes on a fast processor.
fn quick_duration(data: &Data, projections: usize) -> Duration {
    let microseconds_per_point = (1 + projections) as f64 * (12.0 + data.dimensions() as f64 / 16.0);
    Duration::from_secs_f64(1e-6 * microseconds_per_point * data.points() as f64 / rayon::current_num_threads() as f64)
}

/// The indices of the unfinished passes, in sets that can share a sweep: the new ones, and those that stopped together.
fn cohorts(known: &[Option<Arc<PassResult>>]) -> Vec<Vec<usize>> {
    let go_together = |a: usize, b: usize| match (&known[a], &known[b]) {
        (Some(a), Some(b)) => a.recording.stopped_with(&b.recording),
        (None, None) => true,
        _ => false,
    };
    let mut cohorts: Vec<Vec<usize>> = Vec::new();
    for (index, result) in known.iter().enumerate() {
        if result.as_ref().is_some_and(|result| result.records().is_complete()) {
            continue;
        }
        match cohorts.iter_mut().find(|cohort| go_together(cohort[0], index)) {
            Some(cohort) => cohort.push(index),
            None => cohorts.push(vec![index]),
        }
    }
    cohorts
}
