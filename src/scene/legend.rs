//! What the colours mean, and how that is set on a page.

use super::text::{Font, LINE};
use super::{Align, Grid, Ramp, Rect, Rgba, Shape, Stroke, Theme};
use crate::data::Labels;
use crate::shared::Shared;
use crate::words::{brief, count};

const BINS: usize = 56;

#[derive(Clone, PartialEq)]
pub struct Legend {
    pub title: String,
    /// What the values are and how the range was chosen, a phrase each.
    pub notes: Vec<String>,
    pub key: Key,
}

#[derive(Clone, PartialEq)]
pub enum Key {
    None,
    Classes(Shared<Labels>),
    Scale(Scale),
    /// The most missing-neighbour and false-neighbour cost that the map tells apart.
    TwoWay([f64; 2]),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Scale {
    pub ramp: Ramp,
    pub range: [f64; 2],
    /// The words for the low and the high end.
    pub ends: [String; 2],
    /// Whether values lie beyond each end.
    pub saturated: [bool; 2],
    /// The span of the histogram, which does not move with the range.
    pub axis: [f64; 2],
    pub histogram: Vec<f32>,
}

impl Scale {
    /// `sample` is some of the values, none of them NaN.
    pub fn new(ramp: Ramp, range: [f64; 2], axis: [f64; 2], ends: [String; 2], sample: &[f64]) -> Self {
        let mut histogram = vec![0.0; BINS];
        sample.iter().for_each(|value| {
            histogram[(((value - axis[0]) / (axis[1] - axis[0]) * BINS as f64) as usize).min(BINS - 1)] += 1.0
        });
        let saturated = [sample.iter().any(|&value| value < range[0]), sample.iter().any(|&value| value > range[1])];
        Self { ramp, range, ends, saturated, axis, histogram }
    }

    pub fn end_value(&self, end: usize) -> String {
        let narrow = self.range[1] - self.range[0] < 0.02 * self.range[1].abs();
        let value = if narrow { crate::words::significant(self.range[end], 5) } else { brief(self.range[end]) };
        format!("{}{value}", if self.saturated[end] { ["≤ ", "≥ "][end] } else { "" })
    }
}

impl Theme {
    pub fn two_way_grid(&self) -> Grid {
        Grid::from_fn([24, 24], |column, row| self.two_way(column as f32 / 23.0, 1.0 - row as f32 / 23.0))
    }
}

impl Legend {
    /// Whether a note warns that the colours are not the final ones.
    pub fn is_caveat(note: &str) -> bool {
        ["provisional", "rough", "out of date", "undefined"].iter().any(|start| note.starts_with(start))
    }

