//! The scale at which NeRV's λ = 0.5 cost is least, searched for on some rows that are summed into histograms.

use std::sync::Arc;

use rayon::prelude::*;

use super::nerv::mean_drawn_square;
use super::pass::{DataSide, Request};
use super::records::NervCosts;
use crate::error::Result;
use crate::estimate::Schedule;
use crate::graph::Graph;
use crate::objective::minimise;
use crate::pairs::{Distances, Needs, Row, every_point};
use crate::progress::Progress;
use crate::simd::*;

/// Up to this many points, every row steers the search.
const ALL_ROWS: usize = 2000;
/// A row is costly if it holds more than one part in this many of the total.
const COSTLY: f64 = 500.0;
/// A new scale must save this share of the cost to be worth doing every row again.
const WORTHWHILE: f64 = 0.01;
const NARROWEST_ROWS: usize = 96;
/// With more, looking for those would cost too large a part of the sweep.
const MOST_GRAPH_PERPLEXITY: f64 = 100.0;
/// Dropping these bits of a double leaves four bins to an octave.
const BIN_SHIFT: u32 = 50;

/// One row, reduced to what its cost at any scale depends on. x and y are as in the NeRV formulas, at scale 1.
#[derive(Clone)]
struct RowProfile {
    point: u32,
    /// How many points the row stands for.
    weight: f64,
    /// E_p[y]
    pull: f64,
    /// E_p[x]
    mean_exponent: f64,
    /// Per bin of y: the number of pairs, their mean y and their mean x.
    pairs: Lanes,
    mean_y: Lanes,
    mean_x: Lanes,
    /// The smallest positive y of any bin.
    smallest_y: f64,
    largest_y: f64,
}

/// The pairs of a row whose y lie close together. It is aligned so that it never straddles cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bin {
    pairs: f64,
    drawn_squares: f64,
    data_squares: f64,
}

#[derive(Clone)]
pub(super) struct ScaleSearch {
    profiles: Vec<RowProfile>,
    /// How many rows of the schedule the profiles come from.
    sampled: usize,
    /// The points that stand for themselves alone.
    certain: Vec<u32>,
    /// `None` where they come from every row.
    schedule: Option<Arc<Schedule>>,
}

impl ScaleSearch {
    /// Starts from just enough rows for the first estimates.
    pub fn new(side: &dyn DataSide, request: &Request, progress: &Progress) -> Result<Self> {
        let distances = side.distances();
        let points = distances.points();
        if points <= ALL_ROWS {
            let profiles = profiles(distances, request, &every_point(points), progress)?;
            return Ok(Self { profiles, sampled: points, certain: Vec::new(), schedule: None });
        }
        // Each projection has its own sample, so that its score does not depend on its company.
        let schedule = Some(side.schedule(&request.projection, progress)?);
        let mut search = Self { profiles: Vec::new(), sampled: 0, certain: Vec::new(), schedule };
        search.widen((50_000_000 / points).clamp(72, 192), distances, request, progress)?;
        Ok(search)
    }

    /// The rows that settle the scale of an exact score. They cost little beside the sweep that a wrong scale repeats.
    pub fn rows_to_settle(points: usize) -> usize {
        (points / 50).min(4000)
    }

    pub fn has_sampled(&self, rows: usize) -> bool {
        self.sampled >= rows
    }

    /// Samples `rows` in all. While some costly rows were a matter of luck, so that others like them must be missing, it
    /// goes on to twice and four times as many.
    pub fn settle(&mut self, rows: usize, distances: &Distances, request: &Request, progress: &Progress) -> Result<()> {
        let mut has_narrowest = false;
        for rows in [rows, 2 * rows, 4 * rows] {
            self.widen(rows, distances, request, progress)?;
            // Rows without a profile lie among many copies. Beside such copies, a row can have a Gaussian so narrow
            // that it alone decides the scale, and no sample would hold it.
            if self.profiles.len() < self.sampled && !has_narrowest {
                self.include(&narrowest_rows(distances, request, progress)?, distances, request, progress)?;
                has_narrowest = true;
            }
            let scale = self.best_scale()?;
            let costly = self.cost(scale) / COSTLY;
            let cost =
                |row: &RowProfile| vectorized!(total_cost(std::slice::from_ref(row), scale * scale)) / row.weight;
            if !self.profiles.iter().any(|row| row.weight > 1.0 && cost(row) > costly) {
                break;
            }
        }
        Ok(())
    }

