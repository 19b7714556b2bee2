//! Progress, hints and messages around the edges of the window.

use std::time::Duration;

use eframe::egui::{self, Align, Align2, Label, Layout, Panel, RichText, Ui};

use super::state::{Requests, Tool, ViewState};
use super::style;
use super::widgets::{self, cross, small_button, weak};
use crate::job::Activity;
use crate::scene::Rgba;
use crate::session::{Action, Command, Live, Notice, Workspace};
use crate::words::duration;

/// Work that is over sooner than this is not worth a bar.
const PATIENCE: Duration = Duration::from_millis(150);

pub fn bar(ui: &mut Ui, workspace: &Workspace, state: &ViewState, requests: &mut Requests) {
    let session = workspace.session.as_ref();
    let is_worth_showing = |activity: &Activity| activity.age > PATIENCE && !activity.progress.stage().is_empty();
    let loading = workspace
        .activities()
        .find(is_worth_showing)
        .map(|activity| (activity, workspace.is_loading().then_some(Command::Cancel)));
    let laying_out = session
        .and_then(|session| session.live.as_ref())
        .and_then(Live::activity)
        .filter(is_worth_showing)
        .map(|activity| (activity, Some(Command::Act(Action::Stop))));
    let scoring = session
        .and_then(|session| session.activities().into_iter().find(is_worth_showing))
        .map(|activity| (activity, Some(Command::Act(Action::Halt(true)))));
    ui.horizontal(|ui| {
        ui.set_height(20.0);
        if let Some((activity, cancel)) = loading.or(laying_out).or(scoring) {
            ui.label(RichText::new(activity.progress.stage()).small());
            widgets::bar(ui, 160.0, activity.progress.fraction(), style::theme_of(ui).accent);
            let left =
                activity.progress.time_left().map(|left| format!(", {} left", duration(left))).unwrap_or_default();
            ui.label(weak(format!("{:.0}%{left}", 100.0 * activity.progress.fraction())));
            requests
                .commands
                .extend(cancel.filter(|_| small_button(ui, "Cancel").accessible_name("Cancel the work").clicked()));
        } else if session.is_some_and(|session| session.is_halted()) {
            ui.label(weak("Scoring was cancelled."));
            requests
                .commands
                .extend(small_button(ui, "Resume scoring").clicked().then_some(Command::Act(Action::Halt(false))));
        } else if session.is_some() {
            ui.label(weak(hint(state.tool)));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for notice in &workspace.notices {
                if let Notice::Done(text) = notice {
                    requests
                        .commands
                        .extend(cross(ui, "Dismiss the message").clicked().then(|| Command::Dismiss(notice.clone())));
                    ui.add(Label::new(RichText::new(format!("✓ {text}")).small()).truncate());
                }
            }
        });
    });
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

/// Errors, and offers that should not be missed.
pub fn banners(ui: &mut Ui, workspace: &Workspace, files_changed: bool, requests: &mut Requests) {
    let theme = style::theme_of(ui);
    let mut count = 0;
    let mut banner = |text: &str, colour: Rgba, buttons: Vec<(&str, Command)>| {
        count += 1;
        Panel::top(("banner", count)).frame(style::bar(&theme).fill(theme.panel.mixed(colour, 0.18).into())).show(
            ui,
            |ui| {
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    requests.commands.extend(
                        buttons.into_iter().rev().filter(|button| ui.button(button.0).clicked()).map(|button| button.1),
                    );
                    ui.with_layout(Layout::top_down(Align::Min), |ui| {
                        ui.add_space(3.0);
                        ui.add(Label::new(text).wrap().selectable(true));
                    });
                });
            },
        );
    };
    for notice in &workspace.notices {
        if let Notice::Failed(text) = notice {
            banner(text, theme.error, vec![("Dismiss", Command::Dismiss(notice.clone()))]);
        }
    }
    if files_changed && !workspace.is_loading() {
        banner("A file has changed on disk since it was opened.", theme.warning, vec![("Reload now", Command::Reload)]);
    }
    if let Some(path) = workspace.recoverable.first() {
        let buttons = vec![
            ("Recover", Command::Open(vec![crate::load::File::new(path, None)])),
            ("Discard", Command::DiscardRecovered(path.clone())),
        ];
        banner("Tearline stopped last time with work that was not saved.", theme.accent, buttons);
    }
}

/// Shown while files are held over the window.
pub fn drop_hint(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (theme, screen) = (style::theme_of(ui), ui.ctx().content_rect());
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("drop")));
        painter.rect(screen.shrink(12.0), 12, theme.canvas.faded(0.88), (2.0, theme.accent), egui::StrokeKind::Inside);
        painter.text(screen.center(), Align2::CENTER_CENTER, "Drop to open", style::bold(26.0), theme.text.into());
    }
}
