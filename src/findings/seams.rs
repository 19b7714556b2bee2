//! Groups links that run side by side: both of their ends are drawn together.

use rustc_hash::FxHashSet;

use super::links::StretchedLinks;
use crate::simd::*;

/// Links are side by side when their ends are within this many typical lengths, or this part of their own length.
const REACH_IN_TYPICAL_LENGTHS: f64 = 4.0;
const REACH_IN_LENGTHS: f64 = 0.2;
/// The reach is never so long as to confuse the two ends, and the two shores of a seam stay this far apart.
const HALF_WAY: f64 = 0.45;
/// Only so many strands are chained, the thickest first. With more, every seam has thick ones.
const MOST_STRANDS: usize = 20_000;

type Place = [f64; 3];

/// Links that are drawn almost on top of each other.
struct Strand {
    places: [Place; 2],
    reaches: [f64; 2],
    length: f64,
    links: Vec<[u32; 2]>,
}

fn square(a: Place, b: Place) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)
}

/// How far from the `end` of a link of this length the end of another may be.
pub fn reach(links: &StretchedLinks, end: u32, length: f64) -> f64 {
    (REACH_IN_TYPICAL_LENGTHS * links.scale.length[end as usize]).clamp(REACH_IN_LENGTHS * length, HALF_WAY * length)
}

/// Chains of links that run side by side, each turned to run the same way if they `may_turn`.
///
/// A seam of any length is one chain. A chain stops where its two shores would come near each other, so the links of
/// a crowded region, which run every way, never add up to one.
pub fn seams(ends: &[[u32; 2]], links: &StretchedLinks, may_turn: bool) -> Vec<Vec<[u32; 2]>> {
    let mut waiting = Waiting::new(strands(ends, links, may_turn));
    let mut seams = Vec::new();
    while let Some(seed) = waiting.pop() {
        let mut seam = vec![seed];
        let mut next = 0;
        // A strand that comes too near the other shore always will, since a seam only grows.
        let mut barred = FxHashSet::default();
        while next < seam.len() {
            for at in vectorized!(near_either_end(&waiting, &seam[next])).into_iter().rev() {
                let Some(strand) = &waiting.strands[at] else { continue };
                let is_turned = !seam[next].runs_beside(strand, false);
                let is_beside = !is_turned || (may_turn && seam[next].runs_beside(strand, true));
                if !is_beside || barred.contains(&(at, is_turned)) {
                    continue;
                }
                if seam.iter().all(|member| member.keeps_clear_of(strand, is_turned)) {
                    seam.extend(waiting.take(at).map(|strand| if is_turned { strand.turned() } else { strand }));
                } else {
                    barred.insert((at, is_turned));
                }
            }
            next += 1;
        }
        seams.push(seam.into_iter().flat_map(|strand| strand.links).collect());
    }
    seams
}

/// The strands that are in no seam yet.
struct Waiting {
    strands: Vec<Option<Strand>>,
    /// The x and y of both ends of each, and its longer reach, laid out for a quick first look. One that is taken is
    /// infinitely far away.
    coordinates: [Lanes; 4],
    reaches: Lanes,
}

impl Waiting {
    fn new(strands: Vec<Strand>) -> Self {
        let coordinate =
            |at: usize| Lanes::padded(strands.iter().map(|strand| strand.places[at / 2][at % 2]), f64::INFINITY);
        Self {
            coordinates: std::array::from_fn(coordinate),
            reaches: Lanes::padded(strands.iter().map(Strand::longer_reach), 0.0),
            strands: strands.into_iter().map(Some).collect(),
        }
    }

    fn take(&mut self, at: usize) -> Option<Strand> {
        for coordinates in &mut self.coordinates {
            coordinates[at] = f64::INFINITY;
        }
        self.strands[at].take()
    }

    fn pop(&mut self) -> Option<Strand> {
        self.strands.truncate(self.strands.iter().rposition(Option::is_some)? + 1);
        self.take(self.strands.len() - 1)
    }
}

/// The indices of the waiting strands that may run beside this one either way round, in order.
#[inline(always)]
fn near_either_end<S: Simd>(simd: S, waiting: &Waiting, strand: &Strand) -> Vec<usize> {
    let [x0, y0, x1, y1] = &waiting.coordinates;
    let reaches = &waiting.reaches[..waiting.strands.len().next_multiple_of(PADDING)];
    let mut near = Vec::new();
    let mut first = 0;
    for_lanes!(simd: S::f64s, x0 in x0, y0 in y0, x1 in x1, y1 in y1, reach in reaches; {
        let reach = reach.max(strand.longer_reach());
        let mut are_near = u64::MAX;
        for [x, y, _] in strand.places {
            let to_first = (x0 - x).abs().max((y0 - y).abs());
            let to_second = (x1 - x).abs().max((y1 - y).abs());
            are_near &= (to_first.simd_le(reach) | to_second.simd_le(reach)).to_bitmask();
        }
        while are_near != 0 {
            near.push(first + are_near.trailing_zeros() as usize);
            are_near &= are_near - 1;
        }
        first += S::f64s::LEN;
    });
    near
}

/// Bins the links by their two ends, on a grid that is finer than their reach. The thickest strand is last.
fn strands(ends: &[[u32; 2]], links: &StretchedLinks, may_turn: bool) -> Vec<Strand> {
    let space = links.space;
    let mut binned = Vec::new();
    for &link in ends {
        let length = space.drawn_distance(link[0], link[1]);
        let shortest = reach(links, link[0], length).min(reach(links, link[1], length));
        let level = (0.5 * shortest).log2().floor();
        let bins = link.map(|end| space.projection.place(end as usize).map(|at| (at / level.exp2()).floor() as i64));
        if may_turn && bins[1] < bins[0] {
            binned.push((level as i32, [bins[1], bins[0]], [link[1], link[0]]));
        } else {
            binned.push((level as i32, bins, link));
        }
    }
    binned.sort_unstable();
    let mut strands = Vec::new();
    for run in binned.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let first = run[0].2;
        let length = space.drawn_distance(first[0], first[1]);
        strands.push(Strand {
            places: first.map(|end| space.projection.place(end as usize)),
            reaches: first.map(|end| reach(links, end, length)),
            length,
            links: run.iter().map(|entry| entry.2).collect(),
        });
    }
    strands.sort_by_key(|strand| strand.links.len());
    strands.split_off(strands.len().saturating_sub(MOST_STRANDS))
}

impl Strand {
    fn longer_reach(&self) -> f64 {
        self.reaches[0].max(self.reaches[1])
    }

    fn runs_beside(&self, other: &Self, is_turned: bool) -> bool {
        let is_near = |ours: usize| {
            let theirs = ours ^ usize::from(is_turned);
            square(self.places[ours], other.places[theirs]) <= self.reaches[ours].max(other.reaches[theirs]).powi(2)
        };
        is_near(0) && is_near(1)
    }

    /// Whether each of our ends is far from the other's opposite end.
    fn keeps_clear_of(&self, other: &Self, is_turned: bool) -> bool {
        let least = (HALF_WAY * self.length.min(other.length)).powi(2);
        (0..2).all(|ours| square(self.places[ours], other.places[ours ^ usize::from(!is_turned)]) >= least)
    }

    fn turned(mut self) -> Self {
        self.places.reverse();
        self.reaches.reverse();
        for link in &mut self.links {
            link.reverse();
        }
        self
    }
}
