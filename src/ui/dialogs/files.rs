//! Asking for a file: with the system's dialog, or with a plain one of our own where the system has none.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, RichText, TextEdit, Ui};

use super::{buttons, modal};
use crate::job::{Job, Waker};
use crate::load::File;
use crate::session::{Command, Export, Saved, Workspace};
use crate::ui::style::theme_of;
use crate::ui::widgets::{primary, quiet, weak};

/// With no dialog service, rfd answers as if the user had cancelled, only faster than anyone can.
const QUICKEST_CANCEL: Duration = Duration::from_millis(350);

#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    Open,
    OpenFolder,
    Add,
    Locate,
    Save,
    /// With the extension to give it.
    Export(Export, &'static str),
}

impl Choice {
    fn extension(&self) -> Option<&'static str> {
        match self {
            Self::Save => Some(Saved::EXTENSION),
            Self::Export(_, extension) => Some(extension),
            _ => None,
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open data, projections and labels",
            Self::OpenFolder => "Open a Cell Ranger folder",
            Self::Add => "Add projections or labels",
            Self::Locate => "Locate the missing source",
            Self::Save => "Save the inspection",
            Self::Export(..) => "Export to a file",
        }
    }

    /// The path with the extension that it needs.
    fn completed(&self, path: PathBuf) -> PathBuf {
        let own = path.extension().map(|own| own.to_string_lossy().to_lowercase()).unwrap_or_default();
        let others: &[&str] = match self {
            Self::Export(Export::Figure, _) => &["png", "svg"],
            Self::Export(Export::Scoreboard, _) => &["csv", "md"],
            _ => &[],
        };
        self.extension()
            .filter(|wanted| own != *wanted && !others.contains(&own.as_str()))
            .map_or(path.clone(), |wanted| path.with_added_extension(wanted))
    }

    fn command(self, mut paths: Vec<PathBuf>) -> Option<Command> {
        let files = || paths.iter().map(|path| File::new(path, None)).collect();
        Some(match self {
            Self::Open | Self::OpenFolder => Command::Open(files()),
            Self::Add => Command::Add(files()),
            Self::Locate => Command::Locate(paths.pop()?),
            Self::Save => Command::Save(paths.pop()?),
            Self::Export(export, _) => Command::Export(export, paths.pop()?),
        })
    }
}

/// What the system's dialog returns: nothing if it was cancelled, or if there is none.
type Picked = Option<Vec<PathBuf>>;

#[derive(Default)]
pub struct Chooser {
    /// Set once the system turns out to have no dialog.
    pub is_on_its_own: bool,
    system: Option<(Choice, PathBuf, Job<Picked>)>,
    own: Option<Prompt>,
    last_folder: Option<PathBuf>,
}

struct Prompt {
    choice: Choice,
    text: String,
    /// The folder that is listed, and its entries with whether each is a folder.
    listing: (PathBuf, Vec<(String, bool)>),
    is_new: bool,
}

impl Chooser {
    pub fn is_open(&self) -> bool {
        self.own.is_some()
    }

    pub fn open(&mut self, choice: Choice, workspace: &Workspace, waker: &Waker) {
        if self.system.is_some() {
            return;
        }
        let session = workspace.session.as_ref();
        let beside = session
            .and_then(|session| session.file.as_deref().or(session.import.paths().next()))
            .and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        let folder = self.last_folder.clone().or(beside).or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let subject = match &choice {
            Choice::Export(Export::Layout(name), _) => format!("-{name}"),
            Choice::Export(Export::Points, _) => "-scores".into(),
            Choice::Export(Export::Selection, _) => "-selection".into(),
            Choice::Export(Export::Scoreboard, _) => "-scoreboard".into(),
            _ => String::new(),
        };
        let stem = format!("{}{subject}", session.map_or("", |session| &session.dataset.name))
            .replace(|c: char| !c.is_alphanumeric() && !"._".contains(c), "-");
        let name = choice.extension().map(|extension| format!("{stem}.{extension}")).unwrap_or_default();
        if self.is_on_its_own {
            return self.prompt(choice, &folder.join(name));
        }
        let (suggested, asked) = (folder.join(&name), choice.clone());
        let job = Job::start(waker, move |_| {
            let (dialog, started) =
                (rfd::FileDialog::new().set_title(asked.title()).set_directory(folder), Instant::now());
            let paths = match (&asked, asked.extension()) {
                (_, Some(extension)) => dialog
                    .add_filter(extension.to_uppercase(), &[extension])
                    .set_file_name(name)
                    .save_file()
                    .map(|path| vec![path]),
                (Choice::OpenFolder, _) => dialog.pick_folder().map(|path| vec![path]),
                _ => dialog.pick_files(),
            };
            Ok(paths.or_else(|| (started.elapsed() > QUICKEST_CANCEL).then(Vec::new)))
        });
        self.system = Some((choice, suggested, job));
    }

