//! Planted damage, at several sizes, densities and levels of noise.

use std::f64::consts::TAU;

use tearline::ndarray::s;
use tearline::{Finding, Kind, Labels, Progress, find};

use crate::support::*;

const SIZES_AND_NOISE: [(usize, f64); 4] = [(600, 0.0), (1500, 0.01), (1500, 0.04), (4000, 0.02)];

fn found(data: &Matrix, layout: &Matrix) -> Vec<Finding> {
    let (data, projection) = checked(data, layout);
    find(&data, &projection, &Progress::new()).unwrap()
}

fn described(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|finding| finding.summary(None)).collect()
}

/// A sheet of 6 by 3 whose points crowd towards one side when `uneven`.
fn sheet(points: usize, uneven: bool) -> Matrix {
    let unit = uniform(points, 2, points as u64);
    Matrix::from_shape_fn((points, 2), |(point, axis)| {
        if axis == 0 { 6.0 * unit[[point, 0]] } else { 3.0 * unit[[point, 1]].powf(if uneven { 1.7 } else { 1.0 }) }
    })
}

/// The sheet bent through `turns` of a circle, in eight noisy dimensions.
fn rolled(sheet: &Matrix, turns: f64, noise: f64) -> Matrix {
    let bend = |(point, feature): (usize, usize)| {
        let ((sin, cos), radius) = ((sheet[[point, 0]] / 6.0 * turns * TAU).sin_cos(), 6.0 / (turns * TAU));
        [radius * cos, radius * sin, sheet[[point, 1]], 0.0][feature.min(3)]
    };
    Matrix::from_shape_fn((sheet.nrows(), 8), bend) + normal(sheet.nrows(), 8, 1) * noise
}

/// Five clusters, taking turns by row, each drawn by its first two features on a ring.
fn clusters(points: usize, dimensions: usize) -> (Matrix, Matrix) {
    let (within, centres) =
        (normal(points, dimensions, points as u64), normal(5, dimensions, 2) * (14.0 / (dimensions as f64).sqrt()));
    let ring = |(point, axis): (usize, usize)| 12.0 * ((point % 5) as f64 * TAU / 5.0 + axis as f64 * TAU / 4.0).cos();
    (
        &within + Matrix::from_shape_fn(within.dim(), |(point, feature)| centres[[point % 5, feature]]),
        Matrix::from_shape_fn((points, 2), ring) + within.slice(s![.., ..2]),
    )
}

const CLUSTERS: [(usize, usize); 4] = [(500, 6), (1500, 12), (1500, 50), (4000, 20)];

#[test]
fn faithful_projections_have_none() {
    for (points, noise) in SIZES_AND_NOISE {
        for flat in [sheet(points, false), sheet(points, true)] {
            let warped = Matrix::from_shape_fn(flat.dim(), |(point, axis)| {
                if axis == 0 { (0.35 * flat[[point, 0]]).exp() } else { flat[[point, 1]] + flat[[point, 0]].sin() }
            });
            for layout in [&flat, &warped] {
                assert_eq!(
                    described(&found(&rolled(&flat, 0.7, noise), layout)),
                    [""; 0],
                    "{points} points, noise {noise}"
                );
            }
        }
    }
    for (points, dimensions) in CLUSTERS {
        let (data, layout) = clusters(points, dimensions);
        assert_eq!(described(&found(&data, &layout)), [""; 0], "{points} × {dimensions}");
        // One solid cloud, seen from the side, hides nothing that is a group.
        for cloud in [normal(points, 3, 3), normal(points, dimensions, 3), uniform(points, 4, 3)] {
            assert_eq!(
                described(&found(&cloud, &cloud.slice(s![.., ..2]).to_owned())),
                [""; 0],
                "a cloud of {:?}",
                cloud.dim()
            );
        }
    }
}

#[test]
fn a_slit_tube_is_one_tear_along_its_whole_seam() {
    for ((points, noise), uneven) in SIZES_AND_NOISE.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let flat = sheet(points, uneven);
        let findings = found(&rolled(&flat, 1.0, noise), &flat);
        assert!(
            findings.len() == 1 && findings[0].kind == Kind::Tear,
            "{points} points, noise {noise}: {:?}",
            described(&findings)
        );
        for shore in &findings[0].sides {
            let [along, up] =
                [0, 1].map(|axis| shore.iter().map(|&point| flat[[point as usize, axis]]).collect::<Vec<_>>());
            assert!(along.iter().all(|&x| x < 0.6) || along.iter().all(|&x| x > 5.4));
            assert!(up.iter().any(|&y| y < 0.5) && up.iter().any(|&y| y > 2.5));
        }
    }
}

#[test]
fn two_cuts_are_two_tears_whatever_the_units() {
    let flat = sheet(2000, false);
    let cut = Matrix::from_shape_fn(flat.dim(), |(point, axis)| {
        flat[[point, axis]] + [1.5, 0.5][axis] * (flat[[point, 0]] / 2.0).floor()
    });
    let findings = found(&rolled(&flat, 0.5, 0.01), &cut);
    assert_eq!(findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [Kind::Tear; 2]);
    assert_eq!(found(&rolled(&flat, 0.5, 0.01), &(&cut * 2f64.powi(-30))), findings);
}

