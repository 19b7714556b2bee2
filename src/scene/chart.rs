//! Charts with axes, as data that the window and the page both draw.

use super::text::{Font, LINE};
use super::{Align, Cloud, Dots, Place, Rect, Rgba, Shape, Stroke, Theme, Transform, View};
use crate::shared::Shared;
use crate::words::brief;

/// Coloured cells, row by row from the top.
pub struct Grid {
    pub size: [usize; 2],
    pub colours: Vec<Rgba>,
}

impl Grid {
    pub fn from_fn(size: [usize; 2], colour: impl Fn(usize, usize) -> Rgba) -> Self {
        Self { size, colours: (0..size[0] * size[1]).map(|cell| colour(cell % size[0], cell / size[0])).collect() }
    }
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    /// Places along it are the base-10 logarithms of the values.
    pub logarithmic: bool,
}

impl Axis {
    pub fn linear(title: impl Into<String>) -> Self {
        Self { title: title.into(), logarithmic: false }
    }

    pub fn tick_text(&self, place: f64) -> String {
        brief(if self.logarithmic { 10f64.powf(place) } else { place })
    }

    /// At most about `most` round values.
    pub fn ticks(&self, low: f64, high: f64, most: f64) -> Vec<f64> {
        let rough = (high - low) / most.max(2.0);
        let decade = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0, 10.0].map(|step| step * decade).into_iter().find(|&step| step >= rough).unwrap_or(rough);
        let step = if self.logarithmic { step.ceil() } else { step };
        (0..50)
            .map(|tick| ((low / step).ceil() + f64::from(tick)) * step)
            .take_while(|&tick| tick <= high + 1e-9 * step)
            .collect()
    }
}

#[derive(Clone)]
pub struct Series {
    pub name: String,
    pub places: Vec<Place>,
    pub colour: Rgba,
    /// A line of reference, drawn thinner than a result.
    pub is_guide: bool,
}

#[derive(Clone)]
pub struct Chart {
    pub axes: [Axis; 2],
    pub view: View,
    /// It covers the view.
    pub grid: Option<Shared<Grid>>,
    pub dots: Option<Shared<Dots>>,
    pub series: Vec<Series>,
}

impl Chart {
    pub(super) fn draw(&self, shapes: &mut Vec<Shape>, room: Rect, em: f32, theme: &Theme) {
        let (small, line) = (Font::regular(0.88 * em), Stroke { width: 0.07 * em, colour: theme.weak_text });
        let (mut x, mut y) = (room.min[0], room.min[1] + 0.6 * em);
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let name = small.fit(&series.name, room.size()[0] - 2.0 * em);
            if x > room.min[0] && x + 1.7 * em + small.width(&name) > room.max[0] {
                (x, y) = (room.min[0], y + small.size * LINE);
            }
            shapes
                .push(Shape::Line(vec![[x, y], [x + 1.2 * em, y]], Stroke { width: 0.18 * em, colour: series.colour }));
            shapes.push(Shape::text([x + 1.6 * em, y], &name, small, Align::Left, theme.text));
            x += 2.8 * em + small.width(&name);
        }
        let heights = self.axes[1].ticks(self.view.min[1], self.view.max[1], f64::from(room.size()[1] / (4.0 * em)));
        let margin =
            heights.iter().map(|&tick| small.width(&self.axes[1].tick_text(tick))).fold(0.0, f32::max) + 2.2 * em;
        let rect =
            Rect { min: [room.min[0] + margin, y + 1.1 * em], max: [room.max[0] - 1.2 * em, room.max[1] - 3.0 * em] };
        let transform = Transform { view: self.view, rect };
        shapes.extend(self.grid.clone().map(|grid| Shape::Grid(rect, grid)));
        shapes.extend(self.dots.clone().map(|dots| Shape::Cloud(Cloud::new(dots, transform, em))));
        shapes.push(Shape::Line(vec![rect.min, [rect.min[0], rect.max[1]], rect.max], line));
        for tick in heights {
            let y = transform.pixel_from_place([0.0, tick])[1];
            shapes.push(Shape::Line(vec![[rect.min[0] - 0.3 * em, y], [rect.min[0], y]], line));
            shapes.push(Shape::text(
                [rect.min[0] - 0.5 * em, y],
                self.axes[1].tick_text(tick),
                small,
                Align::Right,
                theme.text,
            ));
        }
        for tick in self.axes[0].ticks(self.view.min[0], self.view.max[0], f64::from(rect.size()[0] / (5.0 * em))) {
            let x = transform.pixel_from_place([tick, 0.0])[0];
            shapes.push(Shape::Line(vec![[x, rect.max[1]], [x, rect.max[1] + 0.3 * em]], line));
            shapes.push(Shape::text(
                [x, rect.max[1] + 1.0 * em],
                self.axes[0].tick_text(tick),
                small,
                Align::Centre,
                theme.text,
            ));
        }
        let title = |axis: usize| Font::regular(em).fit(&self.axes[axis].title, rect.size()[axis] + 2.0 * em);
        shapes.push(Shape::text(
            [rect.centre()[0], room.max[1] - 0.6 * em],
            title(0),
            Font::regular(em),
            Align::Centre,
            theme.text,
        ));
        shapes.push(Shape::text(
            [room.min[0] + 0.55 * em, rect.centre()[1]],
            title(1),
            Font::regular(em),
            Align::Upright,
            theme.text,
        ));
        for series in &self.series {
            let pixels: Vec<_> = series.places.iter().map(|&place| transform.pixel_from_place(place)).collect();
            Shape::clipped_line(
                shapes,
                &pixels,
                rect.grown(0.5),
                Stroke { width: if series.is_guide { 0.09 } else { 0.17 } * em, colour: series.colour },
            );
        }
    }
}
