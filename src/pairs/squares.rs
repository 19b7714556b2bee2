//! Squared distances in a layout.

use crate::simd::*;

/// The squared distance that stands for the point itself and for padding. It is finite so that 0 × FAR is 0.
pub const FAR: f64 = f64::MAX;

/// Writes the squared distances from `point` in a layout. The padding is arbitrary.
pub fn drawn_squares(axes: &[Lanes], point: usize, squares: &mut [f64]) {
    #[inline(always)]
    fn write<S: Simd>(simd: S, from: Viewpoint, squares: &mut [f64]) {
        for_lanes!(simd: S::f64s, x in from.axes[0], y in from.axes[1], z in from.axes[2] => out in squares; {
            from.square([x, y, z]).store_slice(out);
        });
    }
    vectorized!(write(Viewpoint::new(axes, point), squares));
}

/// One point of a layout, with the coordinates of all. An absent axis repeats the first one and is not counted.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub axes: [&'a [f64]; 3],
    pub own: [f64; 3],
    pub dimensions: usize,
}

impl<'a> Viewpoint<'a> {
    pub fn new(layout: &'a [Lanes], point: usize) -> Self {
        let axes = [0, 1, 2].map(|axis| &layout.get(axis).unwrap_or(&layout[0])[..]);
        Self { axes, own: axes.map(|axis| axis[point]), dimensions: layout.len() }
    }

    /// Products and sums are not fused, so that mirror-image pairs on a grid tie exactly.
    #[inline(always)]
    pub fn square<S: Simd, V: Floats<S>>(&self, [x, y, z]: [V; 3]) -> V {
        let x = x - self.own[0];
        let y = y - self.own[1];
        let z = z - self.own[2];
        match self.dimensions {
            1 => x * x,
            2 => x * x + y * y,
            _ => x * x + y * y + z * z,
        }
    }
}
