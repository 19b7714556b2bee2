//! The data as it is measured: the values as they came, with a scaling and a metric that are applied on reading.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ndarray::{ArcArray2, Array2, CowArray, Ix2};

use super::check_values;
use super::metric::Metric;
use super::patterns::Patterns;
use super::scaling::{Affine, Affines, Scaling, unit_rows};
use super::values::{Values, row_of, with_matrix};
use crate::error::{Result, refuse};
use crate::simd::{Number, Simd, SimdBase, SimdFloat, splat, vectorized};

/// Rounding leaves unit rows of one direction up to this squared distance apart.
const UNIT_ROW_NOISE: f64 = 1e-28;

/// High-dimensional data with a row per point, checked and ready to measure. Clones share the numbers.
#[derive(Debug, Clone)]
pub struct Data {
    /// Each row is contiguous, though the rows may be part of a wider table.
    features: Values,
    metric: Metric,
    scaling: Scaling,
    column_scales: Option<Arc<Affines>>,
    /// Under the cosine and correlation metrics.
    row_scales: Option<Arc<[Affine]>>,
    /// Under the Jaccard metric.
    patterns: Option<Arc<Patterns>>,
    /// Whether the column scales came from more points than these.
    is_subset: bool,
    fingerprint: Arc<OnceLock<blake3::Hash>>,
}

impl Metric {
    /// Whether [`Data::with_metric`] takes these values unscaled. It reads them all, and keeps nothing.
    pub fn can_measure(self, values: &Values) -> bool {
        Data::with_metric(values.clone(), self, Scaling::None).is_ok()
    }
}

impl Data {
    /// Data under Euclidean distance, unscaled. An owned array is taken without a copy, in float32 or float64.
    pub fn new(values: impl Into<Values>) -> Result<Self> {
        Self::with_metric(values, Metric::Euclidean, Scaling::None)
    }

    /// Data that is first rescaled and then measured under `metric`. Neither makes a copy of it.
    pub fn with_metric(values: impl Into<Values>, metric: Metric, scaling: Scaling) -> Result<Self> {
        let values = values.into();
        with_matrix!(&values, matrix => check_values(matrix.view(), "the data"))?;
        let features = values.with_contiguous_rows();
        check_scaling(metric, scaling)?;
        let column_scales = Affines::of_columns(&features, scaling);
        let mut row_scales = None;
        let mut patterns = None;
        match metric {
            Metric::Euclidean | Metric::Manhattan => {}
            Metric::Cosine | Metric::Correlation => {
                row_scales = Some(unit_rows(&features, column_scales.as_ref(), metric == Metric::Correlation)?.into());
            }
            Metric::Jaccard => patterns = Some(Arc::new(checked_patterns(&features)?)),
            Metric::Precomputed => with_matrix!(&features, matrix => check_distances(matrix))?,
        }
        Ok(Self {
            features,
            metric,
            scaling,
            column_scales: column_scales.map(Arc::new),
            row_scales,
            patterns,
            is_subset: false,
            fingerprint: Arc::default(),
        })
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.features.nrows()
    }

    /// The number of features.
    pub fn dimensions(&self) -> usize {
        self.features.ncols()
    }

    /// The metric in force.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The scaling in force.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The values as they were given, before any scaling.
    pub fn features(&self) -> &Values {
        &self.features
    }

