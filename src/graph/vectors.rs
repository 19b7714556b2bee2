//! Points as float32 vectors, which the search steers by.

use crate::data::{Data, Metric};

/// A vector is padded with zeros to a multiple of this.
pub const VECTOR_PADDING: usize = 64;
/// Coordinates are cut off here, so that a sum of their squares stays within float32.
const FARTHEST: f64 = 1e15;

/// An origin and a unit that bring most of the data's coordinates near to 1, whatever their own range.
pub struct Frame<'a> {
    pub data: &'a Data,
    origin: Vec<f64>,
    /// What a coordinate is multiplied by.
    pub factor: f64,
}

#[derive(Default)]
pub struct Vectors {
    dimensions: usize,
    values: Vec<f32>,
}

impl<'a> Frame<'a> {
    /// It is fitted to the medians of a few points, so that outliers do not move it.
    pub fn new(data: &'a Data, sample: &[u32]) -> Self {
        let median = |mut values: Vec<f64>| crate::sampling::median(&mut values);
        let mut rows = vec![vec![0.0; data.dimensions()]; sample.len()];
        for (row, &point) in rows.iter_mut().zip(sample) {
            write_coordinates(data, point, row);
        }
        let origin: Vec<f64> =
            (0..data.dimensions()).map(|axis| median(rows.iter().map(|row| row[axis]).collect())).collect();
        let reach = |row: &Vec<f64>| row.iter().zip(&origin).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        let unit = median(rows.iter().map(reach).collect());
        Self { data, origin, factor: if unit > 0.0 { 1.0 / unit } else { 1.0 } }
    }

    pub fn write(&self, points: &[u32], vectors: &mut Vectors) {
        vectors.reset(self.origin.len(), points.len());
        let mut row = vec![0.0; self.origin.len()];
        for (at, &point) in points.iter().enumerate() {
            if let Some(&upcoming) = points.get(at + 4) {
                self.data.prefetch(upcoming as usize);
            }
            write_coordinates(self.data, point, &mut row);
            for ((out, value), origin) in vectors.row_mut(at).iter_mut().zip(&row).zip(&self.origin) {
                *out = ((value - origin) * self.factor).clamp(-FARTHEST, FARTHEST) as f32;
            }
        }
    }
}

/// Patterns are scaled to unit length, since the angle between two goes closely with their Jaccard distance.
fn write_coordinates(data: &Data, point: u32, row: &mut [f64]) {
    data.write_row(point as usize, row);
    if data.metric() == Metric::Jaccard {
        let length = row.iter().sum::<f64>().max(1.0).sqrt();
        for value in row {
            *value /= length;
        }
    }
}

impl Vectors {
    /// Becomes so many vectors of zeros.
    pub fn reset(&mut self, dimensions: usize, len: usize) {
        self.dimensions = dimensions;
        self.values.clear();
        self.values.resize(len * self.stride(), 0.0);
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.dimensions.next_multiple_of(VECTOR_PADDING)
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.stride()
    }

    /// With its padding.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.stride()..][..self.stride()]
    }

    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        let stride = self.stride();
        &mut self.values[index * stride..][..stride]
    }
}
