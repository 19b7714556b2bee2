//! A long sweep in batches, with estimates between them.

use std::time::{Duration, Instant};

use super::nerv_scale::ScaleSearch;
use super::sweep::{Deliver, Sweep};
use crate::data::Data;
use crate::error::Result;
use crate::estimate::FIRST_ROWS;
use crate::progress::Progress;

const LEAST_BATCH: usize = 24;

/// How to go about a long sweep. By default it runs to the end and says nothing on the way.
#[derive(Clone, Copy, Default)]
pub struct Pace<'a> {
    /// Stop then, with the rows done so far.
    pub deadline: Option<Instant>,
    /// Someone who wants estimates on the way.
    pub onlooker: Option<&'a dyn Onlooker>,
}

/// Follows a sweep between batches.
pub trait Onlooker: Sync {
    /// There are new results to pick up.
    fn notify(&self);

    /// Whether someone looks at the points while the quick path is on its way.
    fn wants_previews(&self) -> bool {
        false
    }

    /// Whether the task with this id is no longer wanted.
    fn has_retired(&self, id: usize) -> bool;
}

/// Whether an exact sweep of this many passes takes so little time that estimates would hardly be seen.
pub fn is_over_soon(data: &Data, passes: usize) -> bool {
    let work_per_pair = data.dimensions() + 150 * passes;
    (data.points() as f64).powi(2) * work_per_pair as f64 <= 4e10
}

/// Runs a sweep to its end or to the deadline. An onlooker gets estimates a few times a second at first, and then less
/// often.
pub(super) fn run(mut sweep: Sweep, pace: Pace, deliver: Deliver, progress: &Progress) -> Result<()> {
    let points = sweep.points();
    progress.resume("Scoring exactly", sweep.rows_done(), points);
    let wants_estimates =
        pace.deadline.is_some() || (pace.onlooker.is_some() && !is_over_soon(sweep.distances().data(), sweep.passes()));
    if sweep.rows_done() == 0 && (points <= FIRST_ROWS || !wants_estimates) {
        sweep.settle_scales(progress)?;
        sweep.extend(&sweep.distances().hashed().copies_together(), progress)?;
        return sweep.finish(deliver, progress);
    }

    let mut turns = sweep.take_turns(progress)?;
    let rows_before = sweep.rows_done();
    let rows_to_settle = ScaleSearch::rows_to_settle(points);
    let mut sweeping = Duration::ZERO;
    let mut batch = FIRST_ROWS;
    while sweep.retire(|id| pace.onlooker.is_some_and(|onlooker| onlooker.has_retired(id))) {
        let start = Instant::now();
        sweep.extend(turns.take(batch), progress)?;
        sweeping += start.elapsed();

        // Settling takes two to five times as long as the rows so far did.
        let has_time = pace.deadline.is_none_or(|deadline| Instant::now() + 6 * sweeping < deadline);
        if sweep.rows_done() >= rows_to_settle && has_time {
            sweep.settle_scales(progress)?;
        }
        if sweep.rows_done() == points {
            return sweep.finish(deliver, progress);
        }

        let per_row = sweeping / (sweep.rows_done() - rows_before) as u32;
        let time_left = pace.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if time_left.is_some_and(|left| left <= per_row * LEAST_BATCH as u32) {
            deliver(sweep.estimates(&turns));
            break;
        }
        let reporting = Instant::now();
        if pace.onlooker.is_some() {
            deliver(sweep.estimates(&turns));
        }
        let span = match time_left {
            Some(left) => left.mul_f64(0.8),
            None => span_between_reports(sweeping, reporting.elapsed()),
        };
        batch = span.div_duration_f64(per_row) as usize;
        // Rows done before the scales settle are done twice, so a batch stops there.
        if sweep.rows_done() < rows_to_settle {
            batch = batch.min(rows_to_settle - sweep.rows_done());
        }
        batch = batch.clamp(LEAST_BATCH, points);
    }
    Ok(())
}

/// Reports grow rarer as they grow costlier and as the estimates settle.
fn span_between_reports(sweeping: Duration, reporting: Duration) -> Duration {
    (sweeping / 4).clamp(Duration::from_millis(200), Duration::from_secs(3)).max(reporting * 12)
}
