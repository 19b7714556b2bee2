//! An order of the points in which neighbours in the list are neighbours on the plot.

use rayon::prelude::*;

use crate::data::Projection;

/// The points in the order of the leaves of a k-d tree, which adapts to any density.
pub fn curve_order(projection: &Projection) -> Vec<u32> {
    let entry = |point: usize| (projection.place(point), point as u32);
    let mut entries: Vec<_> = (0..projection.points()).into_par_iter().map(entry).collect();
    arrange(&mut entries, 0, projection.dimensions());
    entries.into_iter().map(|entry| entry.1).collect()
}

fn arrange(entries: &mut [([f64; 3], u32)], axis: usize, dimensions: usize) {
    if entries.len() <= 4 {
        return;
    }
    let (middle, next) = (entries.len() / 2, (axis + 1) % dimensions);
    entries.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = entries.split_at_mut(middle);
    if middle > 4096 {
        rayon::join(|| arrange(low, next, dimensions), || arrange(high, next, dimensions));
    } else {
        arrange(low, next, dimensions);
        arrange(high, next, dimensions);
    }
}