    /// Has these rows stand for themselves alone.
    fn include(&mut self, rows: &[u32], distances: &Distances, request: &Request, progress: &Progress) -> Result<()> {
        self.profiles.retain(|profile| !rows.contains(&profile.point));
        self.profiles.extend(profiles(distances, request, rows, progress)?);
        self.certain.extend(rows);
        Ok(())
    }

    /// Samples more rows, up to `rows` in all.
    fn widen(&mut self, rows: usize, distances: &Distances, request: &Request, progress: &Progress) -> Result<()> {
        let Some(schedule) = &self.schedule else { return Ok(()) };
        let mut new = schedule.order[self.sampled..rows].to_vec();
        new.retain(|point| !self.certain.contains(point));
        self.profiles.extend(profiles(distances, request, &new, progress)?);
        for profile in self.profiles.iter_mut().filter(|profile| !self.certain.contains(&profile.point)) {
            profile.weight = schedule.chance(profile.point, rows).recip();
        }
        self.sampled = rows;
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.profiles.iter().map(|profile| 3 * size_of_val(&profile.pairs[..])).sum()
    }

    fn cost(&self, scale: f64) -> f64 {
        let sum = |profiles: &[RowProfile]| vectorized!(total_cost(profiles, scale * scale));
        self.profiles.par_chunks(64).map(sum).collect::<Vec<f64>>().iter().sum()
    }

    pub fn best_scale(&self) -> Result<f64> {
        let pull: f64 = self.profiles.iter().map(|row| row.weight * row.pull).sum();
        let rows: f64 = self.profiles.iter().map(|row| row.weight).sum();
        let smallest = self.profiles.iter().map(|row| row.smallest_y).fold(f64::MAX, f64::min);
        let largest = self.profiles.iter().map(|row| row.largest_y).fold(0.0, f64::max);
        if largest == 0.0 {
            return Ok(1.0);
        }
        // Below `low` every q is flat. Above `high` either recall alone costs more than a flat q, or q stops changing.
        let low = 1e-4 / largest;
        let high = ((self.cost(0.0) + 50.0 * rows) / pull).min(100.0 / smallest).max(10.0 * low);
        Ok(minimise(0.5 * low.ln(), 0.5 * high.ln(), 0.4, |ln_scale| Ok(self.cost(ln_scale.exp())))?.exp())
    }

    /// Given every point's costs at `scale`: a clearly better one, if the costliest rows were unlike the sample.
    pub fn better_scale(
        &self,
        scale: f64,
        rows: &[NervCosts],
        distances: &Distances,
        request: &Request,
        progress: &Progress,
    ) -> Result<Option<f64>> {
        let cost = |row: &NervCosts| row.fitted.recall + row.fitted.precision;
        let total: f64 = rows.iter().map(cost).filter(|cost| !cost.is_nan()).sum();
        let is_costly = |point: &u32| cost(&rows[*point as usize]) > total / COSTLY;
        let costliest: Vec<u32> = (0..rows.len() as u32).filter(is_costly).collect();
        if self.schedule.is_none() || costliest.is_empty() {
            return Ok(None);
        }
        let mut search = self.clone();
        search.include(&costliest, distances, request, progress)?;
        let better = search.best_scale()?;
        Ok((search.cost(better) < (1.0 - WORTHWHILE) * search.cost(scale)).then_some(better))
    }
}

