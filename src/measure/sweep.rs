//! Passes that go through the rows together, what they have recorded so far, and how they take up where they stopped.

use std::sync::Arc;

use super::classes::Silhouettes;
use super::nerv_scale::ScaleSearch;
use super::pass::{DataSide, Pass, Request};
use super::records::{Recorded, Records};
use super::visit::{Visitor, visit};
use crate::error::Result;
use crate::estimate::{CLAIMS, FIRST_ROWS, Schedule, Turns};
use crate::pairs::{Distances, every_point};
use crate::progress::Progress;

/// A pass's records, and how to go on from them while they are incomplete.
#[derive(Clone)]
pub struct Recording {
    pub records: Arc<Records>,
    checkpoint: Option<Checkpoint>,
}

/// What a sweep knows besides the records.
#[derive(Clone)]
struct Checkpoint {
    /// Shared by the passes that stopped together.
    turns: Arc<Turns>,
    search: Option<Arc<ScaleSearch>>,
}

impl From<Records> for Recording {
    fn from(records: Records) -> Self {
        Self { records: Arc::new(records), checkpoint: None }
    }
}

impl Recording {
    /// Whether both stopped at the same row of the same sweep, so that they can go on together.
    pub fn stopped_with(&self, other: &Self) -> bool {
        match (&self.checkpoint, &other.checkpoint) {
            (Some(own), Some(other)) => Arc::ptr_eq(&own.turns, &other.turns),
            _ => false,
        }
    }

    /// The same exact rows, with a [glimpse](Records::with_glimpse) of many more.
    pub(super) fn with_glimpse(&self, points: Vec<u32>, rows: Recorded) -> Self {
        Self { records: Arc::new(self.records.with_glimpse(points, rows)), checkpoint: self.checkpoint.clone() }
    }

    /// The search that gave incomplete records of NeRV their scale.
    pub(super) fn search(&self) -> Option<&ScaleSearch> {
        self.checkpoint.as_ref()?.search.as_deref()
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes() + self.search().map_or(0, ScaleSearch::bytes)
    }
}

/// Receives records by the id of their task. Those of one sweep come together.
pub type Deliver<'a> = &'a dyn Fn(Vec<(usize, Recording)>);

/// A request to run, with what an earlier sweep recorded of it.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// The caller's number for it, under which its records come back.
    pub id: usize,
    pub request: &'a Request,
    pub so_far: Option<&'a Recording>,
}

/// One pass of a sweep.
struct Lane<'a> {
    id: usize,
    request: &'a Request,
    /// In the order in which the rows were done.
    recorded: Recorded,
    /// For NeRV.
    search: Option<Arc<ScaleSearch>>,
}

pub(super) struct Sweep<'a> {
    side: &'a dyn DataSide,
    lanes: Vec<Lane<'a>>,
    /// The rows done, in order.
    done: Vec<u32>,
    /// How far it had got before, if it is being resumed.
    turns: Option<Turns>,
    /// For a sweep of silhouettes alone, which needs no rows of the data.
    silhouettes: Option<Silhouettes<'a>>,
}

