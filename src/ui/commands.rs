//! One list of commands, from which come the menus, the keys and the sheet of shortcuts.

use eframe::egui::{self, Button, Key, KeyboardShortcut, Modifiers, Ui};

use super::app::App;
use super::dialogs::{Choice, Sheet};
use super::state::{Editing, Requests, Tool};
use crate::session::{
    Action, Anchor, Annotation, Attention, Combine, Command, Edit, Export, FigureSpec, Notice, Session, Subject,
};
use crate::shared::Shared;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Entry {
    Open,
    OpenFolder,
    Add,
    Roles,
    Reload,
    Save,
    SaveAs,
    ExportFigure,
    /// The dialog as it was last set up, which a chart has just pointed at itself.
    ExportChart,
    ExportPoints,
    ExportLayout,
    Close,
    Quit,
    Undo,
    Redo,
    SelectAll,
    Deselect,
    Invert,
    CopyRows,
    ExportRows,
    Outline,
    Find,
    Tool(Tool),
    Fit,
    Finding {
        forwards: bool,
    },
    Links,
    ClassNames,
    Compute,
    Guide,
    Shortcuts,
}

const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

type Item = (Entry, &'static str, Option<(Modifiers, Key)>);

/// Each menu's groups of items.
pub const MENUS: [(&str, &[&[Item]]); 4] = [
    (
        "File",
        &[
            &[
                (Entry::Open, "Open…", Some((COMMAND, Key::O))),
                (Entry::OpenFolder, "Open a Cell Ranger folder…", None),
                (Entry::Add, "Add projections or labels…", Some((SHIFTED, Key::O))),
                (Entry::Roles, "Files and roles…", Some((COMMAND, Key::I))),
                (Entry::Reload, "Reload", Some((COMMAND, Key::R))),
            ],
            &[(Entry::Save, "Save", Some((COMMAND, Key::S))), (Entry::SaveAs, "Save as…", Some((SHIFTED, Key::S)))],
            &[
                (Entry::ExportFigure, "Export a figure…", Some((COMMAND, Key::E))),
                (Entry::ExportPoints, "Export every point's scores…", None),
                (Entry::ExportLayout, "Export the projection…", None),
            ],
            &[(Entry::Close, "Close", Some((COMMAND, Key::W))), (Entry::Quit, "Quit", Some((COMMAND, Key::Q)))],
        ],
    ),
    (
        "Edit",
        &[
            &[(Entry::Undo, "Undo", Some((COMMAND, Key::Z))), (Entry::Redo, "Redo", Some((SHIFTED, Key::Z)))],
            &[
                (Entry::SelectAll, "Select all", Some((COMMAND, Key::A))),
                (Entry::Deselect, "Select nothing", Some((NONE, Key::Escape))),
                (Entry::Invert, "Invert the selection", None),
                (Entry::Find, "Find a point", Some((COMMAND, Key::F))),
            ],
            &[
                (Entry::CopyRows, "Copy the selected rows", Some((COMMAND, Key::C))),
                (Entry::ExportRows, "Export the selected rows…", None),
            ],
            &[
                (Entry::Tool(Tool::Note), "Add a note", Some((NONE, Key::N))),
                (Entry::Tool(Tool::Arrow), "Draw an arrow", Some((NONE, Key::A))),
                (Entry::Tool(Tool::Callout), "Call out a point", Some((NONE, Key::C))),
                (Entry::Outline, "Outline the selection", Some((NONE, Key::O))),
            ],
            &[(Entry::Compute, "Compute or repair a layout", Some((COMMAND, Key::L)))],
        ],
    ),
    (
        "View",
        &[
            &[
                (Entry::Tool(Tool::Pan), "Pan tool", Some((NONE, Key::V))),
                (Entry::Tool(Tool::Lasso), "Lasso tool", Some((NONE, Key::L))),
                (Entry::Tool(Tool::Box), "Box tool", Some((NONE, Key::B))),
                (Entry::Tool(Tool::Lens), "Lens tool", Some((NONE, Key::D))),
            ],
            &[
                (Entry::Fit, "Show the whole plot", Some((NONE, Key::F))),
                (Entry::Finding { forwards: true }, "Next finding", Some((NONE, Key::J))),
                (Entry::Finding { forwards: false }, "Previous finding", Some((NONE, Key::K))),
            ],
            &[
                (Entry::Links, "Stretched links on or off", Some((NONE, Key::S))),
                (Entry::ClassNames, "Class names on or off", None),
            ],
        ],
    ),
    (
        "Help",
        &[&[
            (Entry::Guide, "How to read this", Some((NONE, Key::F1))),
            (Entry::Shortcuts, "Shortcuts", Some((NONE, Key::Questionmark))),
        ]],
    ),
];

/// Keys that do the same as one in a menu.
const ALSO: [(Entry, Modifiers, Key); 3] = [
    (Entry::Redo, COMMAND, Key::Y),
    (Entry::Finding { forwards: true }, NONE, Key::ArrowDown),
    (Entry::Finding { forwards: false }, NONE, Key::ArrowUp),
];

fn items() -> impl Iterator<Item = &'static Item> {
    MENUS.iter().flat_map(|menu| menu.1).copied().flatten()
}

