//! What there is to say of the point under the lens, or else of the selection.

use eframe::egui::{self, Label, RichText, Sense, Ui, vec2};

use super::commands::Entry;
use super::state::Cx;
use super::widgets::{self, bar, cross, section, small_button, strong, swatch, weak};
use crate::session::{Colouring, Combine, Edit, Lens, Summary};
use crate::words::{brief, count, counted, shortened, significant};

pub fn has_subject(cx: &Cx) -> bool {
    cx.session.results.lens.latest().is_some() || !cx.session.document.selection.is_empty()
}

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 18.0);
    match cx.session.results.lens.latest() {
        Some(seen) => lens(ui, cx, seen),
        None => selection(ui, cx),
    }
}

fn lens(ui: &mut Ui, cx: &mut Cx, lens: &Lens) {
    let (session, theme) = (cx.session, cx.theme);
    section(ui, &format!("Lens on {}", session.point_name(lens.point)), |ui| {
        drop(ui.label(weak(if cx.state.lens_is_pinned { "pinned" } else { "click to pin" })))
    });
    let class_of =
        |point: u32| session.labels().map(|labels| shortened(labels.text_of(point as usize), 40)).unwrap_or_default();
    session.labels().into_iter().for_each(|_| drop(ui.label(class_of(lens.point))));
    let Some(near) = lens.on(&session.document.active) else { return };
    ui.horizontal(|ui| {
        for (points, words, colour) in [
            (&near.kept, "kept", theme.kept),
            (&near.missing, "missing", theme.missing),
            (&near.intruding, "false", theme.false_neighbour),
        ] {
            swatch(ui, colour, true);
            ui.label(format!("{} {words} ", points.len()));
        }
    });
    if lens.probabilities.is_empty() {
        ui.label(weak("This point has no neighbour probabilities: too many points tie for nearest."));
        return;
    }
    let (most, width) =
        (lens.probabilities.iter().flat_map(|entry| entry.1).fold(0.0, f64::max), (ui.available_width() - 136.0) / 2.0);
    egui::Grid::new("probabilities").spacing([6.0, 0.0]).min_row_height(16.0).show(ui, |ui| {
        ["neighbour", "p, in the data", "q, on the plot"].into_iter().for_each(|title| drop(ui.label(weak(title))));
        ui.end_row();
        for &(point, both) in &lens.probabilities {
            let colour = if near.missing.contains(&point) {
                theme.missing
            } else if near.intruding.contains(&point) {
                theme.false_neighbour
            } else {
                theme.weak_text
            };
            let name = ui.add(
                Label::new(
                    RichText::new(shortened(
                        &format!("{} {}", session.dataset.id(point as usize), class_of(point)),
                        15,
                    ))
                    .small(),
                )
                .sense(Sense::hover()),
            );
            name.hovered().then(|| cx.hover(point));
            both.into_iter().for_each(|probability| {
                drop(bar(ui, width, probability / most, colour).on_hover_text(significant(probability, 3)))
            });
            ui.end_row();
        }
    });
}

