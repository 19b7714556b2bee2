//! The scale at which NeRV's λ = 0.5 cost is least, from a pilot sweep that sums some rows into histograms.

use std::sync::Arc;

use rayon::prelude::*;

use super::nerv::mean_drawn_square;
use super::pass::Request;
use super::records::Records;
use crate::error::Result;
use crate::objective::minimise;
use crate::pairs::{Distances, Needs, Row, Schedule, every_point};
use crate::progress::Progress;
use crate::simd::*;

/// Up to this many points, every row steers the search.
const ALL_ROWS: usize = 2000;
/// Dropping these bits of a double leaves four bins to an octave.
const BIN_SHIFT: u32 = 50;

/// One row, reduced to what its cost at any scale depends on. x and y are as in the NeRV formulas, at scale 1.
struct Profile {
    point: u32,
    /// How many points the row stands for.
    weight: f64,
    /// E_p[y]
    pull: f64,
    /// E_p[x]
    mean_exponent: f64,
    /// Per bin of y: the number of pairs, their mean y and their mean x.
    bins: [Lanes; 3],
    /// The smallest and largest positive y of any bin.
    span: [f64; 2],
}

pub(super) struct Pilot {
    profiles: Vec<Profile>,
    /// How many rows of the schedule the profiles come from.
    sampled: usize,
    schedule: Option<Arc<Schedule>>,
}

impl Pilot {
    pub fn fly(distances: &Distances, requests: &[&Request], progress: &Progress) -> Result<Vec<Self>> {
        let points = distances.points();
        let pilot = |request: &&Request| {
            if points <= ALL_ROWS {
                return Ok(Self {
                    profiles: profiles(distances, request, &every_point(points), progress)?,
                    sampled: points,
                    schedule: None,
                });
            }
            // Each projection has its own sample, so that its score does not depend on its company.
            let schedule = Some(distances.schedule(&request.projection, progress)?);
            let mut pilot = Self { profiles: Vec::new(), sampled: 0, schedule };
            pilot.widen((50_000_000 / points).clamp(72, 192), distances, request, progress)?;
            Ok(pilot)
        };
        requests.iter().map(pilot).collect()
    }

    /// The rows that settle the scale of an exact score. They cost little beside the sweep that a wrong scale repeats.
    pub fn rows_to_settle(points: usize) -> usize {
        (points / 50).min(4000)
    }

    /// Samples up to `rows` rows, and returns whether any were new.
    pub fn widen(
        &mut self,
        rows: usize,
        distances: &Distances,
        request: &Request,
        progress: &Progress,
    ) -> Result<bool> {
        let Some(schedule) = self.schedule.as_ref().filter(|_| rows > self.sampled) else { return Ok(false) };
        self.profiles.extend(profiles(distances, request, &schedule.order[self.sampled..rows], progress)?);
        self.profiles.iter_mut().for_each(|profile| profile.weight = schedule.chance(profile.point, rows).recip());
        self.sampled = rows;
        Ok(true)
    }

    fn cost(&self, scale: f64) -> f64 {
        let sum = |profiles: &[Profile]| vectorized!(total_cost(profiles, scale * scale));
        self.profiles.par_chunks(64).map(sum).collect::<Vec<f64>>().iter().sum()
    }

    pub fn best_scale(&self) -> Result<f64> {
        let weighted =
            |value: fn(&Profile) -> f64| self.profiles.iter().map(|row| row.weight * value(row)).sum::<f64>();
        let (pull, rows) = (weighted(|row| row.pull), weighted(|_| 1.0));
        let smallest = self.profiles.iter().fold(f64::MAX, |least, row| least.min(row.span[0]));
        let largest = self.profiles.iter().fold(0.0, |most: f64, row| most.max(row.span[1]));
        if largest == 0.0 {
            return Ok(1.0);
        }
        // Below `low` every q is flat. Above `high` either recall alone costs more than a flat q, or q stops changing.
        let low = 1e-4 / largest;
        let high = ((self.cost(0.0) + 50.0 * rows) / pull).min(100.0 / smallest).max(10.0 * low);
        Ok(minimise(0.5 * low.ln(), 0.5 * high.ln(), 0.4, |ln_scale| Ok(self.cost(ln_scale.exp())))?.exp())
    }

