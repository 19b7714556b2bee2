//! The legend under the plot: a histogram whose range can be dragged, or the classes.

use eframe::egui::{self, Align2, Button, CursorIcon, FontId, Label, Rect, RichText, Sense, Ui, pos2, vec2};

use super::painter::cells;
use super::state::Cx;
use super::widgets::{self, combine, name_it, strong, weak};
use crate::data::Labels;
use crate::measure::PerPoint;
use crate::scene::{Grid, Key, Legend, Paint, Scale};
use crate::session::{Edit, Painted, RangeChoice};
use crate::words::{brief, count, shortened};

pub const HEIGHT: f32 = 84.0;
const MOST_CHIPS: usize = 600;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let panes = cx.session.panes();
    let active = panes.iter().rfind(|painted| painted.projection == *cx.session.active()).or(panes.last());
    let shown: Vec<&Painted> = if cx.session.document.colourings().count() > 1 {
        panes.iter().collect()
    } else {
        active.into_iter().collect()
    };
    ui.columns(shown.len().max(1), |columns| {
        for (index, (ui, painted)) in columns.iter_mut().zip(shown).enumerate() {
            ui.push_id(index, |ui| legend(ui, cx, painted, index == 0));
        }
    });
}

fn legend(ui: &mut Ui, cx: &mut Cx, painted: &Painted, is_main: bool) {
    let legend = &painted.legend;
    let is_own = is_main && cx.attention.lens.is_none();
    ui.horizontal_top(|ui| {
        match &legend.key {
            Key::Classes(labels) => return classes(ui, cx, labels),
            Key::Scale(scale) => histogram(ui, cx, painted, scale, is_own),
            Key::TwoWay(most) => two_way(ui, cx, *most),
            Key::None => {}
        }
        ui.add_space(8.0);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.add(Label::new(strong(&legend.title)).truncate());
            let (urgent, notes): (Vec<&str>, Vec<&str>) =
                legend.notes.iter().map(String::as_str).partition(|note| Legend::is_caveat(note));
            if !urgent.is_empty() {
                ui.add(Label::new(RichText::new(urgent.join(" · ")).small().color(cx.theme.warning)).truncate());
            }
            let mut text = egui::text::LayoutJob::simple(
                notes.join(" · "),
                FontId::proportional(11.5),
                cx.theme.weak_text.into(),
                ui.available_width(),
            );
            text.wrap.max_rows = 2 - usize::from(!urgent.is_empty());
            ui.label(text);
            if is_own && matches!(legend.key, Key::Scale(_)) {
                ui.horizontal(|ui| switches(ui, cx, painted));
            }
        });
    });
}

fn switches(ui: &mut Ui, cx: &mut Cx, painted: &Painted) {
    let (document, measure) = (&cx.session.document, painted.colouring.measure());
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding) = (16.0, vec2(6.0, 1.0));
    if measure.is_some_and(|measure| measure.has_scale) && painted.colouring != crate::session::Colouring::Sigma {
        widgets::options(ui, &document.fitted, &[(true, "Fitted scale"), (false, "As given")])
            .into_iter()
            .for_each(|fitted| cx.act(Edit::Fitted(fitted)));
    }
    if measure
        .is_some_and(|measure| measure.per_point == PerPoint::Mean && measure.range.iter().all(|end| end.is_finite()))
    {
        let ranges = [(RangeChoice::Fitted, "Range shown"), (RangeChoice::Own, "Full range")];
        widgets::options(ui, &document.range, &ranges).into_iter().for_each(|range| cx.act(Edit::Range(range)));
    } else if document.range != RangeChoice::Fitted && ui.button("Reset range").clicked() {
        cx.act(Edit::Range(RangeChoice::Fitted));
    }
}