fn selection(ui: &mut Ui, cx: &mut Cx) {
    let (session, points) = (cx.session, &cx.session.document.selection);
    let title = if let [only] = points[..] {
        session.point_name(only)
    } else {
        format!("{} selected", counted(points.len(), "point"))
    };
    section(ui, &title, |ui| {
        cx.requests.entries.extend(cross(ui, "Clear the selection").clicked().then_some(Entry::Deselect))
    });
    ui.horizontal(|ui| {
        for (entry, text) in
            [(Entry::CopyRows, "Copy rows"), (Entry::ExportRows, "Export rows…"), (Entry::Outline, "Outline")]
        {
            cx.requests.entries.extend(small_button(ui, text).clicked().then_some(entry));
        }
    });
    let Some(summary) = session.summary() else {
        ui.label(weak("…"));
        return;
    };
    census(ui, cx, &summary.classes);
    features(ui, cx, summary);
    if let Some(scored) = summary.scored {
        let basis = format!("Provisional: {} of them scored so far.", count(scored));
        ui.label(RichText::new(basis).small().color(cx.theme.warning));
    }
    let relations = [
        ("true neighbour", "drawn elsewhere", &summary.elsewhere, &summary.elsewhere_classes, cx.theme.missing),
        ("intruder", "drawn among them", &summary.intruders, &summary.intruder_classes, cx.theme.false_neighbour),
    ];
    for (noun, rest, others, classes, colour) in relations {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            swatch(ui, colour, true);
            let line = format!("{} {rest}", counted(others.len(), noun));
            if others.is_empty() {
                ui.label(line);
            } else if ui.link(line).on_hover_text("Click to select them").clicked() {
                cx.act(Edit::Select(others.clone(), Combine::Replace));
            }
        });
        census(ui, cx, classes);
    }
    if cx.attention.finding.is_none() {
        ui.checkbox(&mut cx.attention.relations, "Ring these on the plot");
    }
    ui.add_space(4.0);
    egui::Grid::new("against the rest").min_row_height(17.0).show(ui, |ui| {
        ["mean per point", "selection", "the rest"].into_iter().for_each(|title| drop(ui.label(weak(title))));
        ui.end_row();
        for comparison in session.comparisons() {
            ui.label(format!("{} {}", shortened(comparison.measure.short_name, 16), comparison.measure.arrow()));
            let about = |mean: f64| if comparison.is_estimate && mean.is_finite() { "≈ " } else { "" };
            comparison
                .means
                .into_iter()
                .for_each(|mean| drop(ui.label(about(mean).to_owned() + &significant(mean, 3))));
            ui.end_row();
        }
    });
}

fn census(ui: &mut Ui, cx: &Cx, classes: &[(usize, usize)]) {
    let Some(labels) = cx.session.labels().filter(|_| !classes.is_empty()) else { return };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
        for &(class, points) in classes.iter().take(4) {
            // One widget, so that a dot is never left at the end of a line without its name.
            let name = format!("{} ({}) ", shortened(&labels.classes()[class], 30), count(points));
            let mut entry = egui::text::LayoutJob::default();
            for text in [RichText::new("● ").color(labels.colour(class)), RichText::new(name)] {
                text.small().append_to(&mut entry, ui.style(), egui::FontSelection::Default, egui::Align::Center);
            }
            ui.add(Label::new(entry).extend());
        }
        (classes.len() > 4).then(|| ui.label(weak(format!("and {} more", classes.len() - 4))));
    });
}

fn features(ui: &mut Ui, cx: &mut Cx, summary: &Summary) {
    let Some(strongest) = summary.features.first().map(|feature| feature.1.abs()) else { return };
    ui.add_space(4.0);
    let (title, help) = if summary.between_sides {
        ("What sets its two sides apart", "The orange side's mean less the blue side's")
    } else {
        ("What sets it apart", "The selection's mean less that of the rest")
    };
    ui.label(strong(title)).on_hover_text(format!("{help}, in standard deviations. Click a feature to colour by it."));
    egui::Grid::new("features").spacing([8.0, 0.0]).min_row_height(17.0).show(ui, |ui| {
        for &(feature, effect) in &summary.features {
            let name = &cx.session.dataset.feature_names[feature];
            ui.add(egui::Link::new(shortened(name, 18)))
                .clicked()
                .then(|| cx.act(Edit::Colour(Colouring::Feature(name.clone()))));
            widgets::bar(
                ui,
                70.0,
                effect.abs() / strongest,
                if effect > 0.0 { cx.theme.missing } else { cx.theme.false_neighbour },
            );
            ui.label(weak(format!("{}{} sd", if effect > 0.0 { "+" } else { "−" }, brief(effect.abs()))));
            ui.end_row();
        }
    });
}
