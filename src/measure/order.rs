//! Measures that need every row fully sorted: the curves over k, their area, and triplets.

use super::neighbours::{above_chance, worst_excess};
use super::pass::Scratch;
use super::records::{Sums, Tally};
use super::score::{Outcome, Undefined};
use crate::pairs::Row;
use crate::simd::*;

/// Rank measures at every neighbourhood size. Entry 0 of each list is for k = 1.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Curves {
    /// Up to k = N/2.
    pub trustworthiness: Vec<f64>,
    /// Up to k = N/2.
    pub continuity: Vec<f64>,
    /// Up to k = N − 2.
    pub rnx: Vec<f64>,
    /// The number of rows behind them, if those are not all.
    pub(crate) sampled: Option<usize>,
}

/// Writes the data rank of each drawn rank, both from 0.
fn data_ranks_in_drawn_order(data: &Row, drawn: &Row, by_point: &mut Vec<u32>, by_drawn: &mut Vec<u32>) {
    data.write_ranks(by_point);
    by_drawn.clear();
    by_drawn.extend(drawn.order.iter().map(|&point| by_point[point as usize]));
}

/// Adds to three tallies, by k, what changes as k grows by one, and returns the row's area under R_NX.
///
/// The first counts pairs that come to be within k on both sides. The others follow the sum of the data ranks of
/// the drawn neighbours that are not yet true ones, and the reverse. They wrap below 0 and their running sums do not.
pub(super) fn overlap_row(data: &Row, drawn: &Row, scratch: &mut Scratch) -> f64 {
    let [by_point, data_ranks, drawn_ranks] = &mut scratch.ranks;
    data_ranks_in_drawn_order(data, drawn, by_point, data_ranks);
    let others = data_ranks.len();
    drawn_ranks.resize(others, 0);
    data_ranks.iter().zip(0..).for_each(|(&rank, drawn)| drawn_ranks[rank as usize] = drawn);
    scratch.tally.resize(3 * others, 0);
    if scratch.worths.is_empty() {
        scratch.worths = worths(others + 1);
    }
    vectorized!(tally_row(data_ranks, drawn_ranks, &scratch.worths, &mut scratch.tally)) - scratch.worths[others]
}

#[inline(always)]
fn tally_row<S: Simd>(_: S, data_ranks: &[u32], drawn_ranks: &[u32], worths: &[f64], tally: &mut [u64]) -> f64 {
    let others = data_ranks.len();
    let (kept, rest) = tally.split_at_mut(others);
    let (intruding, missing) = rest.split_at_mut(others);
    let (drawn_ranks, missing) = (&drawn_ranks[..others], &mut missing[..others]);
    let joining = |k: usize| u64::from(data_ranks[k] as usize <= k) + u64::from((drawn_ranks[k] as usize) < k);
    for k in 0..others {
        let (r, s, own) = (u64::from(data_ranks[k]), u64::from(drawn_ranks[k]), k as u64);
        let change = |entering: u64, other: u64| {
            (if entering > own { entering + 1 } else { 0 }).wrapping_sub(if other < own { own + 1 } else { 0 })
        };
        kept[k] += joining(k);
        intruding[k] = intruding[k].wrapping_add(change(r, s));
        missing[k] = missing[k].wrapping_add(change(s, r));
    }
    let mut areas = [0.0; 8];
    for (block, worths) in worths[..others].chunks(8).enumerate() {
        for (lane, worth) in worths.iter().enumerate() {
            areas[lane] += worth * f64::from(joining(8 * block + lane) as u32);
        }
    }
    areas.iter().sum()
}

/// What a pair adds to the area if it is kept from each k on, and last, what chance alone would add up to.
fn worths(points: usize) -> Vec<f64> {
    let (others, mut worths) = (points as f64 - 1.0, vec![0.0; points]);
    let harmonic: f64 = (1..points - 1).map(|k| 1.0 / k as f64).sum();
    for k in (1..points - 1).rev() {
        let size = k as f64;
        worths[k - 1] = worths[k] + others / (size * size * (others - size) * harmonic);
        worths[points - 1] += 1.0 / ((others - size) * harmonic);
    }
    worths
}

