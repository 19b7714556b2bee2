//! Mean precision and recall as the drawn neighbourhood grows.

use crate::measure::Records;
use crate::scene::Place;

/// The k true neighbours are what is sought, and the m nearest drawn ones are what is retrieved, for growing m.
pub fn retrieval_curve(records: &Records) -> Vec<Place> {
    let (mut found, mut rows) = (vec![0.0; records.points], 0.0);
    for (slot, row) in records.neighbours().enumerate() {
        row.drawn_ranks.iter().for_each(|&rank| found[rank as usize] += records.weight_of(slot));
        rows += records.weight_of(slot);
    }
    let (k, mut hits, mut next, mut curve) = (records.neighbours_in(0).in_data.len() as f64, 0.0, 1, Vec::new());
    for (retrieved, count) in found.iter().enumerate().skip(1) {
        hits += count / rows;
        if retrieved >= next || retrieved + 1 == found.len() {
            curve.push([hits / k, hits / retrieved as f64]);
            next = retrieved + retrieved.div_ceil(20);
        }
    }
    curve
}
