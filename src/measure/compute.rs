//! Runs passes: first those that go alone, and then all that can share one sweep over the rows.

use std::time::Instant;

use super::classes::Silhouettes;
use super::pace::Pace;
use super::pass::{Pass, Request};
use super::records::Records;
use super::sweep::Sweep;
use crate::error::{Error, Result};
use crate::pairs::Distances;
use crate::progress::Progress;

/// The records of every request, in order. All NeRV requests must share one perplexity.
pub fn compute(distances: &Distances, requests: &[Request], pace: Pace, progress: &Progress) -> Result<Vec<Records>> {
    let (swept, alone): (Vec<usize>, Vec<usize>) =
        (0..requests.len()).partition(|&index| requests[index].pass.is_swept());
    let mut records: Vec<Records> = requests.iter().map(|_| Records::default()).collect();
    // Under a deadline these get half of the time, since the sweep can make use of whatever is left.
    let left_until = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
    let halfway = |deadline: Instant| deadline - left_until(deadline) / 2;
    let cutoff = if swept.is_empty() { pace.deadline } else { pace.deadline.map(halfway) };
    let run = |sweep: Sweep, indices: &[usize], deadline| {
        let interim =
            |slot: usize, partial: Records| pace.interim.map_or((), |interim| interim(indices[slot], partial));
        let retired = |slot: usize| pace.retired.is_some_and(|retired| retired(indices[slot]));
        sweep.run(
            Pace { deadline, interim: pace.interim.and(Some(&interim)), retired: Some(&retired), ..pace },
            progress,
        )
    };
    let (silhouettes, whole): (Vec<usize>, Vec<usize>) =
        alone.into_iter().partition(|&index| matches!(requests[index].pass, Pass::Silhouette(_)));
    for (done, &index) in silhouettes.iter().enumerate() {
        let request @ Request { projection, pass: Pass::Silhouette(labels) } = &requests[index] else { continue };
        // They can stop at any time, so they take a small share of it.
        let shares = silhouettes.len() - done + if silhouettes.len() < requests.len() { 4 } else { 0 };
        let deadline = cutoff.map(|cutoff| Instant::now() + left_until(cutoff) / shares as u32);
        records[index] = match Silhouettes::new(projection, labels) {
            Ok(ready) => run(Sweep::of_silhouettes(distances, request, ready), &[index], deadline)?.swap_remove(0),
            Err(reason) => Records::undefined(reason),
        };
    }
    for index in whole {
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
        swept.iter().zip(run(sweep, &swept, pace.deadline)?).for_each(|(&index, done)| records[index] = done);
    }
    Ok(records)
}
