//! Points as coloured dots, in the order in which to draw them.

use super::colour::{Ramp, Rgba, Theme};
use super::places::{DotStyle, Places};
use crate::data::Labels;
use crate::shared::Shared;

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
    pub const LARGE: u32 = 3;

    /// Its radius, its opacity, and the radius of its hole. The window's shader says the same.
    pub fn drawn(&self, style: DotStyle) -> (f32, f32, f32) {
        let alpha = f32::from(self.colour.0[3]) / 255.0;
        match self.form {
            Self::PLAIN => (style.radius, alpha * style.opacity, 0.0),
            Self::MARKED => (style.marked_radius, alpha, 0.0),
            Self::LARGE => (4.0 * style.marked_radius, alpha, 0.0),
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
    palette: Palette,
}

/// The steps of a colour map. One more is for values past its hot end.
const STEPS: usize = 254;
const SHUFFLE_BITS: u32 = 9;
/// A selection of more points than this is not enlarged.
const MOST_MARKED: usize = 20_000;
/// So many of the points past the hot end are enlarged. More would make the plot look worse than it is.
const MOST_WORST: usize = 2000;
/// Among so many points, even a marked one is a speck.
const LEAST_CROWD: usize = 100_000;

impl Dots {
    /// With a `focus`, all other points fade and go under it.
    pub fn new(places: &Shared<Places>, paint: &Paint, focus: &[u32], theme: &Theme) -> Self {
        let mut palette = Palette::new(paint, places.points.len(), theme);
        let unfocused = palette.swatches.len() as u32;
        if !focus.is_empty() {
            palette.focus_on(focus, theme);
        }
        let worst_on_top = !matches!(
            paint,
            Paint::Classes(_) | Paint::Plain | Paint::Values { ramp: Ramp::Neutral, pending: false, .. }
        );
        let layer = |code: u32, point: u32| {
            if worst_on_top {
                return code as usize;
            }
            // Dealt among many layers, so that no class hides another for coming later in the file.
            let dealt = point.wrapping_mul(0x9E37_79B9) >> (32 - SHUFFLE_BITS);
            usize::from(code >= unfocused) << SHUFFLE_BITS | dealt as usize
        };

        // A counting sort by layer.
        let mut starts = vec![0u32; if worst_on_top { palette.swatches.len() } else { 2 << SHUFFLE_BITS }];
        for (&code, point) in palette.codes.iter().zip(0..) {
            starts[layer(code, point)] += 1;
        }
        let mut before = 0;
        for start in &mut starts {
            before += std::mem::replace(start, before);
        }
        let mut dots = bytemuck::zeroed_vec(places.points.len());
        for ((&code, &at), point) in palette.codes.iter().zip(&places.points).zip(0..) {
            let start = &mut starts[layer(code, point)];
            let Swatch { colour, form } = palette.swatches[code as usize];
            dots[*start as usize] = Dot { at, colour, form };
            *start += 1;
        }
        Self { places: places.clone(), dots, palette }
    }

    pub fn colour_of(&self, point: u32) -> Rgba {
        self.palette.swatches[self.palette.codes[point as usize] as usize].colour
    }
}

#[derive(Clone, Copy)]
struct Swatch {
    colour: Rgba,
    form: u32,
}

impl Swatch {
    fn plain(colour: Rgba) -> Self {
        Self { colour, form: Dot::PLAIN }
    }

    /// For a point with no value.
    fn absent(is_pending: bool, theme: &Theme) -> Self {
        if is_pending {
            Self::plain(theme.neutral.faded(0.45))
        } else {
            Self { colour: theme.weak_text, form: Dot::HOLLOW }
        }
    }
}

/// The colours and forms in use, from the bottom layer up, and each point's index into them.
struct Palette {
    /// The first is for points without a value.
    swatches: Vec<Swatch>,
    codes: Vec<u32>,
}

impl Palette {
    fn new(paint: &Paint, count: usize, theme: &Theme) -> Self {
        match paint {
            Paint::Plain => {
                Self { swatches: vec![Swatch::plain(theme.neutral.mixed(theme.weak_text, 0.5))], codes: vec![0; count] }
            }
            Paint::Classes(labels) => {
                let mut swatches = vec![Swatch::plain(theme.neutral)];
                swatches.extend((0..labels.classes().len()).map(|class| Swatch::plain(labels.colour(class))));
                let code = |point: usize| labels.class_of(point).map_or(0, |class| class as u32 + 1);
                Self { swatches, codes: (0..count).map(code).collect() }
            }
            Paint::Values { values, range, ramp, pending } => Self::of_values(values, *range, *ramp, *pending, theme),
            Paint::TwoWay { values, most, pending } => Self::two_way(values, *most, *pending, theme),
        }
    }

    fn of_values(values: &[f64], [low, high]: [f64; 2], ramp: Ramp, is_pending: bool, theme: &Theme) -> Self {
        // Heat runs from the quiet end of the map to the one that belongs on top.
        let [quiet, loud] = match ramp {
            Ramp::Merit | Ramp::Nearness => [high, low],
            Ramp::Diverging => [low.midpoint(high), high],
            Ramp::Cost | Ramp::Amount | Ramp::Neutral | Ramp::Density => [low, high],
        };
        let usual_form = if is_pending { form_among_unscored(values) } else { Dot::PLAIN };

        let mut swatches = vec![Swatch::absent(is_pending, theme)];
        for step in 0..=STEPS {
            let heat = step.min(STEPS - 1) as f32 / (STEPS - 1) as f32;
            let position = match ramp {
                Ramp::Merit | Ramp::Nearness => 1.0 - heat,
                // Even steps are above the middle, and odd ones below it.
                Ramp::Diverging if step.is_multiple_of(2) => 0.5 + heat / 2.0,
                Ramp::Diverging => 0.5 - heat / 2.0,
                Ramp::Cost | Ramp::Amount | Ramp::Neutral | Ramp::Density => heat,
            };
            let is_worst = step == STEPS && matches!(ramp, Ramp::Cost | Ramp::Merit);
            let form = if is_worst && usual_form == Dot::PLAIN { Dot::MARKED } else { usual_form };
            swatches.push(Swatch { colour: theme.ramp(ramp, position), form });
        }

        let steps_per_unit = STEPS as f64 / (loud - quiet);
        let code = |value: &f64| {
            let heat = ((value - quiet) * steps_per_unit) as f32;
            let step = if ramp == Ramp::Diverging {
                (heat.abs().min((STEPS - 1) as f32) as u32 & !1) | u32::from(heat < 0.0)
            } else {
                heat.clamp(0.0, STEPS as f32) as u32
            };
            if value.is_nan() { 0 } else { step + 1 }
        };
        let mut codes: Vec<u32> = values.iter().map(code).collect();
        keep_few_past_the_end(&mut codes, |point| values[point] * steps_per_unit.signum());
        Self { swatches, codes }
    }

    /// Codes are ordered by the sum of the two levels, so that the worst points lie on top.
    fn two_way(values: &[Shared<[f64]>; 2], most: [f64; 2], is_pending: bool, theme: &Theme) -> Self {
        const LEVELS: u32 = 24;
        let share = |level: u32| level.min(LEVELS - 1) as f32 / (LEVELS - 1) as f32;
        let mut swatches = vec![Swatch::absent(is_pending, theme)];
        for sum in 0..2 * LEVELS {
            for missing in 0..LEVELS {
                swatches.push(Swatch::plain(theme.two_way(share(missing), share(sum.saturating_sub(missing)))));
            }
        }
        let level = |value: f64, most: f64| ((value / most * f64::from(LEVELS)) as u32).min(LEVELS - 1);
        let code = |(&missing, &false_cost): (&f64, &f64)| {
            let sum = level(missing, most[0]) + level(false_cost, most[1]);
            if missing.is_nan() { 0 } else { 1 + sum * LEVELS + level(missing, most[0]) }
        };
        Self { swatches, codes: values[0].iter().zip(values[1].iter()).map(code).collect() }
    }

    /// Fades every swatch, and gives the points in focus a strong copy of theirs, above all the others.
    fn focus_on(&mut self, focus: &[u32], theme: &Theme) {
        let mut strong = self.swatches.clone();
        for swatch in &mut strong {
            swatch.colour = swatch.colour.opaque();
            if focus.len() < MOST_MARKED && swatch.form == Dot::PLAIN {
                swatch.form = Dot::MARKED;
            }
        }
        for swatch in &mut self.swatches {
            swatch.colour = swatch.colour.mixed(theme.neutral, 0.45).faded(0.42);
            if swatch.form != Dot::HOLLOW {
                swatch.form = Dot::PLAIN;
            }
        }
        let unfocused = self.swatches.len() as u32;
        self.swatches.extend(strong);
        for &point in focus {
            let code = &mut self.codes[point as usize];
            if *code < unfocused {
                *code += unfocused;
            }
        }
    }
}

/// The few points that are scored so far must show among the many that are not.
fn form_among_unscored(values: &[f64]) -> u32 {
    let scored = values.iter().step_by(97).filter(|value| !value.is_nan()).count() * 97;
    if values.len() >= LEAST_CROWD && scored < MOST_WORST {
        Dot::LARGE
    } else if scored < (values.len() / 25).min(30_000) {
        Dot::MARKED
    } else {
        Dot::PLAIN
    }
}

/// Moves all but the [`MOST_WORST`] hottest points from the step past the hot end to the last one of the map. Points
/// that tie go together.
fn keep_few_past_the_end(codes: &mut [u32], heat: impl Fn(usize) -> f64) {
    let mut worst: Vec<usize> = (0..codes.len()).filter(|&point| codes[point] > STEPS as u32).collect();
    if worst.len() <= MOST_WORST {
        return;
    }
    let too_mild = heat(*worst.select_nth_unstable_by(MOST_WORST, |&a, &b| heat(b).total_cmp(&heat(a))).1);
    for point in worst.into_iter().filter(|&point| heat(point) <= too_mild) {
        codes[point] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewer_points_are_scored_the_larger_they_are_drawn() {
        let form = |points: usize, scored: usize| {
            form_among_unscored(&Vec::from_iter((0..points).map(|point| if point < scored { 1.0 } else { f64::NAN })))
        };
        assert_eq!([96, 5000, 50_000].map(|scored| form(200_000, scored)), [Dot::LARGE, Dot::MARKED, Dot::PLAIN]);
        assert_eq!(form(10_000, 96), Dot::MARKED);
    }

    #[test]
    fn only_the_very_worst_of_many_points_are_enlarged() {
        let enlarged = |values: &[f64], range: [f64; 2], ramp: Ramp| -> Vec<usize> {
            let Palette { swatches, codes } = Palette::of_values(values, range, ramp, false, &Theme::LIGHT);
            (0..values.len()).filter(|&point| swatches[codes[point] as usize].form == Dot::MARKED).collect()
        };
        let rising: Vec<f64> = (0..10_000).map(f64::from).collect();
        assert_eq!(enlarged(&rising, [0.0, 9899.5], Ramp::Cost), Vec::from_iter(9900..10_000));
        assert_eq!(enlarged(&rising, [0.0, 5000.0], Ramp::Cost), Vec::from_iter(8000..10_000));
        assert_eq!(enlarged(&rising, [5000.0, 9999.0], Ramp::Merit), Vec::from_iter(0..2000));
        assert!(enlarged(&[2.0; 10_000], [0.0, 1.0], Ramp::Cost).is_empty());
    }
}
