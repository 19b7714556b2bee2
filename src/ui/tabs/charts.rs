//! The session's charts, drawn with egui_plot.

use eframe::egui::{self, Align, Label, Layout, Response, Ui};
use egui_plot::{GridInput, GridMark, Line, LineStyle, Plot};

use crate::scene::{Axis, Chart, Transform, View};
use crate::session::{Edit, FigureSpec, Subject};
use crate::ui::commands::Entry;
use crate::ui::painter::Backdrop;
use crate::ui::plot::tools::{corners, outline, stroke};
use crate::ui::plot::{hovered_point, point_feedback};
use crate::ui::state::Cx;
use crate::ui::widgets::{self, combine, name_it, small_button, weak};

/// Tells a drag in a chart from one in a pane.
const CHART: usize = usize::MAX;

/// A line of explanation and an export button, and then the chart.
pub fn titled(ui: &mut Ui, cx: &mut Cx, subject: Subject, help: &str) -> Option<(Chart, Response, Transform)> {
    header(ui, cx, subject, |ui, _| drop(ui.add(Label::new(weak(help)).truncate())));
    draw(ui, cx, subject)
}

fn header(ui: &mut Ui, cx: &mut Cx, subject: Subject, contents: impl FnOnce(&mut Ui, &mut Cx)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if small_button(ui, "Export chart…").clicked() {
                cx.act(Edit::Figure(FigureSpec { subject, ..cx.session.document.figure.clone() }));
                cx.requests.entries.push(Entry::ExportChart);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| contents(ui, cx));
        })
    });
}

fn draw(ui: &mut Ui, cx: &Cx, subject: Subject) -> Option<(Chart, Response, Transform)> {
    let Some(chart) = cx.session.chart(subject) else {
        super::waiting(ui, cx);
        return None;
    };
    let marks = |axis: &Axis, most: f64| {
        let axis = axis.clone();
        move |input: GridInput| {
            axis.ticks(input.bounds.0, input.bounds.1, most)
                .into_iter()
                .map(|value| GridMark { value, step_size: input.bounds.1 - input.bounds.0 })
                .collect()
        }
    };
    let [across, up] = &chart.axes;
    let mut plot = Plot::new(subject.title())
        .x_axis_label(weak(&across.title))
        .y_axis_label(weak(up.title.split(" (").next().unwrap_or_default()))
        .y_axis_min_width(34.0);
    plot = plot
        .x_grid_spacer(marks(across, f64::from(ui.available_width() / 70.0)))
        .y_grid_spacer(marks(up, f64::from(ui.available_height() / 40.0)))
        .grid_color(cx.theme.line.faded(0.5).into());
    plot = plot
        .x_axis_formatter(|mark, _| across.tick_text(mark.value))
        .y_axis_formatter(|mark, _| up.tick_text(mark.value));
    plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_crosshair(false)
        .show_x(false)
        .show_y(false);
    if !chart.series.is_empty() {
        let starts_low = matches!(subject, Subject::Shepard | Subject::Rnx);
        let corner = if starts_low { egui_plot::Corner::LeftTop } else { egui_plot::Corner::LeftBottom };
        plot = plot.legend(
            egui_plot::Legend::default()
                .position(corner)
                .text_style(egui::TextStyle::Small)
                .follow_insertion_order(true),
        );
    }
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds(chart.view.into());
        plot.add(Backdrop::new(chart.dots.clone(), chart.grid.clone().map(|grid| (grid, chart.view)), 1.0));
        for series in &chart.series {
            let line = Line::new(&series.name, series.places.clone()).color(series.colour);
            plot.line(if series.is_guide { line.width(1.2).style(LineStyle::dashed_dense()) } else { line.width(2.0) });
        }
    });
    name_it(&shown.response, egui::Role::Figure, &format!("Chart of {}", subject.title()));
    let (response, transform) = (shown.response, Transform::from(&shown.transform));
    Some((chart, response, transform))
}

pub fn recall_precision(ui: &mut Ui, cx: &mut Cx) {
    let help = "To the right, points that lost their neighbours. Upwards, points among strangers. Drag to select.";
    let Some((Chart { dots: Some(dots), .. }, response, transform)) = titled(ui, cx, Subject::RecallPrecision, help)
    else {
        return;
    };
    let hovered = hovered_point(&response, &dots.places, &transform);
    point_feedback(ui, cx, &response, hovered, &dots.places, &transform);
    response.clicked().then(|| cx.act(Edit::Select(hovered.into_iter().collect(), combine(ui))));
    if let Some((path, is_done)) = stroke(ui, cx, CHART, &response, &transform, false) {
        let polygon = corners(path[0], path[path.len() - 1]);
        if is_done {
            cx.act(Edit::Select(dots.places.inside(&polygon), combine(ui)))
        } else {
            outline(ui, cx, &polygon, &transform)
        }
    }
}

pub fn shepard(ui: &mut Ui, cx: &mut Cx) {
    let help = if cx.session.document.selection.is_empty() {
        "Top left is torn, bottom right is folded. Drag a box to see those pairs on the plot."
    } else {
        "The selection's pairs are orange. Drag a box to see them on the plot."
    };
    let Some((_, response, transform)) = titled(ui, cx, Subject::Shepard, help) else { return };
    let dragged = stroke(ui, cx, CHART, &response, &transform, false).map(|(path, _)| View::around(path));
    cx.attention.brush = dragged.or(cx.attention.brush).filter(|_| !response.clicked());
    cx.attention.brush.into_iter().for_each(|brush| outline(ui, cx, &corners(brush.min, brush.max), &transform));
}

pub fn curves(ui: &mut Ui, cx: &mut Cx) {
    let subject = cx.state.curve.unwrap_or(Subject::Rnx);
    header(ui, cx, subject, |ui, cx| {
        let subjects =
            [Subject::Rnx, Subject::Trustworthiness, Subject::Continuity].map(|subject| (subject, subject.title()));
        cx.state.curve = widgets::options(ui, &subject, &subjects).or(cx.state.curve);
        ui.add(Label::new(weak("Small k is local structure and large k is global. Higher is better.")).truncate());
    });
    draw(ui, cx, subject);
}
