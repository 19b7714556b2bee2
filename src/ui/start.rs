//! The screen before anything is open.

use eframe::egui::{self, Align, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::commands::Entry;
use super::state::Requests;
use super::style;
use super::widgets::{name_it, primary, quiet, strong, weak};
use crate::data::Dataset;
use crate::job::{Derived, Waker};
use crate::load::{EXAMPLES, Example, File, Import};
use crate::scene::{Dots, Paint, Places, Ramp, Theme, Transform};
use crate::session::{Command, Workspace};
use crate::shared::Shared;
use crate::words::shortened;

const WIDTH: f32 = 860.0;

/// Each example's first projection, in each theme that is asked for.
pub struct Thumbnails(Derived<(usize, Theme), Dots>, Waker);

impl Thumbnails {
    pub fn new(waker: Waker) -> Self {
        Self(Derived::default(), waker)
    }
}

fn thumbnail(dataset: &Dataset, theme: &Theme) -> Dots {
    let by_column = dataset.numbers.first().map(|column| {
        let range = [
            column.values.iter().copied().fold(f64::MAX, f64::min),
            column.values.iter().copied().fold(f64::MIN, f64::max),
        ];
        Paint::Values { values: Shared(column.values[..].into()), range, ramp: Ramp::Neutral, pending: false }
    });
    let paint = dataset
        .labels
        .first()
        .map(|labels| Paint::Classes(Shared(labels.clone())))
        .or(by_column)
        .unwrap_or(Paint::Plain);
    Dots::new(&Shared::new(Places::of(&dataset.projections[0], [0, 1])), &paint, &[], theme)
}

pub fn screen(ui: &mut Ui, workspace: &Workspace, thumbnails: &mut Thumbnails, requests: &mut Requests) {
    let theme = style::theme_of(ui);
    let wanted = (0..EXAMPLES.len()).filter(|_| !workspace.is_loading()).map(|index| (index, theme));
    thumbnails.0.want(wanted, &thumbnails.1, |(index, theme), progress| {
        Ok(thumbnail(&Import::of_example(&EXAMPLES[*index])?.assemble(progress)?, theme))
    });
    let room = ui.max_rect();
    let height = 520.0 + if workspace.recent.is_empty() { 0.0 } else { 100.0 };
    let column = Rect::from_min_max(
        egui::pos2(room.center().x - WIDTH / 2.0, room.top()),
        egui::pos2(room.center().x + WIDTH / 2.0, room.bottom()),
    );
    egui::ScrollArea::vertical().auto_shrink(false).show(
        &mut ui.new_child(UiBuilder::new().max_rect(column.intersect(room))),
        |ui| {
            ui.add_space((0.42 * (room.height() - height)).max(8.0));
            ui.vertical_centered(|ui| {
                ui.label(RichText::new("Tearline").font(style::bold(34.0)));
                ui.label(RichText::new("See what is true in a UMAP, t-SNE or PCA plot.").size(15.0).weak());
            });
            ui.add_space(14.0);
            drop_zone(ui, workspace, requests);
            ui.add_space(14.0);
            ui.label(strong("Or look at an example"));
            ui.columns(EXAMPLES.len(), |columns| {
                for (index, (ui, example)) in columns.iter_mut().zip(&EXAMPLES).enumerate() {
                    let dots = thumbnails.0.find(|key| *key == (index, theme)).cloned().map(Shared);
                    requests.commands.extend(card(ui, example, dots).then_some(Command::OpenExample(example)));
                }
            });
            if !workspace.recent.is_empty() {
                ui.add_space(10.0);
                ui.label(strong("Recent"));
                ui.columns(2, |columns| {
                    for (index, paths) in workspace.recent.iter().enumerate() {
                        let names: Vec<_> =
                            paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
                        let line = columns[index % 2]
                            .horizontal(|ui| quiet(ui, shortened(&names.join(", "), 56)))
                            .inner
                            .on_hover_text(paths[0].display().to_string());
                        requests.commands.extend(
                            line.clicked()
                                .then(|| Command::Open(paths.iter().map(|path| File::new(path, None)).collect())),
                        );
                    }
                });
            }
        },
    );
}

fn drop_zone(ui: &mut Ui, workspace: &Workspace, requests: &mut Requests) {
    let theme = style::theme_of(ui);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 126.0), Sense::hover());
    ui.painter().rect(rect, 12, theme.panel, (1.0, theme.line), egui::StrokeKind::Inside);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect.shrink(20.0)).layout(Layout::top_down(Align::Center)));
    ui.label(
        RichText::new(if workspace.is_loading() { "Opening…" } else { "Drop your data and its projection here" })
            .font(style::bold(16.0)),
    );
    ui.label(
        RichText::new(
            "In any order, with labels if you have them: CSV, TSV, .npy, .npz, Parquet, .h5ad, or a Cell Ranger folder",
        )
        .weak(),
    );
    ui.add_space(8.0);
    requests
        .entries
        .extend(ui.add(primary(ui, "Open files…").min_size(vec2(130.0, 32.0))).clicked().then_some(Entry::Open));
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, example: &Example, dots: Option<Shared<Dots>>) -> bool {
    let theme = style::theme_of(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 222.0), Sense::click());
    name_it(&response, egui::Role::Button, &format!("Open the example {}", example.title));
    let is_lit = response.hovered() || response.has_focus();
    ui.painter().rect(
        rect,
        10,
        theme.panel,
        (1.0, if is_lit { theme.accent } else { theme.line }),
        egui::StrokeKind::Inside,
    );
    if let Some(dots) = dots {
        let transform = Transform::fitting(
            dots.places.bounds.scaled(1.05),
            rect.with_max_y(rect.top() + 156.0).shrink(12.0).into(),
        );
        ui.painter().add(super::gpu::shape(crate::scene::Cloud::new(dots, transform, style::EM), 1.0));
    }
    let ui = &mut ui.new_child(
        UiBuilder::new()
            .max_rect(rect.with_min_y(rect.top() + 144.0).shrink(12.0))
            .layout(Layout::top_down(Align::Min)),
    );
    ui.label(strong(example.title));
    ui.label(weak(example.about));
    response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}
