//! Each point's distances to all others, a block of rows at a time and never as an N × N matrix.

mod beside;
mod curve;
mod distances;
mod forecast;
mod gather;
mod leaves;
mod nearest;
mod order;
mod perplexity;
mod product;
mod row;
mod schedule;
mod survey;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use beside::map_drawn_neighbours;
pub use curve::curve_order;
pub use distances::Distances;
pub use forecast::{CLAIMS, Claims};
pub use gather::{Gathered, share_up_to};
pub use perplexity::{NEGLIGIBLE, default_perplexity};
use rayon::prelude::*;
pub use row::{FAR, Needs, Row, Viewpoint, drawn_squares};
pub use schedule::Schedule;

use crate::data::Projection;
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::Lanes;

/// Runs `work` on the numbers `0..tasks`, with one `state` per thread, and returns the results in order.
///
/// Unlike rayon's `map_init`, this makes a state only once per thread, which matters when it holds whole rows.
pub fn in_parallel<W: Send, T: Send>(
    tasks: usize,
    state: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, usize) -> Result<T> + Sync,
) -> Result<(Vec<T>, Vec<W>)> {
    let next = AtomicUsize::new(0);
    let worker = |_| {
        let (mut state, mut done) = (state(), Vec::new());
        loop {
            match next.fetch_add(1, Relaxed) {
                task if task < tasks => done.push((task, work(&mut state, task)?)),
                _ => return Ok((done, state)),
            }
        }
    };
    let workers = (0..rayon::current_num_threads().min(tasks)).into_par_iter();
    let (done, states): (Vec<_>, Vec<_>) = workers.map(worker).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let mut done: Vec<_> = done.into_iter().flatten().collect();
    done.sort_unstable_by_key(|(task, _)| *task);
    Ok((done.into_iter().map(|(_, result)| result).collect(), states))
}

/// All of `0..points`, in order.
pub fn every_point(points: usize) -> Vec<u32> {
    (0..points as u32).collect()
}

/// The layout of some points alone.
pub fn layout_among(axes: &[Lanes], points: &[u32]) -> Vec<Lanes> {
    axes.iter().map(|axis| Lanes::padded(points.iter().map(|&point| axis[point as usize]), 0.0)).collect()
}

/// At most `most` of `0..points`, in order: the same random choice on every run.
pub fn sample_of_points(points: usize, most: usize) -> Vec<u32> {
    let mut sample = fastrand::Rng::with_seed(0x7EA2).choose_multiple(0..points as u32, most.min(points));
    sample.sort_unstable();
    sample
}

/// A typical distance from a point to its 20th nearest neighbour in a layout, and never 0.
pub fn neighbourhood_radius(projection: &Projection) -> f64 {
    let needs = Needs { nearest: (projection.points() / 4).clamp(1, 20), ..Needs::default() };
    let mut row = Row::default();
    let radius = |point: u32| {
        row.draw(projection.lanes(), point as usize, projection.points(), needs);
        row.radius()
    };
    let most = (20_000_000 / projection.points()).clamp(9, 101);
    typical_radius(sample_of_points(projection.points(), most).into_iter().map(radius).collect())
        .unwrap_or_else(|| Some(projection.extent() / 20.0).filter(|&radius| radius > 0.0).unwrap_or(1.0))
}

impl Distances {
    /// The same as [`neighbourhood_radius`], in the data.
    pub fn neighbourhood_radius(&self, progress: &Progress) -> Result<f64> {
        let needs = Needs { nearest: (self.points() / 4).clamp(1, 20), ..Needs::default() };
        let radii = self.map_rows(&sample_of_points(self.points(), 101), needs, progress, |(), row| row.radius())?;
        Ok(typical_radius(radii).unwrap_or(1.0))
    }
}

/// The median of the positive radii, to three digits so that it can be typed back.
fn typical_radius(mut radii: Vec<f64>) -> Option<f64> {
    radii.retain(|&radius| radius > 0.0);
    radii.sort_by(f64::total_cmp);
    format!("{:.2e}", radii.get(radii.len() / 2)?).parse().ok()
}
