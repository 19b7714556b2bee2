//! Everything that a panel can ask of a session, and the one place where it is done.

use serde::{Deserialize, Serialize};

use super::{Anchor, Annotation, Combine, Edit, Session, StartChoice};
use crate::measure::{Measure, Setting};
use crate::scene::{Place, Theme, View};
use crate::shared::Shared;

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Edit(Edit),
    /// A drag or a run of typing is over, so the next edit is a step of its own.
    EndGesture,
    Undo,
    Redo,
    /// CCA's radius in the active projection's units, or `None` for the default.
    CcaRadius(Option<f64>),
    /// Pans and zooms a projection. `None` shows all of it.
    Look(String, Option<View>),
    /// Selects a point and brings it into view.
    GoTo(u32),
    /// Frames and highlights one of the active projection's findings.
    Finding(Option<usize>),
    /// Makes a finding a numbered callout.
    PinFinding(usize),
    Attend(Attention),
    Compute(StartChoice),
    /// Relaxes the active projection, or only its selection after moving that by an offset.
    Repair {
        selection: Option<Place>,
    },
    Pause(bool),
    /// Keeps the running layout as it is.
    Stop,
    /// Parameters stop steering the last computed layout.
    Detach,
    /// Cancels the scoring, or resumes it.
    Halt(bool),
}

impl From<Edit> for Action {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Tab {
    RecallPrecision,
    Classes,
    WorstPoints,
    Shepard,
    Matrix,
    Retrieval,
    Curves,
    Scoreboard,
}

/// What the user is looking at. It decides what is computed and highlighted, and is neither saved nor undone.
#[derive(Debug, Clone, PartialEq)]
pub struct Attention {
    pub theme: Theme,
    pub tab: Option<Tab>,
    /// The point that the lens is on.
    pub lens: Option<u32>,
    pub finding: Option<usize>,
    /// A box in the Shepard diagram.
    pub brush: Option<View>,
    /// Marks the selection's outside neighbours and intruders.
    pub relations: bool,
    /// The projection that the active one is turning into, and how far, from 0 to 1.
    pub morph: Option<(String, f32)>,
    /// How far the selection is being dragged.
    pub dragged: Option<Place>,
    pub exporting: bool,
    /// Nothing but a figure is wanted, as on the command line.
    pub figure_only: bool,
    pub needs_findings: bool,
    /// A headline measure to leave out.
    pub unlisted: Option<&'static Measure>,
}

impl Default for Attention {
    fn default() -> Self {
        Self {
            theme: Theme::LIGHT,
            tab: None,
            lens: None,
            finding: None,
            brush: None,
            relations: true,
            morph: None,
            dragged: None,
            exporting: false,
            figure_only: false,
            needs_findings: false,
            unlisted: None,
        }
    }
}

impl Session {
    pub fn apply(&mut self, action: Action) {
        let (active, selection) = (self.active().clone(), self.document.selection.clone());
        match action {
            Action::Edit(edit) => self.edit(edit),
            Action::EndGesture => self.history.end_gesture(),
            Action::Undo | Action::Redo => {
                self.live = None;
                self.history.step(&mut self.document, action == Action::Undo);
            }
            Action::CcaRadius(radius) => {
                self.edit(Edit::CcaShare(radius.map(|radius| radius / super::extent_of(&active))))
            }
            Action::Look(name, Some(view)) => drop(self.views.insert(name, view)),
            Action::Look(name, None) => drop(self.views.remove(&name)),
            Action::GoTo(point) => {
                self.edit(Edit::Select(vec![point], Combine::Replace));
                self.frame(&[point]);
            }
            Action::Finding(index) => return self.choose_finding(index),
            Action::PinFinding(index) => {
                if let Some(finding) = self.findings().and_then(|found| found.findings.get(index)).cloned() {
                    let text = finding.kind.title();
                    self.edit(Edit::Annotate(Annotation::new(
                        active.name(),
                        Anchor::Finding(Shared::new(finding)),
                        text,
                    )));
                }
            }
            Action::Attend(attention) => self.attention = attention,
            Action::Compute(start) => self.compute(start),
            Action::Repair { selection } => self.repair(selection),
            Action::Pause(paused) => self.live.iter().for_each(|live| live.pause(paused)),
            Action::Stop => self.finish_live(),
            Action::Detach => {
                self.finish_live();
                self.live = None;
            }
            Action::Halt(halted) => self.scores.halt(halted),
        }
        if *self.active() != active || self.document.selection != selection {
            self.attention.finding = None;
        }
        if *self.active() != active {
            (self.attention.brush, self.attention.morph) = (None, None);
        }
    }

    pub fn can_step(&self, back: bool) -> bool {
        self.history.can_step(back)
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        let (before, kind) = (self.document.clone(), std::mem::discriminant(&edit));
        self.document.edit(edit);
        let parameters =
            crate::measure::Parameters { cca_lambda: Some(self.cca_radius(self.active())), ..self.document.parameters };
        if let Err(error) = Setting::new(self.points(), parameters, None).and_then(|_| self.document.figure.check()) {
            self.document = before;
            return self.failures.push(error);
        }
        self.document.mend(&self.dataset);
        if self.document.axes != before.axes {
            self.views.clear();
        }
        if self.document != before {
            if (self.document.parameters, self.document.cca_share) != (before.parameters, before.cca_share) {
                self.scores.halt(false);
            }
            self.history.record(before, kind);
        }
    }

    fn choose_finding(&mut self, index: Option<usize>) {
        let points = index.and_then(|index| Some(self.findings()?.findings.get(index)?.sides.concat()));
        match &points {
            Some(points) => self.frame(points),
            None => drop(self.views.remove(&self.document.active)),
        }
        self.attention.finding = index.filter(|_| points.is_some());
        self.edit(Edit::Select(points.unwrap_or_default(), Combine::Replace));
    }

    /// Zooms the active projection to the points, with enough around them to know where they are.
    fn frame(&mut self, points: &[u32]) {
        let (active, axes) = (self.active(), self.document.axes);
        let tight = View::around(points.iter().map(|&point| active.place_on(point as usize, axes)));
        let least = 0.25 * super::extent_of(active);
        let size = if points.len() > 1 { tight.size().map(|side| (1.35 * side).max(least)) } else { [least; 2] };
        self.views.insert(active.name().into(), View::centred(tight.centre(), size));
    }
}
