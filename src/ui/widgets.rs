//! Small controls that several panels share.

use std::ops::RangeInclusive;

use eframe::egui::{
    self, Align, Button, DragValue, Label, Layout, Response, RichText, Sense, Slider, SliderClamping, Ui, WidgetInfo,
    vec2,
};

use super::style;
use crate::measure::{Better, Measure};
use crate::scene::Rgba;
use crate::session::Combine;
use crate::words::brief;

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(style::bold(13.0))
}

pub fn weak(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

/// A section's title, with room for controls on its right.
pub fn section(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            controls(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(title).font(style::bold(14.0))).truncate())
            });
        })
    });
}

pub fn rule(ui: &mut Ui) {
    ui.add(egui::Separator::default().spacing(16.0));
}

pub fn primary(ui: &Ui, text: &str) -> Button<'static> {
    let theme = style::theme_of(ui);
    Button::new(strong(text).color(theme.canvas)).fill(theme.accent)
}

/// A button that looks like text until it is hovered.
pub fn quiet(ui: &mut Ui, text: impl Into<RichText>) -> Response {
    ui.add(Button::new(text.into()).frame_when_inactive(false))
}

pub fn small_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).small()).small())
}

/// A cross that closes or removes something. `name` says what.
pub fn cross(ui: &mut Ui, name: &str) -> Response {
    ui.add(Button::new("×").frame_when_inactive(false).small()).accessible_name(name).on_hover_text(name)
}

pub fn swatch(ui: &mut Ui, colour: Rgba, hollow: bool) {
    let centre = ui.allocate_exact_size(vec2(11.0, 14.0), Sense::hover()).0.center();
    if hollow {
        ui.painter().circle_stroke(centre, 4.2, (1.6, colour))
    } else {
        ui.painter().circle_filled(centre, 4.5, colour)
    };
}

/// A bar that is `share` full.
pub fn bar(ui: &mut Ui, width: f32, share: f64, colour: Rgba) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 14.0), Sense::hover());
    let track = rect.shrink2(vec2(0.0, 4.0));
    ui.painter().rect_filled(track, 2, style::theme_of(ui).raised);
    ui.painter().rect_filled(
        track.with_max_x(track.left() + width * if share > 0.0 { share.min(1.0) as f32 } else { 0.0 }),
        2,
        colour,
    );
    response
}

/// A row of options of which one is chosen. Returns the one that was clicked.
pub fn options<T: PartialEq + Clone>(ui: &mut Ui, chosen: &T, options: &[(T, &str)]) -> Option<T> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let mut clicked = None;
        let backwards = ui.layout().prefer_right_to_left();
        for index in 0..options.len() {
            let (option, text) = &options[if backwards { options.len() - 1 - index } else { index }];
            clicked = ui.selectable_label(option == chosen, *text).clicked().then(|| option.clone()).or(clicked);
        }
        clicked
    });
    row.inner
}

/// A drop-down list. An option with a reason is disabled, and says why.
pub fn drop_down<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    shown: &str,
    chosen: &T,
    options: impl IntoIterator<Item = (T, String, Option<String>)>,
) -> Option<T> {
    let list = egui::ComboBox::from_id_salt(name).width(width).truncate().selected_text(shown).show_ui(ui, |ui| {
        let mut clicked = None;
        for (option, text, reason) in options {
            let button = ui.add_enabled(reason.is_none(), Button::selectable(option == *chosen, text));
            clicked = button.on_disabled_hover_text(reason.unwrap_or_default()).clicked().then_some(option).or(clicked);
        }
        clicked
    });
    list.response.accessible_name(name);
    list.inner.flatten()
}

pub fn measure_help(ui: &mut Ui, measure: &Measure) {
    ui.label(strong(measure.name));
    ui.label(measure.about);
    ui.label(weak(if measure.better == Better::Lower {
        "Lower is better. Compare only projections of the same data."
    } else {
        "Higher is better."
    }));
}

/// Shift adds to the selection and Alt subtracts from it.
pub fn combine(ui: &Ui) -> Combine {
    match ui.input(|input| input.modifiers) {
        keys if keys.alt => Combine::Subtract,
        keys if keys.shift || keys.command => Combine::Add,
        _ => Combine::Replace,
    }
}

pub fn name_it(response: &Response, role: egui::Role, name: &str) {
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
}

/// A named slider with a field for typing its value. A double click resets it.
pub struct Parameter<'a> {
    pub name: &'a str,
    pub help: &'a str,
    pub value: f64,
    /// What the slider spans.
    pub range: RangeInclusive<f64>,
    /// What may be typed.
    pub limits: RangeInclusive<f64>,
    pub logarithmic: bool,
    pub whole: bool,
}

pub struct Adjusted {
    /// `Some(None)` asks for the default.
    pub value: Option<Option<f64>>,
    pub is_touched: bool,
}

impl<'a> Parameter<'a> {
    pub fn new(name: &'a str, help: &'a str, value: f64, range: RangeInclusive<f64>) -> Self {
        Self { name, help, value, limits: range.clone(), range, logarithmic: false, whole: false }
    }

    pub fn logarithmic(self, limits: RangeInclusive<f64>) -> Self {
        Self { logarithmic: true, limits, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Adjusted {
        let (mut value, whole) = (self.value, self.whole);
        let speed = if self.logarithmic { 0.01 * value } else { 0.002 * (self.range.end() - self.range.start()) };
        let field = ui.horizontal(|ui| {
            ui.label(self.name).on_hover_text(format!("{}\nDouble-click the slider to reset it.", self.help));
            let field = DragValue::new(&mut value)
                .range(self.limits.clone())
                .clamp_existing_to_range(false)
                .speed(speed)
                .update_while_editing(false);
            let field = field.custom_formatter(|value, _| {
                if brief(value).parse() == Ok(value) || value.to_string().len() > 7 {
                    brief(value)
                } else {
                    value.to_string()
                }
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(field.custom_parser(|text| {
                    text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
                }))
            })
            .inner
        });
        let field = field.inner.accessible_name(format!("{} value", self.name));
        let slider = ui.scope(|ui| {
            ui.add_space(-4.0);
            (ui.spacing_mut().slider_width, ui.spacing_mut().interact_size.y) = (ui.available_width(), 15.0);
            ui.visuals_mut().selection.bg_fill = style::theme_of(ui).accent.into();
            ui.add(
                Slider::new(&mut value, self.range)
                    .logarithmic(self.logarithmic)
                    .clamping(SliderClamping::Never)
                    .show_value(false),
            )
        });
        let slider = slider.inner.accessible_name(self.name);
        let is_reset = slider.contains_pointer()
            && ui.input(|input| input.pointer.button_double_clicked(egui::PointerButton::Primary));
        let value = if whole { value.round() } else { value }.clamp(*self.limits.start(), *self.limits.end());
        let changed = (slider.changed() || field.changed()) && value != self.value;
        Adjusted {
            value: if is_reset { Some(None) } else { changed.then_some(Some(value)) },
            is_touched: [slider, field].iter().any(|control| control.hovered() || control.dragged()),
        }
    }
}
