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
const BLOCK_MEMORY: usize = 400 << 20;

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
        (self.data.dimensions() / 2).clamp(12, 96).min(affordable).max(TILE_ROWS) / TILE_ROWS * TILE_ROWS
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

    /// Recomputes, from the original values, the pairs of one vector that cancellation spoiled.
    #[cold]
    fn mend(&self, point: usize, first: usize, mut spoiled: u64, row: &mut [f64]) {
        while spoiled != 0 {
            let other = first + spoiled.trailing_zeros() as usize;
            if other < self.points() {
                row[other] = self.data.squared_distance(point, other);
            }
            spoiled &= spoiled - 1;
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
    let has_32_registers = S::f64s::LEN == 8 || cfg!(target_arch = "aarch64");
    for panel in 0..distances.panels().len() {
        for (tile, rows) in tiles.iter().zip(rows.chunks_exact_mut(TILE_ROWS)) {
            if has_32_registers {
                multiply_panel::<S, 4>(simd, distances, panel, tile, rows);
            } else {
                multiply_panel::<S, 2>(simd, distances, panel, tile, rows);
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
    tile: &Tile,
    rows: &mut [Lanes],
) {
    let lanes = S::f64s::LEN;
    let Some((norms, features)) = distances.panels()[panel].as_chunks::<PADDING>().0.split_last() else { return };
    for strip in 0..PADDING / (ACROSS * lanes) {
        let offset = strip * ACROSS * lanes;
        let mut dots = [[splat(simd, 0.0); ACROSS]; TILE_ROWS];
        for (ours, theirs) in tile.features.iter().zip(features) {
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
        for (slot, row) in rows.iter_mut().enumerate().take(TILE_ROWS) {
            let mut spoiled = 0;
            let squares = &mut row[first..first + ACROSS * lanes];
            for (across, out) in squares.chunks_exact_mut(lanes).enumerate() {
                let sum = S::f64s::from_slice(simd, &norms[offset + across * lanes..][..lanes]) + tile.norms[slot];
                let square = dots[slot][across].mul_add(-2.0, sum);
                square.store_slice(out);
                spoiled |= square.simd_lt(sum * CANCELLATION).to_bitmask() << (across * lanes);
            }
            if spoiled != 0 {
                distances.mend(tile.points[slot], first, spoiled, row);
            }
        }
    }
}
