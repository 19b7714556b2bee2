//! Squared distances in the data, as a register-tiled matrix product.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rayon::prelude::*;

use crate::data::{Data, Metric};
use crate::simd::*;

/// Rows of a tile. With 4 vectors across, or 2 on AVX2, a tile fills the registers.
pub(super) const TILE_ROWS: usize = 6;
/// |x|² + |y|² − 2x·y keeps nine digits while it is at least this part of |x|² + |y|².
const CANCELLATION: f64 = 1e-6;

/// The data, with a hash of each row. Rows that have one hash and are next to no distance apart are copies.
#[derive(Clone)]
pub(super) struct Source {
    pub data: Data,
    hashes: Vec<u64>,
}

impl Source {
    pub fn new(data: &Data) -> Self {
        let hash = |point| rustc_hash::FxBuildHasher.hash_one(bytemuck::cast_slice::<f64, u8>(data.row(point)));
        let hashed = if data.metric() == Metric::Precomputed { 0 } else { data.points() };
        Self { data: data.clone(), hashes: (0..hashed).into_par_iter().with_min_len(1024).map(hash).collect() }
    }

    /// Makes a few points the columns.
    pub fn panels(&self, members: &[u32]) -> Panels<'_> {
        Panels::new(Cow::Borrowed(self), members.to_vec())
    }

    /// The first of each set of equal rows, and every point's place in that list.
    pub fn originals(&self) -> (Vec<u32>, Vec<usize>) {
        let (mut originals, mut slots) = (Vec::new(), rustc_hash::FxHashMap::default());
        let slot_of = |point: usize| {
            let slot = self.hashes.get(point).map(|hash| *slots.entry(hash).or_insert(originals.len()));
            let is_copy = |&slot: &usize| {
                originals.get(slot).is_some_and(|&first| self.data.row(first as usize) == self.data.row(point))
            };
            slot.filter(is_copy).unwrap_or_else(|| {
                originals.push(point as u32);
                originals.len() - 1
            })
        };
        let slots = (0..self.data.points()).map(slot_of).collect();
        (originals, slots)
    }
}

/// Some points, laid out as the columns of a product.
pub(super) struct Panels<'a> {
    source: Cow<'a, Source>,
    members: Vec<u32>,
    hashes: Vec<u64>,
    centre: Vec<f64>,
    /// A panel for each [`PADDING`] members: their centred values feature after feature, then their squared norms.
    packed: Lanes,
}