fn histogram(ui: &mut Ui, cx: &mut Cx, painted: &Painted, scale: &Scale, is_adjustable: bool) {
    let (whole, _) =
        ui.allocate_exact_size(vec2((0.48 * ui.available_width()).min(320.0), HEIGHT - 14.0), Sense::hover());
    let whole = whole.shrink2(vec2(5.0, 0.0));
    let (bars, ramp) = (
        whole.with_max_y(whole.top() + 38.0),
        Rect::from_x_y_ranges(whole.x_range(), whole.top() + 41.0..=whole.top() + 50.0),
    );
    let span = scale.axis[1] - scale.axis[0];
    let x_of = |value: f64| whole.left() + whole.width() * ((value - scale.axis[0]) / span).clamp(0.0, 1.0) as f32;
    let value_at = |x: f32| scale.axis[0] + span * f64::from(((x - whole.left()) / whole.width()).clamp(0.0, 1.0));
    let theme = cx.theme;
    let colour_at = |share: f32| {
        theme.ramp(
            scale.ramp,
            ((scale.axis[0] + span * f64::from(share) - scale.range[0]) / (scale.range[1] - scale.range[0]))
                .clamp(0.0, 1.0) as f32,
        )
    };

    let (tallest, bins) = (scale.histogram.iter().copied().fold(1.0, f32::max), scale.histogram.len() as f32);
    for (bin, count) in scale.histogram.iter().enumerate().filter(|bin| *bin.1 > 0.0) {
        // Square roots, so that the thin tail of bad points can be seen.
        let top = bars.lerp_inside([bin as f32 / bins, 1.0 - (count / tallest).sqrt().max(0.04)]);
        ui.painter().rect_filled(
            Rect::from_min_max(top, pos2(top.x + bars.width() / bins - 1.0, bars.bottom())),
            0,
            colour_at((bin as f32 + 0.5) / bins),
        );
    }
    ui.painter().add(cells(ramp, &Grid::from_fn([96, 1], |step, _| colour_at(step as f32 / 95.0))));
    for (end, align, x) in [(0, Align2::LEFT_TOP, whole.left()), (1, Align2::RIGHT_TOP, whole.right())] {
        let mut words = [scale.end_value(end), scale.ends[end].clone()];
        words.rotate_left(end);
        ui.painter().text(
            pos2(x, ramp.bottom() + 5.0),
            align,
            words.join("  ").trim(),
            FontId::proportional(11.5),
            theme.text.into(),
        );
    }

    let brush = ui
        .interact(bars, ui.scope_id().with("brush"), Sense::drag())
        .on_hover_cursor(CursorIcon::Crosshair)
        .on_hover_text("Drag across the histogram to select those points");
    name_it(&brush, egui::Role::Canvas, "Histogram");
    let origin = ui.input(|input| input.pointer.press_origin()).filter(|_| brush.dragged());
    if let (Some((from, to)), Paint::Values { values, .. }) = (origin.zip(brush.interact_pointer_pos()), &painted.paint)
    {
        let (left, right) = (from.x.min(to.x).max(bars.left()), from.x.max(to.x).min(bars.right()));
        ui.painter().rect_filled(Rect::from_x_y_ranges(left..=right, bars.y_range()), 0, theme.accent.faded(0.25));
        // The end bars hold everything beyond them.
        let range = if left <= bars.left() + 2.0 { f64::MIN } else { value_at(left) }
            ..=if right >= bars.right() - 2.0 { f64::MAX } else { value_at(right) };
        if brush.drag_delta().x != 0.0 {
            cx.act(Edit::Select(
                (0..).zip(values.iter()).filter(|entry| range.contains(entry.1)).map(|entry| entry.0).collect(),
                combine(ui),
            ));
        }
    }
    for end in (0..2).filter(|_| is_adjustable) {
        let grip = Rect::from_center_size(pos2(x_of(scale.range[end]), ramp.center().y), vec2(6.0, 17.0));
        let handle = ui
            .interact(grip.expand(4.0), ui.scope_id().with(end), Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        name_it(&handle, egui::Role::Slider, ["Low end of the colour range", "High end of the colour range"][end]);
        ui.painter().rect(grip, 3, theme.text, (1.0, theme.canvas), egui::StrokeKind::Outside);
        if handle.double_clicked() {
            cx.act(Edit::Range(RangeChoice::Fitted));
        } else if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            let (mut range, least) = (scale.range, 0.01 * span);
            range[end] = if end == 0 {
                value_at(pointer.x).min(range[1] - least)
            } else {
                value_at(pointer.x).max(range[0] + least)
            };
            cx.act(Edit::Range(RangeChoice::Manual(range)));
        }
        handle.on_hover_text("Drag to change the colour range. Double-click to reset it.");
    }
}

fn two_way(ui: &mut Ui, cx: &Cx, most: [f64; 2]) {
    let (square, _) = ui.allocate_exact_size(vec2(66.0, 66.0), Sense::hover());
    ui.painter().add(cells(square, &cx.theme.two_way_grid()));
    ui.vertical(|ui| {
        ui.label(
            RichText::new(format!("↑ false neighbours, 0 to ≥ {}", brief(most[1])))
                .small()
                .color(cx.theme.false_neighbour),
        );
        ui.label(weak("the far corner is both"));
        ui.label(
            RichText::new(format!("→ missing neighbours, 0 to ≥ {}", brief(most[0]))).small().color(cx.theme.missing),
        );
    });
}

fn classes(ui: &mut Ui, cx: &mut Cx, labels: &Labels) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding, ui.spacing_mut().interact_size.y) =
            (vec2(2.0, 2.0), vec2(5.0, 2.0), 20.0);
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Min).with_main_wrap(true), |ui| {
            ui.add(Button::new(strong(shortened(labels.name(), 30))).frame_when_inactive(false).sense(Sense::hover()));
            for (class, (colour, name, points)) in Legend::entries(labels, &cx.theme).enumerate().take(MOST_CHIPS) {
                let chip = Button::new((RichText::new("●").color(colour), shortened(name, 32), weak(count(points))))
                    .frame_when_inactive(false)
                    .wrap_mode(egui::TextWrapMode::Extend);
                if ui
                    .add(chip)
                    .accessible_name(format!("Class {name}"))
                    .on_hover_text("Click to select. Shift adds, Alt subtracts.")
                    .clicked()
                {
                    cx.act(Edit::Select(labels.members(class), combine(ui)));
                }
            }
            if labels.classes().len() > MOST_CHIPS {
                ui.label(weak(format!(
                    "and {} more; use Find to reach them",
                    count(labels.classes().len() - MOST_CHIPS)
                )));
            }
        });
    });
}
