//! Everything that opens over the window.

mod export;
mod files;
mod import;
mod questions;
mod sheets;

use eframe::egui::{self, Id, Modal, Ui};
pub use export::export;
pub use files::Choice;
pub use sheets::Sheet;

use super::state::Requests;
use crate::job::Waker;
use crate::session::Workspace;

pub struct Dialogs {
    pub export: Option<export::State>,
    pub sheet: Option<Sheet>,
    pub files: files::Chooser,
    import: import::State,
    waker: Waker,
}

impl Dialogs {
    pub fn new(waker: Waker) -> Self {
        Self { export: None, sheet: None, files: files::Chooser::default(), import: import::State::default(), waker }
    }

    /// Whether something has the keyboard to itself.
    pub fn is_modal(&self, workspace: &Workspace) -> bool {
        self.export.is_some()
            || self.sheet.is_some()
            || self.files.is_open()
            || workspace.draft.is_some()
            || workspace.pending.is_some()
            || workspace.trouble.is_some()
    }

    pub fn choose(&mut self, choice: Choice, workspace: &Workspace) {
        self.files.open(choice, workspace, &self.waker);
    }

    pub fn show(&mut self, ui: &Ui, workspace: &Workspace, requests: &mut Requests) {
        if let Some(draft) = &workspace.draft {
            import::show(ui, draft, workspace.is_loading(), &mut self.import, requests);
        }
        questions::show(ui, workspace, requests);
        self.sheet.take_if(|sheet| sheet.show(ui));
        if let Some(command) = self.files.show(ui) {
            self.export.take_if(|_| matches!(command, crate::session::Command::Export(..)));
            requests.commands.push(command);
        }
    }
}

/// A titled dialog. Returns whether Escape asked to close it.
fn modal(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::window(ui.style());
    let shown = Modal::new(Id::unique(title)).frame(frame).backdrop_color(egui::Color32::from_black_alpha(130)).show(
        ui.ctx(),
        |ui| {
            ui.set_width(width.min(ui.ctx().content_rect().width() - 60.0));
            ui.heading(title);
            ui.add_space(6.0);
            contents(ui);
        },
    );
    shown.is_top_modal
        && !shown.any_popup_open
        && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Escape))
}

/// The row of buttons that ends a dialog. They are added from the right.
fn buttons(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), contents)
    });
}
