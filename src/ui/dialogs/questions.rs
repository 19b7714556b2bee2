//! Questions that hold up opening, closing or quitting.

use eframe::egui::Ui;

use super::{Choice, buttons, modal};
use crate::session::{Command, Pending, Trouble, Workspace};
use crate::ui::commands::Entry;
use crate::ui::state::Requests;
use crate::ui::widgets::primary;

pub fn show(ui: &Ui, workspace: &Workspace, requests: &mut Requests) {
    let unsaved = |proceed| {
        (
            "Save your work?",
            "There are annotations, layouts or other changes that are not saved.".to_owned(),
            Some(proceed),
        )
    };
    let (title, text, proceed) = match (&workspace.pending, &workspace.trouble) {
        (Some(Pending::Quit), _) => unsaved("Quit without saving"),
        (Some(Pending::Close), _) => unsaved("Close without saving"),
        (Some(Pending::Replace(_)), _) => unsaved("Open without saving"),
        (Some(Pending::Outdate(_)), _) => {
            ("Some annotations no longer fit", "The points or the projection have changed, so the annotations and layouts that were tied to them would be left behind.".into(), Some("Go on without them"))
        }
        (None, Some(Trouble::Missing { expected, .. })) => ("A source is missing", format!("The inspection needs {}, which is not there.", expected.display()), None),
        (None, Some(Trouble::Changed { changed, .. })) => {
            let names: Vec<String> = changed.iter().map(|path| path.display().to_string()).collect();
            let text = format!("{} no longer holds what it did when the inspection was saved. The annotations, selection and layouts might land on other points, so they would be left out. The saved file stays as it is.", names.join(" and "));
            ("A source has changed", text, Some("Open without them"))
        }
        (None, None) => return,
    };
    let escaped = modal(ui, title, 470.0, |ui| {
        ui.label(text);
        buttons(ui, |ui| {
            match (&workspace.pending, proceed) {
                (Some(Pending::Replace(_) | Pending::Close | Pending::Quit), _) => requests.entries.extend(
                    ui.add_enabled(!workspace.is_writing(), primary(ui, "Save first")).clicked().then_some(Entry::Save),
                ),
                (_, None) if ui.add(primary(ui, "Locate it…")).clicked() => requests.choice = Some(Choice::Locate),
                _ => {}
            }
            requests.commands.extend(proceed.filter(|text| ui.button(*text).clicked()).map(|_| Command::Proceed));
            requests.commands.extend(ui.button("Cancel").clicked().then_some(Command::Cancel));
        });
    });
    requests.commands.extend(escaped.then_some(Command::Cancel));
}