pub fn key_text(context: &egui::Context, (modifiers, key): (Modifiers, Key)) -> String {
    if key == Key::Questionmark { "?".into() } else { context.format_shortcut(&KeyboardShortcut::new(modifiers, key)) }
}

pub fn menu_bar(ui: &mut Ui, app: &App, requests: &mut Requests) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| {
                for (index, group) in groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group.iter().for_each(|item| item.0.button(ui, app.workspace.session.as_ref(), requests));
                }
                if title == "View" {
                    ui.separator();
                    let themes = [
                        (egui::ThemePreference::System, "System theme"),
                        (egui::ThemePreference::Light, "Light"),
                        (egui::ThemePreference::Dark, "Dark"),
                    ];
                    let chosen = super::widgets::options(ui, &ui.options(|options| options.theme_preference), &themes);
                    chosen.into_iter().for_each(|theme| ui.ctx().set_theme(theme));
                }
            });
        }
        if app.workspace.session.is_some() {
            let export = ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.add(super::widgets::primary(ui, "Export figure"))
            });
            requests.entries.extend(export.inner.clicked().then_some(Entry::ExportFigure));
        }
    });
}

pub fn read_keys(context: &egui::Context, app: &App, requests: &mut Requests) {
    if context.text_edit_focused() || context.any_popup_open() || app.dialogs.is_modal(&app.workspace) {
        return;
    }
    let mut keys: Vec<_> =
        items().filter_map(|item| item.2.map(|(modifiers, key)| (item.0, modifiers, key))).chain(ALSO).collect();
    // egui lets Ctrl+Z match Ctrl+Shift+Z, so the longer chord is tried first.
    keys.sort_by_key(|key| !key.1.shift);
    let has_focus = context.memory(|memory| memory.focused().is_some());
    keys.retain(|key| {
        key.0.is_enabled(app.workspace.session.as_ref())
            && !(has_focus && matches!(key.2, Key::ArrowUp | Key::ArrowDown))
    });
    for (entry, modifiers, key) in keys {
        let copied = entry == Entry::CopyRows && context.input(|input| input.events.contains(&egui::Event::Copy));
        if context.input_mut(|input| input.consume_key(modifiers, key)) || copied {
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            requests.entries.push(entry);
        }
    }
}

impl Entry {
    /// Its line in a menu.
    pub fn button(self, ui: &mut Ui, session: Option<&Session>, requests: &mut Requests) {
        let Some(&(_, text, key)) = items().find(|item| item.0 == self) else { return };
        let button = Button::new(text).shortcut_text(key.map(|key| key_text(ui.ctx(), key)).unwrap_or_default());
        requests
            .entries
            .extend(ui.add_enabled(self.is_enabled(session), button).accessible_name(text).clicked().then_some(self));
    }

    fn is_enabled(self, session: Option<&Session>) -> bool {
        match (self, session) {
            (Self::Open | Self::OpenFolder | Self::Quit | Self::Guide | Self::Shortcuts, _) => true,
            (_, None) => false,
            (Self::Undo | Self::Redo, Some(session)) => session.can_step(self == Self::Undo),
            (Self::CopyRows | Self::ExportRows | Self::Outline, Some(session)) => {
                !session.document.selection.is_empty()
            }
            _ => true,
        }
    }