impl<'a> Sweep<'a> {
    /// The tasks must all be new, or all have stopped together.
    pub fn new(side: &'a dyn DataSide, tasks: &[Task<'a>], progress: &Progress) -> Result<Self> {
        let mut sweep = Self { side, lanes: Vec::new(), done: Vec::new(), turns: None, silhouettes: None };
        progress.begin("Preparing", 0);
        for &Task { id, request, so_far } in tasks {
            let mut lane = Lane { id, request, recorded: request.pass.no_rows(), search: None };
            if let Some(Recording { records, checkpoint: Some(checkpoint) }) = so_far {
                lane.recorded = records.recorded.clone();
                lane.search = checkpoint.search.clone();
                if sweep.turns.is_none() {
                    sweep.done = (0..records.slots()).map(|slot| records.point_in(slot) as u32).collect();
                    sweep.turns = Some(Turns::clone(&checkpoint.turns));
                }
            } else if let Recorded::Nerv { scale, .. } = &mut lane.recorded {
                let search = ScaleSearch::new(side, request, progress)?;
                *scale = search.best_scale()?;
                lane.search = Some(Arc::new(search));
            }
            sweep.lanes.push(lane);
        }
        Ok(sweep)
    }

    pub fn with_silhouettes(self, silhouettes: Silhouettes<'a>) -> Self {
        Self { silhouettes: Some(silhouettes), ..self }
    }

    /// All rows have the same chance to come early.
    pub fn at_random(self) -> Self {
        Self { turns: Some(Turns::new(Arc::new(Schedule::even(self.points())))), ..self }
    }

    pub fn points(&self) -> usize {
        self.side.distances().points()
    }

    pub fn rows_done(&self) -> usize {
        self.done.len()
    }

    pub fn distances(&self) -> &'a Distances {
        self.side.distances()
    }

    pub fn passes(&self) -> usize {
        self.lanes.len()
    }

    /// Drops the passes with some ids. Returns whether any is left.
    pub fn retire(&mut self, is_retired: impl Fn(usize) -> bool) -> bool {
        self.lanes.retain(|lane| !is_retired(lane.id));
        !self.lanes.is_empty()
    }

    /// Hands out the rows that are still to do.
    pub fn take_turns(&mut self, progress: &Progress) -> Result<Turns> {
        match self.turns.take() {
            Some(turns) => Ok(turns),
            None => Ok(Turns::new(self.schedule(progress)?)),
        }
    }

    fn schedule(&self, progress: &Progress) -> Result<Arc<Schedule>> {
        if let Pass::Silhouette(labels) = &self.lanes[0].request.pass {
            let claims = |point| [if labels.class_of(point).is_some() { 1e6 } else { 0.0 }; CLAIMS];
            return Ok(Arc::new(Schedule::new((0..self.points()).map(claims).collect())));
        }
        // These are bounded, so no row stands out, and a tally has no room for weights.
        if self.lanes.iter().all(|lane| lane.request.pass.sorts_rows()) {
            return Ok(Arc::new(Schedule::even(self.points())));
        }
        let mut schedules: Vec<Arc<Schedule>> = Vec::new();
        for (index, lane) in self.lanes.iter().enumerate() {
            let projection = &lane.request.projection;
            if self.lanes[..index].iter().all(|earlier| earlier.request.projection != *projection) {
                schedules.push(self.side.schedule(projection, progress)?);
            }
        }
        Ok(if schedules.len() == 1 { schedules.remove(0) } else { Arc::new(Schedule::blend(&schedules)) })
    }

    /// Does these rows too.
    pub fn extend(&mut self, points: &[u32], progress: &Progress) -> Result<()> {
        if let Some(silhouettes) = &self.silhouettes {
            self.lanes[0].recorded.append(Recorded::Silhouettes(silhouettes.of(points, progress)?));
        } else {
            let mut visitors: Vec<Visitor> = self.lanes.iter_mut().map(Lane::visitor).collect();
            visit(self.side.distances(), points, &mut visitors, progress)?;
        }
        self.done.extend(points);
        Ok(())
    }

    /// Replaces NeRV's quick scales of the first estimates by the final ones, and does its rows so far again.
    pub fn settle_scales(&mut self, progress: &Progress) -> Result<()> {
        let rows = ScaleSearch::rows_to_settle(self.points());
        let distances = self.side.distances();
        let quiet = progress.quiet();
        let mut visitors = Vec::new();
        for lane in &mut self.lanes {
            if let Some(search) = lane.search.as_mut().filter(|search| !search.has_sampled(rows)) {
                Arc::make_mut(search).settle(rows, distances, lane.request, &quiet)?;
                lane.recorded = Recorded::Nerv { scale: search.best_scale()?, rows: Vec::new() };
                visitors.push(lane.visitor());
            }
        }
        if visitors.is_empty() { Ok(()) } else { visit(distances, &self.done, &mut visitors, &quiet) }
    }

    /// The rows done so far, by id. A later sweep can go on from them.
    pub fn estimates(&self, turns: &Turns) -> Vec<(usize, Recording)> {
        let sample = Arc::new(turns.sample());
        let turns = Arc::new(turns.clone());
        let recording = |lane: &Lane| Recording {
            records: Arc::new(Records::sampled(self.points(), lane.recorded.clone(), sample.clone())),
            checkpoint: Some(Checkpoint { turns: turns.clone(), search: lane.search.clone() }),
        };
        self.lanes.iter().map(|lane| (lane.id, recording(lane))).collect()
    }

    /// Estimates from the first `rows` of the schedule, in the order of the tasks. `early` gets a first set.
    pub fn first_rows(
        mut self,
        rows: usize,
        early: Option<Deliver>,
        progress: &Progress,
    ) -> Result<Vec<(usize, Recording)>> {
        let mut turns = self.take_turns(progress)?;
        progress.begin("Scoring some points exactly", rows);
        if let Some(deliver) = early {
            self.extend(turns.take(FIRST_ROWS), progress)?;
            deliver(self.estimates(&turns));
        }
        self.extend(turns.take(rows - self.rows_done()), progress)?;
        Ok(self.estimates(&turns))
    }

    /// Delivers the complete records, by id, once every row is done.
    pub fn finish(self, deliver: Deliver, progress: &Progress) -> Result<()> {
        let points = self.points();
        let distances = self.side.distances();
        // The rows are put in the order of the points, so that sums do not depend on the order of the work.
        let mut slots = vec![0; points];
        for (slot, &point) in self.done.iter().enumerate() {
            slots[point as usize] = slot;
        }
        let complete = |lane: Lane| (lane.id, Recording::from(Records::exact(points, lane.recorded)));

        let mut finished = Vec::new();
        let mut refitted = Vec::new();
        for mut lane in self.lanes {
            lane.recorded = lane.recorded.picked(&slots);
            if let (Some(search), Recorded::Nerv { scale, rows }) = (&lane.search, &lane.recorded)
                && let Some(scale) = search.better_scale(*scale, rows, distances, lane.request, progress)?
            {
                lane.recorded = Recorded::Nerv { scale, rows: Vec::new() };
                refitted.push(lane);
            } else {
                finished.push(complete(lane));
            }
        }
        deliver(finished);

        if !refitted.is_empty() {
            progress.begin("Refitting NeRV's scale", points);
            let mut visitors: Vec<Visitor> = refitted.iter_mut().map(Lane::visitor).collect();
            visit(distances, &every_point(points), &mut visitors, progress)?;
            deliver(refitted.into_iter().map(complete).collect());
        }
        Ok(())
    }
}

impl Lane<'_> {
    fn visitor(&mut self) -> Visitor<'_> {
        Visitor { request: self.request, recorded: &mut self.recorded }
    }
}
