//! The search for the Gaussian around each point whose entropy is ln(perplexity).

use super::coarse::Coarse;
use super::gather::{Gathered, count_up_to, share_up_to};
use super::squares::FAR;
use crate::simd::*;

/// 30, or half of the other points where there are too few for that. With under four points no perplexity is worth having.
pub fn default_perplexity(points: usize) -> Option<f64> {
    match points {
        ..4 => None,
        4..=31 => Some((points - 1) as f64 / 2.0),
        _ => Some(30.0),
    }
}

/// p(j) = exp(−β(d² − shift)) / sum
#[derive(Debug, Clone, Copy, Default)]
pub struct Affinity {
    pub beta: f64,
    /// The smallest squared distance.
    pub shift: f64,
    pub sum: f64,
    /// The mean of β(d² − shift) under p.
    pub mean_exponent: f64,
    /// False when too many points tie for nearest. β, if it was asked for, then has those counted as one.
    pub reached: bool,
}

/// exp(−β(d² − shift)) for a whole row, or for the few points of it that carry any weight.
#[derive(Default)]
pub(super) struct Weights {
    values: Lanes,
    carriers: Gathered,
    is_sparse: bool,
    /// The nearest points and a few of the others, with how many each stands for.
    outline: [Lanes; 2],
}

impl Affinity {
    pub fn probability(&self, square: f64) -> f64 {
        (-self.beta * (square - self.shift)).exp() / self.sum
    }
}

impl Weights {
    pub fn dot(&self, row: &[f64]) -> f64 {
        if !self.is_sparse {
            return vectorized!(dot(&self.values, row));
        }
        self.carriers.indices().iter().zip(&self.values[..]).map(|(&index, weight)| weight * row[index as usize]).sum()
    }
}

/// Beyond this exponent a pair's weight is lost in the rounding of the nearest pair's.
pub const NEGLIGIBLE: f64 = 36.0;

/// The entropy of a weighted row is too uncertain to be worth a closer search than this, in ln β.
const WEIGHTED_TOLERANCE: f64 = 0.02;

/// Differences of less than this part of a square are rounding error, and must not set a scale.
const TIE: f64 = 1e-13;

/// A last step in ln β below this leaves an error of under 1e-6, and needs no pass of its own to check it.
const LAST_STEP: f64 = 5e-3;
/// The outline of a row has one in this many of its distant points.
const THINNING: usize = 8;

/// Solves on the row's group minima, then on an outline of the row, then on all points that carry weight, each from
/// the last answer. The largest set so needs one pass as a rule. The `weights` are those of the answer.
pub(super) fn calibrate(
    squares: &[f64],
    minima: &[f64],
    shift: f64,
    perplexity: f64,
    tied_beta: bool,
    near: &mut Gathered,
    weights: &mut Weights,
) -> Affinity {
    let Weights { values: weights, carriers, is_sparse, outline } = weights;
    let weights = &mut weights.fit(squares.len())[..];
    let search = EntropySearch { shift, entropy: perplexity.ln(), uncounted: 0.0, counts: None };
    let tie = shift * (1.0 + TIE);
    let count_up_to = |squares: &[f64], limit: f64| count_up_to(squares, limit) as f64;
    let tied = count_up_to(minima, tie);
    let groups = count_up_to(minima, FAR.next_down());
    let unreached = Affinity { shift, ..Affinity::default() };
    if tied >= perplexity && !tied_beta {
        return unreached;
    }
    let gap = minima.iter().take(64).filter(|&&square| square > tie).fold(FAR, |gap, square| gap.min(square - shift));
    let mut beta = if gap < FAR / 2.0 { 0.3 / gap } else { 1.0 / shift.max(1e-200) };
    let is_seeded = tied < perplexity && groups > perplexity + 1.0;
    if is_seeded {
        beta = search.solve(minima, beta, 0.1, weights).beta;
    }
    let reach = if is_seeded { 1.1 * NEGLIGIBLE / beta } else { FAR };
    *is_sparse = share_up_to(squares, tie + reach) < 0.3;
    let carrying = if *is_sparse { carriers.gather(squares, tie + reach) } else { squares };
    let near_limit = tie + reach / 6.0;
    near.gather(carrying, near_limit);

    let tied = count_up_to(near.values(), tie);
    if tied >= perplexity {
        if !tied_beta {
            return unreached;
        }
        *is_sparse = false;
        if count_up_to(squares, FAR.next_down()) - tied + 1.0 > perplexity {
            beta = EntropySearch { uncounted: tied - 1.0, ..search }.solve(squares, beta, 1e-7, weights).beta;
        } else {
            // Even an even spread falls short of the perplexity, so come as close to it as floats allow.
            let farthest = squares.iter().copied().filter(|&square| square < FAR).fold(1e-200, f64::max);
            beta = 1e-12 / farthest;
        }
        let [sum, first, ..] = vectorized!(moments::<false>(squares, squares, shift, beta, weights));
        return Affinity { beta, shift, sum, mean_exponent: first / sum, reached: false };
    }
    if count_up_to(near.values(), FAR.next_down()) > perplexity + 1.0 {
        let [squares, counts] = outlined(near.values(), carrying, near_limit, outline);
        // The outline of a short row can be longer than the row.
        if squares.len() < carrying.len() {
            beta = EntropySearch { counts: Some(counts), ..search }.solve(squares, beta, 0.1, weights).beta;
        }
    }
    let mut solved = search.settle(carrying, beta, weights);
    if *is_sparse && solved.beta * reach < 0.9 * NEGLIGIBLE {
        *is_sparse = false;
        solved = search.settle(squares, solved.beta.max(0.01 * beta), weights);
    }
    solved.affinity(shift)
}

