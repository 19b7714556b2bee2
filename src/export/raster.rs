//! A page as pixels, with no graphics card. Dots and grids are painted here, and the rest from the page's own SVG.

use image::RgbaImage;
use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use super::svg;
use crate::error::{Error, Result};
use crate::scene::text::{BOLD, REGULAR};
use crate::scene::{Cloud, Grid, Page, Rect, Rgba, Shape};

/// Rows that one thread paints at a time.
const BAND: usize = 64;

pub fn rasterise(page: &Page) -> Result<RgbaImage> {
    let mut canvas = Canvas::new(page.sheet.size, [0.0; 2], page.background());
    for shape in &page.shapes {
        match shape {
            Shape::Cloud(cloud) => canvas.cloud(cloud),
            Shape::Grid(rect, grid) => canvas.grid(*rect, grid),
            _ => {}
        }
    }
    let needs_system_fonts =
        page.shapes.iter().any(|shape| matches!(shape, Shape::Text(text) if !text.font.covers(&text.text)));
    let fonts = usvg::FontdbResolver::new(move || {
        let mut fonts = usvg::fontdb::Database::new();
        [REGULAR, BOLD].into_iter().for_each(|font| fonts.load_font_data(font.to_vec()));
        if needs_system_fonts {
            fonts.load_system_fonts();
        }
        fonts
    });
    let internal = |error: &dyn std::fmt::Display| Error::Internal(format!("the figure could not be drawn: {error}"));
    let overlay = svg::overlay(page).map_err(|error| internal(&error))?;
    let tree = usvg::Tree::from_str(
        &overlay,
        &usvg::Options::default(),
        &usvg::Resolvers { font: &fonts, ..Default::default() },
    )
    .map_err(|error| internal(&error))?;
    let (width, height) = canvas.image.dimensions();
    let mut pixmap = tiny_skia::PixmapMut::from_bytes(&mut canvas.image, width, height)
        .ok_or_else(|| internal(&"it is too large"))?;
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap);
    Ok(canvas.finish())
}

/// Pixels with premultiplied alpha, whose top left corner is at `corner` of the page.
pub(super) struct Canvas {
    image: RgbaImage,
    corner: [f32; 2],
    is_opaque: bool,
}

impl Canvas {
    pub fn new([width, height]: [u32; 2], corner: [f32; 2], background: Rgba) -> Self {
        let mut image = RgbaImage::new(width, height);
        bytemuck::cast_slice_mut::<u8, Rgba>(&mut image)
            .par_chunks_mut(1 << 16)
            .for_each(|pixels| pixels.fill(background));
        Self { image, corner, is_opaque: background.0[3] == 255 }
    }

    /// The columns or rows of pixels whose centres are in the rectangle.
    fn span(&self, rect: Rect, axis: usize) -> std::ops::Range<usize> {
        let edge = |place: f32| {
            ((place - self.corner[axis]).round() as usize).min([self.image.width(), self.image.height()][axis] as usize)
        };
        edge(rect.min[axis])..edge(rect.max[axis])
    }

    fn grid(&mut self, rect: Rect, grid: &Grid) {
        let (columns, rows) = (self.span(rect, 0), self.span(rect, 1));
        for (row, y) in rows.clone().enumerate() {
            for (column, x) in columns.clone().enumerate() {
                let colour = grid.colours
                    [row * grid.size[1] / rows.len() * grid.size[0] + column * grid.size[0] / columns.len()];
                blend(&mut self.image.get_pixel_mut(x as u32, y as u32).0, colour, f32::from(colour.0[3]) / 255.0);
            }
        }
    }

    pub fn cloud(&mut self, cloud: &Cloud) {
        let (columns, rows, width) =
            (self.span(cloud.transform.rect, 0), self.span(cloud.transform.rect, 1), self.image.width() as usize);
        let ((scale, offset), corner, dots) = (cloud.scale_and_offset(), self.corner, &cloud.dots.dots);
        let centre = |dot: usize| [0, 1].map(|axis| dots[dot].at[axis] * scale[axis] + offset[axis] - corner[axis]);
        let reach = cloud.style.marked_radius.max(cloud.style.radius).max(0.7) + 0.5;
        let mut bands = vec![Vec::new(); (self.image.height() as usize).div_ceil(BAND)];
        for dot in 0..dots.len() {
            let y = centre(dot)[1];
            let touched = ((y - reach) as usize).max(rows.start) / BAND
                ..((y + reach + 1.0) as usize).min(rows.end).div_ceil(BAND);
            bands.get_mut(touched).into_iter().flatten().for_each(|band| band.push(dot as u32));
        }
        let pixels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(&mut self.image);
        pixels.par_chunks_mut(BAND * width).zip(bands).enumerate().for_each(|(band, (pixels, members))| {
            let (top, bottom) = ((band * BAND).max(rows.start), ((band + 1) * BAND).min(rows.end));
            for dot in members.into_iter().map(|dot| dot as usize) {
                let ([x, y], (radius, opacity, hole)) = (centre(dot), dots[dot].drawn(cloud.style));
                // A dot smaller than a pixel keeps its ink, spread over the smallest disc that draws evenly.
                let (opacity, radius) = (opacity * (radius / 0.7).min(1.0).powi(2), radius.max(0.7));
                let across =
                    ((x - radius - 0.5) as usize).max(columns.start)..((x + radius + 1.5) as usize).min(columns.end);
                for row in ((y - radius - 0.5) as usize).max(top)..((y + radius + 1.5) as usize).min(bottom) {
                    let (line, rise) =
                        (&mut pixels[(row - band * BAND) * width..][..width], (row as f32 + 0.5 - y).powi(2));
                    for column in across.clone() {
                        let distance = ((column as f32 + 0.5 - x).powi(2) + rise).sqrt();
                        let inner = if hole > 0.0 { (distance - hole + 0.5).clamp(0.0, 1.0) } else { 1.0 };
                        blend(
                            &mut line[column],
                            dots[dot].colour,
                            (radius + 0.5 - distance).clamp(0.0, 1.0) * inner * opacity,
                        );
                    }
                }
            }
        });
    }

    pub fn finish(mut self) -> RgbaImage {
        if !self.is_opaque {
            bytemuck::cast_slice_mut::<u8, [u8; 4]>(&mut self.image)
                .par_iter_mut()
                .filter(|pixel| pixel[3] % 255 != 0)
                .for_each(|pixel| {
                    let alpha = u32::from(pixel[3]);
                    pixel[..3].iter_mut().for_each(|channel| {
                        *channel = ((u32::from(*channel) * 255 + alpha / 2) / alpha).min(255) as u8
                    });
                });
        }
        self.image
    }
}

/// All four channels at once, in two pairs of 16-bit lanes.
fn blend(pixel: &mut [u8; 4], Rgba([red, green, blue, _]): Rgba, opacity: f32) {
    const LANES: u32 = 0x00FF_00FF;
    let (old, new, share) =
        (u32::from_le_bytes(*pixel), u32::from_le_bytes([red, green, blue, 255]), (opacity * 256.0 + 0.5) as u32);
    let mix = |old: u32, new: u32| (((old & LANES) * (256 - share) + (new & LANES) * share + 0x0080_0080) >> 8) & LANES;
    *pixel = (mix(old, new) | (mix(old >> 8, new >> 8) << 8)).to_le_bytes();
}
