//! One frame: take in what happened, draw the panels, and run what they asked for.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, CentralPanel, Panel, Ui, ViewportCommand};

use super::dialogs::Dialogs;
use super::state::{Cx, Requests, ViewState};
use super::{
    Launch, commands, findings, inspector, legend, plot, scores, sidebar, start, status, style, tabs, toolbar,
};
use crate::job::Waker;
use crate::load::File;
use crate::session::{Action, Attention, Colouring, Command, Edit, Notice, Tab, Workspace};

pub struct App {
    pub workspace: Workspace,
    pub state: ViewState,
    pub dialogs: Dialogs,
    thumbnails: start::Thumbnails,
    /// The session that `state` belongs to.
    generation: usize,
    /// The open tab outlives its session.
    tab: Option<Tab>,
    /// From the command line, for the first session.
    colouring: Option<String>,
    title: String,
    /// When the files were last looked at, and whether one had changed.
    files_checked: (f64, bool),
}

impl App {
    pub fn new(context: &egui::Context, launch: Launch, recovery_folder: Option<&Path>) -> Self {
        style::install(context);
        let waker: Waker = Arc::new({
            let context = context.clone();
            move || context.request_repaint()
        });
        let mut workspace = Workspace::new(waker.clone(), recovery_folder);
        workspace.options = launch.options;
        workspace.run(Command::Open(launch.files));
        Self {
            workspace,
            state: ViewState::default(),
            dialogs: Dialogs::new(waker.clone()),
            thumbnails: start::Thumbnails::new(waker),
            generation: 0,
            tab: None,
            colouring: launch.colouring,
            title: String::new(),
            files_checked: (0.0, false),
        }
    }

    pub fn restore(&mut self, storage: &dyn eframe::Storage) {
        self.workspace.recent = eframe::get_value(storage, "recent").unwrap_or_default();
        self.tab = eframe::get_value(storage, "tab").flatten();
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        self.take_in(&context);
        let (mut requests, theme) = (Requests::default(), style::theme_of(ui));
        commands::read_keys(&context, self, &mut requests);
        Panel::top("menu").frame(style::bar(&theme)).show(ui, |ui| commands::menu_bar(ui, self, &mut requests));
        Panel::bottom("status")
            .frame(style::bar(&theme))
            .show(ui, |ui| status::bar(ui, &self.workspace, &self.state, &mut requests));
        status::banners(ui, &self.workspace, self.files_checked.1, &mut requests);
        match &self.workspace.session {
            None => drop(
                CentralPanel::default()
                    .frame(style::canvas(&theme))
                    .show(ui, |ui| start::screen(ui, &self.workspace, &mut self.thumbnails, &mut requests)),
            ),
            Some(session) => {
                let attention =
                    Attention { theme, exporting: self.dialogs.export.is_some(), ..session.attention.clone() };
                let mut cx = Cx {
                    session,
                    attention,
                    state: &mut self.state,
                    dialogs: &mut self.dialogs,
                    requests: &mut requests,
                    theme,
                };
                panels(ui, &mut cx);
                super::dialogs::export(ui, &mut cx);
                let attention = cx.attention;
                self.tab = attention.tab;
                if attention != session.attention {
                    requests.commands.insert(0, Command::Act(Action::Attend(attention)));
                }
            }
        }
        self.dialogs.show(ui, &self.workspace, &mut requests);
        status::drop_hint(ui);
        self.carry_out(&context, requests);
    }

