//! Each point's nearest neighbours in one space: the data, or one projection.

mod approximate;
mod cells;
mod codes;
mod copies;
mod lists;
mod precision;
mod reach;
mod recall;
mod refine;
mod search;
mod shortlist;
mod sieve;
mod vectors;

pub use lists::{Graph, Graphs, Neighbourhood, mean_distance};

#[cfg(test)]
mod tests;
