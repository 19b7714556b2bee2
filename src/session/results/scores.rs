//! Keeps the passes of a plan running, and each wanted score read from the best records that the store has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::data::{Data, Projection};
use crate::error::Error;
use crate::estimate::{Accuracy, Effort};
use crate::graph::Graph;
use crate::job::{Activity, Job, Runner, Worker};
use crate::measure::{Measure, Onlooker, Outcome, Pace, Records, Request, Tally, Undefined, is_over_soon};
use crate::session::needs::Audience;
use crate::shared::Shared;
use crate::store::{Analysis, PassResult, Plan, Step};

/// On less data than this, every point has its value so soon that a preview would only flicker.
const LEAST_POINTS_FOR_A_PREVIEW: usize = 150_000;
/// From this many points on, the passes that do not colour the plot wait for the findings.
const LEAST_POINTS_TO_POSTPONE: usize = 250_000;

/// The efforts that results go through.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Course {
    #[default]
    Exact,
    Quick,
    QuickThenExact,
}

impl Course {
    pub fn of(audience: Audience, data: &Data) -> Self {
        match audience {
            // The window starts with four passes.
            Audience::Window if is_over_soon(data, 4) => Self::Exact,
            _ if Graph::is_cheap_when_exact(data) => Self::Exact,
            Audience::Window => Self::QuickThenExact,
            Audience::Figure { effort: Effort::Exact, .. } => Self::Exact,
            Audience::Figure { effort: Effort::Quick, .. } => Self::Quick,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Freshness {
    Current,
    /// For the current settings, until the exact values arrive.
    Partial,
    /// For earlier settings.
    Stale,
}

/// One measure of one projection.
#[derive(Clone)]
pub struct Cell {
    pub outcome: Outcome,
    pub freshness: Freshness,
    pub accuracy: Accuracy,
    projection: String,
    measure: &'static Measure,
    /// What it was read from: the result, and NeRV's λ where that matters.
    read_from: Option<(Shared<PassResult>, Option<f64>)>,
}

/// A score, and the step of the plan that gives it.
pub(super) struct WantedScore {
    pub projection: Arc<Projection>,
    pub measure: &'static Measure,
    pub step: Result<usize, Undefined>,
}

struct Running {
    requests: Vec<Request>,
    /// Per request: it is no longer wanted.
    retired: Arc<[AtomicBool]>,
    effort: Effort,
    /// Quick results stand in for all of its own, so it gives way to the next quick job and goes on afterwards.
    may_wait: bool,
    /// It ends holding its results, so that the store cannot drop them before they are picked up.
    job: Job<Vec<Option<Arc<PassResult>>>>,
}

impl Running {
    fn live(&self) -> impl Iterator<Item = &Request> {
        let flagged = self.requests.iter().zip(self.retired.iter());
        flagged.filter(|(_, retired)| !retired.load(Relaxed)).map(|(request, _)| request)
    }
}

/// The window, as a sweep sees it.
struct WindowOnlooker<'a> {
    worker: &'a Worker,
    retired: &'a [AtomicBool],
    wants_previews: bool,
}

impl Onlooker for WindowOnlooker<'_> {
    fn notify(&self) {
        self.worker.wake();
    }

    fn wants_previews(&self) -> bool {
        self.wants_previews
    }

    fn has_retired(&self, id: usize) -> bool {
        self.retired[id].load(Relaxed)
    }
}

/// A step's results. While they are held here, the store keeps them.
struct Known {
    step: Step,
    best: Option<Arc<PassResult>>,
    /// The exact rows so far.
    exact: Option<Arc<PassResult>>,
}

impl Known {
    fn has_every_point(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.records().is_complete())
    }

    fn is_quick(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.records().is_quick())
    }

    /// Whether a course has nothing better to give.
    fn is_final(&self, course: Course) -> bool {
        match course {
            Course::Quick => self.has_every_point() || (self.best.is_some() && !self.step.gains_by_haste()),
            Course::Exact | Course::QuickThenExact => self.has_every_point() && !self.is_quick(),
        }
    }
}

#[derive(Default)]
pub(super) struct Scores {
    cells: Vec<Cell>,
    /// Per step of the last plan.
    known: Vec<Known>,
    running: Vec<Running>,
    failed: Vec<(Request, Error)>,
    pub course: Course,
    /// The measures that the plot is coloured by.
    pub colouring: Vec<&'static Measure>,
    pub is_halted: bool,
}

