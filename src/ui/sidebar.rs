//! The left panel: what is open, and the measures' parameters.

use eframe::egui::{self, Button, Checkbox, Label, RichText, Ui};

use super::builder;
use super::commands::Entry;
use super::dialogs::Choice;
use super::state::Cx;
use super::widgets::{self, Parameter, rule, section, small_button, weak};

use crate::objective::CcaKernel;
use crate::session::{Action, Edit, Export, MOST_PANES, Tab};
use crate::words::{count, counted, shortened};

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    cx.state.shows_radius = false;
    if cx.state.is_building {
        return builder::show(ui, cx);
    }
    files(ui, cx);
    rule(ui);
    projections(ui, cx);
    rule(ui);
    section(ui, "NeRV", |_| {});
    nerv_lambda(ui, cx);
    perplexity(ui, cx);
    rule(ui);
    cca(ui, cx);
    rule(ui);
    section(ui, "Rank measures", |_| {});
    if let Ok(setting) = cx.session.setting(cx.session.active()) {
        let most = (setting.points / 2).clamp(1, 100_000_000 / setting.points) as f64;
        let k = Parameter::new(
            "Neighbours, k",
            "How many neighbours trustworthiness, continuity and their relatives look at.",
            setting.k as f64,
            1.0..=most.min(500.0),
        );
        Parameter { whole: true, ..k.logarithmic(1.0..=most) }
            .show(ui)
            .value
            .into_iter()
            .for_each(|k| cx.act(Edit::K(k.map(|k| k as usize))));
    }
}

fn files(ui: &mut Ui, cx: &mut Cx) {
    let dataset = &cx.session.dataset;
    section(ui, &dataset.name, |ui| {
        let roles = small_button(ui, "Files…")
            .on_hover_text(format!("{}\n\nClick to change any of this.", dataset.notes.join("\n")));
        cx.requests.entries.extend(roles.clicked().then_some(Entry::Roles));
    });
    ui.label(format!(
        "{} × {}",
        counted(dataset.data.points(), "point"),
        counted(dataset.data.dimensions(), "feature")
    ));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let inputs = &cx.session.import.inputs;
        for input in inputs.iter().take(4) {
            match input.example {
                Some(example) => ui.label(weak(example.credit.unwrap_or(example.about))),
                None => ui.add(
                    Label::new(weak(format!("{}: {}", input.purpose.word(), input.source.file_name()))).truncate(),
                ),
            };
        }
        if inputs.len() > 4 {
            ui.label(weak(format!("and {} more", inputs.len() - 4)));
        }
        if inputs[0].example.is_none() {
            ui.add(
                Label::new(weak(format!("features: {}", crate::load::listed(&dataset.feature_names, 2)))).truncate(),
            );
        }
        if dataset.file_rows.is_some() {
            ui.label(RichText::new("Points that lack a value are left out.").small().color(cx.theme.warning));
        }
    });
    if let Some(class) = cx.session.labels().filter(|_| dataset.labels.len() > 1) {
        ui.horizontal(|ui| {
            ui.label("Class");
            let columns = dataset.labels.iter().map(|labels| {
                (labels.name(), format!("{} ({})", shortened(labels.name(), 40), count(labels.classes().len())), None)
            });
            widgets::drop_down(ui, "Class column", ui.available_width(), class.name(), &class.name(), columns)
                .into_iter()
                .for_each(|name| cx.act(Edit::ClassColumn(name.into())));
        });
    }
}

