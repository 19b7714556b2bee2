//! Telling copies of a point from points that are merely close.

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::points::every_point;
use crate::data::{Data, Metric};

/// The data, with a hash of each row. Rows that have one hash and are next to no distance apart are copies.
///
/// Clones share both.
#[derive(Clone)]
pub struct HashedData {
    pub data: Data,
    /// Empty for precomputed distances.
    pub(super) hashes: Arc<[u64]>,
}

impl HashedData {
    pub fn new(data: &Data) -> Self {
        let hashed = if data.metric() == Metric::Precomputed { 0 } else { data.points() };
        let hash = |point| FxBuildHasher.hash_one(data.row_bytes(point));
        Self { data: data.clone(), hashes: (0..hashed).into_par_iter().with_min_len(1024).map(hash).collect() }
    }

    /// Per row. There are none for precomputed distances.
    pub fn hashes(&self) -> &[u64] {
        &self.hashes
    }

    pub(super) fn are_copies(&self, a: u32, b: u32) -> bool {
        let (a, b) = (a as usize, b as usize);
        !self.hashes.is_empty() && self.hashes[a] == self.hashes[b] && self.data.row_bytes(a) == self.data.row_bytes(b)
    }

    /// Every point, with equal rows together.
    pub fn copies_together(&self) -> Vec<u32> {
        let (_, slots) = self.originals();
        let mut points = every_point(slots.len());
        points.sort_by_key(|&point| slots[point as usize]);
        points
    }

    /// The first of each set of equal rows, and every point's place in that list.
    pub fn originals(&self) -> (Vec<u32>, Vec<usize>) {
        let data = &self.data;
        if self.hashes.is_empty() {
            return (every_point(data.points()), (0..data.points()).collect());
        }
        let mut originals: Vec<u32> = Vec::new();
        let mut slots = Vec::with_capacity(data.points());
        let mut slot_of_hash = FxHashMap::default();
        for (point, hash) in self.hashes.iter().enumerate() {
            let slot = *slot_of_hash.entry(hash).or_insert(originals.len());
            if originals.get(slot).is_some_and(|&first| data.row_bytes(first as usize) == data.row_bytes(point)) {
                slots.push(slot);
            } else {
                slots.push(originals.len());
                originals.push(point as u32);
            }
        }
        (originals, slots)
    }
}
