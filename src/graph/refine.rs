//! A round of NN-descent: a neighbour's neighbour is a likely neighbour.
//!
//! In hundreds of dimensions the last few neighbours lie in cells that nothing else marks out, and this finds them for
//! far less than a wider search would. Every point reads the graph as it was before the round.

use super::cells::Cells;
use super::lists::{Graph, Nearest};
use super::sieve::Sieve;
use crate::data::Data;
use crate::error::Result;
use crate::pairs::in_parallel;
use crate::progress::Progress;

/// The links of a neighbour that are followed, in each direction.
const MOST_FOLLOWED: usize = 20;
/// The candidates per neighbour that are tried, with a sieve and without one.
const SIFTED: usize = 6;
const MEASURED: usize = 3;
const BATCH: usize = 512;
const NO_CELL: u16 = u16::MAX;

/// Per point, the first few that have it as a neighbour, those that rank it best first.
struct Incoming {
    counts: Vec<u8>,
    points: Vec<[u32; MOST_FOLLOWED]>,
}

impl Incoming {
    fn new(graph: &Graph, members: &[u32]) -> Self {
        let mut counts = vec![0; graph.points()];
        let mut points = vec![[0; MOST_FOLLOWED]; graph.points()];
        for first in (0..graph.k()).step_by(5) {
            for &point in members {
                for &other in graph.neighbours(point as usize).iter().skip(first).take(5) {
                    let count = &mut counts[other as usize];
                    if let Some(slot) = points[other as usize].get_mut(usize::from(*count)) {
                        *slot = point;
                        *count += 1;
                    }
                }
            }
        }
        Self { counts, points }
    }

    fn of(&self, point: u32) -> &[u32] {
        &self.points[point as usize][..usize::from(self.counts[point as usize])]
    }
}

struct Round<'a> {
    graph: &'a Graph,
    incoming: Incoming,
    cell_of: Vec<u16>,
}

/// What one thread writes to.
struct Ballot {
    /// Per cell, whether the point has looked in it.
    is_seen: Vec<bool>,
    /// Per point, the paths that lead to it.
    votes: Vec<u8>,
    met: Vec<u32>,
    candidates: Vec<u32>,
}

/// `seen` lists the cells that each place has looked in. The graph holds the members alone.
pub fn refine(
    graph: &mut Graph,
    data: &Data,
    sieve: Option<&Sieve>,
    cells: &Cells,
    seen: &[Vec<u16>],
    progress: &Progress,
) -> Result<()> {
    progress.begin("Improving the neighbours", cells.members.len());
    let mut cell_of = vec![NO_CELL; graph.points()];
    for (&point, nearest) in cells.members.iter().zip(&cells.nearest) {
        cell_of[point as usize] = nearest[0] as u16;
    }
    let round = Round { graph, incoming: Incoming::new(graph, &cells.members), cell_of };
    let ballot = || Ballot {
        is_seen: vec![false; cells.len()],
        votes: vec![0; graph.points()],
        met: Vec::new(),
        candidates: Vec::new(),
    };
    let batches: Vec<_> = cells.members.chunks(BATCH).zip(seen.chunks(BATCH)).collect();
    let most = graph.k() * if sieve.is_some() { SIFTED } else { MEASURED };
    let improve_batch = |ballot: &mut Ballot, at: usize| {
        let (points, seen) = batches[at];
        let mut better = Vec::new();
        for (at, (&point, seen)) in points.iter().zip(seen).enumerate() {
            round.nominate(point, seen, most, ballot);
            if let Some(&next) = points.get(at + 1) {
                round.prefetch_around(next);
            }
            let bound = graph.distances(point as usize).last().unwrap_or(0.0);
            if let Some(sieve) = sieve {
                sieve.sift(point, bound, &mut ballot.candidates);
            }
            for (at, &other) in ballot.candidates.iter().enumerate() {
                if let Some(&upcoming) = ballot.candidates.get(at + 2) {
                    data.prefetch(upcoming as usize);
                }
                let distance = data.squared_distance(point as usize, other as usize).sqrt();
                if distance < bound {
                    better.push((point, other, distance));
                }
            }
        }
        progress.advance(points.len())?;
        Ok(better)
    };
    let (better, _) = in_parallel(batches.len(), ballot, improve_batch)?;
    let mut nearest = Nearest::default();
    for of_point in better.iter().flat_map(|batch| batch.chunk_by(|a, b| a.0 == b.0)) {
        let point = of_point[0].0 as usize;
        nearest.clear();
        for (&other, distance) in graph.neighbours(point).iter().zip(graph.distances(point)) {
            nearest.push(other, distance);
        }
        for &(_, other, distance) in of_point {
            nearest.push(other, distance);
        }
        nearest.sort();
        graph.set_row(point, nearest.iter());
    }
    Ok(())
}

impl Round<'_> {
    /// Asks for the lists that [`nominate`](Self::nominate) reads to be brought into cache.
    fn prefetch_around(&self, point: u32) {
        for &via in self.graph.neighbours(point as usize).iter().chain(self.incoming.of(point)) {
            for list in [self.graph.neighbours(via as usize), &self.incoming.points[via as usize]] {
                prefetch_index::prefetch_index(list, 0);
                prefetch_index::prefetch_index(list, list.len().min(MOST_FOLLOWED) - 1);
            }
        }
    }

    /// Leaves in the ballot the new points, outside the cells seen, to which most paths of two links lead.
    fn nominate(&self, point: u32, seen: &[u16], most: usize, ballot: &mut Ballot) {
        let Ballot { is_seen, votes, met, candidates } = ballot;
        let own = self.graph.neighbours(point as usize);
        let incoming = self.incoming.of(point);
        met.clear();
        met.extend(incoming.iter().flat_map(|other| [other; 8]));
        for &via in own.iter().chain(incoming.iter().filter(|other| !own.contains(other))) {
            met.extend(self.graph.neighbours(via as usize).iter().take(MOST_FOLLOWED));
            met.extend(self.incoming.of(via));
        }
        for &cell in seen {
            is_seen[usize::from(cell)] = true;
        }
        // Both loops write every entry and keep some, since a branch would be a toss of a coin.
        let (met, votes, is_seen, cell_of) = (&mut met[..], &mut votes[..], &mut is_seen[..], &self.cell_of[..]);
        let mut unseen = 0;
        for at in 0..met.len() {
            let other = met[at];
            met[unseen] = other;
            unseen += usize::from(!is_seen[usize::from(cell_of[other as usize])]);
        }
        for &cell in seen {
            is_seen[usize::from(cell)] = false;
        }
        let mut distinct = 0;
        for at in 0..unseen {
            let other = met[at];
            let votes = &mut votes[other as usize];
            met[distinct] = other;
            distinct += usize::from(*votes == 0);
            *votes = votes.saturating_add(1);
        }
        for &known in own {
            votes[known as usize] = 0;
        }
        // The votes go above the order of meeting, which favours the paths through the nearest neighbours.
        candidates.clear();
        for (order, &other) in (0..).zip(&met[..distinct]) {
            let votes = std::mem::take(&mut votes[other as usize]);
            if votes > 0 {
                candidates.push(u32::from(!votes) << 24 | order);
            }
        }
        if candidates.len() > most {
            candidates.select_nth_unstable(most);
            candidates.truncate(most);
        }
        for candidate in candidates {
            *candidate = met[(*candidate & 0xFF_FFFF) as usize];
        }
    }
}
