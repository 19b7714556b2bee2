//! How well a projection keeps its data: one table of measures, and the passes that they are read from.

mod checked;
mod class_centroids;
mod class_ranks;
mod classes;
mod compute;
mod coranking;
mod correction;
mod definition;
mod density_groups;
mod gap_index;
mod monotone;
mod neighbours;
mod nerv;
mod nerv_scale;
mod objective;
mod order;
mod pace;
mod parameters;
mod pass;
mod quick;
mod ranking;
mod records;
mod score;
mod sketch;
mod steadiness;
mod stress;
mod sums;
mod sweep;
mod table;
mod ties;
mod visit;

pub use compute::compute;
pub use definition::{Better, Measure, PerPoint, Question};
pub use order::Curves;
pub use pace::{Onlooker, Pace, is_over_soon};
pub use parameters::{Parameters, Setting, cca_radius, check_points, default_k, extent_of};
pub use pass::{DataSide, Pass, Request};
pub use quick::compute_quickly;
pub use ranking::rank_correlation;
pub use records::{Records, Tally};
pub use score::{Outcome, Part, Reading, Score, Undefined};
pub use sketch::PairSketch;
pub use stress::correlation;
pub use sweep::{Recording, Task};
pub use table::MEASURES;

#[cfg(test)]
pub mod tests;
