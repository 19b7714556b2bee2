//! Squared distances from a product of small integers.
//!
//! Both points are counted from the centre of one cell, and each is scaled to the full range of the integers. So the
//! error is a part of the cell's size, however far apart the cells are.

use super::precision::{Precision, Scale, Side, add_products, encode, totals};
use super::vectors::Vectors;
use crate::simd::*;

/// Points whose rows are computed together.
pub const TILE_ROWS: usize = 12;
/// They take turns, so many at a time. With two vectors across, more would not fit in 16 registers.
const STRIP_ROWS: usize = 4;
/// Lines are fetched this many ahead.
const AHEAD: usize = 24;
/// Members that lie side by side.
pub const PANEL: usize = 32;

/// A few coordinates of each member of a panel.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([i32; PANEL]);

/// Some points, laid out as the columns of a product.
pub struct Codes {
    precision: Precision,
    members: usize,
    centre: Vec<f32>,
    lines_in_panel: usize,
    lines: Vec<Line>,
    /// Per member, its squared distance from the centre. It is infinite in the padding.
    norms: Vec<f32>,
    /// Per member, the length of one step of its code.
    steps: Vec<f32>,
    /// Per member, what the sum of its products starts from.
    starts: Vec<i32>,
}

/// What one thread writes to while it computes the rows of up to [`TILE_ROWS`] points.
#[derive(Default)]
pub struct Tile {
    codes: Vec<i32>,
    squares: Vec<f32>,
}

impl Codes {
    pub fn new(vectors: &Vectors, centre: &[f32], precision: Precision) -> Self {
        let lines_in_panel = vectors.dimensions().div_ceil(precision.packed());
        let padded = vectors.len().next_multiple_of(PANEL);
        let mut lines: Vec<Line> = bytemuck::zeroed_vec(padded / PANEL * lines_in_panel);
        let mut norms = vec![f32::INFINITY; padded];
        let mut steps = vec![0.0; padded];
        let mut starts = vec![0; padded];
        let mut code = vec![0; centre.len() / precision.packed()];
        for member in 0..vectors.len() {
            let scale = vectorized!(encode(precision, Side::Column, vectors.row(member), centre, &mut code));
            starts[member] = precision.start_of(&code);
            norms[member] = scale.norm;
            steps[member] = scale.step;
            for (line, &pair) in lines[member / PANEL * lines_in_panel..][..lines_in_panel].iter_mut().zip(&code) {
                line.0[member % PANEL] = pair;
            }
        }
        Self { precision, members: vectors.len(), centre: centre.to_vec(), lines_in_panel, lines, norms, steps, starts }
    }

    /// The squared distances to the members from each of up to [`TILE_ROWS`] of the vectors. A row is padded with
    /// infinity to whole panels.
    pub fn rows<'a>(&self, vectors: &Vectors, chosen: &[u32], tile: &'a mut Tile) -> std::slice::ChunksMut<'a, f32> {
        let width = self.norms.len();
        tile.codes.resize(TILE_ROWS * self.centre.len() / 2, 0);
        tile.squares.resize(tile.squares.len().max(TILE_ROWS * width), 0.0);
        // Each precision gets loops of its own, with no branches in them.
        match self.precision {
            Precision::Words => vectorized!(multiply(Precision::Words, self, vectors, chosen, tile)),
            Precision::Bytes => vectorized!(multiply(Precision::Bytes, self, vectors, chosen, tile)),
        }
        tile.squares[..chosen.len() * width].chunks_mut(width.max(1))
    }
}

#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    precision: Precision,
    columns: &Codes,
    vectors: &Vectors,
    chosen: &[u32],
    tile: &mut Tile,
) {
    let lanes = S::i32s::LEN;
    let depth = columns.lines_in_panel;
    let width = columns.norms.len();
    let code_length = columns.centre.len() / precision.packed();
    let mut scales = [Scale::default(); TILE_ROWS];
    for ((scale, code), &vector) in scales.iter_mut().zip(tile.codes.chunks_exact_mut(code_length)).zip(chosen) {
        *scale = encode(simd, precision, Side::Row, vectors.row(vector as usize), &columns.centre, code);
    }
    let mut first = 0;
    while first < columns.members {
        let lines = &columns.lines[first / PANEL * depth..][..depth];
        let offset = first % PANEL / (2 * lanes) * (2 * lanes);
        let norms = &columns.norms[first..first + 2 * lanes];
        let steps = &columns.steps[first..first + 2 * lanes];
        for row in (0..chosen.len()).step_by(STRIP_ROWS) {
            let code = |row: usize| &tile.codes[row * code_length..][..depth];
            let codes = [code(row), code(row + 1), code(row + 2), code(row + 3)];
            let sums = multiply_strip(simd, precision, &columns.starts[first..], lines, offset, codes);
            // Written out, because indexing the sums by a variable would force them out of their registers.
            let squares = &mut tile.squares[row * width + first..];
            finish(simd, precision, sums[0], scales[row], norms, steps, squares);
            finish(simd, precision, sums[1], scales[row + 1], norms, steps, &mut squares[width..]);
            finish(simd, precision, sums[2], scales[row + 2], norms, steps, &mut squares[2 * width..]);
            finish(simd, precision, sums[3], scales[row + 3], norms, steps, &mut squares[3 * width..]);
        }
        first += 2 * lanes;
    }
    for row in 0..chosen.len() {
        for padding in tile.squares[row * width + first..(row + 1) * width].chunks_exact_mut(lanes) {
            S::f32s::splat(simd, f32::INFINITY).store_slice(padding);
        }
    }
}

