//! The bar above the plot.

use eframe::egui::{self, Popup, Slider, TextEdit, Ui};

use super::colour_picker;
use super::commands::Entry;
use super::state::{Cx, Tool};
use super::widgets::{self, cross, quiet, weak};
use crate::findings::{BROKEN_STRETCH, LEAST_STRETCH};
use crate::session::{Action, Colouring, Combine, Edit, Session};
use crate::words::{count, counted, shortened};

const MOST_MATCHES: usize = 10;
/// Seconds there and back.
const MORPH_PERIOD: f32 = 5.0;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        colours(ui, cx);
        ui.separator();
        let tools = [
            (Tool::Pan, "Pan", "Drag to pan, scroll to zoom (V)"),
            (Tool::Lasso, "Lasso", "Draw around points to select them (L)"),
            (Tool::Box, "Box", "Drag a box to select points (B)"),
            (Tool::Lens, "Lens", "See every point's true distance from the one under the pointer (D)"),
        ];
        for (tool, name, help) in tools {
            cx.requests.entries.extend(
                ui.selectable_label(cx.state.tool == tool, name)
                    .on_hover_text(help)
                    .clicked()
                    .then_some(Entry::Tool(tool)),
            );
        }
        let annotate =
            ui.selectable_label(matches!(cx.state.tool, Tool::Note | Tool::Arrow | Tool::Callout), "Annotate");
        Popup::menu(&annotate).show(|ui| {
            let entries = [
                Entry::Tool(Tool::Note),
                Entry::Tool(Tool::Arrow),
                Entry::Tool(Tool::Callout),
                Entry::Outline,
                Entry::ClassNames,
            ];
            entries.into_iter().for_each(|entry| entry.button(ui, Some(cx.session), cx.requests));
        });
        let links = ui
            .selectable_label(cx.session.document.links.is_some(), "Links")
            .on_hover_text("Join true neighbours that are drawn far apart (S)");
        cx.requests.entries.extend(links.clicked().then_some(Entry::Links));
        ui.separator();
        search(ui, cx);
    });
    if cx.session.document.links.is_some()
        || cx.attention.morph.is_some()
        || cx.session.shown().any(|projection| projection.dimensions() == 3)
    {
        ui.horizontal_wrapped(|ui| {
            axes(ui, cx);
            links(ui, cx);
            morph(ui, cx);
        });
    }
}

fn colours(ui: &mut Ui, cx: &mut Cx) {
    let document = &cx.session.document;
    ui.label(egui::RichText::new("Colour ").weak());
    colour_picker::show(ui, cx, "Colour by", &document.colouring)
        .into_iter()
        .for_each(|colouring| cx.act(Edit::Colour(colouring)));
    if let Some(second) = document.colourings().nth(1) {
        colour_picker::show(ui, cx, "Second colouring", second)
            .into_iter()
            .for_each(|colouring| cx.act(Edit::SecondColour(Some(colouring))));
        if cross(ui, "Remove the second colouring").clicked() {
            cx.act(Edit::SecondColour(None));
        }
    } else if document.shown.len() == 1
        && quiet(ui, "+")
            .accessible_name("Add a second colouring")
            .on_hover_text("Show this projection a second time, in another colouring")
            .clicked()
    {
        let dataset = &cx.session.dataset;
        let known = cx
            .session
            .labels()
            .map(|labels| Colouring::Label(labels.name().into()))
            .or_else(|| Some(Colouring::Column(dataset.numbers.first()?.name.clone())));
        cx.act(Edit::SecondColour(Some(
            known.filter(|known| *known != document.colouring).unwrap_or(Colouring::TwoWay),
        )));
    }
}

fn axes(ui: &mut Ui, cx: &mut Cx) {
    if cx.session.shown().any(|projection| projection.dimensions() == 3) {
        ui.label(weak("Axes"));
        widgets::options(
            ui,
            &cx.session.document.axes,
            &[([0, 1], "1 and 2"), ([0, 2], "1 and 3"), ([1, 2], "2 and 3")],
        )
        .into_iter()
        .for_each(|axes| cx.act(Edit::Axes(axes)));
    }
}

fn links(ui: &mut Ui, cx: &mut Cx) {
    let Some(mut stretch) = cx.session.document.links else { return };
    ui.label(weak("Links stretched at least"));
    let slider = ui
        .add(Slider::new(&mut stretch, LEAST_STRETCH..=100.0).logarithmic(true).max_decimals(1).suffix("×"))
        .accessible_name("Link stretch");
    if slider.contains_pointer() && ui.input(|input| input.pointer.button_double_clicked(egui::PointerButton::Primary))
    {
        cx.act(Edit::Links(Some(BROKEN_STRETCH)));
    } else if slider.on_hover_text("How many times longer a link is drawn than the links around its ends").changed() {
        cx.act(Edit::Links(Some(stretch)));
    }
    if let Some(found) = cx.session.findings() {
        let (links, so_far) = (found.links_from(stretch).len(), if found.basis.is_some() { " so far" } else { "" });
        let thinned = if links > crate::session::MOST_LINKS { ", an even sample drawn" } else { "" };
        ui.label(weak(counted(links, "link") + so_far + thinned));
    }
}