impl Scores {
    pub fn cell(&self, projection: &str, measure: &Measure) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.projection == projection && cell.measure == measure)
    }

    fn known_of(&self, request: &Request) -> Option<&Known> {
        self.known.iter().find(|known| known.step.request == *request)
    }

    /// The best records that a planned pass has so far.
    pub fn records(&self, request: &Request) -> Option<Shared<Records>> {
        Some(Shared(self.known_of(request)?.best.as_ref()?.records().clone()))
    }

    /// The tally of a planned order pass, which only its exact rows add to.
    pub fn tally(&self, request: &Request) -> Option<Shared<Tally>> {
        Some(Shared(self.known_of(request)?.exact.as_ref()?.records().tally().clone()))
    }

    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        self.running.iter().map(|running| running.job.activity())
    }

    pub fn halt(&mut self, halted: bool) {
        self.is_halted = halted;
        self.failed.clear();
        if halted {
            self.running.clear();
        }
    }

    /// Returns any new failures.
    pub fn follow(
        &mut self,
        plan: Plan,
        wanted: &[WantedScore],
        nerv_lambda: f64,
        analysis: &Analysis,
        runner: &Runner,
    ) -> Vec<Error> {
        let mut failures = Vec::new();
        let mut just_finished = Vec::new();
        for running in std::mem::take(&mut self.running) {
            match running.job.poll() {
                Some(Ok(results)) => just_finished.push(results),
                Some(Err(error)) => {
                    self.failed.extend(running.live().map(|request| (request.clone(), error.clone())));
                    failures.push(error);
                }
                None => self.running.push(running),
            }
        }
        let known = |step: Step| Known {
            best: analysis.best_result(&step.request),
            exact: analysis.result(&step.request),
            step,
        };
        self.known = plan.steps.into_iter().map(known).collect();
        drop(just_finished);
        self.retire_unplanned();

        let mut urgent = self.hasty_steps();
        urgent.retain(|step| !self.can_postpone(step));
        self.hurry(urgent, analysis, runner);
        for steps in analysis.divided(self.due(|known| !self.hurries(known) && !known.is_final(self.course))) {
            self.start(steps, self.last_effort(), analysis, runner);
        }
        self.cells = wanted.iter().filter_map(|score| self.updated(score, nerv_lambda)).collect();
        failures
    }

    /// Starts what waits for the findings: the quick passes that were postponed, and then the exact sweeps.
    pub fn go_on(&mut self, analysis: &Analysis, runner: &Runner) {
        self.hurry(self.hasty_steps(), analysis, runner);
        if self.course == Course::QuickThenExact && !self.is_hurrying() {
            for steps in analysis.divided(self.due(|known| known.is_quick())) {
                self.start(steps, Effort::Exact, analysis, runner);
            }
        }
    }

    fn hasty_steps(&self) -> Vec<Step> {
        self.due(|known| self.hurries(known) && !known.has_every_point())
    }

    /// Ranks never wait, since the findings stand on their graph.
    fn can_postpone(&self, step: &Step) -> bool {
        let Request { projection, pass } = &step.request;
        let is_large = self.course == Course::QuickThenExact && projection.points() >= LEAST_POINTS_TO_POSTPONE;
        is_large && !pass.ranks_neighbours() && !self.colouring.iter().any(|measure| step.gives(measure))
    }

    /// One job at a time, because all stand on one graph of the data, and the first finds it.
    fn hurry(&mut self, steps: Vec<Step>, analysis: &Analysis, runner: &Runner) {
        if !steps.is_empty() && !self.is_hurrying() {
            self.running.retain(|running| !running.may_wait);
            self.start(steps, Effort::Quick, analysis, runner);
        }
    }

    pub fn is_hurrying(&self) -> bool {
        self.running.iter().any(|running| running.effort == Effort::Quick)
    }

    /// Whether any result on show is a quick one.
    pub fn shows_quick_results(&self) -> bool {
        self.known.iter().any(Known::is_quick)
    }

    /// Whether the quick scoring has found the data's graph, and is far enough along to share the cores.
    pub fn makes_way_for_findings(&self) -> bool {
        let is_glimpsed = |known: &Known| known.best.as_ref().is_some_and(|best| best.records().has_glimpse());
        if self.is_hurrying() { self.known.iter().any(is_glimpsed) } else { self.shows_quick_results() }
    }

    pub fn has_replaced_quick_results(&self) -> bool {
        self.course == Course::QuickThenExact && self.known.iter().all(|known| known.is_final(self.course))
    }

    fn hurries(&self, known: &Known) -> bool {
        self.course != Course::Exact && known.step.gains_by_haste()
    }

    fn last_effort(&self) -> Effort {
        if self.course == Course::Quick { Effort::Quick } else { Effort::Exact }
    }

    fn retire_unplanned(&mut self) {
        for running in &self.running {
            for (request, retired) in running.requests.iter().zip(running.retired.iter()) {
                if self.known.iter().all(|known| known.step.request != *request) {
                    retired.store(true, Relaxed);
                }
            }
        }
        self.running.retain(|running| running.live().next().is_some());
    }

    /// The steps that pass the test and are free to start.
    fn due(&self, test: impl Fn(&Known) -> bool) -> Vec<Step> {
        let is_free = |request: &Request| {
            let has_failed = self.failed.iter().any(|(failed, _)| failed == request);
            let is_running = self.running.iter().flat_map(Running::live).any(|live| live == request);
            !(self.is_halted || has_failed || is_running)
        };
        let due = self.known.iter().filter(|known| test(known) && is_free(&known.step.request));
        due.map(|known| known.step.clone()).collect()
    }

    fn start(&mut self, steps: Vec<Step>, effort: Effort, analysis: &Analysis, runner: &Runner) {
        let requests: Vec<Request> = steps.iter().map(|step| step.request.clone()).collect();
        let may_wait = requests.iter().all(|request| self.known_of(request).is_some_and(Known::is_quick));
        let retired: Arc<[AtomicBool]> = steps.iter().map(|_| AtomicBool::new(false)).collect();
        let wants_previews =
            self.course == Course::QuickThenExact && analysis.data().points() >= LEAST_POINTS_FOR_A_PREVIEW;
        let job = Job::start(runner, {
            let analysis = analysis.clone();
            let retired = retired.clone();
            move |worker| {
                let window = WindowOnlooker { worker, retired: &retired, wants_previews };
                let pace = Pace { deadline: None, onlooker: Some(&window) };
                match effort {
                    Effort::Exact => analysis.run(&steps, pace, &worker.progress),
                    Effort::Quick => analysis.run_quickly(&steps, pace, &worker.progress),
                }
            }
        });
        self.running.push(Running { requests, retired, effort, may_wait, job });
    }

    /// `None` while there is nothing to show, not even for earlier settings.
    fn updated(&self, wanted: &WantedScore, nerv_lambda: f64) -> Option<Cell> {
        let measure = wanted.measure;
        let old = self.cell(wanted.projection.name(), measure);
        let undefined = |reason| Cell {
            outcome: Err(reason),
            freshness: Freshness::Current,
            accuracy: Accuracy::Exact,
            projection: wanted.projection.name().into(),
            measure,
            read_from: None,
        };
        let known = match &wanted.step {
            Ok(step) => &self.known[*step],
            Err(reason) => return Some(undefined(reason.clone())),
        };
        let is_fleeting = self.hurries(known)
            && !known.has_every_point()
            && !self.is_halted
            && wanted.projection.points() < LEAST_POINTS_FOR_A_PREVIEW;
        let Some(result) = known.best.as_ref().filter(|_| !is_fleeting) else {
            if let Some((_, error)) = self.failed.iter().find(|(failed, _)| *failed == known.step.request) {
                return Some(undefined(Undefined::new(error)));
            }
            let old = old.filter(|old| old.outcome.is_ok())?;
            return Some(Cell { freshness: Freshness::Stale, ..old.clone() });
        };

        let read_from = Some((Shared(result.clone()), result.depends_on_lambda().then_some(nerv_lambda)));
        let outcome = match old {
            Some(old) if old.read_from == read_from => old.outcome.clone(),
            _ => result.outcome(measure, nerv_lambda),
        };
        Some(Cell {
            outcome,
            freshness: if known.is_final(self.course) { Freshness::Current } else { Freshness::Partial },
            accuracy: result.records().accuracy,
            projection: wanted.projection.name().into(),
            measure,
            read_from,
        })
    }
}
