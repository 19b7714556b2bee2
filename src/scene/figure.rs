//! A figure, and its layout on a page.

use super::text::{Font, LINE};
use super::{Align, Chart, Cloud, Dots, Key, Legend, Mark, Overlay, Place, Rect, Rgba, Shape, Theme, Transform, View};
use crate::shared::Shared;

/// One projection under one colouring.
#[derive(Clone)]
pub struct Pane {
    pub title: String,
    /// Its scores.
    pub caption: String,
    pub dots: Shared<Dots>,
    pub view: View,
    pub marks: Vec<Mark>,
}

impl Pane {
    pub fn overlay(&self, transform: Transform, em: f32, theme: Theme) -> Overlay {
        let (places, count) = (&self.dots.places, self.dots.dots.len());
        let sample: Vec<Place> =
            (0..count as u32).step_by(count.div_ceil(800)).map(|point| places.place(point)).collect();
        Overlay::new(&self.marks, &sample, transform, em, theme)
    }
}

#[derive(Clone, Default)]
pub struct Figure {
    pub title: String,
    pub panes: Vec<Pane>,
    /// Drawn in place of panes.
    pub chart: Option<Chart>,
    pub legends: Vec<Legend>,
    /// A paragraph for each numbered callout.
    pub key: Vec<String>,
    /// The parameters, and whatever else a reader must know.
    pub footnotes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sheet {
    pub size: [u32; 2],
    pub dpi: f32,
    /// The size of ordinary text, in pixels.
    pub em: f32,
    pub theme: Theme,
    pub transparent: bool,
}

pub struct Page {
    pub sheet: Sheet,
    pub shapes: Vec<Shape>,
}

impl Page {
    pub fn background(&self) -> Rgba {
        if self.sheet.transparent { Rgba::default() } else { self.sheet.theme.canvas }
    }
}

impl Figure {
    pub fn laid_out(&self, sheet: Sheet) -> Page {
        let (theme, size, mut shapes) = (sheet.theme, sheet.size.map(|side| side as f32), Vec::new());
        // Type that is too large for the page would leave the plot no room.
        let em = sheet.em.min(size[0].min(size[1]) / 20.0);
        let mut room = Rect::at([0.0; 2], size).grown(-0.9 * em);
        let (width, heading, small) = (room.size()[0], Font::bold(1.25 * em), Font::regular(0.88 * em));
        if !self.title.trim().is_empty() {
            room.min[1] +=
                Shape::paragraph(&mut shapes, room.min, heading.wrap(&self.title, width, 2), heading, theme.text)
                    + 0.4 * em;
        }

        let paragraphs = self
            .key
            .iter()
            .map(|text| (text, theme.text))
            .chain(self.footnotes.iter().map(|text| (text, theme.weak_text)));
        let most_lines = (0.32 * room.size()[1] / (small.size * LINE)) as usize;
        let each = (most_lines / paragraphs.clone().count().max(1)).clamp(1, 4);
        let mut paragraphs: Vec<(Vec<String>, Rgba)> =
            paragraphs.map(|(text, colour)| (small.wrap(text, width, each), colour)).collect();
        paragraphs.drain(most_lines.saturating_sub(self.footnotes.len()).min(self.key.len())..self.key.len());
        let mut y = room.max[1]
            - paragraphs.iter().map(|paragraph| paragraph.0.len()).sum::<usize>() as f32 * small.size * LINE;
        room.max[1] = y - if paragraphs.is_empty() { 0.0 } else { 0.5 * em };
        for (lines, colour) in paragraphs {
            y += Shape::paragraph(&mut shapes, [room.min[0], y], lines, small, colour);
        }

        room = self.set_legends(&mut shapes, room, em, &theme);
        if let Some(chart) = &self.chart {
            chart.draw(&mut shapes, room, em, &theme);
        }
        let cells = room.grid(self.panes.len(), 1.2 * em);
        let captions: Vec<Vec<String>> = self
            .panes
            .iter()
            .zip(&cells)
            .map(|(pane, cell)| {
                small.wrap(&pane.caption, cell.size()[0], (cell.size()[1] / (4.0 * em)).clamp(1.0, 4.0) as usize)
            })
            .collect();
        let caption_height = captions.iter().map(Vec::len).max().unwrap_or(0) as f32 * small.size * LINE;
        for (((pane, mut cell), caption), letter) in self.panes.iter().zip(cells).zip(captions).zip('a'..) {
            if self.panes.len() > 1 {
                let (y, font) = (cell.min[1] + 0.65 * em, Font::regular(em));
                shapes.push(Shape::text([cell.min[0], y], letter, Font::bold(1.15 * em), Align::Left, theme.text));
                shapes.push(Shape::text(
                    [cell.min[0] + 1.3 * em, y],
                    font.fit(&pane.title, cell.size()[0] - 1.3 * em),
                    font,
                    Align::Left,
                    theme.text,
                ));
                cell.min[1] += 1.5 * em;
            }
            cell.max[1] -= caption_height;
            Shape::paragraph(&mut shapes, [cell.min[0], cell.max[1]], caption, small, theme.text);
            cell.max[1] = (cell.max[1] - 0.3 * em).max(cell.min[1] + 1.0);
            let transform = Transform::fitting(pane.view, cell);
            shapes.push(Shape::Cloud(Cloud::new(pane.dots.clone(), transform, em)));
            shapes.extend(pane.overlay(transform, em, theme).shapes);
        }
        Page { sheet, shapes }
    }

    /// Legends go beside the plot on a wide page and under it on a narrow one. Returns the room that is left.
    fn set_legends(&self, shapes: &mut Vec<Shape>, mut room: Rect, em: f32, theme: &Theme) -> Rect {
        let legends: Vec<&Legend> = self.legends.iter().filter(|legend| legend.key != Key::None).collect();
        let ([width, height], count) = (room.size(), legends.len() as f32);
        if legends.is_empty() {
            return room;
        }
        let beside = width > 38.0 * em && width > 1.05 * height && self.panes.len() != 3;
        let slot = if beside {
            [(0.36 * width).min(0.99 * height / count - em), height / count - em]
        } else {
            [(width - em * (count - 1.0)) / count, (0.34 * height).min(0.9 * width / count)]
        };
        let sizes: Vec<[f32; 2]> =
            legends.iter().map(|legend| legend.set(Rect::at([0.0; 2], slot), em, theme).1).collect();
        let thickness = sizes.iter().map(|size| size[usize::from(!beside)]).fold(0.0, f32::max);
        let mut corner = if beside {
            [room.max[0] - thickness, room.min[1] + 0.3 * em]
        } else {
            [room.min[0], room.max[1] - thickness]
        };
        for (legend, size) in legends.into_iter().zip(sizes) {
            shapes.extend(legend.set(Rect::at(corner, slot), em, theme).0);
            corner = if beside { [corner[0], corner[1] + size[1] + em] } else { [corner[0] + slot[0] + em, corner[1]] };
        }
        room.max[usize::from(!beside)] -= thickness + if beside { 1.2 } else { 0.6 } * em;
        room
    }
}
