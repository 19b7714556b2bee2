//! The figure's options, beside a live preview.

use std::collections::BTreeMap;

use clap::ValueEnum;
use eframe::egui::{self, Button, ColorImage, DragValue, RichText, Sense, TextEdit, TextureHandle, Ui, vec2};

use super::{Choice, buttons, modal};
use crate::error::Result;
use crate::export::{MAX_FIGURE_SIDE, MIN_FIGURE_SIDE, rasterise};
use crate::job::Job;
use crate::scene::{Dots, Figure, Grid, Sheet, View};
use crate::session::{Background, Command, Document, Edit, Export, FigureSpec, Notice, Subject};
use crate::shared::Shared;
use crate::ui::painter::cells;
use crate::ui::state::Cx;
use crate::ui::widgets::{self, drop_down, primary, weak};

const CONTROLS: f32 = 300.0;

/// All that a preview depends on. Scores change no dots, so the number of jobs still running stands for them.
type Inputs = (Document, BTreeMap<String, View>, Vec<Shared<Dots>>, usize, [u32; 2]);

#[derive(Default)]
pub struct State {
    in_millimetres: bool,
    inputs: Option<Inputs>,
    drawing: Option<Job<ColorImage>>,
    preview: Option<Result<TextureHandle>>,
    copying: Option<Job<ColorImage>>,
}

pub fn export(ui: &Ui, cx: &mut Cx) {
    let Some(mut state) = cx.dialogs.export.take() else { return };
    let (screen, before) = (ui.ctx().content_rect().size(), &cx.session.document.figure);
    let (mut spec, mut is_done) = (before.clone(), false);
    let escaped = modal(ui, "Export a figure", (screen.x - 120.0).min(1240.0), |ui| {
        ui.horizontal_top(|ui| {
            let size = vec2(ui.available_width() - CONTROLS - 14.0, (screen.y - 190.0).min(720.0));
            // In its own scope, or its arrival would renumber the controls and lose a click on one.
            ui.scope(|ui| preview(ui, cx, &mut state, size));
            ui.add_space(8.0);
            ui.vertical(|ui| controls(ui, cx, &mut state, &mut spec));
        });
        buttons(ui, |ui| {
            ui.add_enabled_ui(matches!(state.preview, Some(Ok(_))), |ui| {
                ui.add(primary(ui, "Save PNG…")).clicked().then(|| cx.choose(Choice::Export(Export::Figure, "png")));
                ui.button("Save SVG…").clicked().then(|| cx.choose(Choice::Export(Export::Figure, "svg")));
                if ui.add_enabled(state.copying.is_none(), Button::new("Copy")).clicked() {
                    state.copying = cx.session.figure().ok().map(|figure| draw(cx, figure, before.sheet()));
                }
            });
            is_done = ui.button("Cancel").clicked();
        });
    });
    if let Some(copied) = state.copying.as_ref().and_then(Job::poll) {
        let notice = copied
            .map(|image| ui.ctx().copy_image(image))
            .map_or_else(|error| Notice::Failed(error.to_string()), |()| Notice::Done("Copied the figure".into()));
        cx.requests.commands.push(Command::Tell(notice));
        is_done = true;
    }
    if spec != *before {
        cx.act(Edit::Figure(spec));
    }
    cx.dialogs.export = (!is_done && !escaped).then_some(state);
}

fn draw(cx: &Cx, figure: Figure, sheet: Sheet) -> Job<ColorImage> {
    Job::start(&cx.dialogs.waker, move |_| {
        Ok(ColorImage::from_rgba_unmultiplied(
            sheet.size.map(|side| side as usize),
            &rasterise(&figure.laid_out(sheet))?,
        ))
    })
}

fn preview(ui: &mut Ui, cx: &Cx, state: &mut State, size: egui::Vec2) {
    let (session, sheet) = (cx.session, cx.session.document.figure.sheet());
    let (room, _) = ui.allocate_exact_size(size, Sense::hover());
    let fit = ((size.x - 24.0) / sheet.size[0] as f32).min((size.y - 24.0) / sheet.size[1] as f32);
    let rect = egui::Rect::from_center_size(room.center(), vec2(sheet.size[0] as f32, sheet.size[1] as f32) * fit);
    let zoom = fit * ui.pixels_per_point();
    let pixels = sheet.size.map(|side| ((side as f32 * zoom) as u32).max(2));

    if let Some(drawn) = state.drawing.as_ref().and_then(Job::poll) {
        (state.preview, state.drawing) =
            (Some(drawn.map(|image| ui.ctx().load_texture("preview", image, Default::default()))), None);
    }
    let inputs = (
        session.document.clone(),
        session.views.clone(),
        session.panes().iter().map(|painted| painted.pane.dots.clone()).collect(),
        session.activities().len(),
        pixels,
    );
    if state.drawing.is_none() && state.inputs.as_ref() != Some(&inputs) {
        state.inputs = Some(inputs);
        match session.figure() {
            Ok(figure) => state.drawing = Some(draw(cx, figure, Sheet { size: pixels, em: sheet.em * zoom, ..sheet })),
            Err(error) => state.preview = Some(Err(error)),
        }
    }

    ui.painter().rect_filled(room, 6, cx.theme.raised);
    match &state.preview {
        Some(Ok(texture)) => {
            if sheet.transparent {
                let squares = [rect.width(), rect.height()].map(|side| (side / 12.0).max(1.0) as usize);
                ui.painter().add(cells(
                    rect,
                    &Grid::from_fn(squares, |column, row| {
                        if (column + row) % 2 == 0 { sheet.theme.canvas } else { sheet.theme.raised }
                    }),
                ));
            }
            ui.place(rect, egui::Image::new((texture.id(), rect.size())).alt_text("Preview of the figure"));
        }
        Some(Err(error)) => {
            drop(ui.place(room.shrink(40.0), egui::Label::new(RichText::new(error.to_string()).weak())))
        }
        None => {}
    }
}

