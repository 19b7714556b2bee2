//! Looking for a batch of points' neighbours in the cells around each.
//!
//! A point looks in the few nearest cells, which gives it a radius `r`. It then looks in every cell whose wall is near
//! for that radius: where `(d² − d₀²) / (d·r)` is within the *reach*, with `d` the distance to the cell's centre and
//! `d₀` that to its own. A reach of 4 would miss nothing in Euclidean data, and far less misses little.
//!
//! Each cell is multiplied at once with all the points of the batch that look in it. A point's result depends neither
//! on its batch nor on its thread.

use super::cells::{Cells, FIRST_CELLS, least_of};
use super::codes::{Codes, PANEL, TILE_ROWS, Tile};
use super::precision::Precision;
use super::shortlist::Shortlist;
use super::vectors::{Frame, Vectors};
use crate::data::Metric;
use crate::error::Result;
use crate::pairs::{HashedData, Panels, every_point, in_parallel};
use crate::progress::Progress;
use crate::simd::*;

/// The members of one cell, as the columns of a product.
enum Columns {
    Words(Codes),
    /// The cell's own members use the words, since a tight clump among them needs every digit.
    Both {
        words: Codes,
        bytes: Codes,
    },
    /// For the metrics that have no dot product, and for data that codes are too coarse for.
    Exact(Panels),
}

pub struct Index<'a> {
    pub frame: &'a Frame<'a>,
    pub cells: &'a Cells,
    /// An empty cell has none.
    columns: Vec<Option<Columns>>,
    /// The length of a shortlist, which includes the point itself.
    wanted: usize,
}

/// What one thread writes to.
#[derive(Default)]
pub struct Batch {
    points: Vec<u32>,
    vectors: Vectors,
    /// Per point, its candidates by their places.
    pub shortlists: Vec<Shortlist>,
    /// Per point, the cells that it has looked in, if this has a list for it.
    pub seen: Vec<Vec<u16>>,
    /// Per cell, the points that are yet to look in it, by their index in the batch.
    visitors: Vec<Vec<u32>>,
    tile: Tile,
    exact_rows: Vec<Lanes>,
}

/// What a point that has looked in every cell says about the reach.
pub struct Trial {
    pub point: u32,
    pub neighbours: Vec<u32>,
    /// Per neighbour, the least reach that finds it.
    pub needed: Vec<f32>,
    /// Per cell, the least reach that looks in it.
    pub reaches: Vec<f32>,
}

impl<'a> Index<'a> {
    pub fn new(
        frame: &'a Frame,
        hashed: &HashedData,
        cells: &'a Cells,
        wanted: usize,
        precision: Option<Precision>,
        progress: &Progress,
    ) -> Result<Self> {
        let columns_of = |vectors: &mut Vectors, cell: usize| {
            progress.check()?;
            let members = &cells.members[cells.places(cell)];
            if members.is_empty() {
                return Ok(None);
            }
            let Some(precision) = precision else { return Ok(Some(Columns::Exact(hashed.panels(members)))) };
            frame.write(members, vectors);
            let coded = |precision| Codes::new(vectors, cells.centres.row(cell), precision);
            Ok(Some(match precision {
                Precision::Words => Columns::Words(coded(Precision::Words)),
                Precision::Bytes => Columns::Both { words: coded(Precision::Words), bytes: coded(Precision::Bytes) },
            }))
        };
        let (columns, _) = in_parallel(cells.len(), Vectors::default, columns_of)?;
        Ok(Self { frame, cells, columns, wanted })
    }

    /// Leaves the shortlist of each of these places in the batch.
    pub fn search(&self, places: &[u32], reach: f32, batch: &mut Batch, progress: &Progress) -> Result<()> {
        self.begin(places, batch);
        for rank in 0..FIRST_CELLS {
            for (index, &place) in (0..).zip(places) {
                let nearest = self.cells.nearest[place as usize];
                if !nearest[..rank].contains(&nearest[rank]) {
                    batch.visitors[nearest[rank] as usize].push(index);
                }
            }
            // A point's own cell goes first, and leaves a bound that turns most later candidates away.
            if rank == 0 || rank == FIRST_CELLS - 1 {
                self.visit(batch, rank == 0, progress)?;
            }
        }
        for chosen in every_point(places.len()).chunks(TILE_ROWS) {
            for (&index, row) in
                chosen.iter().zip(self.cells.coded_centres.rows(&batch.vectors, chosen, &mut batch.tile))
            {
                let seen = self.cells.nearest[places[index as usize] as usize];
                let shortlist = &mut batch.shortlists[index as usize];
                vectorized!(choose_cells(row, seen, shortlist, reach, index, &mut batch.visitors));
            }
        }
        self.visit(batch, false, progress)?;
        vectorized!(prune_all(&mut batch.shortlists));
        Ok(())
    }

