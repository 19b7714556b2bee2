//! What is drawn over the points, anchored to places so that it follows zoom and export.

use super::text::{Font, LINE};
use super::{Align, Pixel, Place, Rect, Rgba, Shape, Stroke, Theme, Transform};

#[derive(Clone)]
pub enum Mark {
    /// Curves that bend towards the links like them, so that many read as one.
    Bundle {
        links: Vec<[Place; 2]>,
        colour: Rgba,
    },
    /// Straight lines, fainter the more there are.
    Links {
        links: Vec<[Place; 2]>,
        colour: Rgba,
    },
    Rings {
        places: Vec<Place>,
        colour: Rgba,
    },
    /// A rounded line around a convex hull.
    Outline {
        hull: Vec<Place>,
        colour: Rgba,
    },
    Arrow {
        from: Place,
        to: Place,
    },
    /// A circle with a radius in the projection's units.
    Radius {
        centre: Place,
        radius: f64,
    },
    Label(Label),
}

#[derive(Clone)]
pub struct Label {
    /// Tells its owner which label was hit.
    pub id: usize,
    pub anchor: Place,
    pub text: String,
    pub kind: LabelKind,
    /// From the anchor to the label's centre, in ems. `None` finds a free spot.
    pub offset: Option<[f32; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelKind {
    /// Sits on its anchor if it can.
    Note,
    /// A class's name. It is left out if there is no room near its anchor.
    Name(Rgba),
    /// Stands off, with a line to its anchor, and may have a number.
    Callout(Option<usize>),
}

pub struct Overlay {
    pub shapes: Vec<Shape>,
    /// Where each label ended up, with its id and its anchor.
    pub labels: Vec<(usize, Rect, Pixel)>,
    transform: Transform,
    em: f32,
    theme: Theme,
}

impl Overlay {
    /// `points` is a sample of the drawn points, which labels try not to cover.
    pub fn new(marks: &[Mark], points: &[Place], transform: Transform, em: f32, theme: Theme) -> Self {
        let mut overlay = Self { shapes: Vec::new(), labels: Vec::new(), transform, em, theme };
        let mut labels: Vec<&Label> = Vec::new();
        for mark in marks {
            match mark {
                Mark::Bundle { links, colour } => overlay.links(links, *colour, true),
                Mark::Links { links, colour } => overlay.links(links, *colour, false),
                Mark::Rings { places, colour } => overlay.rings(places, *colour),
                Mark::Outline { hull, colour } => overlay.outline(hull, *colour),
                Mark::Arrow { from, to } => {
                    overlay.arrow(transform.pixel_from_place(*from), transform.pixel_from_place(*to))
                }
                Mark::Radius { centre, radius } => {
                    let circle = around(
                        transform.pixel_from_place(*centre),
                        (radius * transform.scale()[0]).min(1e6) as f32,
                        96,
                    );
                    overlay.line(&circle.collect::<Vec<_>>(), 0.12, theme.text);
                }
                Mark::Label(label) => labels.push(label),
            }
        }
        // Labels that the user placed come first, and names give way to all others.
        labels.sort_by_key(|label| (label.offset.is_none(), matches!(label.kind, LabelKind::Name(_))));
        let points: Vec<Pixel> = if labels.is_empty() {
            Vec::new()
        } else {
            points.iter().map(|&place| transform.pixel_from_place(place)).collect()
        };
        let boxes: Vec<Vec<Shape>> = labels.into_iter().filter_map(|label| overlay.label(label, &points)).collect();
        overlay.shapes.extend(boxes.into_iter().flatten());
        overlay
    }

    fn line(&mut self, pixels: &[Pixel], ems: f32, colour: Rgba) {
        Shape::clipped_line(&mut self.shapes, pixels, self.transform.rect, Stroke { width: ems * self.em, colour });
    }

    fn links(&mut self, links: &[[Place; 2]], colour: Rgba, bundled: bool) {
        let links: Vec<[Pixel; 2]> =
            links.iter().map(|link| link.map(|end| self.transform.pixel_from_place(end))).collect();
        let colour = colour.faded((if bundled { 2.3 } else { 3.6 } / (links.len() as f32).sqrt()).clamp(0.09, 0.8));
        let apart = |a: Pixel, b: Pixel| (a[0] - b[0]).hypot(a[1] - b[1]);
        for &[from, to] in &links {
            if !bundled {
                self.line(&[from, to], 0.065, colour);
                continue;
            }
            let reach = 0.4 * apart(from, to);
            let alike = || links.iter().filter(|other| apart(other[0], from) <= reach && apart(other[1], to) <= reach);
            let size = alike().count().max(1) as f32;
            let [start, end] =
                [0, 1].map(|end| [0, 1].map(|axis| alike().map(|other| other[end][axis]).sum::<f32>() / size));
            // A slight bow keeps a bundle off the points that lie between its ends.
            let control = |along: f32| {
                [
                    start[0] + along * (end[0] - start[0]) + 0.12 * (end[1] - start[1]),
                    start[1] + along * (end[1] - start[1]) - 0.12 * (end[0] - start[0]),
                ]
            };
            let (first, second) = (control(0.3), control(0.7));
            let at = |step: usize| {
                let (t, u) = (step as f32 / 14.0, 1.0 - step as f32 / 14.0);
                [0, 1].map(|axis| {
                    u * u * u * from[axis] + 3.0 * u * t * (u * first[axis] + t * second[axis]) + t * t * t * to[axis]
                })
            };
            self.line(&(0..=14).map(at).collect::<Vec<_>>(), 0.065, colour);
        }
    }

    fn rings(&mut self, places: &[Place], colour: Rgba) {
        let (radius, stroke) = (0.34 * self.em, Stroke { width: 0.1 * self.em, colour });
        let centres = places
            .iter()
            .map(|&place| self.transform.pixel_from_place(place))
            .filter(|&centre| self.transform.rect.contains(centre));
        self.shapes.extend(centres.map(|centre| Shape::Circle { centre, radius, fill: Rgba::default(), stroke }));
    }

    fn outline(&mut self, hull: &[Place], colour: Rgba) {
        let padded = hull.iter().flat_map(|&place| around(self.transform.pixel_from_place(place), 0.6 * self.em, 20));
        let mut outline: Vec<Pixel> = super::hull(padded.map(|pixel| pixel.map(f64::from)).collect())
            .into_iter()
            .map(|corner| corner.map(|value| value as f32))
            .collect();
        outline.extend(outline.first().copied());
        self.line(&outline, 0.11, colour);
    }

    fn arrow(&mut self, from: Pixel, to: Pixel) {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]).max(1e-3);
        let [x, y] = [0, 1].map(|axis| (to[axis] - from[axis]) / length * self.em);
        let base = [to[0] - 0.8 * x, to[1] - 0.8 * y];
        self.line(&[from, base], 0.13, self.theme.text);
        if self.transform.rect.contains(to) {
            self.shapes.push(Shape::Polygon(
                vec![to, [base[0] - 0.32 * y, base[1] + 0.32 * x], [base[0] + 0.32 * y, base[1] - 0.32 * x]],
                self.theme.text,
            ));
        }
    }

