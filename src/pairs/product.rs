//! Squared distances in the data, as a register-tiled matrix product.

use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::row::Row;
use crate::data::{Data, Metric};
use crate::simd::*;

/// Rows of a tile. With 4 vectors across, or 2 on AVX2, a tile fills the registers.
const TILE_ROWS: usize = 6;
/// |x|² + |y|² − 2x·y keeps nine digits while it is at least this part of |x|² + |y|².
const CANCELLATION: f64 = 1e-6;
/// Bytes of rows in flight, over all threads.
const BLOCK_MEMORY: usize = 300 << 20;

/// The data, laid out for computing rows of squared distances. Making one is free until it is first swept.
pub struct Distances {
    data: Data,
    /// Centred values in panels of [`PADDING`] points: a panel holds feature after feature, then the squared norms.
    panels: OnceLock<Vec<Lanes>>,
    /// Kept between sweeps, because touching fresh memory costs as much as a short sweep of large data.
    pub(super) idle: Mutex<Vec<(Row, Vec<Lanes>)>>,
}

impl Distances {
    pub fn new(data: &Data) -> Self {
        Self { data: data.clone(), panels: OnceLock::new(), idle: Mutex::default() }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub(super) fn panels(&self) -> &[Lanes] {
        self.panels
            .get_or_init(|| if self.data.metric() == Metric::Precomputed { Vec::new() } else { pack(&self.data) })
    }

    pub fn points(&self) -> usize {
        self.data.points()
    }

    /// More rows share each trip through the data, and fewer stay in cache for the kernels that follow.
    pub(super) fn block_rows(&self) -> usize {
        let affordable = BLOCK_MEMORY / (8 * self.points() * rayon::current_num_threads());
        self.data.dimensions().clamp(12, 48).min(affordable).max(TILE_ROWS) / TILE_ROWS * TILE_ROWS
    }

    /// Writes each point's squared distances to all points. A point's own entry and the padding are arbitrary.
    pub(super) fn fill(&self, points: &[u32], rows: &mut Vec<Lanes>) {
        let tiled = points.len().next_multiple_of(TILE_ROWS);
        rows.resize_with(tiled.max(rows.len()), || Lanes::zeros(self.points()));
        if self.data.metric() == Metric::Precomputed {
            for (&point, row) in points.iter().zip(rows) {
                row.iter_mut().zip(self.data.row(point as usize)).for_each(|(square, d)| *square = d * d);
            }
            return;
        }
        let point_at = |slot: usize| points[slot.min(points.len() - 1)] as usize;
        let tiles: Vec<Tile> = (0..tiled / TILE_ROWS)
            .map(|tile| self.tile(std::array::from_fn(|row| point_at(tile * TILE_ROWS + row))))
            .collect();
        vectorized!(multiply(self, &tiles, rows));
    }

    fn tile(&self, points: [usize; TILE_ROWS]) -> Tile {
        let packed =
            |feature: usize| points.map(|point| self.panels()[point / PADDING][feature * PADDING + point % PADDING]);
        let dimensions = self.data.dimensions();
        Tile { points, norms: packed(dimensions), features: (0..dimensions).map(packed).collect() }
    }

    /// Recomputes, from the original values, the pairs that cancellation spoiled among the points from `first` on.
    #[cold]
    fn mend(&self, tile: &Tile, first: usize, norms: &[f64], rows: &mut [Lanes]) {
        for ((&point, own_norm), row) in tile.points.iter().zip(tile.norms).zip(rows) {
            for ((other, square), norm) in (first..self.points()).zip(&mut row[first..]).zip(norms) {
                if *square < CANCELLATION * (norm + own_norm) {
                    *square = self.data.squared_distance(point, other);
                }
            }
        }
    }
}

fn pack(data: &Data) -> Vec<Lanes> {
    let centre = centre_of(data);
    let panel = |panel: usize| {
        let mut packed = Lanes::zeros((centre.len() + 1) * PADDING);
        let (features, norms) = packed.split_at_mut(centre.len() * PADDING);
        for (lane, point) in (panel * PADDING..data.points()).take(PADDING).enumerate() {
            for ((feature, value), centre) in features.chunks_exact_mut(PADDING).zip(data.row(point)).zip(&centre) {
                feature[lane] = value - centre;
            }
        }
        for feature in features.chunks_exact(PADDING) {
            norms.iter_mut().zip(feature).for_each(|(norm, value)| *norm += value * value);
        }
        packed
    };
    (0..data.points().div_ceil(PADDING)).into_par_iter().map(panel).collect()
}

/// Medians ignore outliers, and being values of the data they keep integer data, and so its ties, exact.
fn centre_of(data: &Data) -> Vec<f64> {
    let rows: Vec<&[f64]> =
        (0..data.points()).step_by(data.points().div_ceil(255)).map(|point| data.row(point)).collect();
    let median = |feature: usize| {
        let mut values: Vec<f64> = rows.iter().map(|row| row[feature]).collect();
        *values.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1
    };
    (0..data.dimensions()).into_par_iter().with_min_len(64).map(median).collect()
}

struct Tile {
    points: [usize; TILE_ROWS],
    norms: [f64; TILE_ROWS],
    features: Vec<[f64; TILE_ROWS]>,
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, distances: &Distances, tiles: &[Tile], rows: &mut [Lanes]) {
    let (panels, has_32_registers) = (distances.panels(), S::f64s::LEN == 8 || cfg!(target_arch = "aarch64"));
    for panel in 0..panels.len() {
        // Large data comes from main memory, so each tile fetches its share of the next panel, and its next outputs.
        let next = panels.get(panel + 1).map_or(&[][..], |next| next.as_chunks::<PADDING>().0);
        let mut shares = next.chunks(next.len().div_ceil(tiles.len()).max(1));
        for (tile, rows) in tiles.iter().zip(rows.chunks_exact_mut(TILE_ROWS)) {
            rows.iter().filter_map(|row| row.as_chunks::<PADDING>().0.get(panel + 1)).for_each(prefetch);
            if has_32_registers {
                multiply_panel::<S, 4>(simd, distances, panel, shares.next().unwrap_or_default(), tile, rows);
            } else {
                multiply_panel::<S, 2>(simd, distances, panel, shares.next().unwrap_or_default(), tile, rows);
            }
        }
    }
}

/// d² = |x|² + |y|² − 2x·y, for one tile of rows against one panel.
#[inline(always)]
fn multiply_panel<S: Simd, const ACROSS: usize>(
    simd: S,
    distances: &Distances,
    panel: usize,
    next: &[[f64; PADDING]],
    tile: &Tile,
    rows: &mut [Lanes],
) {
    let lanes = S::f64s::LEN;
    let Some((norms, features)) = distances.panels()[panel].as_chunks::<PADDING>().0.split_last() else { return };
    for strip in 0..PADDING / (ACROSS * lanes) {
        let offset = strip * ACROSS * lanes;
        let mut dots = [[splat(simd, 0.0); ACROSS]; TILE_ROWS];
        let mut next = next.iter();
        for (ours, theirs) in tile.features.iter().zip(features) {
            if strip == 0 {
                next.next().into_iter().for_each(prefetch);
            }
            let mut columns = [splat(simd, 0.0); ACROSS];
            for (column, values) in columns.iter_mut().zip(theirs[offset..offset + ACROSS * lanes].chunks_exact(lanes))
            {
                *column = S::f64s::from_slice(simd, values);
            }
            for (dots, &value) in dots.iter_mut().zip(ours) {
                for (dot, column) in dots.iter_mut().zip(columns) {
                    *dot = column.mul_add(value, *dot);
                }
            }
        }
        let first = panel * PADDING + offset;
        let norms = &norms[offset..offset + ACROSS * lanes];
        // Written out, because indexing the sums by a variable would force them out of their registers.
        let spoiled = [
            finish(simd, dots[0], tile.norms[0], norms, &mut rows[0][first..]),
            finish(simd, dots[1], tile.norms[1], norms, &mut rows[1][first..]),
            finish(simd, dots[2], tile.norms[2], norms, &mut rows[2][first..]),
            finish(simd, dots[3], tile.norms[3], norms, &mut rows[3][first..]),
            finish(simd, dots[4], tile.norms[4], norms, &mut rows[4][first..]),
            finish(simd, dots[5], tile.norms[5], norms, &mut rows[5][first..]),
        ];
        if spoiled.contains(&true) {
            distances.mend(tile, first, norms, rows);
        }
    }
}

/// Writes the squared distances, and returns whether cancellation spoiled any.
#[inline(always)]
fn finish<S: Simd, const ACROSS: usize>(
    simd: S,
    dots: [S::f64s; ACROSS],
    own_norm: f64,
    norms: &[f64],
    squares: &mut [f64],
) -> bool {
    let (lanes, mut margin) = (S::f64s::LEN, splat(simd, 0.0));
    let squares = &mut squares[..ACROSS * lanes];
    for (across, dot) in dots.into_iter().enumerate() {
        let sum = S::f64s::from_slice(simd, &norms[across * lanes..][..lanes]) + own_norm;
        let square = dot.mul_add(-2.0, sum);
        square.store_slice(&mut squares[across * lanes..][..lanes]);
        margin = margin.min(sum.mul_add(-CANCELLATION, square));
    }
    margin.simd_lt(0.0).any_true()
}
