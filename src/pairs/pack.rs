//! Laying a few points out as the product reads them: side by side in a panel, or one after another in a tile.
//!
//! A term is a coordinate less the centre's, or under the Jaccard metric a word of the point's pattern.

use ndarray::ArcArray2;
use rayon::prelude::*;

use super::product::{TILE_ROWS, Tile};
use crate::data::{Affine, Affines, Data, Metric, row_of, with_matrix};
use crate::sampling::{evenly, median};
use crate::simd::*;

/// The point from which terms are counted. It has an entry for each term.
pub(super) fn centre_of(data: &Data, members: &[u32]) -> Vec<f64> {
    match (data.metric(), data.patterns()) {
        (Metric::Precomputed, _) => Vec::new(),
        (Metric::Manhattan, _) => vec![0.0; data.dimensions()],
        (_, Some(patterns)) => vec![0.0; patterns.row(0).len()],
        (_, None) => medians(data, members),
    }
}

/// Medians ignore outliers, and being values of the data they keep integer data, and so its ties, exact.
fn medians(data: &Data, members: &[u32]) -> Vec<f64> {
    let sample_size = if members.len() < 1024 { 3 } else { (members.len() / 64).min(255) };
    let sample = evenly(members, sample_size);
    let rows: Vec<_> = sample.map(|&point| data.row(point as usize)).collect();
    // Most products are small, and have no time for a selection per feature.
    if let [a, b, c] = &rows[..] {
        return a.iter().zip(b.iter()).zip(c.iter()).map(|((&a, &b), &c)| a.min(b).max(a.max(b).min(c))).collect();
    }
    let median_of = |values: &mut Vec<f64>, feature: usize| {
        values.clear();
        values.extend(rows.iter().map(|row| row[feature]));
        median(values)
    };
    (0..data.dimensions()).into_par_iter().with_min_len(256).map_init(Vec::new, median_of).collect()
}

/// Up to `WIDTH` points, with the last one repeated to fill the rest.
pub(super) fn filled<const WIDTH: usize>(points: &[u32]) -> [u32; WIDTH] {
    std::array::from_fn(|lane| points[lane.min(points.len() - 1)])
}

/// The room that a point's terms take in a tile. An odd number of cache lines keeps the points in different cache sets.
pub(super) fn room_for(terms: usize) -> usize {
    8 * (terms.div_ceil(8) | 1)
}

/// A tile of up to [`TILE_ROWS`] points. `room` has [`room_for`] each of them.
#[inline(always)]
pub(super) fn tile_of<'a, S: Simd>(
    simd: S,
    data: &Data,
    points: &[u32],
    centre: &[f64],
    room: &'a mut [f64],
) -> Tile<'a> {
    let mut tile = Tile { points: filled(points), terms: [&[]; TILE_ROWS], norms: [0.0; TILE_ROWS] };
    for (row, terms) in room.chunks_exact_mut(room_for(centre.len())).enumerate() {
        let point = tile.points[row] as usize;
        tile.norms[row] = match data.patterns() {
            Some(patterns) => {
                terms[..centre.len()].copy_from_slice(bytemuck::cast_slice(patterns.row(point)));
                f64::from(patterns.count(point))
            }
            None => with_matrix!(data.features(), matrix => {
                write_terms(simd, data, point, row_of(matrix, point), centre, terms)
            }),
        };
        tile.terms[row] = terms;
    }
    tile
}

/// Turns one point's stored values into terms, and returns their squared length.
#[inline(always)]
fn write_terms<S: Simd, T: Number>(
    simd: S,
    data: &Data,
    point: usize,
    values: &[T],
    centre: &[f64],
    terms: &mut [f64],
) -> f64 {
    let lanes = S::f64s::LEN;
    let columns = data.column_scales();
    let row = data.row_scales().map(|rows| rows[point]);
    let mut squares = splat(simd, 0.0);
    let vectors = values.chunks_exact(lanes).zip(centre.chunks_exact(lanes)).zip(terms.chunks_exact_mut(lanes));
    for (vector, ((values, centre), terms)) in vectors.enumerate() {
        let mut value = T::load(simd, values);
        if let Some(columns) = columns {
            value = columns.vector_at(simd, vector * lanes).apply(value);
        }
        if let Some(row) = row {
            value = row.splat(simd).apply(value);
        }
        let term = value - f64::load(simd, centre);
        term.store_slice(terms);
        squares = term.mul_add(term, squares);
    }
    let mut square = squares.reduce_sum();
    for feature in values.len() - values.len() % lanes..values.len() {
        let value = values[feature].into();
        let value = columns.map_or(value, |columns| columns.at(feature).apply(value));
        terms[feature] = row.map_or(value, |row| row.apply(value)) - centre[feature];
        square += terms[feature] * terms[feature];
    }
    square
}

