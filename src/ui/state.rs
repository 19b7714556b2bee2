//! What the window remembers between frames, and what every panel is handed.

use eframe::egui::Pos2;

use super::commands::Entry;
use super::dialogs::{Choice, Dialogs};
use crate::scene::{Place, Theme};
use crate::session::{Action, Annotation, Attention, Command, Session, StartChoice, Subject};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Tool {
    #[default]
    Pan,
    Lasso,
    Box,
    Lens,
    Note,
    Arrow,
    Callout,
    /// Drags the selection, and lets it settle.
    Move,
}

/// A label whose text is being typed.
pub struct Editing {
    /// `None` until it is first kept.
    pub index: Option<usize>,
    pub annotation: Annotation,
    /// Where on the screen, once that is known.
    pub at: Option<Pos2>,
    pub is_new: bool,
}

/// It belongs to one session, and is neither saved nor undone.
#[derive(Default)]
pub struct ViewState {
    pub tool: Tool,
    /// The point under the pointer in any plot, chart or table in the last frame, and in this one.
    pub hovered: Option<u32>,
    pub hovering: Option<u32>,
    /// The point that the lens will move to, and since when it has been hovered.
    pub lens_candidate: Option<(u32, f64)>,
    pub lens_is_pinned: bool,
    /// The pane being dragged in, and the pointer's path there.
    pub stroke: Option<(usize, Vec<Place>)>,
    pub editing: Option<Editing>,
    pub shows_radius: bool,
    pub is_building: bool,
    pub start: Option<StartChoice>,
    pub morph_is_playing: bool,
    pub morph_clock: f32,
    pub colour_search: String,
    pub search: String,
    pub matches: Vec<u32>,
    pub focus_search: bool,
    /// The column, and whether it runs backwards.
    pub class_order: (usize, bool),
    pub board_order: (usize, bool),
    pub curve: Option<Subject>,
}

/// What panels ask for.
#[derive(Default)]
pub struct Requests {
    pub commands: Vec<Command>,
    pub entries: Vec<Entry>,
    pub choice: Option<Choice>,
}

pub struct Cx<'a> {
    pub session: &'a Session,
    /// A copy to change. It is applied after drawing.
    pub attention: Attention,
    pub state: &'a mut ViewState,
    pub dialogs: &'a mut Dialogs,
    pub requests: &'a mut Requests,
    pub theme: Theme,
}

impl Cx<'_> {
    pub fn act(&mut self, action: impl Into<Action>) {
        self.requests.commands.push(Command::Act(action.into()));
    }

    /// Asks for a file, and then does something with it.
    pub fn choose(&mut self, choice: Choice) {
        self.requests.choice = Some(choice);
    }

    pub fn hover(&mut self, point: u32) {
        self.state.hovering = Some(point);
    }
}
