//! The panes of points.

mod labels;
pub mod tools;

use eframe::egui::{self, Align2, PointerButton, Response, Ui, UiBuilder, vec2};
use egui_plot::Plot;

use super::painter::{Backdrop, paint};
use super::state::{Cx, Tool};
use super::style::{self, EM};
use super::widgets::{name_it, strong, swatch, weak};
use crate::scene::{Mark, Overlay, Paint, Places, Rect, Transform, View};
use crate::session::{Action, Edit, Painted};
use crate::words::{shortened, significant};

/// How near the pointer must come to a point, in pixels.
const REACH: f32 = 12.0;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let panes = cx.session.panes();
    if cx.state.tool != Tool::Lens {
        cx.attention.lens = None;
    }
    for (index, (painted, cell)) in panes.iter().zip(Rect::from(ui.max_rect()).grid(panes.len(), 1.0)).enumerate() {
        let mut rect = egui::Rect::from(cell);
        if panes.len() > 1 {
            ui.painter().rect_stroke(rect, 0, (1.0, cx.theme.line), egui::StrokeKind::Outside);
            heading(ui, cx, index, painted, rect.with_max_y(rect.top() + 26.0));
            rect.min.y += 26.0;
        }
        pane(&mut ui.new_child(UiBuilder::new().max_rect(rect).id_salt(index)), cx, index, painted);
    }
    labels::editor(ui, cx);
}

fn heading(ui: &mut Ui, cx: &mut Cx, index: usize, painted: &Painted, rect: egui::Rect) {
    let (name, is_twice) = (painted.projection.name(), cx.session.document.colourings().count() > 1);
    let is_active = !is_twice && name == cx.session.document.active && !painted.is_transient;
    let title = if is_twice { &painted.legend.title } else { name };
    let response = ui.interact(rect, ui.scope_id().with(("heading", index)), egui::Sense::click());
    name_it(&response, egui::Role::Button, &format!("Pane of {title}"));
    let colour = if is_active { cx.theme.accent } else { cx.theme.text };
    ui.painter_at(rect).text(
        rect.left_center() + vec2(12.0, 2.0),
        Align2::LEFT_CENTER,
        shortened(title, 60),
        style::bold(13.0),
        colour.into(),
    );
    if response.clicked() && !painted.is_transient {
        cx.act(Edit::Activate(name.into()));
    }
}

fn pane(ui: &mut Ui, cx: &mut Cx, index: usize, painted: &Painted) {
    let (rect, name) = (ui.max_rect(), painted.projection.name());
    let asked = Transform::fitting(painted.pane.view, rect.into());
    let pans = matches!(cx.state.tool, Tool::Pan | Tool::Lens | Tool::Note | Tool::Callout);
    let plot = Plot::new("pane")
        .width(rect.width())
        .height(rect.height())
        .min_size(vec2(1.0, 1.0))
        .show_axes(false)
        .show_grid(false)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false);
    let plot = plot.allow_scroll(false).allow_zoom(false).allow_boxed_zoom(false).allow_double_click_reset(false);
    let shown =
        plot.pan_pointer_button(if pans { PointerButton::Primary } else { PointerButton::Middle }).show(ui, |plot| {
            let zoom = plot.ctx().input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 260.0).exp());
            let pointer = plot.response().hover_pos().filter(|_| zoom != 1.0);
            plot.set_plot_bounds(
                pointer.map_or(asked.view, |pointer| zoomed(&asked, pointer, zoom, painted.whole)).into(),
            );
            plot.add(Backdrop::new(Some(painted.pane.dots.clone()), None, if painted.is_stale { 0.45 } else { 1.0 }));
        });
    let (transform, response) = (Transform::from(&shown.transform), shown.response);
    name_it(&response, egui::Role::Canvas, &format!("Plot of {name}"));
    if response.double_clicked() && pans {
        cx.act(Action::Look(name.into(), None));
    } else if transform.view != asked.view && (response.hovered() || response.dragged()) {
        cx.act(Action::Look(name.into(), Some(transform.view)));
    }

    let places = &painted.pane.dots.places;
    let hovered = hovered_point(&response, places, &transform).filter(|_| !painted.is_transient);
    let painter = ui.painter_at(rect);
    let overlay = painted.pane.overlay(transform, EM, cx.theme);
    paint(&painter, overlay.shapes);
    if cx.state.shows_radius {
        let centre = places
            .nearest(transform.view.centre(), &transform, 1e4)
            .map_or(transform.view.centre(), |point| places.place(point));
        paint(
            &painter,
            Overlay::new(
                &[Mark::Radius { centre, radius: cx.session.cca_radius(&painted.projection) }],
                &[],
                transform,
                EM,
                cx.theme,
            )
            .shapes,
        );
    }
    point_feedback(ui, cx, &response, hovered, places, &transform);
    if !painted.is_transient || cx.attention.dragged.is_some() {
        tools::use_tool(ui, cx, index, painted, &response, &transform, hovered);
        labels::handles(ui, cx, painted, &overlay.labels);
    }
}

