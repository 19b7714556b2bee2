//! The exact rows that check a quick pass, and the further ones that NeRV's heavy tail calls for.

use super::pass::{DataSide, Request};
use super::records::{NervCosts, Recorded, Records};
use super::sweep::{Recording, Sweep, Task};
use super::visit::{Visitor, visit};
use crate::error::Result;
use crate::estimate::{Sample, interval};
use crate::progress::Progress;

/// A row with a larger share of NeRV's total is scored exactly, up to so many of them.
const COSTLY_SHARE: f64 = 3e-4;
const MOST_COSTLY_ROWS: usize = 384;
/// The sample is doubled while NeRV's total may be off by more than this part.
const WIDEST_MARGIN: f64 = 0.02;
const MOST_DOUBLINGS: usize = 3;
/// It stops short of one in so many points, so that it stays quick.
const LEAST_POINTS_PER_ROW: usize = 16;

/// A task with some exact rows.
pub(super) struct Checked<'a> {
    pub id: usize,
    pub request: &'a Request,
    pub exact: Recording,
}

impl Checked<'_> {
    /// The exact rows give the records their shape, and NeRV its scale.
    pub fn blank_rows(&self, slots: usize) -> Recorded {
        self.exact.records.recorded.picked(&vec![0; slots])
    }

    /// Of `all` rows, only those of the points that are `done` mean anything yet.
    pub fn glimpsing(&self, all: &Recorded, done: &[u32]) -> (usize, Recording) {
        let slots: Vec<usize> = done.iter().map(|&point| point as usize).collect();
        (self.id, self.exact.with_glimpse(done.to_vec(), all.picked(&slots)))
    }

    pub fn correcting(self, rows: Recorded) -> (usize, Recording) {
        (self.id, Records::corrected(rows, self.exact.records).into())
    }

    /// Does NeRV's exact rows again if the costliest of `all` rows call for another scale. Returns whether they did.
    pub fn refit_scale(&mut self, all: &Recorded, side: &dyn DataSide, progress: &Progress) -> Result<bool> {
        let records = &self.exact.records;
        let (Some(search), Some(sample), Recorded::Nerv { scale, rows }) = (self.exact.search(), &records.sample, all)
        else {
            return Ok(false);
        };
        let Some(scale) = search.better_scale(*scale, rows, side.distances(), self.request, &progress.quiet())? else {
            return Ok(false);
        };
        let recorded = self.exact_nerv_rows(&sample.points, scale, side, progress)?;
        self.exact.records = Records::sampled(records.points, recorded, sample.clone()).into();
        Ok(true)
    }

    /// Makes NeRV's total sure. The costliest of `all` rows are replaced by exact ones, since no sample could make up
    /// for an error in one. Then the sample grows until it pins down the error of the rest.
    pub fn secure_total(&mut self, all: &mut Recorded, side: &dyn DataSide, progress: &Progress) -> Result<()> {
        let Recorded::Nerv { scale, rows } = all else { return Ok(()) };
        let points = costliest(rows);
        if !points.is_empty() {
            let exact = self.exact_nerv_rows(&points, *scale, side, progress)?;
            all.put(&points, &exact);
        }
        for _ in 0..MOST_DOUBLINGS {
            let records = &self.exact.records;
            let wanted = 2 * records.slots();
            if LEAST_POINTS_PER_ROW * wanted > records.points || is_sure(all, records) {
                break;
            }
            let task = Task { id: self.id, request: self.request, so_far: Some(&self.exact) };
            let quiet = progress.quiet();
            self.exact = Sweep::new(side, &[task], &quiet)?.first_rows(wanted, None, &quiet)?.remove(0).1;
        }
        Ok(())
    }

    fn exact_nerv_rows(
        &self,
        points: &[u32],
        scale: f64,
        side: &dyn DataSide,
        progress: &Progress,
    ) -> Result<Recorded> {
        let mut recorded = Recorded::Nerv { scale, rows: Vec::new() };
        let visitor = Visitor { request: self.request, recorded: &mut recorded };
        visit(side.distances(), points, &mut [visitor], &progress.quiet())?;
        Ok(recorded)
    }
}

/// Recall plus precision, as given and fitted. A row that is left out costs nothing.
fn costs(row: &NervCosts) -> [f64; 2] {
    [row.given, row.fitted].map(|costs| (costs.recall + costs.precision).max(0.0))
}

fn totals(rows: &[NervCosts]) -> [f64; 2] {
    [0, 1].map(|which| rows.iter().map(|row| costs(row)[which]).sum())
}

/// The costliest first.
fn costliest(rows: &[NervCosts]) -> Vec<u32> {
    let totals = totals(rows);
    let share = |&point: &u32| {
        let [given, fitted] = costs(&rows[point as usize]);
        (given / totals[0]).max(fitted / totals[1])
    };
    let mut points: Vec<u32> = (0..rows.len() as u32).filter(|point| share(point) > COSTLY_SHARE).collect();
    points.sort_by(|a, b| share(b).total_cmp(&share(a)));
    points.truncate(MOST_COSTLY_ROWS);
    points
}

/// Whether the `exact` rows tell closely enough by how much `all` rows of NeRV err in total.
fn is_sure(all: &Recorded, exact: &Records) -> bool {
    let (Recorded::Nerv { rows: rough, .. }, Recorded::Nerv { rows, .. }, Some(sample)) =
        (all, &exact.recorded, exact.sample.as_deref())
    else {
        return true;
    };
    totals(rough).into_iter().enumerate().all(|(which, total)| {
        let error = |(row, &point): (&NervCosts, &u32)| costs(row)[which] - costs(&rough[point as usize])[which];
        let errors: Vec<f64> = rows.iter().zip(&sample.points).map(error).collect();
        margin_of_sum(&errors, sample) <= WIDEST_MARGIN * total
    })
}

/// Half the width of the interval for the sum over all points.
fn margin_of_sum(values: &[f64], sample: &Sample) -> f64 {
    let sum = |weights: &[f64]| values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>();
    let replicates: Vec<f64> = sample.replicates().map(|weights| sum(&weights)).collect();
    let [low, high] = interval(sum(&sample.weights), replicates.into_iter());
    0.5 * (high - low)
}