/// The share of pairs of other points that are in the same order on both sides, by counting inversions.
pub(super) fn triplet_row(data: &Row, drawn: &Row, scratch: &mut Scratch) -> f64 {
    let [by_point, data_ranks, tree] = &mut scratch.ranks;
    data_ranks_in_drawn_order(data, drawn, by_point, data_ranks);
    let others = data_ranks.len() as f64;
    vectorized!(count_in_order(data_ranks, tree)) as f64 / (others * (others - 1.0) / 2.0)
}

/// For each rank, how many smaller ones came before it. The ranks seen are bits, under a 16-way tree of running
/// counts in which each level is one read and one vector addition.
#[inline(always)]
fn count_in_order<S: Simd>(simd: S, ranks: &[u32], tree: &mut Vec<u32>) -> u64 {
    use fearless_simd::u32x16;
    const STEPS: [[u32; 16]; 16] = {
        let (mut steps, mut cell) = ([[0; 16]; 16], 0);
        while cell < 256 {
            steps[cell / 16][cell % 16] = (cell % 16 > cell / 16) as u32;
            cell += 1;
        }
        steps
    };
    let (mut seen, mut in_order) = (vec![0u64; ranks.len().div_ceil(64)], 0);
    for &rank in ranks {
        let (word, bit) = (&mut seen[rank as usize / 64], 1 << (rank % 64));
        in_order += u64::from((*word & (bit - 1)).count_ones());
        *word |= bit;
    }
    for shift in (6..32).step_by(4).take_while(|shift| ranks.len() >> shift > 0) {
        tree.clear();
        tree.resize((ranks.len() >> shift) + 48, 0);
        // Nodes that straddled cache lines would stall each update on the last.
        let aligned = tree.as_ptr().align_offset(64).min(15);
        let nodes = tree[aligned..].as_chunks_mut::<16>().0;
        for &rank in ranks {
            let (node, child) = (&mut nodes[(rank >> shift) as usize / 16], (rank >> shift) as usize % 16);
            in_order += u64::from(node[child]);
            (u32x16::from_slice(simd, node) + u32x16::from_slice(simd, &STEPS[child])).store_slice(node);
        }
    }
    in_order
}

/// The mean of the pass's one column.
pub(super) fn read(sums: &Sums) -> Outcome {
    if sums.records.points < 3 {
        return Err(Undefined::new("it needs at least 3 points"));
    }
    sums.averaged(sums.columns::<1>()[0].clone())
}

impl Curves {
    /// From the tally of an order pass.
    pub(crate) fn read(tally: &Tally) -> Self {
        let (others, rows) = (tally.counts.len() / 3, tally.rows as f64);
        let points = others as f64 + 1.0;
        let running = |list: usize| {
            tally.counts[list * others..][..others].iter().scan(0u64, |sum, change| {
                *sum = sum.wrapping_add(*change);
                Some(*sum as f64)
            })
        };
        let sized = || running(0).zip(1..).map(|(kept, k)| (kept, f64::from(k)));
        let unbroken = |list: usize| {
            let value = |((kept, k), ranks): ((f64, f64), f64)| {
                1.0 - (ranks - k * (k * rows - kept)) / (rows * worst_excess(points, k))
            };
            sized().zip(running(list)).map(value).take(others.div_ceil(2)).filter(|value| value.is_finite()).collect()
        };
        let rnx = sized().map(|(kept, k)| above_chance(kept / (k * rows), points, k)).take(others - 1).collect();
        Self {
            trustworthiness: unbroken(1),
            continuity: unbroken(2),
            rnx,
            sampled: (tally.rows <= others).then_some(tally.rows),
        }
    }
}