    pub fn run(self, context: &egui::Context, app: &mut App, requests: &mut Requests) {
        match self {
            Self::Open => requests.choice = Some(Choice::Open),
            Self::OpenFolder => requests.choice = Some(Choice::OpenFolder),
            Self::Add => requests.choice = Some(Choice::Add),
            Self::Roles => requests.commands.push(Command::Draft(None)),
            Self::Reload => requests.commands.push(Command::Reload),
            Self::Save | Self::SaveAs => {
                match app.workspace.session.as_ref().and_then(|session| session.file.clone()) {
                    Some(file) if self == Self::Save => requests.commands.push(Command::Save(file)),
                    _ => requests.choice = Some(Choice::Save),
                }
            }
            Self::ExportFigure | Self::ExportChart => {
                let figure = app
                    .workspace
                    .session
                    .as_ref()
                    .map(|session| FigureSpec { subject: Subject::Plot, ..session.document.figure.clone() });
                requests.commands.extend(
                    figure
                        .filter(|_| self == Self::ExportFigure)
                        .map(|figure| Command::Act(Edit::Figure(figure).into())),
                );
                app.dialogs.export = Some(Default::default());
            }
            Self::ExportPoints => requests.choice = Some(Choice::Export(Export::Points, "csv")),
            Self::ExportRows => requests.choice = Some(Choice::Export(Export::Selection, "csv")),
            Self::Close => requests.commands.push(Command::Close),
            Self::Quit => requests.commands.push(Command::Quit),
            Self::Find => app.state.focus_search = true,
            Self::Compute => app.state.is_building = true,
            Self::Guide => app.dialogs.sheet = Some(Sheet::Guide),
            Self::Shortcuts => app.dialogs.sheet = Some(Sheet::Shortcuts),
            _ => {
                let Some(session) = &app.workspace.session else { return };
                let actions = self.actions(context, session, &mut app.state, requests);
                requests.commands.extend(actions.into_iter().map(Command::Act));
            }
        }
    }

    fn actions(
        self,
        context: &egui::Context,
        session: &Session,
        state: &mut super::state::ViewState,
        requests: &mut Requests,
    ) -> Vec<Action> {
        let (document, all) = (&session.document, || 0..session.points() as u32);
        let select = |points: Vec<u32>| Edit::Select(points, Combine::Replace).into();
        match self {
            Self::Undo => return vec![Action::Undo],
            Self::Redo => return vec![Action::Redo],
            Self::SelectAll => return vec![select(all().collect())],
            Self::Invert => {
                return vec![select(all().filter(|point| document.selection.binary_search(point).is_err()).collect())];
            }
            Self::Deselect => {
                let clear =
                    if session.attention.finding.is_some() { Action::Finding(None) } else { select(Vec::new()) };
                (state.tool, state.lens_is_pinned, state.stroke) = (Tool::Pan, false, None);
                return vec![
                    Action::Attend(Attention {
                        lens: None,
                        brush: None,
                        morph: None,
                        dragged: None,
                        ..session.attention.clone()
                    }),
                    clear,
                ];
            }
            Self::Fit => {
                return session.shown().map(|projection| Action::Look(projection.name().into(), None)).collect();
            }
            Self::Finding { forwards } => {
                let count = session.findings().map_or(0, |found| found.findings.len());
                let next = session.attention.finding.map_or(if forwards { 0 } else { count.saturating_sub(1) }, |at| {
                    at + if forwards { 1 } else { count.saturating_sub(1) }
                });
                return next.checked_rem(count).map(|next| Action::Finding(Some(next))).into_iter().collect();
            }
            Self::Links => {
                return vec![Edit::Links(document.links.is_none().then_some(crate::findings::BROKEN_STRETCH)).into()];
            }
            Self::ClassNames => return vec![Edit::ClassNames(!document.class_names).into()],
            Self::Tool(tool) => (state.tool, state.lens_is_pinned) = (tool, false),
            Self::Outline => {
                let annotation =
                    Annotation::new(&document.active, Anchor::Group(Shared::clone(&document.selection)), "");
                state.editing = Some(Editing {
                    index: Some(document.annotations.len()),
                    annotation: annotation.clone(),
                    at: None,
                    is_new: true,
                });
                return vec![Edit::Annotate(annotation).into()];
            }
            Self::ExportLayout => {
                requests.choice = Some(Choice::Export(Export::Layout(document.active.clone()), "csv"))
            }
            Self::CopyRows => {
                const MOST: usize = 100_000;
                let mut text = Vec::new();
                let notice = if document.selection.len() > MOST {
                    Notice::Failed(format!(
                        "At most {} rows can be copied. Export them instead.",
                        crate::words::count(MOST)
                    ))
                } else {
                    crate::export::write_rows(
                        &session.dataset,
                        &session.board(session.shown(), false),
                        &document.selection,
                        b'\t',
                        &mut text,
                    )
                    .ok();
                    context.copy_text(String::from_utf8_lossy(&text).into());
                    Notice::Done(format!("Copied {}", crate::words::counted(document.selection.len(), "row")))
                };
                requests.commands.push(Command::Tell(notice));
            }
            _ => {}
        }
        Vec::new()
    }
}
