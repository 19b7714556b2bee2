//! Progress, hints and messages around the edges of the window.

use std::time::Duration;

use eframe::egui::{self, Align, Align2, Label, Layout, Panel, RichText, Ui};

use super::commands::Tool;
use super::state::{Requests, ViewState};
use super::style;
use super::widgets::{self, cross, small_button, weak};
use crate::estimate::Effort;
use crate::job::Activity;
use crate::load::File;
use crate::scene::Rgba;
use crate::session::{Action, Command, Live, Notice, Tuner, Workspace};
use crate::words::duration;

/// Work that is over sooner than this is not worth a bar.
const PATIENCE: Duration = Duration::from_millis(150);

pub fn bar(ui: &mut Ui, workspace: &Workspace, state: &ViewState, requests: &mut Requests) {
    let session = workspace.session.as_ref();
    ui.horizontal(|ui| {
        ui.set_height(20.0);
        if let Some(effort) = session.and_then(|session| session.results.effort_on_show()) {
            effort_on_show(ui, effort);
        }
        if let Some((activity, cancel)) = foremost_work(workspace) {
            progress(ui, &activity);
            if let Some(cancel) = cancel
                && small_button(ui, "Cancel").accessible_name("Cancel the work").clicked()
            {
                requests.commands.push(cancel);
            }
        } else if session.is_some_and(|session| session.results.is_halted()) {
            ui.label(weak("Scoring was cancelled."));
            if small_button(ui, "Resume scoring").clicked() {
                requests.act(Action::Halt(false));
            }
        } else if state.tune_view.is_open {
            ui.label(weak("Click a layout to see it larger, and double-click to use it. Small dots are other seeds."));
        } else if session.is_some() {
            ui.label(weak(hint(state.tool)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for notice in &workspace.notices {
                let Notice::Done(text) = notice else { continue };
                if cross(ui, "Dismiss the message").clicked() {
                    requests.commands.push(Command::Dismiss(notice.clone()));
                }
                widgets::one_line(ui, RichText::new(format!("✓ {text}")).small());
            }
        });
    });
}

/// The work whose progress to show, and the command that cancels it.
fn foremost_work(workspace: &Workspace) -> Option<(Activity, Option<Command>)> {
    let is_worth_showing = |activity: &Activity| activity.age > PATIENCE && !activity.progress.stage().is_empty();
    if let Some(activity) = workspace.activities().find(is_worth_showing) {
        return Some((activity, Some(Command::Cancel)));
    }
    let session = workspace.session.as_ref()?;
    if let Some(activity) = session.live.as_ref().and_then(Live::activity).filter(is_worth_showing) {
        return Some((activity, Some(Command::Act(Action::Stop))));
    }
    if let Some(activity) = session.tuner.as_ref().and_then(Tuner::activity).filter(is_worth_showing) {
        return Some((activity, Some(Command::Act(Action::StopTuning))));
    }
    let activity = session.results.activities().into_iter().find(is_worth_showing)?;
    Some((activity, Some(Command::Act(Action::Halt(true)))))
}

fn effort_on_show(ui: &mut Ui, effort: Effort) {
    let (text, help) = match effort {
        Effort::Quick => (
            RichText::new("Quick estimates").color(style::theme_of(ui).warning),
            "Each point was compared with its neighbours and a weighted sample of the rest. Exact values replace these.",
        ),
        Effort::Exact => (RichText::new("Exact values").weak(), "Each point was compared with all others."),
    };
    ui.label(text.small()).on_hover_text(help);
    ui.separator();
}

fn progress(ui: &mut Ui, activity: &Activity) {
    let progress = &activity.progress;
    if !progress.is_counting() {
        ui.label(RichText::new(progress.stage() + "…").small());
        return;
    }
    ui.label(RichText::new(progress.stage()).small());
    widgets::bar(ui, 160.0, progress.fraction(), style::theme_of(ui).accent);
    let left = progress.time_left().map(|left| format!(", {} left", duration(left))).unwrap_or_default();
    ui.label(weak(format!("{:.0}%{left}", 100.0 * progress.fraction())));
}

fn hint(tool: Tool) -> &'static str {
    match tool {
        Tool::Pan => "Drag to pan, scroll to zoom, double-click to see it all. F1 explains how to read the plot.",
        Tool::Lasso => "Draw around points to select them. Shift adds and Alt subtracts.",
        Tool::Box => "Drag a box to select points. Shift adds and Alt subtracts.",
        Tool::Lens => "Rest on a point to see every point's true distance from it. Click to pin it.",
        Tool::Note => "Click where the note should go.",
        Tool::Arrow => "Drag from the tail of the arrow to its head.",
        Tool::Callout => "Click the point to call out.",
        Tool::Move => "Drag the selection to where it belongs, and it will settle there in a copy of the projection.",
    }
}

struct Banner {
    text: String,
    colour: Rgba,
    buttons: Vec<(&'static str, Command)>,
}

/// Errors, and offers that should not be missed.
pub fn banners(ui: &mut Ui, workspace: &Workspace, files_changed: bool, requests: &mut Requests) {
    let theme = style::theme_of(ui);
    let mut banners = Vec::new();
    for notice in &workspace.notices {
        let (text, colour) = match notice {
            Notice::Failed(text) => (text, theme.error),
            Notice::Caution(text) => (text, theme.warning),
            Notice::Done(_) => continue,
        };
        let buttons = vec![("Dismiss", Command::Dismiss(notice.clone()))];
        banners.push(Banner { text: text.clone(), colour, buttons });
    }
    if files_changed && !workspace.is_loading() {
        banners.push(Banner {
            text: "A file has changed on disk since it was opened.".into(),
            colour: theme.warning,
            buttons: vec![("Reload now", Command::Reload)],
        });
    }
    if let Some(path) = workspace.recoverable.first() {
        banners.push(Banner {
            text: "Tearline stopped last time with work that was not saved.".into(),
            colour: theme.accent,
            buttons: vec![
                ("Recover", Command::Open(vec![File::new(path, None)])),
                ("Discard", Command::DiscardRecovered(path.clone())),
            ],
        });
    }
    for (index, banner) in banners.into_iter().enumerate() {
        let frame = style::bar(&theme).fill(theme.panel.mixed(banner.colour, 0.18).into());
        Panel::top(("banner", index)).frame(frame).show(ui, |ui| banner.show(ui, requests));
    }
}

impl Banner {
    fn show(self, ui: &mut Ui, requests: &mut Requests) {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            for (text, command) in self.buttons.into_iter().rev() {
                if ui.button(text).clicked() {
                    requests.commands.push(command);
                }
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add_space(3.0);
                ui.add(Label::new(self.text).wrap().selectable(true));
            });
        });
    }
}

/// Shown while files are held over the window.
pub fn drop_hint(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let theme = style::theme_of(ui);
        let screen = ui.ctx().content_rect();
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("drop")));
        painter.rect(screen.shrink(12.0), 12, theme.canvas.faded(0.88), (2.0, theme.accent), egui::StrokeKind::Inside);
        painter.text(screen.center(), Align2::CENTER_CENTER, "Drop to open", style::bold(26.0), theme.text.into());
    }
}