    fn prompt(&mut self, choice: Choice, path: &Path) {
        self.own = Some(Prompt { choice, text: path.display().to_string(), listing: Default::default(), is_new: true });
    }

    /// Returns what to do once a file is chosen.
    pub fn show(&mut self, ui: &Ui) -> Option<Command> {
        let (choice, paths) = self.answer_of_the_system().or_else(|| self.own_answer(ui))?;
        self.last_folder = paths.first()?.parent().map(Path::to_owned);
        choice.command(paths)
    }

    fn answer_of_the_system(&mut self) -> Option<(Choice, Vec<PathBuf>)> {
        let answer = self.system.as_ref()?.2.poll()?;
        let (choice, suggested, _) = self.system.take()?;
        let Ok(Some(paths)) = answer else {
            self.is_on_its_own = true;
            self.prompt(choice, &suggested);
            return None;
        };
        let completed: Vec<PathBuf> = paths.iter().map(|path| choice.completed(path.clone())).collect();
        // The system asked about replacing the name as it was typed, and not this one.
        if completed != paths && completed[0].exists() {
            self.prompt(choice, &completed[0]);
            return None;
        }
        Some((choice, completed))
    }

    fn own_answer(&mut self, ui: &Ui) -> Option<(Choice, Vec<PathBuf>)> {
        let (prompt, mut answer) = (self.own.as_mut()?, None);
        let escaped = modal(ui, prompt.choice.title(), 600.0, |ui| answer = prompt.show(ui));
        let paths = if escaped { Vec::new() } else { answer? };
        Some((self.own.take()?.choice, paths))
    }
}

impl Prompt {
    /// The chosen path, or none if the user cancelled.
    fn show(&mut self, ui: &mut Ui) -> Option<Vec<PathBuf>> {
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY)).accessible_name("Path");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            field.request_focus();
        }
        let typed = self
            .text
            .trim()
            .strip_prefix("~/")
            .zip(std::env::home_dir())
            .map_or(PathBuf::from(self.text.trim()), |(rest, home)| home.join(rest));
        let folder =
            if typed.is_dir() { typed.clone() } else { typed.parent().map(Path::to_owned).unwrap_or_default() };
        if folder != self.listing.0 {
            let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten().take(5000);
            let mut entries: Vec<(String, bool)> = entries
                .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path().is_dir()))
                .filter(|entry| !entry.0.starts_with('.'))
                .collect();
            entries.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
            self.listing = (folder.clone(), std::iter::once(("..".into(), true)).chain(entries).collect());
        }
        let (is_saving, entries) = (self.choice.extension().is_some(), &self.listing.1);
        egui::ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).auto_shrink(false).show_rows(
            ui,
            22.0,
            entries.len(),
            |ui, rows| {
                for (name, is_folder) in entries[rows].iter().filter(|(name, is_folder)| {
                    quiet(ui, format!("{name}{}", if *is_folder { "/" } else { "" })).clicked()
                }) {
                    let target =
                        if name == ".." { folder.parent().unwrap_or(&folder).to_owned() } else { folder.join(name) };
                    let kept_name = typed.file_name().filter(|_| is_saving && !typed.is_dir()).unwrap_or_default();
                    self.text = if *is_folder { target.join(kept_name) } else { target }.display().to_string();
                }
            },
        );
        let path = self.choice.completed(typed.clone());
        let replaces = is_saving && path.is_file();
        let is_ready = if is_saving {
            !typed.is_dir() && typed.file_name().is_some()
        } else {
            File::new(&path, None).path.exists() && (self.choice == Choice::OpenFolder) == path.is_dir()
        };
        ui.label(if replaces {
            RichText::new("That file exists, and will be replaced.").small().color(theme_of(ui).warning)
        } else {
            weak("Type a path, or click your way to it.")
        });
        let mut answer =
            (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) && is_ready && !replaces)
                .then(|| vec![path.clone()]);
        buttons(ui, |ui| {
            let verb = if replaces {
                "Replace"
            } else if is_saving {
                "Write"
            } else {
                "Choose"
            };
            answer = ui.add_enabled(is_ready, primary(ui, verb)).clicked().then(|| vec![path]).or(answer.take());
            answer = ui.button("Cancel").clicked().then(Vec::new).or(answer.take());
        });
        answer
    }
}
