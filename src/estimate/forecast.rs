//! A guess at every row's cost. It only steers sampling, so a wrong guess widens an interval and biases nothing.
//!
//! A point's mates show whether it is drawn away from its true neighbours. A misplaced point also costs the rows that
//! have it as a neighbour, and those look innocent. So the worst points are then sought from every leaf near them.

use rayon::prelude::*;

use super::survey::{Leaf, MATES, Survey};
use crate::data::{Data, Projection};
use crate::error::Result;
use crate::pairs::{Distances, HashedData, Panels, TILE_ROWS, Viewpoint, curve_order, layout_among};
use crate::progress::Progress;
use crate::simd::*;

/// Leaves that look for the same suspects.
const GROUP: usize = 8;
/// A group tries suspects in batches, the likeliest first, until one adds next to nothing.
const BATCH: usize = 48;
const MOST_BATCHES: usize = 16;
/// "Next to nothing", as a part of the mean recall cost that the mates foretell.
const WORTHWHILE: f64 = 0.02;
const MOST_SUSPECTS: usize = 8000;

pub const CLAIMS: usize = 5;
/// A row's claims on being done early, beside the 1 that every row has: the recall cost that its mates foretell, that
/// which suspects add, and its precision cost. The other measures follow the last two: how far it is drawn from its
/// mates, and how far it truly is from the points drawn beside it.
pub type Claims = [f32; CLAIMS];

pub fn forecast(
    distances: &Distances,
    survey: &Survey,
    projection: &Projection,
    progress: &Progress,
) -> Result<Vec<Claims>> {
    let hashed = distances.hashed();
    let beside = squares_beside(distances.data(), projection);
    let mut drawn: Vec<DrawnLeaf> =
        survey.leaves.par_iter().map(|leaf| DrawnLeaf::new(leaf, projection, &beside)).collect();
    let suspects = Suspects::new(hashed, &drawn);
    let [own, ..] = mean_costs(&drawn, distances.points());
    drawn.par_chunks_mut(GROUP).try_for_each_init(Vec::new, |rows, group| {
        suspects.pull_on(group, hashed, projection, WORTHWHILE * own, rows);
        progress.check()
    })?;

    let [own, pulled, intruding, displaced, beside] = mean_costs(&drawn, distances.points());
    // The fitted scale can favour either of NeRV's costs, so each gets the same effort whatever its size as given.
    let efforts = [4.5 / (own + pulled), 4.5 / (own + pulled), 4.5 / intruding, 0.4 / displaced, 0.6 / beside];
    let efforts = efforts.map(|effort| if effort.is_finite() { effort } else { 0.0 });
    let mut claims = vec![Claims::default(); distances.points()];
    for (&point, costs) in drawn.iter().flat_map(|drawn| drawn.leaf.points.iter().zip(drawn.costs())) {
        // Absurd magnitudes can leave a NaN, which `max` drops.
        claims[point as usize] = std::array::from_fn(|at| (costs[at] * efforts[at]).max(0.0) as f32);
    }
    Ok(claims)
}

/// In the order of [`Claims`].
fn mean_costs(leaves: &[DrawnLeaf], points: usize) -> [f64; CLAIMS] {
    let mut means = [0.0; CLAIMS];
    for costs in leaves.iter().flat_map(DrawnLeaf::costs) {
        for (mean, cost) in means.iter_mut().zip(costs) {
            *mean += cost / points as f64;
        }
    }
    means
}

/// A leaf on the plot.
struct DrawnLeaf<'a> {
    leaf: &'a Leaf,
    layout: Vec<Lanes>,
    /// Each point's mean drawn distance to its mates.
    displaced: Vec<f64>,
    /// Its mean squared true distance to the points drawn beside it.
    beside: Vec<f64>,
    /// Its Σ p·e² over the suspects.
    pulls: Lanes,
}

impl<'a> DrawnLeaf<'a> {
    fn new(leaf: &'a Leaf, projection: &Projection, beside: &[f64]) -> Self {
        let layout = layout_among(projection.lanes(), &leaf.points);
        let displaced = |(own, mates): (usize, &[u16; MATES])| {
            let mut squares = [0.0; MATES];
            for axis in &layout {
                for (square, &mate) in squares.iter_mut().zip(mates) {
                    *square += (axis[own] - axis[usize::from(mate)]).powi(2);
                }
            }
            squares.map(f64::sqrt).iter().sum::<f64>() / MATES as f64
        };
        let displaced: Vec<f64> = leaf.mates.iter().enumerate().map(displaced).collect();
        let beside = leaf.points.iter().map(|&point| beside[point as usize]).collect();
        Self { leaf, layout, displaced, beside, pulls: Lanes::zeros(leaf.points.len()) }
    }

    /// In the order of [`Claims`].
    fn costs(&self) -> impl Iterator<Item = [f64; CLAIMS]> {
        self.displaced.iter().enumerate().map(|(place, &displaced)| {
            let beta = self.leaf.betas[place];
            let excess = self.beside[place] - self.leaf.reaches[place];
            [
                beta * displaced * displaced,
                beta * self.pulls[place],
                beta * excess.max(0.0),
                displaced,
                self.beside[place],
            ]
        })
    }
}

/// The points that are drawn farthest from their mates.
struct Suspects {
    points: Vec<u32>,
    /// Each one's mean drawn distance to its mates.
    displaced: Vec<f64>,
    panels: Panels,
}

impl Suspects {
    fn new(hashed: &HashedData, leaves: &[DrawnLeaf]) -> Self {
        let mut all: Vec<(f64, u32)> = Vec::new();
        for drawn in leaves {
            all.extend(drawn.displaced.iter().copied().zip(drawn.leaf.points.iter().copied()));
        }
        let most = (all.len() / 128).clamp(1, MOST_SUSPECTS);
        all.select_nth_unstable_by_key(most, |(displaced, point)| (!displaced.to_bits(), *point));
        let (displaced, points): (Vec<f64>, Vec<u32>) = all[..most].iter().copied().unzip();
        Self { panels: hashed.panels(&points), points, displaced }
    }

