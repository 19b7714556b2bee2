//! The distinct points as vectors, which a direction between two groups needs.

use nalgebra::DMatrix;
use ndarray::Array2;
use rayon::prelude::*;

use crate::data::{Affine, Data, Metric, row_of, with_matrix};
use crate::sampling::evenly;
use crate::simd::{Number, Simd, SimdBase, SimdFloat, for_lanes, splat, vectorized};

/// A matrix of distances is turned into vectors by its distances to this many points.
const LANDMARKS: usize = 256;
/// Axes with less than this part of the first one's variance are rounding.
const LEAST_VARIANCE: f64 = 1e-7;
const POWER_STEPS: usize = 8;
const UNSCALED: Affine = Affine { shift: 0.0, factor: 1.0 };

/// They are the features as they are measured, since a valley in density is the same under any norm.
pub struct Coordinates {
    data: Data,
    rows: Vec<u32>,
    /// For precomputed distances, their landmark MDS (de Silva and Tenenbaum).
    scaled: Option<Array2<f64>>,
}

impl Coordinates {
    pub fn new(data: &Data, rows: &[u32]) -> Self {
        let scaled = (data.metric() == Metric::Precomputed).then(|| landmark_scaling(data, rows));
        Self { data: data.clone(), rows: rows.to_vec(), scaled }
    }

    pub fn dimensions(&self) -> usize {
        self.scaled.as_ref().map_or(self.data.dimensions(), Array2::ncols)
    }

    /// The distance under the data's own metric.
    pub fn data_distance(&self, a: u32, b: u32) -> f64 {
        self.data.squared_distance(self.rows[a as usize] as usize, self.rows[b as usize] as usize).sqrt()
    }

    pub fn write(&self, point: u32, out: &mut [f64]) {
        let row = self.rows[point as usize] as usize;
        match (&self.scaled, self.plain_scale(row)) {
            (Some(vectors), _) => ndarray::aview_mut1(out).assign(&vectors.row(point as usize)),
            (None, Some(scale)) => with_matrix!(self.data.features(), matrix => widen(row_of(matrix, row), scale, out)),
            (None, None) => self.data.write_row(row, out),
        }
    }

    /// A point's product with `direction` and its squared length, both counted from `origin`.
    pub fn along_and_square(&self, point: u32, origin: &[f64], direction: &[f64]) -> [f64; 2] {
        let row = self.rows[point as usize] as usize;
        if let Some(scale) = self.plain_scale(row) {
            return with_matrix!(self.data.features(), matrix => products(row_of(matrix, row), scale, origin, direction));
        }
        let mut vector = vec![0.0; origin.len()];
        self.write(point, &mut vector);
        products(&vector, UNSCALED, origin, direction)
    }

    /// What turns a stored row into its vector, if one scale does.
    fn plain_scale(&self, row: usize) -> Option<Affine> {
        let is_plain = self.scaled.is_none() && self.data.column_scales().is_none() && self.data.patterns().is_none();
        is_plain.then(|| self.data.row_scales().map_or(UNSCALED, |scales| scales[row]))
    }

    /// Asks for a point's vector to be brought into cache.
    pub fn prefetch(&self, point: u32) {
        self.data.prefetch_all(self.rows[point as usize] as usize);
    }

    /// The vectors of the points, one after another.
    pub fn gather(&self, points: &[u32]) -> Vec<f64> {
        let mut vectors = vec![0.0; points.len() * self.dimensions()];
        for (at, (&point, vector)) in points.iter().zip(vectors.chunks_exact_mut(self.dimensions())).enumerate() {
            if let Some(&upcoming) = points.get(at + 4) {
                self.prefetch(upcoming);
            }
            self.write(point, vector);
        }
        vectors
    }
}

fn landmark_scaling(data: &Data, rows: &[u32]) -> Array2<f64> {
    let landmarks: Vec<u32> = evenly(rows, LANDMARKS).copied().collect();
    let size = landmarks.len();
    let square = |a: u32, b: u32| data.squared_distance(a as usize, b as usize);
    let squares = DMatrix::from_fn(size, size, |a, b| square(landmarks[a], landmarks[b]));
    let means = squares.column_mean();
    let grand_mean = means.mean();
    let gram = DMatrix::from_fn(size, size, |a, b| 0.5 * (means[a] + means[b] - squares[(a, b)] - grand_mean));
    let eigen = gram.symmetric_eigen();
    // Distances that are not Euclidean give negative variances, and axes no larger than those mean nothing.
    let least = (LEAST_VARIANCE * eigen.eigenvalues.max()).max(-0.1 * eigen.eigenvalues.min());
    let axes: Vec<Vec<f64>> = (0..size)
        .filter(|&axis| eigen.eigenvalues[axis] > least)
        .map(|axis| (eigen.eigenvectors.column(axis) / eigen.eigenvalues[axis].sqrt()).as_slice().to_vec())
        .collect();
    let width = axes.len().max(1);
    let mut vectors = vec![0.0; rows.len() * width];
    vectors.par_chunks_mut(width).zip(rows).for_each(|(vector, &row)| {
        let products: Vec<f64> = (0..size).map(|at| 0.5 * (means[at] - square(row, landmarks[at]))).collect();
        for (coordinate, axis) in vector.iter_mut().zip(&axes) {
            *coordinate = dot(axis, &products);
        }
    });
    Array2::from_shape_vec((rows.len(), width), vectors).expect("there is a vector per row")
}

