//! The first two principal scores, from a block Krylov space, so that no covariance matrix is formed.

use ndarray::{Array1, Array2, Axis, aview1};
use rayon::prelude::*;

use crate::data::{Data, Metric};
use crate::error::Result;
use crate::progress::Progress;

const MOST_VECTORS: usize = 160;

type Pair = [Array1<f64>; 2];

pub fn principal_scores(data: &Data, progress: &Progress) -> Result<Array2<f64>> {
    let (points, values) = (data.points(), data.values());
    progress.begin("Computing PCA", 0);
    let mut scores = if data.metric() == Metric::Precomputed {
        // Classical MDS: the eigenvectors of −½ J D² J.
        let centred = |vector: Array1<f64>| &vector - vector.sum() / points as f64;
        let gram = |vector: &Array1<f64>| {
            let vector = centred(vector.clone());
            let entry = |row: usize| -0.5 * data.row(row).iter().zip(&vector).map(|(d, v)| d * d * v).sum::<f64>();
            centred((0..points).into_par_iter().map(entry).collect::<Vec<_>>().into())
        };
        let leading = leading_pair(points, |vectors| vectors.each_ref().map(gram), progress)?;
        Array2::from_shape_fn((points, 2), |(point, axis)| leading[axis].1[point] * leading[axis].0.max(0.0).sqrt())
    } else {
        let mean = values.sum_axis(Axis(0)) / points as f64;
        let centred = |point: usize, row: &mut Array1<f64>| ndarray::azip!((out in row, &value in aview1(data.row(point)), &mean in &mean) *out = value - mean);
        let group = points.div_ceil(64).max(256);
        let scatter = |vectors: &Pair| {
            let of_group = |first: usize| {
                let (mut row, mut sums) = (mean.clone(), [0, 1].map(|_| Array1::zeros(mean.len())));
                for point in first..(first + group).min(points) {
                    centred(point, &mut row);
                    sums.iter_mut().zip(vectors).for_each(|(sum, vector)| sum.scaled_add(row.dot(vector), &row));
                }
                sums
            };
            let groups: Vec<Pair> = (0..points).into_par_iter().step_by(group).map(of_group).collect();
            groups.into_iter().reduce(|[a, b], [c, d]| [a + c, b + d]).unwrap_or_default()
        };
        let leading = leading_pair(mean.len(), scatter, progress)?;
        let project = |row: &mut Array1<f64>, point: usize| {
            centred(point, row);
            leading.each_ref().map(|(_, direction)| row.dot(direction))
        };
        Array2::from((0..points).into_par_iter().map_init(|| mean.clone(), project).collect::<Vec<[f64; 2]>>())
    };
    // An eigenvector's sign is arbitrary, so the farthest point is put on the positive side.
    for mut axis in scores.columns_mut() {
        let farthest = axis.fold(0.0, |far: f64, &value| if value.abs() > far.abs() { value } else { far });
        axis *= farthest.signum();
    }
    Ok(scores)
}

/// The two largest eigenvalues of a symmetric operator, with their vectors. It is applied to two vectors at a time.
fn leading_pair(size: usize, apply: impl Fn(&Pair) -> Pair, progress: &Progress) -> Result<[(f64, Array1<f64>); 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut basis, mut images): (Vec<Array1<f64>>, Vec<Array1<f64>>) = Default::default();
    let mut projected = nalgebra::DMatrix::zeros(MOST_VECTORS, MOST_VECTORS);
    let mut candidates: Pair = [0, 1].map(|_| Array1::zeros(size));
    loop {
        progress.check()?;
        for candidate in &mut candidates {
            while basis.len() < size && !orthonormalise(candidate, &basis) {
                *candidate = Array1::from_shape_fn(size, |_| random.f64() - 0.5);
            }
            basis.extend((basis.len() < size).then(|| candidate.clone()));
        }
        candidates = apply(&candidates);
        for image in candidates.iter().take(basis.len() - images.len()) {
            basis
                .iter()
                .enumerate()
                .take(images.len() + 1)
                .for_each(|(column, vector)| projected[(images.len(), column)] = vector.dot(image));
            images.push(image.clone());
        }
        let eigen = projected.view((0, 0), (basis.len(), basis.len())).into_owned().symmetric_eigen();
        let mut order: Vec<usize> = (0..basis.len()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let combined = |rank: usize, vectors: &[Array1<f64>]| {
            let weights =
                order.get(rank).into_iter().flat_map(|&which| eigen.eigenvectors.column(which).into_iter().copied());
            vectors.iter().zip(weights).fold(Array1::<f64>::zeros(size), |sum, (vector, weight)| sum + vector * weight)
        };
        let leading =
            [0, 1].map(|rank| (order.get(rank).map_or(0.0, |&which| eigen.eigenvalues[which]), combined(rank, &basis)));
        let residual = |rank: usize| {
            (combined(rank, &images) - &leading[rank].1 * leading[rank].0)
                .fold(0.0, |most: f64, value| most.max(value.abs()))
        };
        if basis.len() >= size.min(MOST_VECTORS) || (0..2).all(|rank| residual(rank) <= 1e-10 * leading[rank].0.abs()) {
            return Ok(leading);
        }
    }
}

/// False if nothing of the vector lies outside the basis.
fn orthonormalise(vector: &mut Array1<f64>, basis: &[Array1<f64>]) -> bool {
    let largest = vector.fold(0.0, |most: f64, value| most.max(value.abs()));
    *vector /= largest.max(f64::MIN_POSITIVE);
    for known in basis.iter().chain(basis) {
        let overlap = known.dot(vector);
        vector.scaled_add(-overlap, known);
    }
    let length = vector.dot(vector).sqrt();
    *vector /= length.max(f64::MIN_POSITIVE);
    length > 1e-13
}
