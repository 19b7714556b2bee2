//! A layout that is being computed, and that follows the parameters until it is let go.

use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::{Edit, Session};
use crate::data::Projection;
use crate::embed::{Embedder, Method, Start, layout_of};
use crate::error::{Error, Result};
use crate::job::{Activity, Job};
use crate::measure::{Measure, Parameters, Pass};
use crate::objective::Objective;
use crate::scene::Place;
use crate::words::unused;

const FRAME: Duration = Duration::from_millis(25);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StartChoice {
    /// PCA itself, with nothing to optimise.
    OnlyPca,
    Pca,
    ScaledPca,
    Random {
        seed: u64,
    },
    Active,
}

pub struct Live {
    pub name: String,
    /// The projection that it repairs.
    pub origin: Option<String>,
    /// The step and the cost, since the objective last changed.
    pub costs: Vec<[f64; 2]>,
    pub steps: usize,
    /// As it is shown and kept: a repair stays in its origin's units.
    pub(super) layout: Arc<Projection>,
    /// What `layout` must be multiplied by to be in the objective's units.
    unit: f64,
    movable: Option<Vec<u32>>,
    /// What is being minimised.
    goal: (Option<Pass>, Objective),
    job: Option<Job<Frame, Frame>>,
    pause: Arc<Pause>,
}

/// The layout after some more steps.
struct Frame {
    layout: Arc<Projection>,
    unit: f64,
    costs: Vec<Option<f64>>,
}

impl Frame {
    /// Takes the place of a frame that was never shown, and keeps its costs.
    fn replace(self, waiting: &mut Vec<Self>) {
        let costs = waiting.drain(..).flat_map(|frame| frame.costs).chain(self.costs).collect();
        waiting.push(Self { costs, ..self });
    }
}

#[derive(Default)]
struct Pause(Mutex<bool>, Condvar);