/// The same for a weighted row, starting from the square to the last of its known neighbours.
pub(super) fn calibrate_coarsely(row: &Coarse, shift: f64, last_known: f64, perplexity: f64) -> Affinity {
    if row.points_within(TIE * shift) >= perplexity {
        return Affinity { shift, ..Affinity::default() };
    }
    let start = 3.0 / if last_known > shift { last_known - shift } else { shift.max(1e-200) };
    halley(start, perplexity.ln(), WEIGHTED_TOLERANCE, |beta| row.sums_under(beta, row).moments).affinity(shift)
}

/// The `near` squares, and then some of those in `row` that lie beyond `limit`, with their counts.
fn outlined<'a>(near: &[f64], row: &[f64], limit: f64, [squares, counts]: &'a mut [Lanes; 2]) -> [&'a [f64]; 2] {
    let len = near.len() + row.len() / THINNING;
    let (own, thinned) = squares.fit(len).split_at_mut(near.len());
    own.copy_from_slice(near);
    thinned[row.len() / THINNING..].fill(FAR);
    for (square, others) in thinned.iter_mut().zip(row.as_chunks::<THINNING>().0) {
        *square = if others[0] > limit { others[0] } else { FAR };
    }
    let (own, thinned) = counts.fit(len).split_at_mut(near.len());
    own.fill(1.0);
    thinned.fill(THINNING as f64);
    [squares, counts]
}

#[derive(Clone, Copy)]
struct EntropySearch<'a> {
    shift: f64,
    entropy: f64,
    /// How many of the nearest points to leave out of the entropy.
    uncounted: f64,
    counts: Option<&'a [f64]>,
}

struct Solved {
    /// The best guess, one step past the last pass.
    beta: f64,
    /// What the last pass used, and gave.
    last_beta: f64,
    sum: f64,
    mean: f64,
}

impl Solved {
    fn affinity(&self, shift: f64) -> Affinity {
        Affinity { beta: self.last_beta, shift, sum: self.sum, mean_exponent: self.mean, reached: true }
    }
}

impl EntropySearch<'_> {
    /// Solves to full accuracy. The last step only nudges the weights, which costs a third of finding them again.
    fn settle(self, squares: &[f64], start: f64, weights: &mut [f64]) -> Solved {
        let Solved { beta, last_beta, .. } = self.solve(squares, start, LAST_STEP, weights);
        // A search that ran out of bracket or of passes can end on a long step.
        let beta = if (beta / last_beta - 1.0).abs() < 2.0 * LAST_STEP { beta } else { last_beta };
        let [sum, first] = vectorized!(nudge(squares, self.shift, [last_beta, beta], weights));
        Solved { beta, last_beta: beta, sum, mean: first / sum }
    }

    fn solve(self, squares: &[f64], start: f64, tolerance: f64, weights: &mut [f64]) -> Solved {
        halley(start, self.entropy, tolerance, |beta| {
            let [sum, first, second, third] = match self.counts {
                Some(counts) => vectorized!(moments::<true>(squares, counts, self.shift, beta, weights)),
                None => vectorized!(moments::<false>(squares, squares, self.shift, beta, weights)),
            };
            [sum - self.uncounted, first, second, third]
        })
    }
}