    pub fn trials(&self, places: &[u32], k: usize, batch: &mut Batch, progress: &Progress) -> Result<Vec<Trial>> {
        self.search(places, f32::INFINITY, batch, progress)?;
        let mut trials = Vec::with_capacity(places.len());
        for chosen in every_point(places.len()).chunks(TILE_ROWS) {
            for (&index, row) in
                chosen.iter().zip(self.cells.coded_centres.rows(&batch.vectors, chosen, &mut batch.tile))
            {
                let place = places[index as usize];
                let shortlist = &batch.shortlists[index as usize];
                let radius = shortlist.candidates().map(|(square, _)| square).fold(0.0, f32::max).sqrt();
                let own = vectorized!(least_of(row));
                let reach_of = |square: &f32| (square - own) / (square.sqrt() * radius).max(f32::MIN_POSITIVE);
                let mut reaches: Vec<f32> = row[..self.cells.len()].iter().map(reach_of).collect();
                for cell in self.cells.nearest[place as usize] {
                    reaches[cell as usize] = 0.0;
                }
                let point = self.cells.members[place as usize];
                let square_to = |&other: &usize| {
                    self.frame.data.squared_distance(point as usize, self.cells.members[other] as usize).to_bits()
                };
                let mut others: Vec<usize> = shortlist.candidates().map(|(_, other)| other as usize).collect();
                others.retain(|&other| other != place as usize);
                others.sort_by_cached_key(square_to);
                others.truncate(k);
                trials.push(Trial {
                    point,
                    neighbours: others.iter().map(|&other| self.cells.members[other]).collect(),
                    needed: others.iter().map(|&other| reaches[self.cells.nearest[other][0] as usize]).collect(),
                    reaches,
                });
            }
        }
        Ok(trials)
    }

    fn begin(&self, places: &[u32], batch: &mut Batch) {
        batch.points.clear();
        batch.points.extend(places.iter().map(|&place| self.cells.members[place as usize]));
        self.frame.write(&batch.points, &mut batch.vectors);
        batch.visitors.resize_with(self.cells.len(), Vec::new);
        batch.shortlists.resize_with(places.len(), Shortlist::default);
        for shortlist in &mut batch.shortlists {
            shortlist.reset(self.wanted);
        }
    }

    /// Lets the visitors of each cell look in it.
    fn visit(&self, batch: &mut Batch, are_members: bool, progress: &Progress) -> Result<()> {
        for (cell, columns) in self.columns.iter().enumerate() {
            if batch.visitors[cell].is_empty() {
                continue;
            }
            progress.check()?;
            match columns {
                Some(Columns::Both { bytes, .. }) if !are_members => self.visit_by_codes(cell, bytes, batch),
                Some(Columns::Words(words) | Columns::Both { words, .. }) => self.visit_by_codes(cell, words, batch),
                Some(Columns::Exact(panels)) => self.visit_exactly(cell, panels, batch),
                None => {}
            }
            for index in batch.visitors[cell].drain(..) {
                if let Some(seen) = batch.seen.get_mut(index as usize) {
                    seen.push(cell as u16);
                }
            }
        }
        Ok(())
    }

    fn visit_by_codes(&self, cell: usize, codes: &Codes, batch: &mut Batch) {
        let first = self.cells.places(cell).start as u32;
        for chosen in batch.visitors[cell].chunks(TILE_ROWS) {
            let rows = codes.rows(&batch.vectors, chosen, &mut batch.tile);
            vectorized!(offer_all(rows, chosen, first, &mut batch.shortlists));
        }
    }

    fn visit_exactly(&self, cell: usize, panels: &Panels, batch: &mut Batch) {
        let places = self.cells.places(cell);
        let factor = if self.frame.data.metric() == Metric::Jaccard { 1.0 } else { self.frame.factor.powi(2) };
        let width = places.len().next_multiple_of(PANEL);
        let mut narrow = vec![f32::INFINITY; TILE_ROWS * width];
        for chosen in batch.visitors[cell].chunks(TILE_ROWS) {
            let points: Vec<u32> = chosen.iter().map(|&index| batch.points[index as usize]).collect();
            panels.fill(&points, &mut batch.exact_rows);
            for (narrow, row) in narrow.chunks_mut(width).zip(&batch.exact_rows[..chosen.len()]) {
                for (narrow, square) in narrow.iter_mut().zip(&row[..places.len()]) {
                    *narrow = (square * factor).min(1e37) as f32;
                }
            }
            vectorized!(offer_all(narrow.chunks_mut(width), chosen, places.start as u32, &mut batch.shortlists));
        }
    }
}

#[inline(always)]
fn offer_all<S: Simd>(
    simd: S,
    rows: std::slice::ChunksMut<f32>,
    chosen: &[u32],
    first: u32,
    shortlists: &mut [Shortlist],
) {
    for (row, &index) in rows.zip(chosen) {
        shortlists[index as usize].offer(simd, row, first);
    }
}

#[inline(always)]
fn prune_all<S: Simd>(simd: S, shortlists: &mut [Shortlist]) {
    for shortlist in shortlists {
        shortlist.prune(simd);
    }
}

/// Adds a point to the visitors of each cell within reach that it has not `seen`. `row` holds its squares to the centres.
#[inline(always)]
fn choose_cells<S: Simd>(
    simd: S,
    row: &mut [f32],
    seen: [u32; FIRST_CELLS],
    shortlist: &mut Shortlist,
    reach: f32,
    index: u32,
    visitors: &mut [Vec<u32>],
) {
    let lanes = S::f32s::LEN;
    // The rule for the reach, solved for d.
    let half = 0.5 * reach.max(f32::MIN_POSITIVE) * shortlist.prune(simd).max(f32::MIN_POSITIVE).sqrt();
    let bound = (half + (half * half + row[seen[0] as usize]).sqrt()).powi(2).min(f32::MAX);
    for cell in seen {
        row[cell as usize] = f32::INFINITY;
    }
    for (panel, squares) in row.as_chunks::<PANEL>().0.iter().enumerate() {
        let mut are_near = 0;
        for (vector, squares) in squares.chunks_exact(lanes).enumerate() {
            are_near |= S::f32s::from_slice(simd, squares).simd_le(bound).to_bitmask() << (vector * lanes);
        }
        while are_near != 0 {
            visitors[panel * PANEL + are_near.trailing_zeros() as usize].push(index);
            are_near &= are_near - 1;
        }
    }
}
