//! What is drawn, apart from who draws it. The screen, PNG and SVG all paint these shapes.

mod chart;
mod colour;
mod dots;
mod figure;
mod geometry;
mod legend;
mod marks;
mod shape;
pub mod text;

pub use chart::{Axis, Chart, Grid, Series};
pub use colour::{Ramp, Rgba, Theme, class_colour};
pub use dots::{Dot, DotStyle, Dots, Paint, Places};
pub use figure::{Figure, Page, Pane, Sheet};
pub use geometry::{Pixel, Place, Rect, Transform, View, hull};
pub use legend::{Key, Legend, Scale};
pub use marks::{Label, LabelKind, Mark, Overlay};
pub use shape::{Align, Cloud, Shape, Stroke, Text};
