//! The scene's shapes, as egui's.

use std::ops::RangeInclusive;

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Ui};
use egui_plot::{PlotBounds, PlotGeometry, PlotItem, PlotItemBase, PlotTransform};

use super::{gpu, style};
use crate::scene::{Align, Cloud, Dots, Grid, Rect, Shape, Stroke, Transform, View};
use crate::shared::Shared;

impl From<Rect> for egui::Rect {
    fn from(rect: Rect) -> Self {
        Self::from_min_max(rect.min.into(), rect.max.into())
    }
}

impl From<egui::Rect> for Rect {
    fn from(rect: egui::Rect) -> Self {
        Self { min: rect.min.into(), max: rect.max.into() }
    }
}

impl From<Stroke> for egui::Stroke {
    fn from(stroke: Stroke) -> Self {
        Self::new(stroke.width, stroke.colour)
    }
}

impl From<View> for PlotBounds {
    fn from(view: View) -> Self {
        Self::from_min_max(view.min, view.max)
    }
}

impl From<&PlotTransform> for Transform {
    fn from(transform: &PlotTransform) -> Self {
        Self {
            view: View { min: transform.bounds().min(), max: transform.bounds().max() },
            rect: (*transform.frame()).into(),
        }
    }
}

pub fn paint(painter: &Painter, shapes: Vec<Shape>) {
    let positions = |pixels: Vec<[f32; 2]>| pixels.into_iter().map(Pos2::from).collect::<Vec<_>>();
    for shape in shapes {
        match shape {
            Shape::Cloud(cloud) => painter.add(gpu::shape(cloud, 1.0)),
            Shape::Grid(rect, grid) => painter.add(cells(rect.into(), &grid)),
            Shape::Line(pixels, stroke) => painter.line(positions(pixels), egui::Stroke::from(stroke)),
            Shape::Polygon(pixels, fill) => {
                painter.add(egui::Shape::convex_polygon(positions(pixels), fill, egui::Stroke::NONE))
            }
            Shape::Circle { centre, radius, fill, stroke } => {
                painter.circle(centre.into(), radius - stroke.width / 2.0, fill, stroke)
            }
            Shape::Box { rect, corner, fill, stroke } => {
                painter.rect(rect.into(), corner, fill, stroke, egui::StrokeKind::Middle)
            }
            Shape::Text(text) => {
                let font =
                    if text.font.bold { style::bold(text.font.size) } else { FontId::proportional(text.font.size) };
                let galley = painter.layout_no_wrap(text.text, font, text.colour.into());
                let (anchor, angle) = match text.align {
                    Align::Left => (Align2::LEFT_CENTER, 0.0),
                    Align::Centre => (Align2::CENTER_CENTER, 0.0),
                    Align::Right => (Align2::RIGHT_CENTER, 0.0),
                    Align::Upright => (Align2::CENTER_CENTER, -std::f32::consts::FRAC_PI_2),
                };
                let corner = anchor.anchor_size(text.at.into(), galley.size()).min;
                painter.add(
                    egui::epaint::TextShape::new(corner, galley, Color32::PLACEHOLDER)
                        .with_angle_and_anchor(angle, anchor),
                )
            }
        };
    }
}

pub fn cells(rect: egui::Rect, grid: &Grid) -> egui::Shape {
    let (mut mesh, [columns, rows]) = (egui::Mesh::default(), grid.size);
    let corner =
        |column: usize, row: usize| rect.lerp_inside([column as f32 / columns as f32, row as f32 / rows as f32]);
    for (cell, &colour) in grid.colours.iter().enumerate().filter(|(_, colour)| colour.0[3] > 0) {
        mesh.add_colored_rect(
            egui::Rect::from_min_max(
                corner(cell % columns, cell / columns),
                corner(cell % columns + 1, cell / columns + 1),
            ),
            colour.into(),
        );
    }
    mesh.into()
}

/// The dots, or the grid, of an egui_plot plot.
pub struct Backdrop {
    base: PlotItemBase,
    dots: Option<Shared<Dots>>,
    grid: Option<(Shared<Grid>, View)>,
    fade: f32,
}

impl Backdrop {
    pub fn new(dots: Option<Shared<Dots>>, grid: Option<(Shared<Grid>, View)>, fade: f32) -> Self {
        Self { base: PlotItemBase::new(String::new()), dots, grid, fade }
    }
}

impl PlotItem for Backdrop {
    fn shapes(&self, _: &Ui, transform: &PlotTransform, shapes: &mut Vec<egui::Shape>) {
        let transform = Transform::from(transform);
        let corners = |view: &View| {
            egui::Rect::from_two_pos(
                transform.pixel_from_place(view.min).into(),
                transform.pixel_from_place(view.max).into(),
            )
        };
        shapes.extend(self.grid.iter().map(|(grid, view)| cells(corners(view), grid)));
        shapes.extend(self.dots.clone().map(|dots| gpu::shape(Cloud::new(dots, transform, style::EM), self.fade)));
    }

    fn initialize(&mut self, _: RangeInclusive<f64>) {}

    fn color(&self) -> Color32 {
        Color32::TRANSPARENT
    }

    fn geometry(&self) -> PlotGeometry<'_> {
        PlotGeometry::None
    }

    fn bounds(&self) -> PlotBounds {
        PlotBounds::NOTHING
    }

    fn base(&self) -> &PlotItemBase {
        &self.base
    }

    fn base_mut(&mut self) -> &mut PlotItemBase {
        &mut self.base
    }
}