/// Writes a panel's terms, and returns their norms: the squared length, or the number of bits set.
pub(super) fn pack(
    data: &Data,
    points: &[u32; PADDING],
    centre: &[f64],
    terms: &mut [[f64; PADDING]],
) -> [f64; PADDING] {
    let Some(patterns) = data.patterns() else {
        with_matrix!(data.features(), matrix => transpose(matrix, points, terms));
        return vectorized!(rescale_and_centre(data, points, centre, terms));
    };
    for (lane, &point) in points.iter().enumerate() {
        for (term, &word) in terms.iter_mut().zip(patterns.row(point as usize)) {
            term[lane] = f64::from_bits(word);
        }
    }
    points.map(|point| f64::from(patterns.count(point as usize)))
}

/// Writes the points' values as they are stored.
pub(super) fn transpose<T: Number + Into<U>, U>(
    matrix: &ArcArray2<T>,
    points: &[u32; PADDING],
    lines: &mut [[U; PADDING]],
) {
    for (lane, &point) in points.iter().enumerate() {
        for (line, &value) in lines.iter_mut().zip(row_of(matrix, point as usize)) {
            line[lane] = value.into();
        }
    }
}

/// Turns stored values into terms, and returns the squared lengths.
#[inline(always)]
fn rescale_and_centre<S: Simd>(
    simd: S,
    data: &Data,
    points: &[u32; PADDING],
    centre: &[f64],
    lines: &mut [[f64; PADDING]],
) -> [f64; PADDING] {
    if let Some(columns) = data.column_scales() {
        for (feature, line) in lines.iter_mut().enumerate() {
            let scale = columns.at(feature);
            for value in line {
                *value = scale.apply(*value);
            }
        }
    }
    if let Some(rows) = data.row_scales() {
        let shifts = points.map(|point| rows[point as usize].shift);
        let factors = points.map(|point| rows[point as usize].factor);
        for line in lines.iter_mut() {
            for ((value, &shift), &factor) in line.iter_mut().zip(&shifts).zip(&factors) {
                *value = Affine { shift, factor }.apply(*value);
            }
        }
    }
    for (line, centre) in lines.iter_mut().zip(centre) {
        for value in line {
            *value -= centre;
        }
    }
    squared_lengths(simd, lines)
}

#[inline(always)]
pub(super) fn squared_lengths<S: Simd>(_: S, terms: &[[f64; PADDING]]) -> [f64; PADDING] {
    let mut sums = [0.0; PADDING];
    for line in terms {
        for (sum, value) in sums.iter_mut().zip(line) {
            *sum += value * value;
        }
    }
    sums
}

/// Makes the terms of a panel that is kept as float32 values. They have the same bits as those of [`pack`].
#[derive(Default)]
pub(super) struct Widener {
    terms: Lanes,
    row_scales: Affines,
}

impl Widener {
    #[inline(always)]
    pub fn widen<S: Simd>(
        &mut self,
        simd: S,
        data: &Data,
        points: &[u32],
        centre: &[f64],
        values: &[[f32; PADDING]],
    ) -> &[[f64; PADDING]] {
        let lanes = S::f64s::LEN;
        let terms = self.terms.fit(centre.len() * PADDING).as_chunks_mut::<PADDING>().0;
        let columns = data.column_scales();
        let rows = data.row_scales();
        if let Some(rows) = rows {
            let Affines { shifts, factors } = &mut self.row_scales;
            shifts.resize(PADDING, 0.0);
            factors.resize(PADDING, 0.0);
            for ((shift, factor), &point) in shifts.iter_mut().zip(factors).zip(points) {
                *shift = rows[point as usize].shift;
                *factor = rows[point as usize].factor;
            }
        }
        for (feature, ((terms, values), &centre)) in terms.iter_mut().zip(values).zip(centre).enumerate() {
            let column = columns.map(|columns| columns.at(feature));
            for vector in 0..PADDING / lanes {
                let first = vector * lanes;
                let mut value = f32::load(simd, &values[first..first + lanes]);
                if let Some(column) = column {
                    value = column.splat(simd).apply(value);
                }
                if rows.is_some() {
                    value = self.row_scales.vector_at(simd, first).apply(value);
                }
                (value - centre).store_slice(&mut terms[first..first + lanes]);
            }
        }
        terms
    }
}
