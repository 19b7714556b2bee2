//! The active projection's scores.

use eframe::egui::{self, Align, Label, Layout, Popup, PopupCloseBehavior, Response, RichText, Sense, Ui, vec2};

use super::commands::Entry;
use super::state::Cx;
use super::style::theme_of;
use super::widgets::{self, measure_help, section, small_button, weak};
use crate::measure::{MEASURES, Measure, Part, PerPoint, Question, Score};
use crate::session::{Cell, Colouring, Edit, Freshness, HEADLINE};
use crate::words::{brief, shortened, significant};

const COLUMN: f32 = 62.0;
const ROW: f32 = 19.0;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let (session, active) = (cx.session, cx.session.active());
    // The names of runs differ at their ends, so a long one gets all the room.
    let name = shortened(active.name(), 40);
    section(ui, &if name.chars().count() > 10 { name } else { format!("Scores of {name}") }, |ui| more(ui, cx));
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, ROW);
        let help = "UMAP and t-SNE have arbitrary units. Fitted is the cost with the projection scaled to suit the measure, and is the one to compare.";
        let metric = row(ui, weak(session.dataset.data.described()).color(cx.theme.accent), |ui, column| drop(ui.label(weak(["fitted", "as given"][column])).on_hover_text(help)));
        cx.requests.entries.extend(metric.on_hover_text("How distance in the data is measured. Click to change it.").clicked().then_some(Entry::Roles));
        for measure in session.measures() {
            let (cell, chance) = (session.score(active, measure), session.setting(active).ok().and_then(|setting| measure.chance(setting.points, setting.k)));
            let name = row(ui, format!("{} {}", measure.short_name, measure.arrow()).into(), |ui, column| match (column, chance) {
                (0, _) => drop(value(ui, cell, true)),
                _ if measure.has_scale => drop(value(ui, cell, false)),
                (_, chance) => drop(ui.label(weak(chance.map(|chance| format!("chance {}", brief(chance))).unwrap_or_default()))),
            });
            if name.on_hover_ui(|ui| measure_help(ui, measure)).clicked() && measure.per_point != PerPoint::None {
                cx.act(Edit::Colour(Colouring::Measure(measure.id.into())));
            }
            match cell.map(|cell| (&cell.outcome, cell.freshness)) {
                Some((Err(reason), _)) => drop(ui.label(weak(format!("Undefined: {reason}.")))),
                Some((Ok(score), freshness)) => {
                    if let Some([low, high]) = score.comparable().interval.filter(|_| freshness != Freshness::Stale) {
                        ui.label(weak(format!("   95%: {} to {}", significant(low, 3), significant(high, 3))));
                    }
                    breakdown(ui, cx, measure, score, freshness);
                }
                None => {}
            }
        }
    });
}

/// A name, and two right-aligned cells.
fn row(ui: &mut Ui, name: RichText, mut cell: impl FnMut(&mut Ui, usize)) -> Response {
    let contents = |ui: &mut Ui| {
        for column in [1, 0] {
            ui.allocate_ui_with_layout(vec2(COLUMN, ROW), Layout::right_to_left(Align::Center), |ui| {
                ui.set_min_width(COLUMN);
                cell(ui, column);
            });
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(name).truncate().show_tooltip_when_elided(false).sense(Sense::click()))
        })
        .inner
    };
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), contents).inner
}

/// A value that says by its look whether it is exact, an estimate, or for earlier settings.
pub fn value(ui: &mut Ui, cell: Option<&Cell>, fitted: bool) -> Response {
    let Some(cell) = cell else { return ui.label(RichText::new("…").weak()) };
    match &cell.outcome {
        Err(reason) => ui.label(RichText::new("–").weak()).on_hover_text(format!("Undefined: {reason}")),
        Ok(score) => {
            let reading = score.at(fitted);
            let text = RichText::new(if reading.interval.is_some() {
                format!("≈ {}", significant(reading.value, 3))
            } else {
                significant(reading.value, 4)
            });
            let scale = if fitted && score.fitted.is_some() {
                format!(", with the projection scaled × {}", brief(reading.scale))
            } else {
                String::new()
            };
            match cell.freshness {
                Freshness::Stale => {
                    ui.label(text.weak().strikethrough()).on_hover_text("This is for the earlier settings")
                }
                Freshness::Partial => ui.label(text.color(theme_of(ui).warning)).on_hover_text(format!(
                    "An estimate from {}% of the points: {}",
                    brief(100.0 * cell.coverage),
                    reading.written()
                )),
                Freshness::Current => {
                    ui.label(if fitted { text } else { text.weak() }).on_hover_text(format!("{}{scale}", reading.value))
                }
            }
        }
    }
}