/// Halley's method on ln β, kept inside a bracket, until a step is below `tolerance`.
fn halley(start: f64, entropy: f64, tolerance: f64, mut moments_at: impl FnMut(f64) -> [f64; 4]) -> Solved {
    let mut beta = start;
    let mut low = 0.0;
    let mut high = f64::INFINITY;
    let mut reach = 2.0;
    let mut passes = 0;
    loop {
        let [sum, first, second, third] = moments_at(beta);
        let [mean, second, third] = [first, second, third].map(|moment| moment / sum);
        let variance = (second - mean * mean).max(1e-300);
        let skew = third - 3.0 * mean * second + 2.0 * mean.powi(3);
        // dH/dlnβ = −variance, and d²H/dlnβ² = skew − 2·variance.
        let excess = sum.ln() + mean - entropy;
        let newton = excess / variance;
        let mut step = newton / (1.0 - 0.5 * newton * (skew / variance - 2.0)).clamp(0.5, 2.0);
        if excess > 0.0 {
            low = beta;
        } else {
            high = beta;
        }
        if step.abs() > reach {
            step = reach.copysign(step);
            reach = (2.0 * reach).min(30.0);
        }
        let mut next = (beta * step.exp()).clamp(1e-300, 1e300);
        passes += 1;
        if step.abs() < tolerance || high <= low * (1.0 + 1e-12) || passes == 200 {
            return Solved { beta: next, last_beta: beta, sum, mean };
        }
        if next <= low || next >= high {
            next = low.max(1e-300).sqrt() * high.min(1e300).sqrt();
        }
        beta = next;
    }
}

/// Σ w, Σ wx, Σ wx² and Σ wx³ for x = β(d² − shift) and w = e⁻ˣ, times the count if `WEIGHTED`.
#[inline(always)]
fn moments<S: Simd, const WEIGHTED: bool>(
    simd: S,
    squares: &[f64],
    counts: &[f64],
    shift: f64,
    beta: f64,
    weights: &mut [f64],
) -> [f64; 4] {
    let [mut sum, mut first, mut second, mut third] = [Eight::splat(simd, 0.0); 4];
    for_lanes!(simd: Eight<S>, square in squares, count in counts => out in weights; {
        let x = ((square - shift) * -beta).max(-1000.0);
        let weight = if WEIGHTED { exp(simd, x) * count } else { exp(simd, x) };
        weight.store_slice(out);
        let once = weight * x;
        let x2 = x * x;
        sum += weight;
        first += once;
        second = weight.mul_add(x2, second);
        third = once.mul_add(x2, third);
    });
    [sum.reduce_sum(), -first.reduce_sum(), second.reduce_sum(), -third.reduce_sum()]
}

/// Takes the weights from one β to another close to it, and returns Σ w and Σ wx.
#[inline(always)]
fn nudge<S: Simd>(simd: S, squares: &[f64], shift: f64, [old, new]: [f64; 2], weights: &mut [f64]) -> [f64; 2] {
    let [mut sum, mut first] = [splat(simd, 0.0); 2];
    // The series of e^(rate·x). Where it is off, x is so large that the pair has no weight.
    let rate = old / new - 1.0;
    let series = [rate, rate.powi(2) / 2.0, rate.powi(3) / 6.0];
    for_lanes!(simd: S::f64s, square in squares => out in weights; {
        let x = ((square - shift) * new).min(1000.0);
        let factor = x.mul_add(series[2], series[1]).mul_add(x, series[0]).mul_add(x, 1.0);
        let weight = S::f64s::from_slice(simd, out) * factor;
        weight.store_slice(out);
        sum += weight;
        first = weight.mul_add(x, first);
    });
    [sum.reduce_sum(), first.reduce_sum()]
}