    /// Adds to the pulls of a group, for as long as a batch of suspects adds more than `worthwhile` to its mean cost.
    fn pull_on(
        &self,
        group: &mut [DrawnLeaf],
        hashed: &HashedData,
        projection: &Projection,
        worthwhile: f64,
        rows: &mut Vec<Lanes>,
    ) {
        let panels: Vec<Panels> = group.iter().map(|drawn| hashed.panels(&drawn.leaf.points)).collect();
        let points: usize = group.iter().map(|drawn| drawn.displaced.len()).sum();
        for batch in self.likeliest(group, rows).chunks(BATCH) {
            let places: Vec<[f64; 3]> = batch.iter().map(|&suspect| projection.place(suspect as usize)).collect();
            let mut added = 0.0;
            for (drawn, panels) in group.iter_mut().zip(&panels) {
                panels.fill(batch, rows);
                added += vectorized!(pull(rows, &places, drawn));
            }
            if added <= worthwhile * points as f64 {
                break;
            }
        }
    }

    /// Those that may cost a group the most: the near ones, and the worst from farther off.
    fn likeliest(&self, group: &[DrawnLeaf], rows: &mut Vec<Lanes>) -> Vec<u32> {
        let members = || group.iter().flat_map(|drawn| drawn.leaf.points.iter().copied());
        let scouts: Vec<u32> = members().step_by(members().count().div_ceil(TILE_ROWS)).collect();
        self.panels.fill(&scouts, rows);
        let Some((nearest, others)) = rows[..scouts.len()].split_first_mut() else { return Vec::new() };
        for other in others {
            for (least, &square) in nearest.iter_mut().zip(&other[..]) {
                *least = if square < *least { square } else { *least };
            }
        }
        // A key holds the leading bits of a positive number, which sort as it does, and then a slot.
        let key = |value: u64, slot: usize| value >> 32 << 32 | slot as u64;
        let mut keys: Vec<u64> = (0..self.points.len()).map(|slot| key(nearest[slot].to_bits(), slot)).collect();
        keys.sort_unstable();
        for (rank, entry) in keys.iter_mut().enumerate() {
            let slot = *entry as u32 as usize;
            *entry = key(!(self.displaced[slot] / (rank + BATCH) as f64).to_bits(), slot);
        }
        let most = keys.len().min(BATCH * MOST_BATCHES);
        keys.select_nth_unstable(most - 1);
        keys[..most].sort_unstable();
        keys[..most].iter().map(|&key| self.points[key as u32 as usize]).collect()
    }
}

/// Adds p·e² for each suspect, with a p that falls off slowly enough to allow for a misjudged Gaussian. Returns the
/// cost that this adds.
#[inline(always)]
fn pull<S: Simd>(simd: S, rows: &[Lanes], places: &[[f64; 3]], drawn: &mut DrawnLeaf) -> f64 {
    let Leaf { betas, reaches, .. } = drawn.leaf;
    let mut added = splat(simd, 0.0);
    for (row, &own) in rows.iter().zip(places) {
        let from = Viewpoint { own, ..Viewpoint::new(&drawn.layout, 0) };
        for_lanes!(simd: S::f64s, square in row, beta in betas, reach in reaches,
            x in from.axes[0], y in from.axes[1], z in from.axes[2] => pull in drawn.pulls; {
            // (1 + x/8)⁸ stands in for eˣ. A neighbour at the usual distance gets about 1/perplexity, and none over 1/3.
            let root = ((square - reach) * beta).mul_add(0.125, 1.0).max(0.0);
            let fourth = (root * root) * (root * root);
            let more = from.square([x, y, z]) / (fourth * fourth).mul_add(20.0, 3.0);
            (S::f64s::from_slice(simd, pull) + more).store_slice(pull);
            added = more.mul_add(beta, added);
        });
    }
    added.reduce_sum()
}

/// Per point, the mean squared true distance to the points drawn beside it, over several widths of "beside".
fn squares_beside(data: &Data, projection: &Projection) -> Vec<f64> {
    /// How far apart, in an order along the plot, the points of a pair are.
    const LAGS: [usize; 4] = [1, 9, 80, 700];
    let points = data.points();
    let order = curve_order(points, |point| projection.place(point), 16);
    let links_from = |place: usize| {
        if let Some(&ahead) = order.get(place + LAGS[LAGS.len() - 1] + 8) {
            data.prefetch(ahead as usize);
        }
        LAGS.map(|lag| data.squared_distance(order[place] as usize, order[(place + lag) % points] as usize))
    };
    let links: Vec<[f64; LAGS.len()]> = (0..points).into_par_iter().with_min_len(16_384).map(links_from).collect();
    let own = |place: usize| {
        let both = |(which, lag): (usize, &usize)| {
            links[place][which] + links[(place + points - lag % points) % points][which]
        };
        LAGS.iter().enumerate().map(both).sum::<f64>() / (2 * LAGS.len()) as f64
    };
    let owns: Vec<f64> = (0..points).into_par_iter().with_min_len(16_384).map(own).collect();
    let mut squares = vec![0.0; points];
    // A point's own few links can miss an intruder that those around it meet.
    for (order, owns) in order.chunks(64).zip(owns.chunks(64)) {
        let around = owns.iter().sum::<f64>() / owns.len() as f64;
        for (&point, own) in order.iter().zip(owns) {
            squares[point as usize] = 0.6 * own + 0.4 * around;
        }
    }
    squares
}