impl Live {
    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.pause.0.lock().is_ok_and(|paused| *paused)
    }

    pub fn activity(&self) -> Option<Activity> {
        self.job.as_ref().map(Job::activity)
    }

    pub(super) fn pause(&self, paused: bool) {
        if let Ok(mut state) = self.pause.0.lock() {
            *state = paused;
        }
        self.pause.1.notify_all();
    }

    fn absorb(&mut self, frame: Frame) {
        (self.layout, self.unit) = (frame.layout, frame.unit);
        for cost in frame.costs {
            self.steps += 1;
            self.costs.extend(cost.map(|cost| [self.steps as f64, cost]));
        }
    }

    /// A paused worker must wake to see that it is cancelled.
    fn cancel(&mut self) {
        self.job = None;
        self.pause(false);
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Session {
    /// The embedder for the current parameters. CCA ends at a radius of the data's own, whose units the layout takes.
    pub fn embedder(&self) -> Embedder {
        Embedder { parameters: Parameters { cca_lambda: None, ..self.document.parameters }, ..Embedder::default() }
    }

    fn goal(&self) -> (Option<Pass>, Objective) {
        let pass =
            self.setting(&self.dataset.projections[0]).and_then(|setting| Measure::known("objective").pass(&setting));
        let without_radius =
            |pass| if let Pass::Cca { kernel, .. } = pass { Pass::Cca { kernel, radius: 0.0 } } else { pass };
        (pass.ok().and_then(Result::ok).map(without_radius), self.document.parameters.objective)
    }

    pub(super) fn compute(&mut self, choice: StartChoice) {
        let title =
            if choice == StartChoice::OnlyPca { "PCA" } else { Method::title_of(&self.document.parameters.objective) };
        let (start, seed) = match choice {
            StartChoice::OnlyPca => (None, 0),
            StartChoice::Pca => (Some(Start::Pca), 0),
            StartChoice::ScaledPca => (Some(Start::ScaledPca), 0),
            StartChoice::Random { seed } => (Some(Start::Random), seed),
            StartChoice::Active => (Some(Start::Given(self.active().clone())), 0),
        };
        self.begin_live(title, None, None, start, seed);
    }

    pub(super) fn repair(&mut self, offset: Option<Place>) {
        let (active, selection) = (self.active().clone(), self.document.selection.to_vec());
        let (mut moved, axes) = (active.to_array(), if active.dimensions() == 3 { self.document.axes } else { [0, 1] });
        for (&point, (axis, shift)) in selection
            .iter()
            .flat_map(|point| axes.into_iter().zip(offset.unwrap_or_default()).map(move |shift| (point, shift)))
        {
            moved.get_mut((point as usize, axis)).into_iter().for_each(|value| *value += shift);
        }
        match Projection::new(active.name(), moved.view()) {
            Ok(moved) => {
                let title = format!("{} repaired", active.name().split(" repaired").next().unwrap_or_default());
                self.begin_live(
                    &title,
                    Some(active.name().into()),
                    offset.map(|_| selection),
                    Some(Start::Given(Arc::new(moved))),
                    0,
                );
            }
            Err(error) => self.failures.push(error),
        }
    }

    fn begin_live(
        &mut self,
        title: &str,
        origin: Option<String>,
        movable: Option<Vec<u32>>,
        start: Option<Start>,
        seed: u64,
    ) {
        if let Some(error) = start.as_ref().and_then(|_| self.embedder().expected_time(&self.dataset.data).err()) {
            return self.failures.push(error);
        }
        self.finish_live();
        let name = unused(title, |name| self.projection(name).is_some() || name == crate::export::Board::BASELINE);
        let (layout, goal) = (self.active().clone(), self.goal());
        self.live = Some(Live {
            name,
            origin,
            costs: Vec::new(),
            steps: 0,
            layout,
            unit: 1.0,
            movable,
            goal,
            job: None,
            pause: Arc::default(),
        });
        self.run_live(start, seed);
    }

    /// With no start, the layout is PCA.
    fn run_live(&mut self, start: Option<Start>, seed: u64) {
        let (embedder, distances) = (self.embedder(), self.distances.clone());
        let Some(live) = &mut self.live else { return };
        let (name, keeps_units, base, pause, movable) =
            (live.name.clone(), live.origin.is_some(), live.unit, live.pause.clone(), live.movable.clone());
        live.job = Some(Job::start(&self.waker, move |worker| {
            let frame = |layout: ndarray::Array2<f64>, scale: f64, costs| {
                let unit = if keeps_units { base * scale } else { 1.0 };
                Ok::<_, Error>(Frame { layout: Arc::new(Projection::new(&name, (layout / unit).view())?), unit, costs })
            };
            let Some(start) = start else {
                return frame(crate::embed::principal_scores(distances.data(), &worker.progress)?, 1.0, vec![None]);
            };
            let (mut costs, mut scale, mut due) = (Vec::new(), 1.0, Instant::now());
            let embedding =
                Embedder { start, seed, movable, ..embedder }.observed(&distances, &worker.progress, &mut |step| {
                    costs.push(step.cost);
                    scale = step.scale;
                    if Instant::now() >= due {
                        frame(layout_of(step.axes, distances.points()), scale, std::mem::take(&mut costs))
                            .into_iter()
                            .for_each(|frame| worker.send(|waiting| frame.replace(waiting)));
                        due = Instant::now() + FRAME;
                    }
                    drop(pause.0.lock().map(|paused| pause.1.wait_while(paused, |paused| *paused)));
                })?;
            costs.push(Some(embedding.cost));
            frame(embedding.layout, scale, costs)
        }));
    }

    pub(super) fn refresh_live(&mut self) {
        let goal = self.live.as_ref().map(|_| self.goal());
        let (Some(live), Some(goal)) = (&mut self.live, goal) else { return };
        let (result, frames) = live.job.as_ref().map(|job| (job.poll(), job.updates())).unwrap_or_default();
        frames.into_iter().for_each(|frame| live.absorb(frame));
        match result {
            Some(Ok(frame)) => {
                live.absorb(frame);
                self.finish_live();
            }
            Some(Err(error)) => {
                self.failures.push(error);
                self.finish_live();
                self.live = None;
            }
            // PCA has no parameters to follow, and a run that has taken no step has no layout to go on from.
            None if goal.0 != live.goal.0 && goal.0.is_some() && live.steps > usize::from(live.costs.is_empty()) => {
                // Another λ or perplexity leaves the scale about right. Another objective may not.
                let same_parts = std::mem::replace(&mut live.goal, goal.clone()).1 == goal.1;
                let Ok(layout) = Projection::new(&live.name, (live.layout.to_array() * live.unit).view()).map(Arc::new)
                else {
                    return;
                };
                live.cancel();
                live.costs.clear();
                self.run_live(Some(if same_parts { Start::Resumed(layout) } else { Start::Given(layout) }), 0);
            }
            None => {}
        }
    }

    /// Ends the run, and puts its layout among the projections.
    pub(super) fn finish_live(&mut self) {
        let Some(live) = self.live.as_mut().filter(|live| live.is_running()) else { return };
        live.cancel();
        if live.steps == 0 {
            self.live = None;
            return;
        }
        let (layout, name, origin) = (live.layout.clone(), live.name.clone(), live.origin.clone());
        let is_new = self.projection(&name).is_none();
        self.history.end_gesture();
        self.edit(Edit::Keep(layout));
        // Part of the same undo step.
        if is_new {
            self.document.shown = origin.into_iter().chain([name.clone()]).collect();
            self.document.active.clone_from(&name);
        }
        self.views.remove(&name);
        self.history.end_gesture();
    }
}