    /// The points' coordinates: the values after scaling, as unit rows under the cosine and correlation metrics, and
    /// as 0 or 1 under Jaccard. This makes a copy unless they are the given float64 values.
    pub fn values(&self) -> CowArray<'_, f64, Ix2> {
        if let Some(matrix) = self.stored_coordinates() {
            return matrix.view().into();
        }
        let mut coordinates = vec![0.0; self.points() * self.dimensions()];
        for (point, row) in coordinates.chunks_mut(self.dimensions()).enumerate() {
            self.write_row(point, row);
        }
        let shape = (self.points(), self.dimensions());
        Array2::from_shape_vec(shape, coordinates).expect("there is a value for each cell").into()
    }

    /// One point's coordinates, as in [`values`](Self::values). A loop is faster with [`write_row`](Self::write_row).
    pub fn row(&self, point: usize) -> Cow<'_, [f64]> {
        if let Some(matrix) = self.stored_coordinates() {
            return Cow::Borrowed(row_of(matrix, point));
        }
        let mut row = vec![0.0; self.dimensions()];
        self.write_row(point, &mut row);
        Cow::Owned(row)
    }

    /// Writes one point's coordinates to `row`, which has a place for each feature.
    pub fn write_row(&self, point: usize, row: &mut [f64]) {
        self.features.write_row(point, row);
        if let Some(columns) = &self.column_scales {
            columns.apply_to(row);
        }
        if let Some(rows) = &self.row_scales {
            let scale = rows[point];
            for value in row.iter_mut() {
                *value = scale.apply(*value);
            }
        }
        if self.patterns.is_some() {
            for value in row {
                *value = f64::from(*value != 0.0);
            }
        }
    }

    /// The matrix, if it holds the coordinates just as they are.
    fn stored_coordinates(&self) -> Option<&ArcArray2<f64>> {
        match &self.features {
            Values::F64(matrix) if !self.is_rescaled() && self.patterns.is_none() => Some(matrix),
            _ => None,
        }
    }

    fn is_rescaled(&self) -> bool {
        self.column_scales.is_some() || self.row_scales.is_some()
    }

    /// What is done to each column, first.
    pub(crate) fn column_scales(&self) -> Option<&Affines> {
        self.column_scales.as_deref()
    }

    /// What is done to each row, after that.
    pub(crate) fn row_scales(&self) -> Option<&[Affine]> {
        self.row_scales.as_deref()
    }

    pub(crate) fn patterns(&self) -> Option<&Patterns> {
        self.patterns.as_deref()
    }

    /// A squared distance below this is rounding error, and counts as 0.
    pub(crate) fn noise_floor(&self) -> f64 {
        if self.row_scales.is_some() { UNIT_ROW_NOISE } else { 0.0 }
    }

    /// What is stored of a point. Points with equal bytes are copies of each other.
    #[inline(always)]
    pub(crate) fn row_bytes(&self, point: usize) -> &[u8] {
        match &self.patterns {
            Some(patterns) => bytemuck::cast_slice(patterns.row(point)),
            None => with_matrix!(&self.features, matrix => bytemuck::cast_slice(row_of(matrix, point))),
        }
    }

    /// Equal for two data sets exactly when their values, metric and scaling are, in either precision.
    ///
    /// It is computed once. Saved files hold it, so it must be the same on every machine and in every version.
    pub(crate) fn fingerprint(&self) -> blake3::Hash {
        if let Some(&known) = self.fingerprint.get() {
            return known;
        }
        // The hashing is parallel, so it must not run inside the lock.
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.features.fingerprint().as_bytes());
        hasher.update(format!("{} {}", self.metric.id(), self.scaling.id()).as_bytes());
        if self.is_subset
            && let Some(columns) = &self.column_scales
        {
            for number in columns.shifts.iter().chain(&columns.factors) {
                hasher.update(&number.to_le_bytes());
            }
        }
        *self.fingerprint.get_or_init(|| hasher.finalize())
    }

    /// The data of some points alone, with the distances that they have here.
    pub(crate) fn of_points(&self, points: &[usize]) -> Self {
        let mut features = self.features.of_rows(points);
        if self.metric == Metric::Precomputed {
            features = features.of_columns(points);
        }
        Self {
            metric: self.metric,
            scaling: self.scaling,
            column_scales: self.column_scales.clone(),
            row_scales: self.row_scales.as_ref().map(|rows| points.iter().map(|&point| rows[point]).collect()),
            patterns: self.patterns.as_ref().map(|_| Arc::new(Patterns::new(&features))),
            is_subset: true,
            fingerprint: Arc::default(),
            features,
        }
    }

    /// Asks for the start of a row to be brought into cache. The processor guesses the rest.
    #[inline(always)]
    pub(crate) fn prefetch(&self, point: usize) {
        let bytes = self.row_bytes(point);
        for byte in (0..bytes.len().min(512)).step_by(64) {
            prefetch_index::prefetch_index(bytes, byte);
        }
        if let Some(rows) = self.row_scales() {
            prefetch_index::prefetch_index(rows, point);
        }
    }

    /// The same for the whole of a long row, where there is other work to do meanwhile.
    pub(crate) fn prefetch_all(&self, point: usize) {
        self.prefetch(point);
        let bytes = self.row_bytes(point);
        for byte in (512..bytes.len()).step_by(64).chain([bytes.len() - 1]) {
            prefetch_index::prefetch_index(bytes, byte);
        }
    }

    /// Computed from the differences, so that it is accurate for any pair.
    pub(crate) fn squared_distance(&self, a: usize, b: usize) -> f64 {
        if let Some(patterns) = &self.patterns {
            return patterns.jaccard_distance(a, b).powi(2);
        }
        if self.metric == Metric::Precomputed {
            return self.features.get(a, b).powi(2);
        }
        let sum = with_matrix!(&self.features, matrix => self.sum_of_differences(matrix, a, b));
        if self.metric == Metric::Manhattan {
            sum * sum
        } else if sum < self.noise_floor() {
            0.0
        } else {
            sum
        }
    }

    /// Σ |difference| under the Manhattan metric, and Σ difference² under the others.
    fn sum_of_differences<T: Number>(&self, matrix: &ArcArray2<T>, a: usize, b: usize) -> f64 {
        vectorized!(add_differences::<T>(self, [a, b], [row_of(matrix, a), row_of(matrix, b)]))
    }
}