fn morph(ui: &mut Ui, cx: &mut Cx) {
    let (Some((target, share)), state) = (&mut cx.attention.morph, &mut *cx.state) else { return };
    if ui.button(if state.morph_is_playing { "Pause morph" } else { "Play morph" }).clicked() {
        state.morph_is_playing = !state.morph_is_playing;
    }
    if state.morph_is_playing {
        state.morph_clock += ui.input(|input| input.stable_dt).min(0.1);
        // It rests a moment at each end.
        *share = (0.5 - 0.56 * (state.morph_clock / MORPH_PERIOD * std::f32::consts::TAU).cos()).clamp(0.0, 1.0);
        ui.ctx().request_repaint();
    }
    ui.label(shortened(&cx.session.document.active, 20));
    state.morph_is_playing &=
        !ui.add(Slider::new(share, 0.0..=1.0).show_value(false)).accessible_name("Morph").dragged();
    ui.label(shortened(target, 20));
    if cross(ui, "End the morph").clicked() {
        cx.attention.morph = None;
    }
}

/// The points whose id or any label holds the text. An exact id comes first.
fn matching(session: &Session, text: &str) -> Vec<u32> {
    use rayon::prelude::*;
    let (dataset, query) = (&session.dataset, text.trim().to_lowercase());
    let holds = |text: &str| {
        if text.is_ascii() {
            text.as_bytes().windows(query.len()).any(|part| part.eq_ignore_ascii_case(query.as_bytes()))
        } else {
            text.to_lowercase().contains(&query)
        }
    };
    if query.is_empty() {
        return Vec::new();
    }
    let classes: Vec<Vec<bool>> =
        dataset.labels.iter().map(|labels| labels.classes().par_iter().map(|class| holds(class)).collect()).collect();
    let row = query.trim_start_matches("row ").parse().ok();
    let is_named =
        |point: usize| dataset.ids.as_ref().map_or(row == Some(dataset.file_row(point)), |ids| holds(ids.get(point)));
    let is_labelled = |point: usize| {
        dataset
            .labels
            .iter()
            .zip(&classes)
            .any(|(labels, classes)| labels.class_of(point).is_some_and(|class| classes[class]))
    };
    let mut matches: Vec<u32> = (0..session.points())
        .into_par_iter()
        .filter(|&point| is_named(point) || is_labelled(point))
        .map(|point| point as u32)
        .collect();
    let is_exact = |&point: &u32| {
        dataset
            .ids
            .as_ref()
            .map_or(is_named(point as usize), |ids| ids.get(point as usize).eq_ignore_ascii_case(&query))
    };
    matches.iter().position(is_exact).into_iter().for_each(|exact| matches[..=exact].rotate_right(1));
    matches
}

fn search(ui: &mut Ui, cx: &mut Cx) {
    let width = (ui.available_size_before_wrap().x - 12.0).clamp(70.0, 180.0);
    let field = ui
        .add(TextEdit::singleline(&mut cx.state.search).hint_text("Find a point").desired_width(width))
        .accessible_name("Find by id or text");
    if std::mem::take(&mut cx.state.focus_search) {
        field.request_focus();
    }
    if field.changed() {
        cx.state.matches = matching(cx.session, &cx.state.search);
        Popup::open_id(ui.ctx(), Popup::default_response_id(&field));
    }
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    Popup::from_response(&field)
        .open_memory((entered || cx.state.search.is_empty()).then_some(egui::SetOpenCommand::Bool(false)))
        .layout(egui::Layout::top_down_justified(egui::Align::Min))
        .width(280.0)
        .show(|ui| {
            for point in cx.state.matches.iter().take(MOST_MATCHES).copied().collect::<Vec<_>>() {
                let labels: Vec<&str> =
                    cx.session.dataset.labels.iter().take(2).map(|labels| labels.text_of(point as usize)).collect();
                let line = ui.add(
                    egui::Button::new((
                        shortened(&cx.session.point_name(point), 28),
                        weak(shortened(&labels.join(", "), 40)),
                    ))
                    .frame_when_inactive(false),
                );
                line.hovered().then(|| cx.hover(point));
                line.clicked().then(|| cx.act(Action::GoTo(point)));
            }
            match cx.state.matches.len() {
                0 => drop(ui.label(weak("No id or label holds that."))),
                1 => {}
                matches => drop(
                    ui.button(format!("Select all {} matches", count(matches)))
                        .clicked()
                        .then(|| cx.act(Edit::Select(cx.state.matches.clone(), Combine::Replace))),
                ),
            }
        });
    if let Some(&first) = cx.state.matches.first().filter(|_| entered) {
        cx.act(Action::GoTo(first));
    }
}
