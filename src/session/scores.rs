//! Keeps the wanted scores current. Records are looked up by the request that made them, so a change redoes only
//! the passes that depend on it.

use std::sync::{Arc, Mutex};

use super::watch::Watch;
use crate::data::Projection;
use crate::error::{Error, Result};
use crate::job::{Activity, Job, Waker};
use crate::measure::{Measure, Outcome, Pace, Pass, Records, Request, Score, Setting, Undefined, compute};
use crate::pairs::Distances;
use crate::shared::Shared;

/// Records that are no longer wanted are kept, for undo, up to this many points in all.
const SPARE_POINTS: usize = 400_000;

#[derive(Default)]
pub(super) struct Wanted {
    pub scores: Vec<(Arc<Projection>, &'static Measure, Result<Setting>)>,
    pub records: Vec<Request>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Freshness {
    Current,
    /// For the current settings, from the rows done so far.
    Partial,
    /// For earlier settings.
    Stale,
}

/// One measure of one projection.
#[derive(Clone)]
pub struct Cell {
    pub outcome: Outcome,
    pub freshness: Freshness,
    /// The share of the rows that it comes from.
    pub coverage: f64,
    projection: String,
    measure: &'static Measure,
    /// The records and the λ that it was read from.
    source: Option<(Shared<Records>, f64)>,
}

/// Records, with the read-outs that the job made so that the window need not.
struct Entry {
    request: Request,
    records: Shared<Records>,
    outcomes: Vec<(&'static Measure, f64, Outcome)>,
}

struct Running {
    requests: Vec<Request>,
    /// Per request: it is no longer wanted.
    retired: Arc<Mutex<Vec<bool>>>,
    job: Job<Vec<Entry>, Entry>,
}

pub(super) struct Scores {
    distances: Shared<Distances>,
    cells: Vec<Cell>,
    /// The newest is last.
    entries: Vec<Entry>,
    running: Vec<Running>,
    failed: Vec<(Request, Error)>,
    watched: Arc<Mutex<Arc<Watch>>>,
    pub is_halted: bool,
}

impl Scores {
    pub fn new(distances: Shared<Distances>) -> Self {
        Self {
            distances,
            cells: Vec::new(),
            entries: Vec::new(),
            running: Vec::new(),
            failed: Vec::new(),
            watched: Arc::default(),
            is_halted: false,
        }
    }

    pub fn cell(&self, projection: &str, measure: &Measure) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.projection == projection && cell.measure == measure)
    }

    /// The outcome for the current settings, or the reason that there is none yet.
    pub fn current(&self, projection: &Projection, measure: &Measure) -> Outcome {
        let cell = self.cell(projection.name(), measure).filter(|cell| cell.freshness != Freshness::Stale);
        cell.map_or_else(|| Err(Undefined::new("it is not computed yet")), |cell| cell.outcome.clone())
    }

    pub fn records(&self, request: &Request) -> Option<&Shared<Records>> {
        self.entries.iter().find(|entry| entry.request == *request).map(|entry| &entry.records)
    }

    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        self.running.iter().map(|running| running.job.activity())
    }

    pub fn halt(&mut self, halted: bool) {
        self.is_halted = halted;
        self.failed.clear();
        self.running.retain(|_| !halted);
    }

    pub fn watch(&self, watch: Watch) {
        if let Some(mut watched) = self.watched.lock().ok().filter(|watched| ***watched != watch) {
            *watched = Arc::new(watch);
        }
    }

    /// Returns any new failures.
    pub fn want(&mut self, wanted: Wanted, waker: &Waker) -> Vec<Error> {
        let failures = self.collect();
        let plan = |(projection, measure, setting): &(Arc<Projection>, &Measure, Result<Setting>)| {
            let pass = setting.clone().and_then(|setting| measure.pass(&setting)).map_err(Undefined::new)??;
            Ok(Request { projection: projection.clone(), pass })
        };
        let plans: Vec<Result<Request, Undefined>> = wanted.scores.iter().map(plan).collect();
        let mut requests: Vec<&Request> = Vec::new();
        for request in plans.iter().flatten().chain(&wanted.records) {
            if !requests.contains(&request) {
                requests.push(request);
            }
        }
        self.retire(&requests);

        let is_covered = |request: &Request| {
            self.records(request).is_some_and(|records| records.is_complete())
                || self.failed.iter().any(|failed| failed.0 == *request)
                || self.running.iter().any(|running| running.live().any(|live| live == request))
        };
        let mut new: Vec<Request> =
            requests.iter().copied().filter(|request| !self.is_halted && !is_covered(request)).cloned().collect();
        new.sort_by(|a, b| a.projection.name().cmp(b.projection.name()));
        // Slow passes get a job each, so that they hold nothing else up.
        let (shared, slow): (Vec<_>, Vec<_>) = new
            .into_iter()
            .partition(|request| request.pass.is_swept() && !matches!(request.pass, Pass::Order | Pass::Triplets));
        for requests in std::iter::once(shared)
            .chain(slow.into_iter().map(|request| vec![request]))
            .filter(|requests| !requests.is_empty())
        {
            let readers = |request: &Request| {
                let readers = wanted.scores.iter().zip(&plans).filter(|(_, plan)| plan.as_ref() == Ok(request));
                readers.filter_map(|(score, _)| Some((score.1, score.2.clone().ok()?))).collect()
            };
            self.start(requests.iter().map(readers).collect(), requests, waker);
        }

        let cells = wanted.scores.iter().zip(plans).filter_map(|((projection, measure, setting), plan)| {
            self.updated(projection, measure, setting.as_ref().ok(), plan)
        });
        self.cells = cells.collect();
        failures
    }