/// The view scaled about the pointer, within what single precision can draw.
fn zoomed(transform: &Transform, pointer: egui::Pos2, zoom: f32, whole: View) -> View {
    let (fixed, view) = (transform.place_from_pixel(pointer.into()), transform.view);
    let relative = view.size()[0].max(view.size()[1]) / whole.size()[0].max(whole.size()[1]);
    let factor = (relative / f64::from(zoom)).clamp(1e-9, 50.0) / relative;
    View::centred(
        [0, 1].map(|axis| fixed[axis] + (view.centre()[axis] - fixed[axis]) * factor),
        view.size().map(|side| side * factor),
    )
}

pub fn hovered_point(response: &Response, places: &Places, transform: &Transform) -> Option<u32> {
    let pointer = response.hover_pos().filter(|_| !response.dragged())?;
    places.nearest(transform.place_from_pixel(pointer.into()), transform, REACH)
}

/// Shares the point hovered here, describes it, and rings the one that is hovered anywhere.
pub fn point_feedback(
    ui: &Ui,
    cx: &mut Cx,
    response: &Response,
    hovered: Option<u32>,
    places: &Places,
    transform: &Transform,
) {
    if let Some(point) = hovered {
        cx.hover(point);
        // A tooltip would cover the neighbours that the lens is there to show, or the label being typed.
        if (cx.state.tool != Tool::Lens || cx.state.lens_is_pinned) && cx.state.editing.is_none() {
            egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), response.id, egui::PopupAnchor::Pointer)
                .gap(16.0)
                .show(|ui| details(ui, cx, point));
        }
    }
    for point in hovered.or(cx.state.hovered).into_iter().chain(cx.attention.lens) {
        let (centre, painter) =
            (transform.pixel_from_place(places.place(point)).into(), ui.painter_at(transform.rect.into()));
        if egui::Pos2::is_finite(centre) {
            painter.circle_stroke(centre, 6.0, (4.0, cx.theme.canvas));
            painter.circle_stroke(centre, 7.0, (2.0, cx.theme.text));
        }
    }
}

fn details(ui: &mut Ui, cx: &Cx, point: u32) {
    let (session, at) = (cx.session, point as usize);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.spacing_mut().interact_size.y = 16.0;
    ui.label(strong(shortened(&session.point_name(point), 70)));
    egui::Grid::new("details").spacing([12.0, 2.0]).min_row_height(16.0).show(ui, |ui| {
        for labels in session.dataset.labels.iter().take(6) {
            ui.label(weak(shortened(labels.name(), 24)));
            ui.horizontal(|ui| {
                labels
                    .class_of(at)
                    .filter(|_| labels.classes().len() < 1000)
                    .into_iter()
                    .for_each(|class| swatch(ui, labels.colour(class), false));
                ui.label(if labels.class_of(at).is_some() {
                    shortened(labels.text_of(at), 70)
                } else {
                    "no label".into()
                });
            });
            ui.end_row();
        }
        let own = |painted: &Painted| match &painted.paint {
            Paint::Values { values, .. } if painted.projection == *session.active() && !painted.is_stale => {
                Some((painted.legend.title.clone(), values[at]))
            }
            _ => None,
        };
        let part = |(name, words): (&str, &str)| {
            Some((words.to_owned(), session.reading(session.active(), "nerv")?.part(name)?.points.as_ref()?[at]))
        };
        let mut values: Vec<(String, f64)> = session.panes().iter().filter_map(own).collect();
        values.extend(
            [("recall", "Missing neighbours"), ("precision", "False neighbours")]
                .into_iter()
                .filter(|part| values.iter().all(|known| !known.0.starts_with(part.1)))
                .filter_map(part)
                .collect::<Vec<_>>(),
        );
        for (name, value) in values {
            ui.label(weak(shortened(&name, 36)));
            ui.label(significant(value, 4));
            ui.end_row();
        }
    });
}
