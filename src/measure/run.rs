//! Runs passes: those that can share one sweep over the rows, and the rest after it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::nerv_scale::Pilot;
use super::pass::{Pass, Request, Rows, Scratch, Written};
use super::records::{Records, Sample};
use crate::error::{Error, Result};
use crate::pairs::{Distances, Needs, Row, Schedule, every_point};
use crate::progress::Progress;

/// Fewer rows than this give no interval worth the name.
const FIRST_ROWS: usize = 96;

/// How to go about a long sweep. By default it runs to the end and says nothing on the way.
#[derive(Clone, Copy, Default)]
pub struct Pace<'a> {
    /// Stop then, with the rows done so far.
    pub deadline: Option<Instant>,
    /// Receives the records so far, by the index of their request, a few times a second at first and then less often.
    pub interim: Option<&'a (dyn Fn(usize, Records) + Sync)>,
    /// Asked between batches for the points that someone is looking at, which are then done first.
    pub watched: Option<&'a (dyn Fn() -> Arc<[u32]> + Sync)>,
    /// Asked between batches whether a request is no longer wanted. Its records are then left undefined.
    pub retired: Option<&'a (dyn Fn(usize) -> bool + Sync)>,
}

/// The records of every request, in order. All NeRV requests must share one perplexity.
pub fn compute(distances: &Distances, requests: &[Request], pace: Pace, progress: &Progress) -> Result<Vec<Records>> {
    let (swept, alone): (Vec<usize>, Vec<usize>) =
        (0..requests.len()).partition(|&index| requests[index].pass.is_swept());
    let mut records: Vec<Records> = requests.iter().map(|_| Records::default()).collect();
    // Under a deadline these get half of the time, since the sweep can make use of whatever is left.
    let halfway = |deadline: Instant| deadline - deadline.saturating_duration_since(Instant::now()) / 2;
    let cutoff = if swept.is_empty() { pace.deadline } else { pace.deadline.map(halfway) };
    for index in alone {
        let Request { projection, pass } = &requests[index];
        records[index] = match progress.until(cutoff, || pass.run_alone(distances, projection, progress)) {
            Err(Error::Cancelled) if progress.check().is_ok() => {
                Records::undefined("it needs every row and did not finish within the time limit")
            }
            result => result?,
        };
    }
    if !swept.is_empty() {
        let sweep = Sweep::new(distances, swept.iter().map(|&index| &requests[index]).collect());
        let interim = |slot: usize, partial: Records| pace.interim.map_or((), |interim| interim(swept[slot], partial));
        let retired = |slot: usize| pace.retired.is_some_and(|retired| retired(swept[slot]));
        let pace = Pace { interim: pace.interim.and(Some(&interim)), retired: Some(&retired), ..pace };
        swept.iter().zip(sweep.run(pace, progress)?).for_each(|(&index, done)| records[index] = done);
    }
    Ok(records)
}

struct Sweep<'a> {
    distances: &'a Distances,
    requests: Vec<&'a Request>,
    scales: Vec<f64>,
    /// Per NeRV request, its index and the search for its scale.
    pilots: Vec<(usize, Pilot)>,
    /// The indices of the requests that are still wanted.
    live: Vec<usize>,
    /// The rows done, in the order of `written`.
    done: Vec<u32>,
    written: Vec<Written>,
    tallies: Vec<Vec<u64>>,
}

impl<'a> Sweep<'a> {
    fn new(distances: &'a Distances, requests: Vec<&'a Request>) -> Self {
        let (scales, tallies) = (vec![1.0; requests.len()], vec![Vec::new(); requests.len()]);
        Self {
            distances,
            live: (0..requests.len()).collect(),
            written: requests.iter().map(|_| Written::default()).collect(),
            requests,
            scales,
            pilots: Vec::new(),
            done: Vec::new(),
            tallies,
        }
    }