/// The products of a few codes with the two vectors of members from `offset` on.
#[inline(always)]
fn multiply_strip<S: Simd>(
    simd: S,
    precision: Precision,
    starts: &[i32],
    lines: &[Line],
    offset: usize,
    codes: [&[i32]; STRIP_ROWS],
) -> [[S::i32s; 2]; STRIP_ROWS] {
    let lanes = S::i32s::LEN;
    let start = [S::i32s::from_slice(simd, &starts[..lanes]), S::i32s::from_slice(simd, &starts[lanes..2 * lanes])];
    let mut sums = [start; STRIP_ROWS];
    let terms = codes[0].iter().zip(codes[1]).zip(codes[2].iter().zip(codes[3]));
    for (line, ((&a, &b), (&c, &d))) in lines.iter().zip(terms) {
        let theirs = &line.0[offset..offset + 2 * lanes];
        // Past its own line, so that it runs on into the next panel.
        prefetch_index::prefetch_index(theirs, AHEAD * PANEL);
        if lanes == 16 {
            prefetch_index::prefetch_index(theirs, AHEAD * PANEL + 16);
        }
        let left = S::i32s::from_slice(simd, &theirs[..lanes]);
        let right = S::i32s::from_slice(simd, &theirs[lanes..]);
        for (sums, ours) in sums.iter_mut().zip([a, b, c, d]) {
            let ours = S::i32s::splat(simd, ours);
            sums[0] = add_products(simd, precision, sums[0], ours, left);
            sums[1] = add_products(simd, precision, sums[1], ours, right);
        }
    }
    sums
}

/// d² = |x|² + |y|² − 2x·y
#[inline(always)]
fn finish<S: Simd>(
    simd: S,
    precision: Precision,
    sums: [S::i32s; 2],
    own: Scale,
    norms: &[f32],
    steps: &[f32],
    squares: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let squares = &mut squares[..2 * lanes];
    for (half, sum) in sums.into_iter().enumerate() {
        let norms = S::f32s::from_slice(simd, &norms[half * lanes..][..lanes]) + own.norm;
        let product = totals(simd, precision, sum).to_float::<S::f32s>()
            * S::f32s::from_slice(simd, &steps[half * lanes..][..lanes]);
        product.mul_add(-2.0 * own.step, norms).max(0.0).store_slice(&mut squares[half * lanes..][..lanes]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pairs::every_point;

    #[test]
    fn squares_match_the_plain_formula_to_the_digits_of_each_precision() {
        for dimensions in [24, 50, 131, 745, 2076, 4096] {
            let mut random = fastrand::Rng::with_seed(dimensions as u64);
            let mut vectors = Vectors::default();
            vectors.reset(dimensions, 41);
            for member in 0..vectors.len() {
                for (axis, value) in vectors.row_mut(member)[..dimensions].iter_mut().enumerate() {
                    // Zeros, spikes and even vectors strain the integers most, above all against themselves.
                    *value = match member % 5 {
                        0 => 0.0,
                        1 => f32::from(axis <= member / 10),
                        2 => f32::from(axis % 4 < 2) * member as f32,
                        3 => -1e-6,
                        _ => random.f32() - 0.5,
                    };
                }
            }
            let square = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>();
            let origin = vec![0.0; vectors.row(0).len()];
            // Rounding moves an even vector by up to half a step on every axis.
            let in_bytes = 0.01 * (dimensions as f64).sqrt();
            for (precision, tolerance) in [(Precision::Words, in_bytes / 100.0), (Precision::Bytes, in_bytes)] {
                let codes = Codes::new(&vectors, &origin, precision);
                for chosen in every_point(vectors.len()).chunks(TILE_ROWS) {
                    for (&own, row) in chosen.iter().zip(codes.rows(&vectors, chosen, &mut Tile::default())) {
                        let own = vectors.row(own as usize);
                        for (member, &found) in row[..vectors.len()].iter().enumerate() {
                            let other = vectors.row(member);
                            let error = (f64::from(found) - square(own, other)).abs();
                            let norms = square(own, &origin) + square(other, &origin);
                            assert!(error <= tolerance * norms, "{dimensions} dimensions, member {member}");
                        }
                        assert!(row[vectors.len()..].iter().all(|square| square.is_infinite()));
                    }
                }
            }
        }
    }
}