/// The rows whose nearest points come closest to a tie without being one.
fn narrowest_rows(distances: &Distances, request: &Request, progress: &Progress) -> Result<Vec<u32>> {
    let perplexity = request.pass.needs().and_then(|needs| needs.data.perplexity);
    let Some(perplexity) = perplexity.filter(|&perplexity| perplexity <= MOST_GRAPH_PERPLEXITY) else {
        return Ok(Vec::new());
    };
    // A graph of its own, so that the scale does not depend on what else has been computed.
    let graph = Graph::approximate(distances, perplexity.ceil() as usize, progress)?;
    let gap = |point: u32| {
        let mut squares = graph.distances(point as usize).map(|distance| distance * distance);
        let nearest = squares.next()?;
        Some(squares.last()? - nearest).filter(|&gap| gap > 0.0)
    };
    let mut rows: Vec<(f64, u32)> = (0..graph.points() as u32).filter_map(|point| Some((gap(point)?, point))).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(rows.into_iter().take(NARROWEST_ROWS).map(|(_, point)| point).collect())
}

fn profiles(distances: &Distances, request: &Request, points: &[u32], progress: &Progress) -> Result<Vec<RowProfile>> {
    let needs = request.pass.needs().unwrap_or_default().data;
    let profile = |(drawn, bins): &mut (Row, Vec<Bin>), data: &Row| {
        if !data.affinity.reached {
            return None;
        }
        drawn.draw(request.projection.lanes(), data.point, data.points, Needs::default());
        Some(profile_of(data, drawn, bins))
    };
    Ok(distances.map_rows(points, needs, progress, profile)?.into_iter().flatten().collect())
}

/// `bins` are all empty before and after.
fn profile_of(data: &Row, drawn: &Row, bins: &mut Vec<Bin>) -> RowProfile {
    let p = data.affinity;
    bins.resize(1 << (63 - BIN_SHIFT), Bin::default());
    // Bin 0 holds the nearest pair, and all bins between it and the next one in use can be skipped.
    let mut last_skipped = usize::MAX;
    let mut last = 0;
    for range in [0..data.point, data.point + 1..data.points] {
        for (drawn_square, data_square) in drawn.squares[range.clone()].iter().zip(&data.squares[range]) {
            let y = drawn_square - drawn.smallest_square;
            let place = (y.to_bits() >> BIN_SHIFT) as usize;
            let bin = &mut bins[place];
            bin.pairs += 1.0;
            bin.drawn_squares += y;
            bin.data_squares += data_square - p.shift;
            last_skipped = last_skipped.min(place.wrapping_sub(1));
            last = last.max(place);
        }
    }
    let places = std::iter::once(0).chain(last_skipped.saturating_add(1)..=last);
    let used: Vec<Bin> = places.map(|place| std::mem::take(&mut bins[place])).filter(|bin| bin.pairs > 0.0).collect();
    let mean_y = |bin: &Bin| p.beta * bin.drawn_squares / bin.pairs;
    RowProfile {
        point: data.point as u32,
        weight: 1.0,
        pull: p.beta * mean_drawn_square(data, drawn),
        mean_exponent: p.mean_exponent,
        pairs: Lanes::padded(used.iter().map(|bin| bin.pairs), 0.0),
        mean_y: Lanes::padded(used.iter().map(mean_y), 0.0),
        mean_x: Lanes::padded(used.iter().map(|bin| p.beta * bin.data_squares / bin.pairs), 0.0),
        smallest_y: used.get(1).map_or(f64::MAX, mean_y),
        largest_y: used.last().map_or(0.0, mean_y),
    }
}

/// Recall plus precision, in which the two normalisers cancel, with every y multiplied by `stretch`.
#[inline(always)]
fn total_cost<S: Simd>(simd: S, profiles: &[RowProfile], stretch: f64) -> f64 {
    let mut total = 0.0;
    for row in profiles {
        let mut sum = splat(simd, 0.0);
        let mut excess = splat(simd, 0.0);
        for_lanes!(simd: S::f64s, pairs in row.pairs, y in row.mean_y, x in row.mean_x; {
            let exponent = (y * -stretch).max(-1000.0);
            let weight = pairs * exp(simd, exponent);
            sum += weight;
            excess = weight.mul_add(x + exponent, excess);
        });
        total += row.weight * (stretch * row.pull - row.mean_exponent + excess.reduce_sum() / sum.reduce_sum());
    }
    total
}