    /// Each class's colour, name and size. Missing labels come last.
    pub fn entries<'a>(
        labels: &'a Labels,
        theme: &Theme,
    ) -> impl Iterator<Item = (Rgba, &'a str, usize)> + Clone + use<'a> {
        let classes = labels
            .classes()
            .iter()
            .enumerate()
            .map(|(class, name)| (labels.colour(class), name.as_str(), labels.counts()[class]));
        classes.chain((labels.missing() > 0).then_some((theme.neutral, "no label", labels.missing())))
    }

    /// Sets the legend from the top left of `room`, as wide as it needs. Returns its shapes and its size.
    pub(super) fn set(&self, room: Rect, em: f32, theme: &Theme) -> (Vec<Shape>, [f32; 2]) {
        let (mut shapes, [left, top], [most_width, most_height]) = (Vec::new(), room.min, room.size());
        let (small, is_wide) = (Font::regular(0.88 * em), most_width > most_height);
        let text_width = if is_wide { most_width } else { most_width.min(11.5 * em) };
        let mut y =
            top + Shape::paragraph(
                &mut shapes,
                room.min,
                Font::bold(em).wrap(&self.title, text_width, 2),
                Font::bold(em),
                theme.text,
            ) + 0.35 * em;
        let mut width = if is_wide { most_width } else { Font::bold(em).width(&self.title).min(text_width) };
        match &self.key {
            Key::None => return (Vec::new(), [0.0; 2]),
            Key::Classes(labels) => {
                let size = set_classes(&mut shapes, labels, Rect { min: [left, y], max: room.max }, is_wide, em, theme);
                (width, y) = (width.max(size[0]), y + size[1]);
            }
            Key::Scale(scale) => {
                let bar = Rect::at([left, y], [text_width.min(if is_wide { 18.0 } else { 11.5 } * em), 0.8 * em]);
                shapes.push(Shape::Grid(
                    bar,
                    Shared::new(Grid::from_fn([128, 1], |step, _| theme.ramp(scale.ramp, step as f32 / 127.0))),
                ));
                let half = bar.size()[0] / 2.0 - 0.2 * em;
                for (end, x, align) in [(0, bar.min[0], Align::Left), (1, bar.max[0], Align::Right)] {
                    shapes.push(Shape::text(
                        [x, bar.max[1] + 0.75 * em],
                        small.fit(&scale.end_value(end), half),
                        small,
                        align,
                        theme.text,
                    ));
                    shapes.push(Shape::text(
                        [x, bar.max[1] + 1.85 * em],
                        small.fit(&scale.ends[end], half),
                        small,
                        align,
                        theme.weak_text,
                    ));
                }
                (width, y) =
                    (width.max(bar.size()[0]), bar.max[1] + if scale.ends[0].is_empty() { 1.6 } else { 2.7 } * em);
            }
            Key::TwoWay(most) => {
                let square = Rect::at([left + 1.4 * em, y], [if is_wide { 4.5 } else { 6.5 } * em; 2]);
                shapes.push(Shape::Grid(square, Shared::new(theme.two_way_grid())));
                shapes.push(Shape::text(
                    [square.centre()[0], square.max[1] + 0.8 * em],
                    "missing →",
                    small,
                    Align::Centre,
                    theme.text,
                ));
                shapes.push(Shape::text(
                    [left + 0.55 * em, square.centre()[1]],
                    "false →",
                    small,
                    Align::Upright,
                    theme.text,
                ));
                let ranges = format!("missing 0 to {}, false 0 to {}", brief(most[0]), brief(most[1]));
                y = square.max[1] + 1.6 * em;
                y += Shape::paragraph(
                    &mut shapes,
                    [left, y],
                    small.wrap(&ranges, text_width, 2),
                    small,
                    theme.weak_text,
                );
                width = width.max(text_width);
            }
        }
        let notes = if is_wide { vec![self.notes.join("; ")] } else { self.notes.clone() };
        for note in notes {
            let lines = small.wrap(&note, width.max(text_width), 4);
            if !lines.is_empty() && y + lines.len() as f32 * small.size * LINE <= room.max[1] {
                width = width.max(text_width);
                y += Shape::paragraph(&mut shapes, [left, y], lines, small, theme.weak_text) + 0.25 * em;
            }
        }
        (shapes, [width, y - top])
    }
}

/// Columns of classes, in type as large as lets them all fit. If none does, the largest classes are listed.
fn set_classes(
    shapes: &mut Vec<Shape>,
    labels: &Labels,
    room: Rect,
    is_wide: bool,
    em: f32,
    theme: &Theme,
) -> [f32; 2] {
    let mut entries: Vec<_> = Legend::entries(labels, theme).collect();
    let plan = |font: Font| {
        let longest =
            entries.iter().take(400).map(|entry| font.width(&crate::words::shortened(entry.1, 60))).fold(0.0, f32::max);
        let rows = ((room.size()[1] / (font.size * LINE)) as usize).max(1);
        let natural = longest.min(16.0 * font.size) + 2.2 * font.size;
        let needed = entries.len().div_ceil(rows);
        // Names are cut before classes are dropped, but not to less than a few letters.
        let column = natural.min(room.size()[0] / needed as f32).max(natural.min(8.0 * font.size)).min(room.size()[0]);
        (font, rows, ((room.size()[0] / column + 0.01) as usize).max(1), column, column >= natural)
    };
    let plans = [0.92, 0.82, 0.72].map(|size| plan(Font::regular(size * em)));
    let (font, rows, columns, column, _) =
        plans.into_iter().find(|plan| plan.4 && plan.1 * plan.2 >= entries.len()).unwrap_or(plans[2]);
    let mut left_out = 0;
    if entries.len() > rows * columns {
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.2));
        left_out = entries.len() - (rows * columns - 1);
        entries.truncate(rows * columns - 1);
    }
    let listed = entries.len() + usize::from(left_out > 0);
    let rows = listed.div_ceil(if is_wide { columns } else { listed.div_ceil(rows) }).max(1);
    let at = |place: usize| {
        [room.min[0] + (place / rows) as f32 * column, room.min[1] + ((place % rows) as f32 + 0.5) * font.size * LINE]
    };
    for (place, (colour, name, _)) in entries.iter().enumerate() {
        let [x, y] = at(place);
        shapes.push(Shape::Circle {
            centre: [x + 0.4 * font.size, y],
            radius: 0.36 * font.size,
            fill: *colour,
            stroke: Stroke::default(),
        });
        shapes.push(Shape::text(
            [x + 1.2 * font.size, y],
            font.fit(name, column - 1.7 * font.size),
            font,
            Align::Left,
            theme.text,
        ));
    }
    if left_out > 0 {
        shapes.push(Shape::text(
            at(entries.len()),
            font.fit(&format!("+{}", count(left_out)), column),
            font,
            Align::Left,
            theme.weak_text,
        ));
    }
    [listed.div_ceil(rows) as f32 * column, rows as f32 * font.size * LINE]
}
