//! What a click or a drag in a pane does under each tool.

use eframe::egui::{self, CursorIcon, PointerButton, Response, Ui};

use crate::scene::{Place, Transform};
use crate::session::{Action, Anchor, Annotation, Combine, Edit, Painted};
use crate::ui::state::{Cx, Editing, Tool};
use crate::ui::widgets::combine;

/// The lens waits this long on a point, so that colours do not flicker as the pointer crosses the plot.
const LENS_DELAY: f64 = 0.06;

pub fn use_tool(
    ui: &Ui,
    cx: &mut Cx,
    pane: usize,
    painted: &Painted,
    response: &Response,
    transform: &Transform,
    hovered: Option<u32>,
) {
    let (tool, name) = (cx.state.tool, painted.projection.name());
    let axes = if painted.projection.dimensions() == 3 { cx.session.document.axes } else { [0, 1] };
    if response.hovered() && !response.dragged_by(PointerButton::Middle) {
        ui.ctx().set_cursor_icon(match tool {
            Tool::Pan if response.dragged() => CursorIcon::Grabbing,
            Tool::Pan | Tool::Lens => CursorIcon::Default,
            Tool::Move => CursorIcon::Move,
            Tool::Lasso | Tool::Box | Tool::Note | Tool::Arrow | Tool::Callout => CursorIcon::Crosshair,
        });
    }
    if (response.clicked() || (response.drag_started() && tool != Tool::Pan)) && name != cx.session.document.active {
        cx.act(Edit::Activate(name.into()));
    }
    let pointer = response.interact_pointer_pos();
    let begin_label = |cx: &mut Cx, anchor: Anchor, text: String| {
        cx.state.editing =
            Some(Editing { index: None, annotation: Annotation::new(name, anchor, text), at: pointer, is_new: true });
        cx.state.tool = Tool::Pan;
    };
    match (tool, hovered, pointer.filter(|_| response.clicked())) {
        (Tool::Lens, ..) => lens(ui, cx, response, hovered),
        (Tool::Note, _, Some(pointer)) => {
            begin_label(cx, Anchor::Note { at: transform.place_from_pixel(pointer.into()), axes }, String::new())
        }
        (Tool::Callout, Some(point), Some(_)) => begin_label(cx, Anchor::Point(point), cx.session.point_name(point)),
        (Tool::Pan | Tool::Lasso | Tool::Box, _, Some(_)) if hovered.is_some() || combine(ui) == Combine::Replace => {
            cx.act(Edit::Select(hovered.into_iter().collect(), combine(ui)))
        }
        _ => {}
    }
    if !matches!(tool, Tool::Lasso | Tool::Box | Tool::Arrow | Tool::Move) {
        return;
    }
    let Some((path, is_done)) = stroke(ui, cx, pane, response, transform, tool == Tool::Lasso) else { return };
    let (from, to) = (path[0], path[path.len() - 1]);
    match tool {
        Tool::Move => {
            let offset = Some([to[0] - from[0], to[1] - from[1]]).filter(|_| !cx.session.document.selection.is_empty());
            cx.attention.dragged = offset.filter(|_| !is_done);
            if is_done && offset.is_some() {
                cx.act(Action::Repair { selection: offset });
                (cx.state.tool, cx.state.is_building) = (Tool::Pan, true);
            }
        }
        Tool::Arrow if is_done => {
            let arrow = Annotation::new(name, Anchor::Arrow { from, to, axes }, "");
            let at = Some(transform.pixel_from_place(from).into());
            cx.state.editing = Some(Editing {
                index: Some(cx.session.document.annotations.len()),
                annotation: arrow.clone(),
                at,
                is_new: true,
            });
            cx.state.tool = Tool::Pan;
            cx.act(Edit::Annotate(arrow));
        }
        Tool::Arrow => outline(ui, cx, &path, transform),
        _ => {
            let polygon = if tool == Tool::Box { corners(from, to) } else { path };
            if is_done {
                cx.act(Edit::Select(painted.pane.dots.places.inside(&polygon), combine(ui)))
            } else {
                outline(ui, cx, &polygon, transform)
            }
        }
    }
}

pub fn corners(from: Place, to: Place) -> Vec<Place> {
    vec![from, [to[0], from[1]], to, [from[0], to[1]]]
}

/// The path of a drag that began in this plot, and whether it just ended. Unless it is `free`, only its ends are kept.
pub fn stroke(
    ui: &Ui,
    cx: &mut Cx,
    plot: usize,
    response: &Response,
    transform: &Transform,
    free: bool,
) -> Option<(Vec<Place>, bool)> {
    if response.drag_started_by(PointerButton::Primary) {
        let origin = ui.input(|input| input.pointer.press_origin()).or(response.interact_pointer_pos())?;
        cx.state.stroke = Some((plot, vec![transform.place_from_pixel(origin.into())]));
    }
    let (_, path) = cx.state.stroke.as_mut().filter(|stroke| stroke.0 == plot)?;
    if let Some(pointer) = response.interact_pointer_pos() {
        path.truncate(if free { path.len() } else { 1 });
        let last = egui::Pos2::from(transform.pixel_from_place(path[path.len() - 1]));
        path.extend((!free || last.distance(pointer) > 3.0).then(|| transform.place_from_pixel(pointer.into())));
    }
    if response.dragged() { Some((path.clone(), false)) } else { cx.state.stroke.take().map(|stroke| (stroke.1, true)) }
}

pub fn outline(ui: &Ui, cx: &Cx, polygon: &[Place], transform: &Transform) {
    let pixels = polygon.iter().map(|&place| transform.pixel_from_place(place).into()).collect();
    ui.painter_at(transform.rect.into()).add(egui::Shape::closed_line(pixels, (1.5, cx.theme.accent)));
}

fn lens(ui: &Ui, cx: &mut Cx, response: &Response, hovered: Option<u32>) {
    if response.clicked() {
        cx.state.lens_is_pinned = hovered.is_some() && !(cx.state.lens_is_pinned && hovered == cx.attention.lens);
        cx.attention.lens = hovered;
    }
    let Some(point) = hovered.filter(|_| !cx.state.lens_is_pinned && hovered != cx.attention.lens) else { return };
    let now = ui.input(|input| input.time);
    let since = cx.state.lens_candidate.filter(|candidate| candidate.0 == point).map_or(now, |candidate| candidate.1);
    cx.state.lens_candidate = Some((point, since));
    if now - since >= LENS_DELAY {
        cx.attention.lens = hovered
    } else {
        ui.ctx().request_repaint_after_secs(LENS_DELAY as f32)
    }
}