    fn run(mut self, pace: Pace, progress: &Progress) -> Result<Vec<Records>> {
        let (distances, points) = (self.distances, self.distances.points());
        progress.begin("Preparing", 0);
        let nerv: Vec<usize> =
            (0..self.requests.len()).filter(|&slot| matches!(self.requests[slot].pass, Pass::Nerv { .. })).collect();
        let pilots =
            Pilot::fly(distances, &nerv.iter().map(|&slot| self.requests[slot]).collect::<Vec<_>>(), progress)?;
        for (slot, pilot) in nerv.into_iter().zip(pilots) {
            self.scales[slot] = pilot.best_scale()?;
            self.pilots.push((slot, pilot));
        }

        progress.begin("Scoring", points);
        let quick =
            (points as f64).powi(2) * (distances.data().dimensions() + 150 * self.requests.len()) as f64 <= 4e10;
        if points > FIRST_ROWS && (pace.deadline.is_some() || (pace.interim.is_some() && !quick)) {
            let schedule = match self.pilots.first().and_then(|(_, pilot)| pilot.schedule.clone()) {
                Some(schedule) => schedule,
                None => Arc::new(Schedule::new(distances, &self.requests[0].projection, &progress.quiet())?),
            };
            if let Some(estimates) = self.by_schedule(&schedule, pace, progress)? {
                return Ok(estimates);
            }
        } else {
            self.settle_scales(progress)?;
            self.extend(&every_point(points), progress)?;
        }

        let mut records: Vec<Records> = (0..self.requests.len()).map(|slot| self.records(slot, None)).collect();
        for (slot, pilot) in self.pilots.into_iter().filter(|(slot, _)| self.live.contains(slot)) {
            if let Some(scale) = pilot.better_scale(distances, self.requests[slot], &records[slot], progress)? {
                progress.begin("Refitting NeRV's scale", points);
                let mut again = Self { scales: vec![scale], ..Self::new(distances, vec![self.requests[slot]]) };
                again.extend(&every_point(points), progress)?;
                records[slot] = again.records(0, None);
            }
        }
        Ok(records)
    }

    /// Replaces the quick scales of the first estimates by the final ones, and does the rows done so far again.
    fn settle_scales(&mut self, progress: &Progress) -> Result<()> {
        let (rows, quiet, mut has_moved) = (Pilot::rows_to_settle(self.distances.points()), progress.quiet(), false);
        for (slot, pilot) in self.pilots.iter_mut().filter(|(slot, _)| self.live.contains(slot)) {
            if pilot.widen(rows, self.distances, self.requests[*slot], &quiet)? {
                (self.scales[*slot], has_moved) = (pilot.best_scale()?, true);
            }
        }
        if has_moved {
            self.written.fill_with(Written::default);
            self.tallies.fill(Vec::new());
            let done = std::mem::take(&mut self.done);
            self.extend(&done, &quiet)?;
        }
        Ok(())
    }

    /// Visits rows in batches. Returns estimates if the deadline comes first.
    fn by_schedule(&mut self, schedule: &Schedule, pace: Pace, progress: &Progress) -> Result<Option<Vec<Records>>> {
        let (points, mut sweeping) = (self.distances.points(), Duration::ZERO);
        // A row done out of turn was sure to be done, so it stands for itself alone and biases nothing.
        let (mut is_done, mut out_of_turn) = (vec![false; points], vec![false; points]);
        let (mut visited, mut size) = (0, FIRST_ROWS);
        loop {
            self.live.retain(|&slot| !pace.retired.is_some_and(|retired| retired(slot)));
            let watched = pace.watched.map(|watched| watched()).unwrap_or_default();
            let mut batch: Vec<u32> =
                watched.iter().copied().filter(|&point| !is_done[point as usize]).take(size * 2 / 3).collect();
            batch.iter().for_each(|&point| (is_done[point as usize], out_of_turn[point as usize]) = (true, true));
            while visited < points && (batch.len() < size || visited < FIRST_ROWS) {
                let point = schedule.order[visited];
                visited += 1;
                if !std::mem::replace(&mut is_done[point as usize], true) {
                    batch.push(point);
                }
            }
            let start = Instant::now();
            self.extend(&batch, progress)?;
            sweeping += start.elapsed();
            // Settling takes about twice as long as the rows so far did.
            let has_time = pace.deadline.is_none_or(|deadline| Instant::now() + 6 * sweeping < deadline);
            if self.done.len() >= Pilot::rows_to_settle(points) && has_time {
                self.settle_scales(progress)?;
            }
            if self.done.len() == points {
                return Ok(None);
            }
            let chance = |&point: &u32| if out_of_turn[point as usize] { 1.0 } else { schedule.chance(point, visited) };
            let sample =
                Some(Arc::new(Sample { chances: self.done.iter().map(chance).collect(), points: self.done.clone() }));
            let (per_row, reporting) = (sweeping / self.done.len() as u32, Instant::now());
            if let Some(interim) = pace.interim {
                self.live.par_iter().for_each(|&slot| interim(slot, self.records(slot, sample.clone())));
            }
            // Reports grow rarer as they grow costlier and as the estimates settle.
            let mut span =
                (sweeping / 4).clamp(Duration::from_millis(200), Duration::from_secs(3)).max(reporting.elapsed() * 12);
            if let Some(deadline) = pace.deadline {
                let left = deadline.saturating_duration_since(Instant::now());
                if left <= per_row * 24 {
                    return Ok(Some((0..self.requests.len()).map(|slot| self.records(slot, sample.clone())).collect()));
                }
                span = left.mul_f64(0.8);
            }
            // Rows done before the scales settle are done twice, so a batch stops there.
            let most = Pilot::rows_to_settle(points).checked_sub(self.done.len()).filter(|&left| left > 0);
            size = (span.div_duration_f64(per_row) as usize).min(most.unwrap_or(points)).max(24);
        }
    }

