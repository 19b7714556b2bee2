//! Points as coloured dots, in the order in which to draw them.

use rayon::prelude::*;

use super::{Place, Ramp, Rgba, Theme, Transform, View};
use crate::data::{Labels, Projection};
use crate::shared::Shared;

/// Where the points are, in single precision around their middle, as a graphics card wants them.
pub struct Places {
    pub origin: Place,
    pub unit: f64,
    /// NaN for a point that has no place.
    pub points: Vec<[f32; 2]>,
    pub bounds: View,
    /// The part of the bounds that the points cover.
    coverage: f32,
}

impl Places {
    pub fn new(count: usize, place: impl Fn(usize) -> Place + Sync) -> Self {
        let bounds = View::around((0..count).map(&place));
        let sample: Vec<Place> = (0..count)
            .step_by(count.div_ceil(4000).max(1))
            .map(&place)
            .filter(|place| !(place[0] + place[1]).is_nan())
            .collect();
        // A median, so that one far outlier does not use up the precision.
        let median = |axis: usize| {
            let mut values: Vec<f64> = sample.iter().map(|place| place[axis]).collect();
            if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1 }
        };
        let (origin, unit) = ([median(0), median(1)], bounds.size()[0].max(bounds.size()[1]));
        let relative = |point: usize| [0, 1].map(|axis| ((place(point)[axis] - origin[axis]) / unit) as f32);
        let mut cells = [false; 32 * 32];
        for place in &sample {
            let [x, y] =
                [0, 1].map(|axis| (((place[axis] - bounds.min[axis]) / bounds.size()[axis] * 32.0) as usize).min(31));
            cells[32 * y + x] = true;
        }
        let coverage = (cells.iter().filter(|&&used| used).count() as f32 / 1024.0).max(0.08);
        Self {
            origin,
            unit,
            bounds,
            coverage,
            points: (0..count).into_par_iter().with_min_len(16_384).map(relative).collect(),
        }
    }

    pub fn of(projection: &Projection, axes: [usize; 2]) -> Self {
        Self::new(projection.points(), |point| projection.place_on(point, axes))
    }

    /// The same points elsewhere. The bounds are given, so that the view holds still while they move.
    pub fn moved(&self, bounds: View, place: impl Fn(usize, Place) -> Place + Sync) -> Self {
        let points = (0..self.points.len())
            .into_par_iter()
            .with_min_len(16_384)
            .map(|point| self.relative(place(point, self.place(point as u32))));
        Self { points: points.collect(), bounds, ..*self }
    }

    pub fn place(&self, point: u32) -> Place {
        [0, 1].map(|axis| self.origin[axis] + f64::from(self.points[point as usize][axis]) * self.unit)
    }

    fn relative(&self, place: Place) -> [f32; 2] {
        [0, 1].map(|axis| ((place[axis] - self.origin[axis]) / self.unit) as f32)
    }

    /// The point drawn nearest to `place`, if any is within `reach` pixels.
    pub fn nearest(&self, place: Place, transform: &Transform, reach: f32) -> Option<u32> {
        let ([x, y], [across, up]) = (self.relative(place), transform.scale().map(|scale| (scale * self.unit) as f32));
        let square = |at: &[f32; 2]| ((at[0] - x) * across).powi(2) + ((at[1] - y) * up).powi(2);
        let mut best = (reach * reach, None);
        for (block, points) in self.points.chunks(64).enumerate() {
            // This test is vectorised, and nearly every block fails it.
            if points.iter().fold(false, |any, at| any | (square(at) < best.0)) {
                for (at, point) in points.iter().zip(64 * block as u32..) {
                    best = if square(at) < best.0 { (square(at), Some(point)) } else { best };
                }
            }
        }
        best.1
    }

    /// The points inside a polygon, by the even-odd rule.
    pub fn inside(&self, polygon: &[Place]) -> Vec<u32> {
        const BANDS: usize = 256;
        let corners: Vec<[f32; 2]> = polygon.iter().map(|&place| self.relative(place)).collect();
        let (low, high) =
            corners.iter().fold((f32::MAX, f32::MIN), |(low, high), corner| (low.min(corner[1]), high.max(corner[1])));
        let band = |y: f32| (((y - low) / (high - low) * BANDS as f32) as usize).min(BANDS - 1);
        // A point is tested only against the edges that cross its band of heights.
        let mut bands = vec![Vec::new(); BANDS];
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            bands[band(from[1].min(to[1]))..=band(from[1].max(to[1]))]
                .iter_mut()
                .for_each(|edges| edges.push([from, to]));
        }
        let is_inside = |&point: &u32| {
            let [x, y] = self.points[point as usize];
            let crosses = |[from, to]: &&[[f32; 2]; 2]| {
                (from[1] > y) != (to[1] > y) && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
            };
            (low..=high).contains(&y) && bands[band(y)].iter().filter(crosses).count() % 2 == 1
        };
        (0..self.points.len() as u32).into_par_iter().with_min_len(16_384).filter(is_inside).collect()
    }

    /// A size and an opacity that suit how crowded the points are at this zoom. `unit` is the pixels in a point of type.
    pub fn style(&self, transform: &Transform, unit: f32) -> DotStyle {
        let side = |axis: usize| ((self.bounds.size()[axis] * transform.scale()[axis].abs()) as f32 / unit).max(30.0);
        let room = side(0) * side(1) * self.coverage / self.points.len() as f32;
        let radius = (0.56 * room.powf(0.37)).clamp(0.55, 4.5);
        let layers = std::f32::consts::PI * radius * radius / room;
        DotStyle {
            radius: radius * unit,
            opacity: (0.62 / layers.powf(0.62)).clamp(0.1, 0.92),
            marked_radius: radius.max(1.1) * unit,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DotStyle {
    pub radius: f32,
    /// Low where points crowd, so that density shows as shade.
    pub opacity: f32,
    /// Marked dots are opaque and never tiny.
    pub marked_radius: f32,
}

#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Dot {
    pub at: [f32; 2],
    pub colour: Rgba,
    pub form: u32,
}

impl Dot {
    pub const PLAIN: u32 = 0;
    pub const MARKED: u32 = 1;
    pub const HOLLOW: u32 = 2;

    /// Its radius, its opacity, and the radius of its hole. The window's shader says the same.
    pub fn drawn(&self, style: DotStyle) -> (f32, f32, f32) {
        let alpha = f32::from(self.colour.0[3]) / 255.0;
        match self.form {
            Self::PLAIN => (style.radius, alpha * style.opacity, 0.0),
            Self::MARKED => (style.marked_radius, alpha, 0.0),
            _ => (style.marked_radius, alpha, 0.6 * style.marked_radius),
        }
    }
}

/// What decides each point's colour.
#[derive(Clone, PartialEq)]
pub enum Paint {
    Plain,
    Classes(Shared<Labels>),
    /// NaN is a point that is left out or, while `pending`, one that is not scored yet.
    Values {
        values: Shared<[f64]>,
        range: [f64; 2],
        ramp: Ramp,
        pending: bool,
    },
    /// Missing and false neighbours, each from 0 to its `most`.
    TwoWay {
        values: [Shared<[f64]>; 2],
        most: [f64; 2],
        pending: bool,
    },
}

pub struct Dots {
    pub places: Shared<Places>,
    /// The first is at the bottom.
    pub dots: Vec<Dot>,
}

/// Steps of a colour map. Swatch 0 is for points without a value, and the last for those past the hot end.
const STEPS: usize = 254;
const SHUFFLE_BITS: u32 = 9;

impl Dots {
    /// With a `focus`, all other points fade and go under it.
    pub fn new(places: &Shared<Places>, paint: &Paint, focus: &[u32], theme: &Theme) -> Self {
        let count = places.points.len();
        let (mut swatches, mut codes) = swatches(paint, count, theme);
        let in_layers = !matches!(
            paint,
            Paint::Classes(_) | Paint::Plain | Paint::Values { ramp: Ramp::Neutral, pending: false, .. }
        );
        let kinds = swatches.len() as u32;
        if !focus.is_empty() {
            let faded = swatches.iter().map(|&(colour, form)| {
                (colour.mixed(theme.neutral, 0.45).faded(0.3), if form == Dot::HOLLOW { form } else { Dot::PLAIN })
            });
            let few = focus.len() < 20_000;
            let focused = swatches.iter().map(|&(colour, form)| {
                (
                    Rgba([colour.0[0], colour.0[1], colour.0[2], 255]),
                    if few && form == Dot::PLAIN { Dot::MARKED } else { form },
                )
            });
            swatches = faded.chain(focused).collect();
            focus
                .iter()
                .for_each(|&point| codes[point as usize] += if codes[point as usize] < kinds { kinds } else { 0 });
        }
        // Other dots are dealt among many layers, so that no class hides another for coming later in the file.
        let layer = |code: u32, point: u32| match in_layers {
            true => code as usize,
            false => {
                usize::from(code >= kinds) << SHUFFLE_BITS
                    | (point.wrapping_mul(0x9E37_79B9) >> (32 - SHUFFLE_BITS)) as usize
            }
        };
        let mut starts = vec![0u32; if in_layers { swatches.len() } else { 2 << SHUFFLE_BITS }];
        codes.iter().zip(0..).for_each(|(&code, point)| starts[layer(code, point)] += 1);
        starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        let mut dots = bytemuck::zeroed_vec(count);
        for ((&code, &at), point) in codes.iter().zip(&places.points).zip(0..) {
            let (start, (colour, form)) = (&mut starts[layer(code, point)], swatches[code as usize]);
            dots[*start as usize] = Dot { at, colour, form };
            *start += 1;
        }
        Self { places: places.clone(), dots }
    }
}

/// The colours and forms in use, from the bottom layer up, and each point's index into them.
fn swatches(paint: &Paint, count: usize, theme: &Theme) -> (Vec<(Rgba, u32)>, Vec<u32>) {
    let absent =
        |pending: bool| if pending { (theme.neutral.faded(0.45), Dot::PLAIN) } else { (theme.weak_text, Dot::HOLLOW) };
    match paint {
        Paint::Plain => (vec![(theme.neutral.mixed(theme.weak_text, 0.5), Dot::PLAIN)], vec![0; count]),
        Paint::Classes(labels) => {
            let colours =
                std::iter::once(theme.neutral).chain((0..labels.classes().len()).map(|class| labels.colour(class)));
            (
                colours.map(|colour| (colour, Dot::PLAIN)).collect(),
                (0..count).map(|point| labels.class_of(point).map_or(0, |class| class as u32 + 1)).collect(),
            )
        }
        Paint::Values { values, range: [low, high], ramp, pending } => {
            // Heat runs from the quiet end of the map to the one that belongs on top.
            let (quiet, loud) = match ramp {
                Ramp::Merit | Ramp::Nearness => (*high, *low),
                Ramp::Diverging => (low.midpoint(*high), *high),
                Ramp::Cost | Ramp::Neutral | Ramp::Density => (*low, *high),
            };
            let position = |step: usize| {
                let heat = step.min(STEPS - 1) as f32 / (STEPS - 1) as f32;
                match ramp {
                    Ramp::Merit | Ramp::Nearness => 1.0 - heat,
                    Ramp::Diverging => 0.5 + if step.is_multiple_of(2) { heat } else { -heat } / 2.0,
                    Ramp::Cost | Ramp::Neutral | Ramp::Density => heat,
                }
            };
            // The few points scored so far must show among the many that are not.
            let sparse = *pending
                && values.iter().step_by(97).filter(|value| !value.is_nan()).count() * 97 < (count / 25).min(30_000);
            let form = |step: usize| {
                if sparse || (step == STEPS && matches!(ramp, Ramp::Cost | Ramp::Merit)) {
                    Dot::MARKED
                } else {
                    Dot::PLAIN
                }
            };
            let swatches = std::iter::once(absent(*pending))
                .chain((0..=STEPS).map(|step| (theme.ramp(*ramp, position(step)), form(step))));
            let (per_step, two_sided) = (STEPS as f64 / (loud - quiet), *ramp == Ramp::Diverging);
            let code = |value: &f64| {
                let heat = ((value - quiet) * per_step) as f32;
                let step = if two_sided {
                    (heat.abs().min((STEPS - 1) as f32) as u32 & !1) | u32::from(heat < 0.0)
                } else {
                    heat.clamp(0.0, STEPS as f32) as u32
                };
                if value.is_nan() { 0 } else { step + 1 }
            };
            (swatches.collect(), values.iter().map(code).collect())
        }
        Paint::TwoWay { values: [missing, intruding], most, pending } => {
            const SIDE: u32 = 24;
            let share = |level: u32| level.min(SIDE - 1) as f32 / (SIDE - 1) as f32;
            // Ordered by the sum of the two levels, so that the worst lie on top.
            let colour =
                |code: u32| theme.two_way(share(code % SIDE), share((code / SIDE).saturating_sub(code % SIDE)));
            let swatches =
                std::iter::once(absent(*pending)).chain((0..2 * SIDE * SIDE).map(|code| (colour(code), Dot::PLAIN)));
            let level = |value: f64, most: f64| ((value / most * f64::from(SIDE)) as u32).min(SIDE - 1);
            let code = |(&a, &b): (&f64, &f64)| {
                if a.is_nan() { 0 } else { 1 + (level(a, most[0]) + level(b, most[1])) * SIDE + level(a, most[0]) }
            };
            (swatches.collect(), missing.iter().zip(intruding.iter()).map(code).collect())
        }
    }
}

impl Projection {
    pub(crate) fn place_on(&self, point: usize, axes: [usize; 2]) -> Place {
        let axes = if self.dimensions() < 3 { [0, 1] } else { axes };
        axes.map(|axis| self.lanes().get(axis).map_or(0.0, |values| values[point]))
    }
}