    fn take_in(&mut self, context: &egui::Context) {
        let dropped: Vec<File> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| File::new(file.path(), None)).collect());
        if !dropped.is_empty() {
            self.workspace.run(Command::Open(dropped));
        }
        if context.input(|input| input.viewport().close_requested()) && !self.workspace.may_quit {
            self.workspace.run(Command::Quit);
            if !self.workspace.may_quit {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
        }
        self.workspace.refresh().into_iter().for_each(|wait| context.request_repaint_after(wait));
        if self.generation != self.workspace.generation {
            self.begin_session(context);
        }
        let now = context.input(|input| input.time);
        if now - self.files_checked.0 > 1.0 {
            let inputs = self.workspace.session.iter().flat_map(|session| &session.import.inputs);
            self.files_checked = (now, inputs.into_iter().any(|input| input.source.has_changed()));
        }
    }

    fn begin_session(&mut self, context: &egui::Context) {
        (self.generation, self.state, self.files_checked.1, self.dialogs.export) =
            (self.workspace.generation, ViewState::default(), false, None);
        let Some(session) = &self.workspace.session else { return };
        let theme = if context.global_style().visuals.dark_mode {
            crate::scene::Theme::DARK
        } else {
            crate::scene::Theme::LIGHT
        };
        let attend = Command::Act(Action::Attend(Attention { theme, tab: self.tab, ..Attention::default() }));
        let colour = self.colouring.take().map(|name| match Colouring::named(&name, &session.dataset) {
            Ok(colouring) => Command::Act(Edit::Colour(colouring).into()),
            Err(error) => Command::Tell(Notice::Failed(error.to_string())),
        });
        std::iter::once(attend).chain(colour).for_each(|command| self.workspace.run(command));
        self.workspace.refresh();
    }

    fn carry_out(&mut self, context: &egui::Context, mut requests: Requests) {
        for entry in std::mem::take(&mut requests.entries) {
            entry.run(context, self, &mut requests);
            context.request_repaint();
        }
        requests.choice.into_iter().for_each(|choice| self.dialogs.choose(choice, &self.workspace));
        if self.state.hovered != self.state.hovering || !requests.commands.is_empty() {
            context.request_repaint();
        }
        self.state.hovered = self.state.hovering.take();
        requests.commands.into_iter().for_each(|command| self.workspace.run(command));
        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.workspace.run(Command::Act(Action::EndGesture));
        }
        let session = self.workspace.session.as_ref();
        if self.workspace.activities().next().is_some() || session.is_some_and(|session| session.is_busy()) {
            // Only to move the progress bar. Results wake the window themselves.
            context.request_repaint_after(Duration::from_millis(200));
        }
        let title = session.map_or("Tearline".into(), |session| {
            let name = session
                .file
                .as_deref()
                .and_then(Path::file_name)
                .map_or(session.dataset.name.as_str().into(), |name| name.to_string_lossy());
            format!("{}{name} – Tearline", if session.has_unsaved_work() { "• " } else { "" })
        });
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if self.workspace.may_quit {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}

fn panels(ui: &mut Ui, cx: &mut Cx) {
    let theme = cx.theme;
    let scrolled = |ui: &mut Ui, name: &str, contents: &mut dyn FnMut(&mut Ui)| {
        egui::ScrollArea::vertical()
            .id_salt(name)
            .auto_shrink(false)
            .show(ui, |ui| egui::Frame::new().inner_margin(style::PANEL_MARGIN).show(ui, contents));
    };
    Panel::left("sidebar")
        .frame(style::panel(&theme))
        .default_size(244.0)
        .size_range(220.0..=420.0)
        .show(ui, |ui| scrolled(ui, "sidebar", &mut |ui| sidebar::show(ui, cx)));
    Panel::right("results").frame(style::panel(&theme)).default_size(304.0).size_range(280.0..=520.0).show(ui, |ui| {
        if inspector::has_subject(cx) {
            let height = ui.available_height();
            Panel::bottom("inspector")
                .frame(style::panel(&theme))
                .resizable(true)
                .default_size(0.42 * height)
                .size_range(90.0..=0.8 * height)
                .show(ui, |ui| scrolled(ui, "inspector", &mut |ui| inspector::show(ui, cx)));
        }
        scrolled(ui, "results", &mut |ui| {
            scores::show(ui, cx);
            findings::show(ui, cx);
        });
    });
    Panel::top("toolbar").frame(style::bar(&theme)).show(ui, |ui| toolbar::show(ui, cx));
    if let Some(tab) = cx.attention.tab {
        let height = ui.available_height();
        Panel::bottom("drawer")
            .frame(style::bar(&theme))
            .resizable(true)
            .default_size(0.34 * height)
            .size_range(150.0..=0.7 * height)
            .show(ui, |ui| {
                tabs::show(ui, cx, tab);
                ui.take_available_space();
            });
    }
    Panel::bottom("tabs").frame(style::bar(&theme)).show(ui, |ui| tabs::strip(ui, cx));
    Panel::bottom("legend")
        .frame(style::canvas(&theme).inner_margin(egui::Margin::symmetric(14, 6)))
        .show_separator_line(false)
        .exact_size(legend::HEIGHT)
        .show(ui, |ui| legend::show(ui, cx));
    CentralPanel::default().frame(style::canvas(&theme)).show(ui, |ui| plot::show(ui, cx));
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "recent", &self.workspace.recent);
        eframe::set_value(storage, "tab", &self.tab);
    }
}
