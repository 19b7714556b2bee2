//! The data cut into cells by k-means.

use rayon::prelude::*;

use super::codes::{Codes, TILE_ROWS, Tile};
use super::precision::Precision;
use super::vectors::{Frame, Vectors};
use crate::error::Result;
use crate::pairs::{every_point, in_parallel};
use crate::progress::Progress;
use crate::simd::*;

/// The points per cell that the centres are fitted to.
pub const FITTED_PER_CELL: usize = 24;
const MEANS_STEPS: usize = 8;
/// Every point looks in this many cells, its own first, before it decides on any others.
pub const FIRST_CELLS: usize = 3;
/// As a part of the squared distance from the origin. It is about five times the error of bytes.
const CROWDED: f32 = 0.025;
/// Points that are turned into vectors together.
const BATCH: usize = 32 * TILE_ROWS;

pub struct Cells {
    pub centres: Vectors,
    pub coded_centres: Codes,
    /// The points, cell after cell. A point's index here is its place.
    pub members: Vec<u32>,
    /// Each cell's first place, and then the number of places.
    starts: Vec<usize>,
    /// Per place, the cells with the nearest centres. With fewer cells than that, some are repeated.
    pub nearest: Vec<[u32; FIRST_CELLS]>,
}

impl Cells {
    /// `sample` is some of the points in a random order, and at least as many as the cells. The centres are coded as
    /// coarsely as `coarsest`, if that tells them apart.
    pub fn new(
        frame: &Frame,
        points: &[u32],
        sample: &[u32],
        cells: usize,
        coarsest: Precision,
        progress: &Progress,
    ) -> Result<Self> {
        let mut centres = Vectors::default();
        frame.write(&sample[..cells], &mut centres);
        let precision =
            if coarsest == Precision::Bytes && !are_crowded(&centres) { coarsest } else { Precision::Words };
        fit(&mut centres, frame, sample, precision, progress)?;
        let centres = chained(&centres);
        let coded_centres = coded(&centres, precision);
        let batches: Vec<&[u32]> = points.chunks(BATCH).collect();
        let assign = |(vectors, tile): &mut (Vectors, Tile), batch: usize| {
            progress.advance(batches[batch].len())?;
            frame.write(batches[batch], vectors);
            Ok(nearest_centres::<FIRST_CELLS>(&coded_centres, vectors, tile))
        };
        let nearest_of_point = in_parallel(batches.len(), Default::default, assign)?.0.concat();

        let mut starts = vec![0; cells + 1];
        for nearest in &nearest_of_point {
            starts[nearest[0] as usize + 1] += 1;
        }
        for cell in 0..cells {
            starts[cell + 1] += starts[cell];
        }
        let mut next = starts.clone();
        let mut members = vec![0; points.len()];
        let mut nearest = vec![[0; FIRST_CELLS]; points.len()];
        for (&point, own) in points.iter().zip(nearest_of_point) {
            let place = &mut next[own[0] as usize];
            members[*place] = point;
            nearest[*place] = own;
            *place += 1;
        }
        Ok(Self { centres, coded_centres, members, starts, nearest })
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn places(&self, cell: usize) -> std::ops::Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }
}

fn coded(centres: &Vectors, precision: Precision) -> Codes {
    Codes::new(centres, &vec![0.0; centres.row(0).len()], precision)
}

/// Whether many are so near to a few others, for their distance from the origin, that bytes would confuse them.
fn are_crowded(centres: &Vectors) -> bool {
    let coded_centres = coded(centres, Precision::Words);
    let mut tile = Tile::default();
    let mut crowded = 0;
    for chosen in every_point(centres.len()).chunks(TILE_ROWS) {
        for (&centre, row) in chosen.iter().zip(coded_centres.rows(centres, chosen, &mut tile)) {
            let norm: f32 = centres.row(centre as usize).iter().map(|value| value * value).sum();
            crowded += usize::from(row.iter().filter(|&&square| square < CROWDED * norm).count() > FIRST_CELLS);
        }
    }
    crowded > centres.len() / 20
}