#[inline(always)]
fn add_differences<S: Simd, T: Number>(simd: S, data: &Data, points: [usize; 2], [a, b]: [&[T]; 2]) -> f64 {
    let lanes = S::f64s::LEN;
    let is_manhattan = data.metric == Metric::Manhattan;
    let columns = data.column_scales();
    let rows = data.row_scales().map(|rows| [rows[points[0]], rows[points[1]]]);

    // Callers mostly hold the first point and vary the second, whose row then comes from main memory.
    for line in b.chunks(64 / size_of::<T>()).take(128) {
        prefetch_index::prefetch_index(line, 0);
    }
    // Unscaled rows go four vectors at a time, into sums that do not wait for each other.
    let is_plain = !is_manhattan && !data.is_rescaled();
    let unrolled = if is_plain { a.len() - a.len() % (4 * lanes) } else { 0 };
    let mut parts = [splat(simd, 0.0); 4];
    for (a, b) in a[..unrolled].chunks_exact(4 * lanes).zip(b.chunks_exact(4 * lanes)) {
        for (at, part) in parts.iter_mut().enumerate() {
            let difference = T::load(simd, &a[at * lanes..][..lanes]) - T::load(simd, &b[at * lanes..][..lanes]);
            *part = difference.mul_add(difference, *part);
        }
    }
    let mut sums = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    let rest = a[unrolled..].chunks_exact(lanes).zip(b[unrolled..].chunks_exact(lanes));
    for (step, (a, b)) in rest.enumerate() {
        let mut pair = [T::load(simd, a), T::load(simd, b)];
        if let Some(columns) = columns {
            let scale = columns.vector_at(simd, step * lanes);
            pair = [scale.apply(pair[0]), scale.apply(pair[1])];
        }
        if let Some(rows) = rows {
            pair = [rows[0].splat(simd).apply(pair[0]), rows[1].splat(simd).apply(pair[1])];
        }
        let difference = pair[0] - pair[1];
        sums = if is_manhattan { sums + difference.abs() } else { difference.mul_add(difference, sums) };
    }

    let mut sum = sums.reduce_sum();
    for feature in a.len() - a.len() % lanes..a.len() {
        let mut pair: [f64; 2] = [a[feature].into(), b[feature].into()];
        if let Some(columns) = columns {
            let scale = columns.at(feature);
            pair = [scale.apply(pair[0]), scale.apply(pair[1])];
        }
        if let Some(rows) = rows {
            pair = [rows[0].apply(pair[0]), rows[1].apply(pair[1])];
        }
        let difference = pair[0] - pair[1];
        sum += if is_manhattan { difference.abs() } else { difference * difference };
    }
    sum
}