    /// After the full sweep: a clearly better scale, if the costliest rows were unlike the sample.
    pub fn better_scale(
        mut self,
        distances: &Distances,
        request: &Request,
        records: &Records,
        progress: &Progress,
    ) -> Result<Option<f64>> {
        let cost = |point: u32| {
            Some(records.columns[3][point as usize] + records.columns[4][point as usize]).filter(|c| !c.is_nan())
        };
        let mut costliest: Vec<(f64, u32)> =
            (0..records.points as u32).filter_map(|point| Some((cost(point)?, point))).collect();
        let total: f64 = costliest.iter().map(|entry| entry.0).sum();
        costliest.retain(|entry| entry.0 > total / 500.0);
        if self.schedule.is_none() || costliest.is_empty() {
            return Ok(None);
        }
        let costliest: Vec<u32> = costliest.into_iter().map(|entry| entry.1).collect();
        self.profiles.retain(|profile| !costliest.contains(&profile.point));
        self.profiles.extend(profiles(distances, request, &costliest, progress)?);
        let scale = self.best_scale()?;
        Ok((self.cost(scale) < 0.995 * self.cost(records.figures[0])).then_some(scale))
    }
}

fn profiles(distances: &Distances, request: &Request, points: &[u32], progress: &Progress) -> Result<Vec<Profile>> {
    let needs = request.pass.needs().unwrap_or_default()[0];
    let profile = |(drawn, bins): &mut (Row, Vec<[f64; 4]>), data: &Row| {
        data.affinity.reached.then(|| {
            drawn.draw(request.projection.lanes(), data.point, data.points, Needs::default());
            profile_of(data, drawn, bins)
        })
    };
    Ok(distances.map_rows(points, needs, progress, profile)?.into_iter().flatten().collect())
}

/// `bins` is all zeros before and after.
fn profile_of(data: &Row, drawn: &Row, bins: &mut Vec<[f64; 4]>) -> Profile {
    let (p, own) = (data.affinity, data.point);
    bins.resize(1 << (63 - BIN_SHIFT), [0.0; 4]);
    let (mut first, mut last) = (usize::MAX, 0);
    for range in [0..own, own + 1..data.points] {
        for (e2, d2) in drawn.squares[range.clone()].iter().zip(&data.squares[range]) {
            let y = e2 - drawn.smallest_square;
            let place = (y.to_bits() >> BIN_SHIFT) as usize;
            let bin = &mut bins[place];
            *bin = [bin[0] + 1.0, bin[1] + y, bin[2] + (d2 - p.shift), 0.0];
            (first, last) = (first.min(place.wrapping_sub(1)), last.max(place));
        }
    }
    let used = std::iter::once(0).chain(first.saturating_add(1)..=last).map(|place| std::mem::take(&mut bins[place]));
    let used: Vec<[f64; 3]> =
        used.filter(|bin| bin[0] > 0.0).map(|[n, y, x, _]| [n, p.beta * y / n, p.beta * x / n]).collect();
    Profile {
        point: own as u32,
        weight: 1.0,
        pull: p.beta * mean_drawn_square(data, drawn),
        mean_exponent: p.mean_exponent,
        span: [used.get(1).map_or(f64::MAX, |bin| bin[1]), used[used.len() - 1][1]],
        bins: [0, 1, 2].map(|part| Lanes::padded(used.iter().map(|bin| bin[part]), 0.0)),
    }
}

/// Recall plus precision, in which the two normalisers cancel, with every y multiplied by `stretch`.
#[inline(always)]
fn total_cost<S: Simd>(simd: S, profiles: &[Profile], stretch: f64) -> f64 {
    let mut total = 0.0;
    for row in profiles {
        let (mut sum, mut excess) = (splat(simd, 0.0), splat(simd, 0.0));
        for_lanes!(simd: S::f64s, pairs in row.bins[0], y in row.bins[1], x in row.bins[2]; {
            let exponent = (y * -stretch).max(-1000.0);
            let weight = pairs * exp(simd, exponent);
            sum += weight;
            excess = weight.mul_add(x + exponent, excess);
        });
        total += row.weight * (stretch * row.pull - row.mean_exponent + excess.reduce_sum() / sum.reduce_sum());
    }
    total
}
