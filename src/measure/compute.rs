//! Runs passes: first those that go alone, and then all that can share one sweep over the rows.

use std::time::Instant;

use super::classes::Silhouettes;
use super::pace::{self, Pace};
use super::pass::{DataSide, Pass};
use super::records::Records;
use super::sweep::{Deliver, Sweep, Task};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Delivers the records of every task that is not retired. The swept tasks must all be new or all have stopped
/// together, and share one perplexity.
pub fn compute(side: &dyn DataSide, tasks: &[Task], pace: Pace, deliver: Deliver, progress: &Progress) -> Result<()> {
    let (swept, alone): (Vec<Task>, Vec<Task>) = tasks.iter().partition(|task| task.request.pass.is_swept());
    let (silhouettes, whole): (Vec<Task>, Vec<Task>) =
        alone.into_iter().partition(|task| matches!(task.request.pass, Pass::Silhouette(_)));
    let left_until = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
    // Under a deadline these get half of the time, since the sweep can make use of whatever is left.
    let halfway = |deadline: Instant| deadline - left_until(deadline) / 2;
    let cutoff = if swept.is_empty() { pace.deadline } else { pace.deadline.map(halfway) };

    for (done, &task) in silhouettes.iter().enumerate() {
        let Pass::Silhouette(labels) = &task.request.pass else { continue };
        // They can stop at any time, so they take a small share of it.
        let shares = silhouettes.len() - done + if silhouettes.len() < tasks.len() { 4 } else { 0 };
        let deadline = cutoff.map(|cutoff| Instant::now() + left_until(cutoff) / shares as u32);
        match Silhouettes::new(&task.request.projection, labels) {
            Ok(silhouettes) => {
                let sweep = Sweep::new(side, &[task], progress)?.with_silhouettes(silhouettes);
                pace::run(sweep, Pace { deadline, ..pace }, deliver, progress)?;
            }
            Err(reason) => deliver(vec![(task.id, Records::undefined(reason).into())]),
        }
    }
    for Task { id, request, .. } in whole {
        let run = || request.pass.run_whole(side.distances(), &request.projection, progress);
        let records = match progress.until(cutoff, run) {
            Err(Error::Cancelled) if progress.check().is_ok() => {
                Records::undefined("it needs every row and did not finish within the time limit")
            }
            result => result?,
        };
        deliver(vec![(id, records.into())]);
    }
    if !swept.is_empty() {
        pace::run(Sweep::new(side, &swept, progress)?, pace, deliver, progress)?;
    }
    Ok(())
}