fn projections(ui: &mut Ui, cx: &mut Cx) {
    let (session, document) = (cx.session, &cx.session.document);
    section(ui, "Projections", |ui| {
        let help = "Show them side by side, with the scoreboard";
        if session.projections().nth(1).is_some() && small_button(ui, "Compare").on_hover_text(help).clicked() {
            session.projections().for_each(|projection| cx.act(Edit::Show(projection.name().into(), true)));
            (cx.attention.tab, cx.attention.brush) = (Some(Tab::Scoreboard), None);
        }
    });
    for projection in session.projections() {
        let (name, was_shown) = (projection.name(), document.shown.iter().any(|shown| shown == projection.name()));
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            let (mut is_shown, can_change) =
                (was_shown, if was_shown { document.shown.len() > 1 } else { document.shown.len() < MOST_PANES });
            let tick = ui
                .add_enabled(can_change || was_shown, Checkbox::without_text(&mut is_shown))
                .accessible_name(format!("Show {name}"));
            if tick
                .on_hover_text("Tick several to see them side by side")
                .on_disabled_hover_text("Six is the most that can be shown at once")
                .changed()
            {
                cx.act(Edit::Show(name.into(), is_shown));
            }
            let size = egui::vec2(ui.available_width() - 30.0, 22.0);
            if ui
                .add_sized(size, Button::selectable(name == document.active, name).truncate().right_text(""))
                .accessible_name(name)
                .clicked()
            {
                cx.act(Edit::Activate(name.into()));
            }
            let more = widgets::quiet(ui, "…").accessible_name(format!("More for {name}"));
            egui::Popup::menu(&more).show(|ui| {
                if name != document.active
                    && ui.button(format!("Morph from {} to this", shortened(&document.active, 24))).clicked()
                {
                    (cx.attention.morph, cx.state.morph_is_playing, cx.state.morph_clock) =
                        (Some((name.into(), 0.0)), true, 0.0);
                }
                if ui.button("Export as CSV…").clicked() {
                    cx.choose(Choice::Export(Export::Layout(name.into()), "csv"));
                }
                if document.computed.iter().any(|layout| layout.name() == name) && ui.button("Remove").clicked() {
                    cx.act(Action::Detach);
                    cx.act(Edit::Remove(name.into()));
                }
            });
        });
    }
    let is_stand_in = !session.import.has_projection() && document.computed.is_empty();
    if is_stand_in {
        ui.label(weak("The files hold no projection, so this is the data's PCA. Add one, or compute another."));
    }
    ui.horizontal(|ui| {
        cx.requests.entries.extend(ui.button("Add…").clicked().then_some(Entry::Add));
        let compute = if is_stand_in { widgets::primary(ui, "Compute…") } else { Button::new("Compute…") };
        cx.requests.entries.extend(
            ui.add(compute)
                .on_hover_text("Compute a new layout, or repair this one")
                .clicked()
                .then_some(Entry::Compute),
        );
    });
}

pub fn nerv_lambda(ui: &mut Ui, cx: &mut Cx) {
    let help = "At 1 only missing neighbours count, which are tears. At 0 only false neighbours do, which are folds.";
    let lambda =
        Parameter::new("False ↔ missing, λ", help, cx.session.document.parameters.nerv_lambda, 0.0..=1.0).show(ui);
    lambda.value.into_iter().for_each(|lambda| cx.act(Edit::NervLambda(lambda.unwrap_or(0.5))));
}

pub fn perplexity(ui: &mut Ui, cx: &mut Cx) {
    let Some(perplexity) = cx.session.setting(cx.session.active()).ok().and_then(|setting| setting.perplexity) else {
        return;
    };
    let most = cx.session.points() as f64 - 1.5;
    let slider =
        Parameter::new("Perplexity", "About how many neighbours each point has.", perplexity, 2.0..=most.min(1000.0));
    slider
        .logarithmic(1.01..=most)
        .show(ui)
        .value
        .into_iter()
        .for_each(|perplexity| cx.act(Edit::Perplexity(perplexity)));
}

fn cca(ui: &mut Ui, cx: &mut Cx) {
    let (session, active) = (cx.session, cx.session.active());
    section(ui, "CCA", |ui| {
        let kernels = [(CcaKernel::Exponential, "exponential"), (CcaKernel::Step, "step")];
        widgets::options(ui, &session.document.parameters.cca_kernel, &kernels)
            .into_iter()
            .for_each(|kernel| cx.act(Edit::CcaKernel(kernel)));
    });
    let (radius, extent) = (session.cca_radius(active), active.extent().max(session.cca_radius(active)));
    let help = "ccaLambda: how close two points must be drawn for CCA to check their distance. It is in the projection's units, and other projections use the same part of their extent.";
    let adjusted = Parameter::new("Radius, λ", help, radius, 1e-3 * extent..=extent)
        .logarithmic(1e-12 * extent..=1e6 * extent)
        .show(ui);
    adjusted.value.into_iter().for_each(|radius| cx.act(Action::CcaRadius(radius)));
    cx.state.shows_radius = adjusted.is_touched;
}