    fn extend(&mut self, points: &[u32], progress: &Progress) -> Result<()> {
        let needs_of = |slots: &[usize], side: usize| {
            slots
                .iter()
                .filter_map(|&slot| self.requests[slot].pass.needs())
                .fold(Needs::default(), |all, needs| all.and(needs[side]))
        };
        // A group shares one drawn row, and with it one CCA radius.
        let has_radius = |slot: usize| matches!(self.requests[slot].pass, Pass::Cca { .. });
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for &slot in &self.live {
            let fits = |other: &usize| {
                self.requests[*other].projection == self.requests[slot].projection
                    && !(has_radius(slot) && has_radius(*other))
            };
            match groups.iter_mut().find(|group| group.iter().all(fits)) {
                Some(group) => group.push(slot),
                None => groups.push(vec![slot]),
            }
        }
        let inverses = self.live.iter().filter(|&&slot| has_radius(slot)).count() > 1;
        let by_projection: Vec<(&[usize], Needs)> =
            groups.iter().map(|slots| (&slots[..], needs_of(slots, 1))).collect();
        let state = || (Row::default(), self.requests.iter().map(|_| Scratch::default()).collect::<Vec<_>>());
        let visit = |(drawn, scratches): &mut (Row, Vec<Scratch>), data: &Row, written: &mut Vec<Written>| {
            written.resize_with(self.requests.len(), Written::default);
            for &(slots, needs) in &by_projection {
                let rows = Rows::new(
                    data,
                    drawn,
                    &self.requests[slots[0]].projection,
                    needs,
                    slots.iter().map(|&slot| &self.requests[slot].pass),
                );
                for &slot in slots {
                    self.requests[slot].pass.visit(&rows, self.scales[slot], &mut scratches[slot], &mut written[slot]);
                }
            }
        };
        let (blocks, threads) =
            self.distances.sweep(points, Needs { inverses, ..needs_of(&self.live, 0) }, progress, state, visit)?;
        for block in blocks {
            for (all, block) in self.written.iter_mut().zip(block) {
                all.numbers.extend(block.numbers);
                all.indices.extend(block.indices);
            }
        }
        for (_, scratches) in threads {
            for (tally, scratch) in self.tallies.iter_mut().zip(scratches) {
                tally.resize(tally.len().max(scratch.tally.len()), 0);
                // The entries are signed changes, stored modulo 2⁶⁴.
                tally.iter_mut().zip(scratch.tally).for_each(|(total, change)| *total = total.wrapping_add(change));
            }
        }
        self.done.extend(points);
        Ok(())
    }

    /// Complete records are put in the order of the points, so that sums do not depend on the order of the work.
    fn records(&self, slot: usize, sample: Option<Arc<Sample>>) -> Records {
        if !self.live.contains(&slot) {
            return Records::undefined("it was no longer wanted");
        }
        let (rows, written) = (self.done.len(), &self.written[slot]);
        let mut order: Vec<usize> = (0..rows).collect();
        if sample.is_none() {
            self.done.iter().enumerate().for_each(|(place, &point)| order[point as usize] = place);
        }
        let (numbers, indices) = (written.numbers.len() / rows, written.indices.len() / rows);
        let column = |column: usize| order.iter().map(|place| written.numbers[place * numbers + column]).collect();
        let mut ordered = Vec::with_capacity(written.indices.len());
        order.iter().for_each(|place| ordered.extend_from_slice(&written.indices[place * indices..][..indices]));
        Records {
            points: self.distances.points(),
            columns: (0..numbers).map(column).collect(),
            indices: ordered,
            tally: self.tallies[slot].clone(),
            figures: vec![self.scales[slot]],
            sample,
            undefined: None,
        }
    }
}