    /// Adds the label's leader line, and returns its box, which goes above all lines.
    fn label(&mut self, label: &Label, points: &[Pixel]) -> Option<Vec<Shape>> {
        let (em, theme, anchor) = (self.em, self.theme, self.transform.pixel_from_place(label.anchor));
        let frame = self.transform.rect;
        let is_name = matches!(label.kind, LabelKind::Name(_));
        let font = if is_name { Font::bold(0.85 * em) } else { Font::regular(0.95 * em) };
        let lines = font.wrap(
            &label.text,
            (if is_name { 14.0 } else { 15.0 } * em).min(0.6 * frame.size()[0]),
            if is_name { 1 } else { 6 },
        );
        let number = if let LabelKind::Callout(number) = label.kind { number } else { None };
        if !frame.contains(anchor) {
            return None;
        }
        if lines.is_empty() && number.is_none() {
            // An arrow or an outline with no text still needs somewhere to be taken hold of.
            self.labels.extend((!is_name).then(|| (label.id, Rect::around(anchor, [1.4 * em; 2]), anchor)));
            return None;
        }
        let (pad, badge) = (
            if is_name { [0.35, 0.04] } else { [0.45, 0.2] }.map(|ems| ems * em),
            if number.is_some() { 1.3 * em } else { 0.0 },
        );
        let width = lines.iter().map(|line| font.width(line)).fold(0.0, f32::max);
        let size = [width + badge + 2.0 * pad[0], lines.len().max(1) as f32 * font.size * LINE + 2.0 * pad[1]];
        let rect = match label.offset {
            Some(offset) => {
                Rect::around([anchor[0] + offset[0] * em, anchor[1] + offset[1] * em], size).moved_into(frame)
            }
            None => self.free_spot(label.kind, anchor, size, points)?,
        };
        self.labels.push((label.id, rect, anchor));
        let edge = rect.nearest_to(anchor);
        if (edge[0] - anchor[0]).hypot(edge[1] - anchor[1]) > 0.4 * em
            && (label.kind != LabelKind::Note || label.offset.is_none())
        {
            self.line(&[anchor, edge], 0.07, theme.text.faded(if is_name { 0.55 } else { 0.85 }));
            self.shapes.extend((!is_name).then(|| Shape::disc(anchor, 0.14 * em, theme.text)));
        }
        let stroke = match label.kind {
            LabelKind::Name(colour) => Stroke { width: 0.09 * em, colour },
            _ => Stroke { width: 0.06 * em, colour: theme.weak_text },
        };
        let mut shapes = vec![Shape::Box {
            rect,
            corner: 0.3 * em,
            fill: theme.canvas.faded(if is_name { 0.8 } else { 0.92 }),
            stroke,
        }];
        if let Some(number) = number {
            let centre = [rect.min[0] + 0.85 * em, rect.min[1] + pad[1] + font.size * LINE / 2.0];
            shapes.push(Shape::disc(centre, 0.58 * em, theme.text));
            shapes.push(Shape::text(centre, number.to_string(), Font::bold(0.8 * em), Align::Centre, theme.canvas));
        }
        Shape::paragraph(&mut shapes, [rect.min[0] + pad[0] + badge, rect.min[1] + pad[1]], lines, font, theme.text);
        Some(shapes)
    }