#[test]
fn a_split_cluster_is_a_tear_that_names_it() {
    for (points, dimensions) in CLUSTERS {
        let (data, mut layout) = clusters(points, dimensions);
        (0..points)
            .step_by(5)
            .for_each(|point| layout[[point, 0]] += if layout[[point, 1]] > 0.0 { 14.0 } else { 0.0 });
        let (findings, labels) = (
            found(&data, &layout),
            Labels::new("class", (0..points).map(|point| ["split", "b", "c", "d", "e"][point % 5])),
        );
        assert!(
            findings[0].summary(Some(&labels)).starts_with("Tear: “split” is drawn in two places"),
            "{:?}",
            described(&findings)
        );
        assert!(
            findings.iter().filter(|finding| finding.kind != Kind::Stray).count() == 1
                && findings[0].sides.concat().iter().all(|point| point % 5 == 0)
        );
    }
}

#[test]
fn overlaid_clusters_are_one_fold_with_pure_layers() {
    for (points, dimensions) in CLUSTERS {
        let (data, mut layout) = clusters(points, dimensions);
        let shift = layout.slice(s![..;5, ..]).mean_axis(tearline::ndarray::Axis(0)).unwrap()
            - layout.slice(s![1..;5, ..]).mean_axis(tearline::ndarray::Axis(0)).unwrap();
        layout.slice_mut(s![1..;5, ..]).rows_mut().into_iter().for_each(|mut row| row += &shift);
        let findings = found(&data, &layout);
        assert!(
            findings.len() == 1 && findings[0].kind == Kind::Fold && findings[0].sides.len() == 2,
            "{points} × {dimensions}: {:?}",
            described(&findings)
        );
        for layer in &findings[0].sides {
            assert!(layer.len() > points / 6 && layer.iter().all(|point| point % 5 == layer[0] % 5));
        }
    }
}

#[test]
fn a_sheet_doubled_over_is_a_fold() {
    for (points, noise) in SIZES_AND_NOISE {
        let flat = sheet(points, false);
        let doubled = Matrix::from_shape_fn(flat.dim(), |(point, axis)| {
            if axis == 0 { (flat[[point, 0]] - 3.0).abs() } else { flat[[point, 1]] }
        });
        let findings = found(&rolled(&flat, 0.5, noise), &doubled);
        assert!(
            findings.len() == 1 && findings[0].kind == Kind::Fold && findings[0].sides.concat().len() > points / 3,
            "{points} points: {:?}",
            described(&findings)
        );
    }
}

#[test]
fn strays_are_named_exactly() {
    for (points, dimensions) in CLUSTERS {
        let (data, mut layout) = clusters(points, dimensions);
        let strays: Vec<u32> = (0..9).map(|stray| 7 + 41 * stray).collect();
        for &stray in &strays {
            let place =
                if stray == 7 { tearline::ndarray::array![0.0, 0.0] } else { &layout.row(stray as usize + 1) + 0.05 };
            layout.row_mut(stray as usize).assign(&place);
        }
        let findings = found(&data, &layout);
        let mut named: Vec<u32> = findings.iter().flat_map(|finding| finding.sides[0].clone()).collect();
        named.sort_unstable();
        assert!(
            findings.iter().all(|finding| finding.kind == Kind::Stray) && named == strays,
            "{points} × {dimensions}: {:?}",
            described(&findings)
        );
    }
}

#[test]
fn degenerate_input_has_none() {
    for points in [2, 3, 5, 60] {
        let (data, layout) = blobs(points, 2, 1);
        assert!(found(&(&data * 0.0), &(&layout * 0.0)).is_empty() && found(&data, &data).is_empty());
        assert!(
            found(&data, &(&layout * 0.0))
                .iter()
                .chain(&found(&(&data * 0.0), &layout))
                .all(|finding| finding.severity.is_finite())
        );
    }
}

#[test]
fn a_seam_that_crosses_a_gap_in_the_sampling_is_still_one_tear() {
    let whole = sheet(3000, false);
    let is_sampled = |&point: &usize| (whole[[point, 0]] - 3.0).abs() < 2.8 || (whole[[point, 1]] - 1.5).abs() > 0.35;
    let flat = whole.select(tearline::ndarray::Axis(0), &(0..3000).filter(is_sampled).collect::<Vec<_>>());
    let findings = found(&rolled(&flat, 1.0, 0.0), &flat);
    assert_eq!(findings.len(), 1, "{:?}", described(&findings));
    for shore in &findings[0].sides {
        let [across, up] =
            [0, 1].map(|axis| shore.iter().map(|&point| flat[[point as usize, axis]]).collect::<Vec<_>>());
        assert!(across.iter().all(|x| (x - across[0]).abs() < 1.0), "the shores are mixed up");
        assert!(up.iter().any(|&y| y < 0.5) && up.iter().any(|&y| y > 2.5), "the tear is only part of the seam");
    }
}