fn widen<T: Number>(values: &[T], scale: Affine, out: &mut [f64]) {
    #[inline(always)]
    fn widen_with<S: Simd, T: Number>(_: S, values: &[T], scale: Affine, out: &mut [f64]) {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = scale.apply(value.into());
        }
    }
    vectorized!(widen_with::<T>(values, scale, out));
}

fn products<T: Number>(values: &[T], scale: Affine, origin: &[f64], direction: &[f64]) -> [f64; 2] {
    vectorized!(products_with::<T>(values, scale, origin, direction))
}

#[inline(always)]
fn products_with<S: Simd, T: Number>(
    simd: S,
    values: &[T],
    scale: Affine,
    origin: &[f64],
    direction: &[f64],
) -> [f64; 2] {
    let lanes = S::f64s::LEN;
    let scales = scale.splat(simd);
    let mut along = [splat(simd, 0.0); 2];
    let mut square = [splat(simd, 0.0); 2];
    let steps = origin.chunks_exact(2 * lanes).zip(direction.chunks_exact(2 * lanes));
    for (values, (origin, direction)) in values.chunks_exact(2 * lanes).zip(steps) {
        for half in 0..2 {
            let piece = half * lanes..(half + 1) * lanes;
            let offset = scales.apply(T::load(simd, &values[piece.clone()])) - f64::load(simd, &origin[piece.clone()]);
            along[half] = offset.mul_add(f64::load(simd, &direction[piece]), along[half]);
            square[half] = offset.mul_add(offset, square[half]);
        }
    }
    let mut sums = [(along[0] + along[1]).reduce_sum(), (square[0] + square[1]).reduce_sum()];
    for at in values.len() - values.len() % (2 * lanes)..values.len() {
        let offset = scale.apply(values[at].into()) - origin[at];
        sums[0] += offset * direction[at];
        sums[1] += offset * offset;
    }
    sums
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized!(dot_with(a, b))
}

/// Adds `factor` times `vector` to `sum`.
pub fn add_scaled(sum: &mut [f64], factor: f64, vector: &[f64]) {
    vectorized!(add_scaled_with(sum, factor, vector));
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let lanes = S::f64s::LEN;
    let unrolled = a.len() - a.len() % (4 * lanes);
    let mut parts = [splat(simd, 0.0); 4];
    for (a, b) in a.chunks_exact(4 * lanes).zip(b.chunks_exact(4 * lanes)) {
        for (at, part) in parts.iter_mut().enumerate() {
            *part =
                f64::load(simd, &a[at * lanes..][..lanes]).mul_add(f64::load(simd, &b[at * lanes..][..lanes]), *part);
        }
    }
    let mut sums = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    for_lanes!(simd: S::f64s, a in a[unrolled..], b in b[unrolled..]; { sums = a.mul_add(b, sums); });
    let mut sum = sums.reduce_sum();
    for at in a.len() - a.len() % S::f64s::LEN..a.len() {
        sum += a[at] * b[at];
    }
    sum
}

#[inline(always)]
fn add_scaled_with<S: Simd>(simd: S, sum: &mut [f64], factor: f64, vector: &[f64]) {
    let factors = splat(simd, factor);
    for_lanes!(simd: S::f64s, vector in vector => piece in sum; {
        vector.mul_add(factors, S::f64s::from_slice(simd, piece)).store_slice(piece);
    });
    for at in sum.len() - sum.len() % S::f64s::LEN..sum.len() {
        sum[at] += factor * vector[at];
    }
}

/// The mean of vectors that are stored one after another.
pub fn mean_vector(vectors: &[f64], dimensions: usize) -> Vec<f64> {
    let weight = dimensions as f64 / vectors.len() as f64;
    let mut mean = vec![0.0; dimensions];
    for vector in vectors.chunks_exact(dimensions) {
        add_scaled(&mut mean, weight, vector);
    }
    mean
}

/// Moves the vectors' mean to the origin, and returns where it was.
pub fn centre(vectors: &mut [f64], dimensions: usize) -> Vec<f64> {
    let mean = mean_vector(vectors, dimensions);
    for vector in vectors.chunks_exact_mut(dimensions) {
        add_scaled(vector, -1.0, &mean);
    }
    mean
}

/// Scales a vector to unit length, unless it has none.
pub fn normalise(vector: &mut [f64]) {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        for value in vector {
            *value /= length;
        }
    }
}

/// The unit vector along which the vectors, of which there must be some, spread most about the origin.
pub fn principal_direction(vectors: &[&[f64]]) -> Vec<f64> {
    let longest = vectors.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
    let mut direction = longest.map_or_else(Vec::new, |vector| vector.to_vec());
    normalise(&mut direction);
    for _ in 0..POWER_STEPS {
        direction = scatter_times(vectors, &direction);
        normalise(&mut direction);
    }
    direction
}

/// The scatter matrix of the vectors, times `direction`.
pub fn scatter_times(vectors: &[&[f64]], direction: &[f64]) -> Vec<f64> {
    vectorized!(scatter_times_with(vectors, direction))
}

#[inline(always)]
fn scatter_times_with<S: Simd>(simd: S, vectors: &[&[f64]], direction: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; direction.len()];
    for vector in vectors {
        add_scaled_with(simd, &mut product, dot_with(simd, vector, direction), vector);
    }
    product
}
