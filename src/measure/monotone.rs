//! Spearman's correlation and non-metric stress, which need the pairs sorted.

use rayon::prelude::*;

use super::records::{Records, Sums};
use super::score::{Outcome, Reading, Undefined};
use super::stress::{CONSTANT_DISTANCES, correlation, shares};
use crate::data::{Data, Projection};
use crate::error::Result;
use crate::progress::Progress;

/// Up to this many points all pairs are sorted: 12.5 million of them, in 300 MB.
const ALL_PAIRS: usize = 5000;
const SAMPLED_PAIRS: usize = 2_000_000;
/// A sample is also scored in this many parts, whose spread gives the interval.
const BATCHES: usize = 16;

#[derive(Clone, Copy, Default)]
struct Pair {
    d: f64,
    e: f64,
    ends: [u32; 2],
}

/// The column is each point's squared residuals. The figures are both values, then the half-widths of their intervals.
pub(super) fn records(data: &Data, projection: &Projection, progress: &Progress) -> Result<Records> {
    let (points, exact) = (data.points(), data.points() <= ALL_PAIRS);
    let partners = |point: usize| if exact { point } else { (SAMPLED_PAIRS / points).max(4) };
    let mut pairs = vec![Pair::default(); (0..points).map(partners).sum()];
    progress.begin("Sorting pairs", 2 * points);
    let mut rest = &mut pairs[..];
    let rows: Vec<&mut [Pair]> = (0..points).filter_map(|point| rest.split_off_mut(..partners(point))).collect();
    rows.into_par_iter().enumerate().try_for_each(|(point, row)| {
        let mut random = fastrand::Rng::with_seed(point as u64);
        for (place, pair) in row.iter_mut().enumerate() {
            let other = if exact { place } else { (point + random.usize(1..points)) % points };
            let (d, e) = (data.squared_distance(point, other).sqrt(), projection.distance(point, other));
            *pair = Pair { d, e, ends: [point as u32, other as u32] };
        }
        progress.advance(1)
    })?;

    let mut half_widths = [0.0; 2];
    if !exact {
        // Pairs are drawn independently of their neighbours in the list, so interleaved batches are alike.
        let batch = |first: usize| {
            fit(&mut pairs[first..].iter().step_by(BATCHES).copied().collect::<Vec<_>>(), &mut |_, _| {})
        };
        let batches: Vec<[f64; 2]> = (0..BATCHES).into_par_iter().map(batch).collect();
        half_widths = [0, 1].map(|which| {
            let values = ndarray::Array1::from_iter(batches.iter().map(|batch| batch[which]));
            (2.13 * values.std(1.0) / (BATCHES as f64).sqrt()).max(f64::EPSILON)
        });
    }
    progress.advance(points / 2)?;
    let mut residuals = vec![0.0; points];
    let values =
        fit(&mut pairs, &mut |ends, residual| ends.iter().for_each(|&end| residuals[end as usize] += residual));
    Ok(Records::of_columns(points, vec![residuals], [values, half_widths].concat()))
}

/// Spearman's ρ and the non-metric stress, or NaN for either.
fn fit(pairs: &mut [Pair], blame: &mut dyn FnMut([u32; 2], f64)) -> [f64; 2] {
    pairs.par_sort_unstable_by_key(|pair| (pair.d.to_bits(), pair.ends));
    // Pool adjacent violators. Each pool is a sum of e and a number of pairs.
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for tied in pairs.chunk_by(|a, b| a.d == b.d) {
        let mut pool = (tied.iter().map(|pair| pair.e).sum::<f64>(), tied.len());
        while let Some(last) = pools.pop_if(|last| last.0 * pool.1 as f64 > pool.0 * last.1 as f64) {
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
    }
    let fitted = pools.iter().flat_map(|&(sum, size)| std::iter::repeat_n(sum / size as f64, size));
    let (mut error, mut scale) = (0.0, 0.0);
    for (pair, fitted) in pairs.iter().zip(fitted) {
        blame(pair.ends, (pair.e - fitted).powi(2));
        (error, scale) = (error + (pair.e - fitted).powi(2), scale + pair.e * pair.e);
    }

    replace_by_centred_ranks(pairs, |pair| &mut pair.d);
    pairs.par_sort_unstable_by_key(|pair| (pair.e.to_bits(), pair.ends));
    replace_by_centred_ranks(pairs, |pair| &mut pair.e);
    let [dd, ee, de] = pairs
        .iter()
        .fold([0.0; 3], |[dd, ee, de], pair| [dd + pair.d * pair.d, ee + pair.e * pair.e, de + pair.d * pair.e]);
    [correlation(1.0, [0.0, 0.0, dd, ee, de]).unwrap_or(f64::NAN), (error / scale).sqrt()]
}

/// Ties get their mean rank.
fn replace_by_centred_ranks(sorted: &mut [Pair], value: fn(&mut Pair) -> &mut f64) {
    let mut before = -(sorted.len() as f64) / 2.0;
    for tied in sorted.chunk_by_mut(|a, b| value(&mut { *a }) == value(&mut { *b })) {
        let rank = before + tied.len() as f64 / 2.0;
        before += tied.len() as f64;
        tied.iter_mut().for_each(|pair| *value(pair) = rank);
    }
}

fn figure(sums: &Sums, which: usize, if_undefined: &str) -> Result<Reading, Undefined> {
    let (value, half_width) = (sums.records.figures[which], sums.records.figures[2 + which]);
    let interval = (half_width > 0.0).then_some([value - half_width, value + half_width]);
    if value.is_nan() { Err(Undefined::new(if_undefined)) } else { Ok(Reading { interval, ..Reading::total(value) }) }
}

pub(super) fn spearman(sums: &Sums) -> Outcome {
    Ok(figure(sums, 0, CONSTANT_DISTANCES)?.into())
}

pub(super) fn non_metric_stress(sums: &Sums) -> Outcome {
    let [residuals] = sums.columns();
    let points = Some(shares(residuals, sums.sum(residuals), residuals.len()));
    Ok(Reading { points, ..figure(sums, 1, "all points are drawn at one place")? }.into())
}