/// NeRV's two totals, and their parts in the blend.
fn breakdown(ui: &mut Ui, cx: &mut Cx, measure: &Measure, score: &Score, freshness: Freshness) {
    let (lambda, theme) = (cx.session.document.parameters.nerv_lambda, cx.theme);
    let parts = [
        ("recall", "missing neighbours", lambda, theme.missing, Colouring::Recall),
        ("precision", "false neighbours", 1.0 - lambda, theme.false_neighbour, Colouring::Precision),
    ];
    for (part, words, weight, colour, colouring) in parts.into_iter().filter(|_| measure.id == "nerv") {
        let Some((fitted, given)) = score.comparable().part(part).zip(score.given.part(part)) else { continue };
        let name = row(ui, weak(format!("   {words}")), |ui, column| {
            let Part { value, interval, .. } = *[fitted, given][column];
            let text =
                weak(if interval.is_some() { format!("≈ {}", significant(value, 3)) } else { significant(value, 4) });
            ui.label(if freshness == Freshness::Stale { text.strikethrough() } else { text });
        });
        let share = weight * fitted.value / score.comparable().value;
        let track = egui::Rect::from_min_size(
            name.rect.left_bottom() + vec2(10.0, 0.0),
            vec2(ui.available_width() - 2.0 * COLUMN - 16.0, 3.0),
        );
        ui.painter().rect_filled(track, 1, theme.raised);
        ui.painter().rect_filled(
            track.with_max_x(track.left() + track.width() * if share > 0.0 { share.min(1.0) as f32 } else { 0.0 }),
            1,
            colour,
        );
        ui.add_space(2.0);
        let help = format!(
            "The {part} cost. At weight {} it makes {} of the fitted total, which is {:.0}%. Click to colour by it.",
            brief(weight),
            significant(weight * fitted.value, 4),
            100.0 * share.max(0.0)
        );
        name.on_hover_text(help).clicked().then(|| cx.act(Edit::Colour(colouring)));
    }
}

/// The rest of the catalogue, by the question that each measure answers.
pub fn more(ui: &mut Ui, cx: &mut Cx) {
    let questions = [
        (Question::Neighbours, "Are the right points side by side?"),
        (Question::Distances, "Are distances true?"),
        (Question::Global, "Is the overall picture right?"),
        (Question::Classes, "Are the classes drawn apart?"),
        (Question::Objective, "Does it do what a method wants?"),
    ];
    Popup::menu(&small_button(ui, "More measures")).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(
        |ui| {
            egui::ScrollArea::vertical().max_height(560.0).min_scrolled_height(560.0).show(ui, |ui| {
                (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 18.0);
                for (question, words) in questions {
                    ui.add_space(4.0);
                    ui.label(widgets::strong(words));
                    for measure in MEASURES
                        .iter()
                        .filter(|measure| measure.question == question && !HEADLINE.contains(&measure.id))
                    {
                        let (mut is_listed, is_possible) = (
                            cx.session.measures().contains(&measure),
                            question != Question::Classes || cx.session.labels().is_some(),
                        );
                        let tick = ui
                            .add_enabled(is_possible || is_listed, egui::Checkbox::new(&mut is_listed, measure.name))
                            .on_disabled_hover_text("It needs labels");
                        tick.on_hover_ui(|ui| measure_help(ui, measure))
                            .changed()
                            .then(|| cx.act(Edit::Measure(measure.id, is_listed)));
                    }
                }
            });
        },
    );
}