    /// The best of some spots on rings around the anchor: clear of other labels, then near and over few points.
    fn free_spot(&self, kind: LabelKind, anchor: Pixel, size: [f32; 2], points: &[Pixel]) -> Option<Rect> {
        let (gaps, shyness): (&[f32], f32) = match kind {
            LabelKind::Name(_) => (&[-1.0, 0.3, 1.0, 2.0, 3.2, 4.5], 90.0),
            LabelKind::Note => (&[-1.0, 0.5, 2.0, 4.0, 7.0, 11.0], 0.0),
            LabelKind::Callout(_) => (&[1.2, 2.5, 4.0, 6.5, 10.0], 400.0),
        };
        let spot = |gap: f32, [x, y]: Pixel| {
            let reach = if gap < 0.0 { [0.0; 2] } else { size.map(|side| side / 2.0 + gap * self.em) };
            Rect::around([anchor[0] + x * reach[0], anchor[1] - y * reach[1]], size).moved_into(self.transform.rect)
        };
        let spots = gaps.iter().flat_map(|&gap| {
            around([0.0; 2], 1.0, 12).skip(1).take(if gap < 0.0 { 1 } else { 12 }).map(move |way| (gap, spot(gap, way)))
        });
        let collision =
            |rect: Rect| self.labels.iter().map(|other| rect.grown(0.12 * self.em).overlap(other.1)).sum::<f32>();
        let is_name = matches!(kind, LabelKind::Name(_));
        let cost = |&(gap, rect): &(f32, Rect)| {
            let covered =
                points.iter().filter(|&&point| rect.contains(point)).count() as f32 / points.len().max(1) as f32;
            let hides_anchor = matches!(kind, LabelKind::Callout(_)) && rect.contains(anchor);
            1e3 * collision(rect) + gap + shyness * covered + if hides_anchor { 20.0 } else { 0.0 }
        };
        let spots = spots.filter(|spot| !is_name || collision(spot.1) == 0.0);
        spots.map(|spot| (cost(&spot), spot.1)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }
}

/// A closed circle of `steps` segments.
fn around(centre: Pixel, radius: f32, steps: usize) -> impl Iterator<Item = Pixel> + Clone {
    (0..=steps)
        .map(move |step| (step as f32 / steps as f32 * std::f32::consts::TAU).sin_cos())
        .map(move |(sin, cos)| [centre[0] + radius * cos, centre[1] + radius * sin])
}
