//! Every colour of the product.

/// sRGB, with straight alpha.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Rgba(pub [u8; 4]);

const fn hex(code: u32) -> Rgba {
    Rgba([(code >> 16) as u8, (code >> 8) as u8, code as u8, 255])
}

impl Rgba {
    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity).round() as u8])
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|at| {
            (f32::from(self.0[at]) * (1.0 - share) + f32::from(other.0[at]) * share).round() as u8
        }))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Theme {
    pub is_dark: bool,
    /// Behind the plot.
    pub canvas: Rgba,
    pub panel: Rgba,
    /// Buttons and cards.
    pub raised: Rgba,
    pub line: Rgba,
    pub text: Rgba,
    pub weak_text: Rgba,
    pub accent: Rgba,
    pub warning: Rgba,
    pub error: Rgba,
    /// Points with nothing to say.
    pub neutral: Rgba,
    pub missing: Rgba,
    pub false_neighbour: Rgba,
    pub kept: Rgba,
}

/// A continuous colour map.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ramp {
    /// High is worse, and hotter.
    Cost,
    /// Low is worse, and hotter.
    Merit,
    /// Neither end is worse.
    Neutral,
    /// Low stands out.
    Nearness,
    /// Cool below the middle and hot above it.
    Diverging,
    /// From the canvas to ink, for counts.
    Density,
}

/// Okabe and Ito's colours for colour-blind readers, and three more that differ from them in lightness.
const CLASS_COLOURS: [Rgba; 10] = [
    hex(0x56B4E9),
    hex(0xE69F00),
    hex(0x009E73),
    hex(0xCC79A7),
    hex(0x2F6FD0),
    hex(0xD55E00),
    hex(0xCFC22E),
    hex(0x9462E0),
    hex(0x8F6B4A),
    hex(0x7FD6BE),
];

impl Theme {
    pub const DARK: Self = Self {
        is_dark: true,
        canvas: hex(0x0F1116),
        panel: hex(0x181B22),
        raised: hex(0x272B35),
        line: hex(0x303542),
        text: hex(0xE3E6ED),
        weak_text: hex(0x969EAF),
        accent: hex(0x62A8FF),
        warning: hex(0xF2B950),
        error: hex(0xFF7B72),
        neutral: hex(0x5B6375),
        missing: hex(0xFF9A3C),
        false_neighbour: hex(0x45B5FF),
        kept: hex(0xF2F4F8),
    };

    pub const LIGHT: Self = Self {
        is_dark: false,
        canvas: hex(0xFFFFFF),
        panel: hex(0xF5F6F8),
        raised: hex(0xE4E7EC),
        line: hex(0xD3D7DF),
        text: hex(0x1B1F27),
        weak_text: hex(0x5D6575),
        accent: hex(0x1766D1),
        warning: hex(0x96600A),
        error: hex(0xC4271D),
        neutral: hex(0xBDC3CE),
        missing: hex(0xE2620A),
        false_neighbour: hex(0x0B78D0),
        kept: hex(0x1B1F27),
    };

    /// `position` runs from 0 to 1.
    pub fn ramp(&self, ramp: Ramp, position: f32) -> Rgba {
        let along = |gradient: colorous::Gradient, from: f32, to: f32| {
            let colour = gradient.eval_continuous(f64::from(from + (to - from) * position));
            Rgba([colour.r, colour.g, colour.b, 255])
        };
        // Each map stops short of the end that would vanish into the canvas.
        match (ramp, self.is_dark) {
            (Ramp::Cost, true) => {
                along(colorous::PLASMA, 0.04, 1.0).mixed(self.neutral, 0.55 * (1.0 - 4.0 * position).max(0.0))
            }
            (Ramp::Cost, false) => {
                along(colorous::YELLOW_ORANGE_RED, 0.22, 1.0).mixed(hex(0xC6CCD8), (1.0 - 7.0 * position).max(0.0))
            }
            (Ramp::Merit, _) => self.ramp(Ramp::Cost, 1.0 - position),
            (Ramp::Neutral, true) => along(colorous::VIRIDIS, 0.12, 1.0),
            (Ramp::Neutral, false) => along(colorous::VIRIDIS, 0.0, 0.95),
            (Ramp::Nearness, true) => along(colorous::VIRIDIS, 1.0, 0.1),
            (Ramp::Nearness, false) => along(colorous::YELLOW_GREEN_BLUE, 1.0, 0.18),
            (Ramp::Diverging, _) => self
                .neutral
                .mixed(if position < 0.5 { self.false_neighbour } else { self.missing }, (2.0 * position - 1.0).abs()),
            (Ramp::Density, true) => {
                self.canvas.mixed(along(colorous::BLUES, 0.95, 0.0), (0.35 + 3.0 * position).min(1.0))
            }
            (Ramp::Density, false) => along(colorous::BLUES, 0.12, 1.0),
        }
    }

    /// Neutral for neither, one hue for each kind of error, and the text's colour for both.
    pub fn two_way(&self, missing: f32, false_neighbours: f32) -> Rgba {
        self.neutral
            .mixed(self.missing, missing)
            .mixed(self.false_neighbour.mixed(self.kept, missing), false_neighbours)
    }

    /// The colour of each side of a finding.
    pub fn side(&self, side: usize) -> Rgba {
        [self.missing, self.false_neighbour]
            .get(side)
            .copied()
            .unwrap_or_else(|| class_colour([2, 3, 6, 7, 9][side % 5]))
    }
}

/// Past the first ten, hues step by the golden angle through three levels of lightness.
pub fn class_colour(class: usize) -> Rgba {
    CLASS_COLOURS.get(class).copied().unwrap_or_else(|| {
        let (hue, lightness) = (class as f32 * 2.399_963, [0.72, 0.46, 0.6][class % 3]);
        let channel = |phase: f32| (255.0 * (lightness + 0.29 * (hue - phase).cos())).clamp(0.0, 255.0) as u8;
        Rgba([channel(0.0), channel(2.094), channel(4.189), 255])
    })
}

impl crate::data::Labels {
    pub(crate) fn colour(&self, class: usize) -> Rgba {
        self.palette().map_or_else(
            || class_colour(class),
            |palette| Rgba([palette[class][0], palette[class][1], palette[class][2], 255]),
        )
    }
}