/// A few steps of Lloyd's algorithm.
fn fit(centres: &mut Vectors, frame: &Frame, sample: &[u32], precision: Precision, progress: &Progress) -> Result<()> {
    let vectors_of = |points: &[u32]| {
        let mut vectors = Vectors::default();
        frame.write(points, &mut vectors);
        vectors
    };
    let batches: Vec<Vectors> = sample.par_chunks(BATCH).map(vectors_of).collect();
    for _ in 0..MEANS_STEPS {
        let coded_centres = coded(centres, precision);
        let assign = |tile: &mut Tile, batch: usize| {
            progress.check()?;
            Ok(nearest_centres::<1>(&coded_centres, &batches[batch], tile))
        };
        let (nearest, _) = in_parallel(batches.len(), Tile::default, assign)?;
        let mut sizes = vec![0.0; centres.len()];
        for (vectors, nearest) in batches.iter().zip(nearest) {
            for (at, [cell]) in nearest.into_iter().enumerate() {
                // A running mean, which the first point replaces. A centre with no points stays where it is.
                sizes[cell as usize] += 1.0;
                let share = 1.0 / sizes[cell as usize];
                for (mean, value) in centres.row_mut(cell as usize).iter_mut().zip(vectors.row(at)) {
                    *mean = (1.0 - share) * *mean + share * value;
                }
            }
        }
    }
    Ok(())
}

/// The centres in an order in which each is near to the last, so that a batch of points looks in few cells.
fn chained(centres: &Vectors) -> Vectors {
    let coded_centres = coded(centres, Precision::Words);
    let mut tile = Tile::default();
    let mut order = vec![0];
    while order.len() < centres.len() {
        for row in coded_centres.rows(centres, &[order[order.len() - 1]], &mut tile) {
            for &taken in &order {
                row[taken as usize] = f32::INFINITY;
            }
            order.extend(vectorized!(take_least::<1>(row)));
        }
    }
    let mut chained = Vectors::default();
    chained.reset(centres.dimensions(), centres.len());
    for (at, &centre) in order.iter().enumerate() {
        chained.row_mut(at).copy_from_slice(centres.row(centre as usize));
    }
    chained
}

fn nearest_centres<const COUNT: usize>(centres: &Codes, vectors: &Vectors, tile: &mut Tile) -> Vec<[u32; COUNT]> {
    let mut nearest = Vec::with_capacity(vectors.len());
    for chosen in every_point(vectors.len()).chunks(TILE_ROWS) {
        for row in centres.rows(vectors, chosen, tile) {
            nearest.push(vectorized!(take_least::<COUNT>(row)));
        }
    }
    nearest
}

/// The indices of a row's least entries, which it overwrites.
#[inline(always)]
fn take_least<S: Simd, const COUNT: usize>(simd: S, row: &mut [f32]) -> [u32; COUNT] {
    let lanes = S::f32s::LEN;
    let mut indices = [0; COUNT];
    for index in &mut indices {
        let least = least_of(simd, row);
        for (vector, squares) in row.chunks_exact(lanes).enumerate() {
            let is_least = S::f32s::from_slice(simd, squares).simd_eq(least).to_bitmask();
            if is_least != 0 {
                *index = (vector * lanes) as u32 + is_least.trailing_zeros();
                break;
            }
        }
        row[*index as usize] = f32::INFINITY;
    }
    indices
}

/// Of a row of whole panels.
#[inline(always)]
pub fn least_of<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let (first, second) = row.split_at(row.len() / 2);
    let mut least = [S::f32s::splat(simd, f32::INFINITY); 2];
    for_lanes!(simd: S::f32s, a in first, b in second; { least = [least[0].min(a), least[1].min(b)]; });
    least[0].min(least[1]).reduce_min()
}