fn controls(ui: &mut Ui, cx: &Cx, state: &mut State, spec: &mut FigureSpec) {
    ui.set_width(CONTROLS);
    let subjects = Subject::value_variants().iter().map(|&subject| (subject, subject.title().to_owned(), None));
    spec.subject =
        drop_down(ui, "Subject", CONTROLS, spec.subject.title(), &spec.subject, subjects).unwrap_or(spec.subject);
    ui.add_space(6.0);
    let format = (spec.size, spec.dpi, spec.font_size);
    (spec.size, spec.dpi, spec.font_size) =
        widgets::options(ui, &format, &FigureSpec::PRESETS.map(|(name, format)| (format, name))).unwrap_or(format);
    size(ui, state, spec);
    ui.add_space(6.0);
    let backgrounds =
        [(Background::White, "White"), (Background::Dark, "Dark"), (Background::Transparent, "Transparent")];
    spec.background = widgets::options(ui, &spec.background, &backgrounds).unwrap_or(spec.background);
    spec.current_view = widgets::options(ui, &spec.current_view, &[(false, "Whole plot"), (true, "Current view")])
        .unwrap_or(spec.current_view);
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.checkbox(&mut spec.title, "Title");
        let mut title = spec.title_text.clone().unwrap_or_else(|| cx.session.default_title());
        if ui
            .add_enabled(spec.title, TextEdit::singleline(&mut title).char_limit(400).desired_width(f32::INFINITY))
            .accessible_name("Title text")
            .changed()
        {
            spec.title_text = Some(title);
        }
    });
    for (shown, name) in [
        (&mut spec.legend, "Legend"),
        (&mut spec.scores, "Scores"),
        (&mut spec.parameters, "Parameters"),
        (&mut spec.annotations, "Annotations and pinned findings"),
        (&mut spec.selection, "Selection and highlights"),
    ] {
        ui.checkbox(shown, name);
    }
    if cx.session.attention.finding.is_some() && !spec.selection {
        ui.label(weak("The finding that you are looking at is drawn if you pin it, or include highlights."));
    }
}

fn size(ui: &mut Ui, state: &mut State, spec: &mut FigureSpec) {
    let per_unit = if state.in_millimetres { f64::from(spec.dpi) / 25.4 } else { 1.0 };
    let within_limits = |side: f64| (side.round() as u32).clamp(MIN_FIGURE_SIDE, MAX_FIGURE_SIDE);
    ui.horizontal(|ui| {
        let mut size = spec.size;
        for (side, name) in size.iter_mut().zip(["Width", "Height"]) {
            let mut value = f64::from(*side) / per_unit;
            if ui
                .add(
                    DragValue::new(&mut value)
                        .max_decimals(usize::from(state.in_millimetres))
                        .update_while_editing(false),
                )
                .accessible_name(name)
                .changed()
            {
                *side = within_limits(value * per_unit);
            }
            (name == "Width").then(|| ui.label("×"));
        }
        if size != spec.size {
            // In millimetres the type keeps its size on paper, and in pixels its proportion to the figure.
            *spec = if state.in_millimetres { FigureSpec { size, ..spec.clone() } } else { spec.resized(size) };
        }
        state.in_millimetres = widgets::options(ui, &state.in_millimetres, &[(false, "pixels"), (true, "mm")])
            .unwrap_or(state.in_millimetres);
    });
    ui.horizontal(|ui| {
        let before = spec.dpi;
        if ui
            .add(
                DragValue::new(&mut spec.dpi)
                    .range(36.0..=2400.0)
                    .clamp_existing_to_range(false)
                    .max_decimals(0)
                    .suffix(" DPI")
                    .update_while_editing(false),
            )
            .accessible_name("Resolution")
            .changed()
            && state.in_millimetres
        {
            spec.size = spec.size.map(|side| within_limits(f64::from(side) * f64::from(spec.dpi / before)));
        }
        ui.add(
            DragValue::new(&mut spec.font_size)
                .range(4.0..=40.0)
                .clamp_existing_to_range(false)
                .speed(0.1)
                .max_decimals(1)
                .suffix(" pt text")
                .update_while_editing(false),
        )
        .accessible_name("Font size");
    });
    let [wide, high] = spec.size.map(|side| side as f32 / spec.dpi * 25.4);
    ui.label(weak(format!("{} × {} pixels, printing at {wide:.0} × {high:.0} mm", spec.size[0], spec.size[1])));
}