    fn collect(&mut self) -> Vec<Error> {
        let (mut arrived, mut failures) = (Vec::new(), Vec::new());
        self.running.retain(|running| {
            let result = running.job.poll();
            let (mut entries, is_running): (Vec<Entry>, _) = (running.job.updates(), result.is_none());
            match result {
                Some(Ok(finished)) => entries = finished,
                Some(Err(error)) => {
                    self.failed.extend(running.live().map(|request| (request.clone(), error.clone())));
                    failures.push(error);
                }
                None => {}
            }
            arrived.extend(entries.into_iter().filter(|entry| running.live().any(|live| *live == entry.request)));
            is_running
        });
        for entry in arrived {
            self.entries.retain(|known| known.request != entry.request);
            self.entries.push(entry);
        }
        failures
    }

    fn retire(&mut self, wanted: &[&Request]) {
        self.running.retain(|running| {
            let Ok(mut retired) = running.retired.lock() else { return false };
            retired
                .iter_mut()
                .zip(&running.requests)
                .for_each(|(retired, request)| *retired |= !wanted.contains(&request));
            retired.contains(&false)
        });
        let is_spare = |entry: &Entry| !wanted.contains(&&entry.request);
        let mut surplus = self
            .entries
            .iter()
            .filter(|entry| is_spare(entry))
            .count()
            .saturating_sub((SPARE_POINTS / self.distances.points()).min(40));
        self.entries.retain(|entry| {
            let dropped = is_spare(entry) && (surplus > 0 || !entry.records.is_complete());
            surplus = surplus.saturating_sub(usize::from(dropped));
            !dropped
        });
    }

    fn start(&mut self, readers: Vec<Vec<(&'static Measure, Setting)>>, requests: Vec<Request>, waker: &Waker) {
        let retired = Arc::new(Mutex::new(vec![false; requests.len()]));
        let (distances, watched, own, flags) =
            (self.distances.clone(), self.watched.clone(), requests.clone(), retired.clone());
        let job = Job::start(waker, move |worker| {
            let entry = |index: usize, records: Records| {
                let read = |(measure, setting): &(&'static Measure, Setting)| {
                    (*measure, setting.parameters.nerv_lambda, measure.read(&records, setting))
                };
                Entry {
                    request: own[index].clone(),
                    outcomes: readers[index].iter().map(read).collect(),
                    records: Shared::new(records),
                }
            };
            let report = |index: usize, records: Records| {
                let entry = entry(index, records);
                worker.send(|waiting| {
                    waiting.retain(|old: &Entry| old.request != entry.request);
                    waiting.push(entry);
                });
            };
            let pace = Pace {
                deadline: None,
                interim: Some(&report),
                watched: Some(&|| watched.lock().map(|watched| watched.clone()).unwrap_or_default().points()),
                retired: Some(&|index| flags.lock().is_ok_and(|flags| flags[index])),
            };
            Ok(compute(&distances, &own, pace, &worker.progress)?
                .into_iter()
                .enumerate()
                .map(|(index, records)| entry(index, records))
                .collect())
        });
        self.running.push(Running { requests, retired, job });
    }

    fn updated(
        &self,
        projection: &Projection,
        measure: &'static Measure,
        setting: Option<&Setting>,
        plan: Result<Request, Undefined>,
    ) -> Option<Cell> {
        let old = self.cell(projection.name(), measure);
        let cell = |outcome, freshness, coverage, source| {
            Some(Cell { outcome, freshness, coverage, projection: projection.name().into(), measure, source })
        };
        let (request, setting) = match plan {
            Ok(request) => (request, setting?),
            Err(reason) => return cell(Err(reason), Freshness::Current, 1.0, None),
        };
        let Some(entry) = self.entries.iter().find(|entry| entry.request == request) else {
            return match self.failed.iter().find(|failed| failed.0 == request) {
                Some((_, error)) => cell(Err(Undefined::new(error)), Freshness::Current, 1.0, None),
                None => {
                    old.filter(|old| old.outcome.is_ok()).map(|old| Cell { freshness: Freshness::Stale, ..old.clone() })
                }
            };
        };
        let is_nerv = matches!(request.pass, Pass::Nerv { .. });
        let lambda = if is_nerv { setting.parameters.nerv_lambda } else { 0.0 };
        let source = Some((entry.records.clone(), lambda));
        let outcome =
            match (old.filter(|old| old.source == source), entry.outcomes.iter().find(|read| read.0 == measure)) {
                (Some(old), _) => old.outcome.clone(),
                (None, Some((_, read_at, Ok(score)))) if is_nerv && *read_at != lambda => {
                    let (given, fitted) = rayon::join(
                        || score.given.blended(lambda),
                        || score.fitted.as_ref().map(|fitted| fitted.blended(lambda)),
                    );
                    Ok(Score { given, fitted })
                }
                (None, Some((.., outcome))) => outcome.clone(),
                (None, None) => measure.read(&entry.records, setting),
            };
        let freshness = if entry.records.is_complete() { Freshness::Current } else { Freshness::Partial };
        cell(outcome, freshness, entry.records.slots() as f64 / setting.points as f64, source)
    }
}

impl Running {
    fn live(&self) -> impl Iterator<Item = &Request> {
        let retired = self.retired.lock().map(|retired| retired.clone()).unwrap_or_default();
        self.requests.iter().zip(retired).filter(|(_, retired)| !retired).map(|(request, _)| request)
    }
}