fn check_scaling(metric: Metric, scaling: Scaling) -> Result<()> {
    match (metric, scaling) {
        (_, Scaling::None) => Ok(()),
        (Metric::Precomputed, _) => {
            refuse!("a matrix of distances has no features to scale; leave the scaling at none")
        }
        (Metric::Jaccard, _) => {
            refuse!(
                "the Jaccard metric compares where the zeros are, and scaling moves them; leave the scaling at none"
            )
        }
        _ => Ok(()),
    }
}

fn checked_patterns(features: &Values) -> Result<Patterns> {
    let patterns = Patterns::new(features);
    if (0..features.nrows()).all(|point| patterns.count(point) as usize == features.ncols()) {
        refuse!("the Jaccard metric compares where the zeros are, and the data has none; choose another metric");
    }
    Ok(patterns)
}

fn check_distances<T: Number>(matrix: &ArcArray2<T>) -> Result<()> {
    if !matrix.is_square() {
        refuse!("precomputed distances need a square matrix, and the data is {} × {}", matrix.nrows(), matrix.ncols());
    }
    // Distances that went through float32 or a matrix product are symmetric only to this.
    let tolerance = 1e-3 * matrix.fold(0.0, |most: f64, &value| most.max(value.into()));
    for ((row, column), &given) in matrix.indexed_iter() {
        let value: f64 = given.into();
        let problem = if value < -1e-3 * tolerance {
            "is negative"
        } else if row == column && value > tolerance {
            "is on the diagonal and is not 0 (are these similarities?)"
        } else if (value - matrix[[column, row]].into()).abs() > tolerance {
            "differs from its mirror image across the diagonal"
        } else {
            continue;
        };
        refuse!("the distance {given} in row {}, column {} {problem}", row + 1, column + 1);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ndarray::{array, s};

    use super::*;

    fn fingerprint(values: impl Into<Values>, metric: Metric, scaling: Scaling) -> blake3::Hash {
        Data::with_metric(values, metric, scaling).unwrap().fingerprint()
    }

    #[test]
    fn the_fingerprint_never_changes() {
        // Computed from the description of `Values::fingerprint`, in Python.
        let hash = fingerprint(array![[1.0, 2.5], [-3.0, 0.0], [0.1, 7.0]], Metric::Cosine, Scaling::Sd);
        assert_eq!(hash.to_hex().as_str(), "cebd811a044eed8ccff62d09b258bab7c68a710696199383a642795b916e16c6");
    }

    #[test]
    fn the_fingerprint_follows_the_numbers_and_not_how_they_are_stored() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut wider = Array2::from_shape_fn((9000, 21), |_| random.f32());
        wider[[0, 1]] = -0.0;
        let single = wider.into_shared().slice_move(s![.., 1..]);
        let mut double = single.mapv(|value| f64::from(value) + 0.0);
        let plain = |values: Values| fingerprint(values, Metric::Euclidean, Scaling::None);
        let expected = plain(single.into());
        assert_eq!(plain(double.clone().into()), expected);
        assert_eq!(plain(double.t().as_standard_layout().into_owned().reversed_axes().into()), expected);

        assert_ne!(fingerprint(double.clone(), Metric::Manhattan, Scaling::None), expected);
        assert_ne!(fingerprint(double.clone(), Metric::Euclidean, Scaling::Range), expected);
        assert_ne!(plain(double.to_shape((4500, 40)).unwrap().into_owned().into()), expected);
        double[[8999, 19]] = double[[8999, 19]].next_up();
        assert_ne!(plain(double.into()), expected);
    }

    #[test]
    fn a_subset_keeps_its_distances_and_is_not_taken_for_data_scaled_alone() {
        let values = array![[1.0, 0.0, 2.0], [0.0, 3.0, 9.0], [4.0, 5.0, 0.0], [70.0, 1.0, 1.0]];
        for metric in Metric::ALL.into_iter().filter(|&metric| metric != Metric::Precomputed) {
            let scaling = if metric == Metric::Jaccard { Scaling::None } else { Scaling::Sd };
            let data = Data::with_metric(values.clone(), metric, scaling).unwrap();
            let subset = data.of_points(&[2, 0, 1]);
            assert_eq!(subset.squared_distance(0, 2), data.squared_distance(2, 1));
            let alone = fingerprint(subset.features().clone(), metric, scaling);
            assert_eq!(subset.fingerprint() == alone, scaling == Scaling::None);
        }
    }
}