impl<'a> Panels<'a> {
    pub fn new(source: Cow<'a, Source>, members: Vec<u32>) -> Self {
        let data = &source.data;
        if data.metric() == Metric::Precomputed {
            return Self { source, members, hashes: Vec::new(), centre: Vec::new(), packed: Lanes::default() };
        }
        let centre = centre_of(data, &members);
        let width = (centre.len() + 1) * PADDING;
        let mut packed = Lanes::zeros(members.len().div_ceil(PADDING) * width);
        members.par_chunks(PADDING).zip(packed.par_chunks_mut(width)).with_min_len(64).for_each(|(members, panel)| {
            members.iter().for_each(|&member| data.prefetch(member as usize));
            vectorized!(pack::<PADDING>(data, members, &centre, panel.as_chunks_mut::<PADDING>().0));
        });
        let hashes = members.iter().map(|&member| source.hashes[member as usize]).collect();
        Self { source, members, hashes, centre, packed }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Empty past the last.
    #[inline(always)]
    fn panel(&self, panel: usize) -> &[[f64; PADDING]] {
        let height = self.centre.len() + 1;
        self.packed.as_chunks().0.get(panel * height..(panel + 1) * height).unwrap_or_default()
    }

    /// Writes each point's squared distances to the members. The padding, and any rows left over, are arbitrary.
    pub fn fill(&self, points: &[u32], rows: &mut Vec<Lanes>) {
        let (data, tiled) = (&self.source.data, points.len().next_multiple_of(TILE_ROWS));
        rows.resize_with(tiled.max(rows.len()), Lanes::default);
        rows[..tiled].iter_mut().for_each(|row| _ = row.fit(self.members.len()));
        if data.metric() == Metric::Precomputed {
            for (&point, row) in points.iter().zip(rows) {
                let distances = data.row(point as usize);
                row.iter_mut().zip(&self.members).for_each(|(square, &to)| *square = distances[to as usize].powi(2));
            }
            return;
        }
        points.iter().take(64).for_each(|&point| data.prefetch(point as usize));
        let mut packed = vec![[0.0; TILE_ROWS]; tiled / TILE_ROWS * (self.centre.len() + 1)];
        let tile = |(points, packed): (&[u32], &'_ mut [[f64; TILE_ROWS]])| {
            let points = std::array::from_fn(|row| points[row.min(points.len() - 1)]);
            vectorized!(pack::<TILE_ROWS>(data, &points, &self.centre, packed));
            points
        };
        let points: Vec<_> = points.chunks(TILE_ROWS).zip(packed.chunks_mut(self.centre.len() + 1)).map(tile).collect();
        let tiles = points.into_iter().zip(packed.chunks(self.centre.len() + 1)).filter_map(|(points, packed)| {
            packed.split_last().map(|(&norms, features)| Tile { points, norms, features })
        });
        vectorized!(multiply(self, &tiles.collect::<Vec<_>>(), rows));
    }

    /// Recomputes, from the original values, the pairs that cancellation spoiled among the members from `first` on.
    #[cold]
    fn mend(&self, tile: &Tile, first: usize, norms: &[f64], rows: &mut [Lanes]) {
        /// Sets the distance to copies to 0, and returns whether any other is spoiled.
        #[inline(always)]
        fn zero_copies<S: Simd>(_: S, squares: &mut [f64], hashes: &[u64], norms: &[f64], own: (u64, f64)) -> bool {
            let mut is_any_left = false;
            for ((square, hash), norm) in squares.iter_mut().zip(hashes).zip(norms) {
                let is_spoiled = *square < CANCELLATION * (norm + own.1);
                *square = if is_spoiled & (*hash == own.0) { 0.0 } else { *square };
                is_any_left |= is_spoiled & (*hash != own.0);
            }
            is_any_left
        }
        let (Source { data, hashes }, first) = (&*self.source, first.min(self.members.len()));
        for ((&point, own_norm), row) in tile.points.iter().zip(tile.norms).zip(rows) {
            let (squares, own) = (&mut row[first..], (hashes[point as usize], own_norm));
            if vectorized!(zero_copies(squares, &self.hashes[first..], norms, own)) {
                for ((&other, square), norm) in self.members[first..].iter().zip(squares).zip(norms) {
                    if *square < CANCELLATION * (norm + own_norm) {
                        *square = data.squared_distance(point as usize, other as usize);
                    }
                }
            }
        }
    }
}

/// Writes the points' centred values side by side, and last their squared norms.
#[inline(always)]
fn pack<S: Simd, const WIDTH: usize>(_: S, data: &Data, points: &[u32], centre: &[f64], packed: &mut [[f64; WIDTH]]) {
    let Some((norms, features)) = packed.split_last_mut() else { return };

    for (lane, &point) in (0..WIDTH).zip(points) {
        for ((feature, value), centre) in features.iter_mut().zip(data.row(point as usize)).zip(centre) {
            feature[lane] = value - centre;
        }
    }
    let mut sums = [0.0; WIDTH];
    for feature in features {
        sums.iter_mut().zip(feature).for_each(|(sum, value)| *sum += *value * *value);
    }
    *norms = sums;
}

/// Medians ignore outliers, and being values of the data they keep integer data, and so its ties, exact.
fn centre_of(data: &Data, members: &[u32]) -> Vec<f64> {
    let sampled = members.iter().step_by(members.len().div_ceil((members.len() / 64).clamp(3, 255)));
    let rows: Vec<&[f64]> = sampled.map(|&point| data.row(point as usize)).collect();
    let median = |values: &mut Vec<f64>, feature: usize| {
        values.clear();
        values.extend(rows.iter().map(|row| row[feature]));
        *values.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1
    };
    (0..data.dimensions()).into_par_iter().with_min_len(256).map_init(Vec::new, median).collect()
}

struct Tile<'a> {
    points: [u32; TILE_ROWS],
    norms: [f64; TILE_ROWS],
    features: &'a [[f64; TILE_ROWS]],
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, columns: &Panels, tiles: &[Tile], rows: &mut [Lanes]) {
    let has_32_registers = S::f64s::LEN == 8 || cfg!(target_arch = "aarch64");
    for panel in 0..columns.members.len().div_ceil(PADDING) {
        // Large data comes from main memory, so each tile fetches its share of the next panel, and its next outputs.
        let next = columns.panel(panel + 1);
        let mut shares = next.chunks(next.len().div_ceil(tiles.len()).max(1));
        for (tile, rows) in tiles.iter().zip(rows.chunks_exact_mut(TILE_ROWS)) {
            rows.iter().filter_map(|row| row.as_chunks::<PADDING>().0.get(panel + 1)).for_each(prefetch);
            if has_32_registers {
                multiply_panel::<S, 4>(simd, columns, panel, shares.next().unwrap_or_default(), tile, rows);
            } else {
                multiply_panel::<S, 2>(simd, columns, panel, shares.next().unwrap_or_default(), tile, rows);
            }
        }
    }
}

/// d² = |x|² + |y|² − 2x·y, for one tile of rows against one panel.
#[inline(always)]
fn multiply_panel<S: Simd, const ACROSS: usize>(
    simd: S,
    columns: &Panels,
    panel: usize,
    next: &[[f64; PADDING]],
    tile: &Tile,
    rows: &mut [Lanes],
) {
    let lanes = S::f64s::LEN;
    let Some((norms, features)) = columns.panel(panel).split_last() else { return };
    for strip in 0..PADDING / (ACROSS * lanes) {
        let offset = strip * ACROSS * lanes;
        let mut dots = [[splat(simd, 0.0); ACROSS]; TILE_ROWS];
        let mut next = next.iter();
        for (ours, theirs) in tile.features.iter().zip(features) {
            if strip == 0 {
                next.next().into_iter().for_each(prefetch);
            }
            let mut loaded = [splat(simd, 0.0); ACROSS];
            for (column, values) in loaded.iter_mut().zip(theirs[offset..offset + ACROSS * lanes].chunks_exact(lanes)) {
                *column = S::f64s::from_slice(simd, values);
            }
            for (dots, &value) in dots.iter_mut().zip(ours) {
                for (dot, column) in dots.iter_mut().zip(loaded) {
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
            columns.mend(tile, first, norms, rows);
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
