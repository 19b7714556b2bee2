//! The quick path, held to the exact one.

use std::time::{Duration, Instant};

use tearline::ndarray::Axis;
use tearline::{
    Accuracy, Data, Effort, Labels, Measure, Metric, Parameters, Projection, Reading, Scaling, Score, Scorer,
};

use crate::support::{Matrix, blobs, checked, normal, on_threads};

/// Just too many to be scored exactly instead.
const POINTS: usize = 4200;

fn parameters() -> Parameters {
    Parameters { cca_lambda: Some(1.0), ..Parameters::default() }
}

/// Blobs of unequal widths, in which one point in 211 is drawn on the wrong side.
fn flawed() -> (Matrix, Matrix) {
    let (mut data, mut layout) = blobs(POINTS, 6, 1);
    for point in 0..POINTS {
        data[[point, 5]] *= 1.0 + (point % 3) as f64;
        if point % 211 == 0 {
            layout[[point, 0]] *= -1.0;
        }
    }
    (data, layout)
}

fn scores(scorer: Scorer, projection: &Projection, ids: &[&str]) -> Vec<Score> {
    let measures: Vec<&Measure> = ids.iter().map(|id| Measure::named(id).unwrap()).collect();
    scorer.score_all(&[projection], &measures).unwrap().remove(0).into_iter().map(Result::unwrap).collect()
}

/// Each measure's quick and exact readings, as given and fitted.
fn readings<'a>(scorer: Scorer, projection: &Projection, ids: &[&'a str]) -> Vec<(&'a str, Reading, Reading)> {
    let [quick, exact] = [Effort::Quick, Effort::Exact].map(|effort| scores(scorer.effort(effort), projection, ids));
    let mut readings = Vec::new();
    for ((&id, quick), exact) in ids.iter().zip(quick).zip(exact) {
        readings.push((id, quick.given, exact.given));
        readings.extend(quick.fitted.zip(exact.fitted).map(|(quick, exact)| (id, quick, exact)));
    }
    readings
}

/// Ties share their mean rank.
fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let centred_ranks = |values: &[f64]| -> Vec<f64> {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let ends = |value: f64| sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value);
        values.iter().map(|&value| ends(value) as f64 - values.len() as f64).collect()
    };
    let [a, b] = [a, b].map(centred_ranks);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
fn every_point_ranks_as_it_does_exactly_and_the_intervals_hold() {
    let (data, layout) = flawed();
    let (data, projection) = checked(&data, &layout);
    let labels = Labels::new("class", (0..POINTS).map(|point| (point % 3).to_string()));
    let ids = "sammon cca nerv trustworthiness continuity misplacement mrre-false mrre-missing qnx rnx-auc \
               triplet-accuracy density-preservation stress pearson silhouette";
    let ids: Vec<&str> = ids.split_whitespace().collect();
    let mut misses = Vec::new();
    for (id, quick, exact) in readings(Scorer::new(&data).labels(&labels).parameters(parameters()), &projection, &ids) {
        assert_eq!(quick.accuracy, Accuracy::Approximate, "{id}");
        assert!((quick.value / exact.value - 1.0).abs() < 0.03, "{id}: {} for {}", quick.value, exact.value);
        let [low, high] = quick.interval.unwrap();
        assert!(low < quick.value && high - low < 0.12 * quick.value.abs(), "{id}: {low} to {high}");
        if !(low..=high).contains(&exact.value) {
            misses.push(id);
        }
        if let (Some(quick), Some(exact)) = (quick.points, exact.points) {
            assert!(quick.iter().all(|value| value.is_finite()), "{id}");
            let correlation = spearman(&quick, &exact);
            assert!(correlation > 0.95, "{id}: {correlation}");
        }
    }
    assert!(misses.len() <= 3, "the intervals of {misses:?} miss");
}

#[test]
fn corrected_costs_are_still_made_up_of_their_points() {
    let (data, layout) = flawed();
    let (data, projection) = checked(&data, &layout);
    let scorer = Scorer::new(&data).parameters(Parameters { nerv_lambda: 0.8, ..parameters() }).effort(Effort::Quick);
    for (score, divisor) in scores(scorer, &projection, &["sammon", "cca", "nerv"]).iter().zip([1, 1, POINTS]) {
        for reading in [&score.given, score.comparable()] {
            let total = reading.points.as_ref().unwrap().iter().sum::<f64>() / divisor as f64;
            assert!((total / reading.value - 1.0).abs() < 1e-9, "{total} for {}", reading.value);
        }
    }
}

#[test]
fn copies_and_odd_layouts_leave_out_the_same_points_as_exact_scoring() {
    let (originals, _) = blobs(POINTS, 5, 2);
    // One point has 500 copies, and each of a hundred has five.
    let original = |point: usize| match point {
        ..500 => 0,
        500..1000 => 500 + point % 100,
        _ => point,
    };
    let data = originals.select(Axis(0), &(0..POINTS).map(original).collect::<Vec<_>>());
    for (axes, metric) in [(1, Metric::Cosine), (2, Metric::Euclidean), (3, Metric::Manhattan)] {
        let mut layout = Matrix::from_shape_fn((POINTS, axes), |(point, axis)| data[[point, axis]]);
        if axes == 3 {
            layout += &(normal(POINTS, axes, 3) * 0.1);
        }
        let projection = Projection::new("layout", layout.view()).unwrap();
        let data = Data::with_metric(data.clone(), metric, Scaling::None).unwrap();
        for (id, quick, exact) in readings(Scorer::new(&data), &projection, &["sammon", "nerv", "continuity", "qnx"]) {
            let is_left_out = |reading: &Reading| -> Vec<bool> {
                reading.points.as_ref().unwrap().iter().map(|value| value.is_nan()).collect()
            };
            assert!(is_left_out(&quick) == is_left_out(&exact), "{id} under {metric:?}");
            let error = quick.value / exact.value - 1.0;
            assert!(error.abs() < 0.05, "{id} under {metric:?}: {} for {}", quick.value, exact.value);
        }
    }
}

#[test]
fn a_few_rows_beside_a_clump_of_copies_do_not_throw_off_nervs_total() {
    let (mut data, mut layout) = blobs(POINTS, 5, 2);
    // The clump has more copies than a row has known neighbours. Ten points have it second nearest, by a hair.
    for point in 0..70 {
        data.row_mut(point).fill(40.0);
        layout.row_mut(point).fill(if point < 35 { 30.0 } else { point as f64 });
    }
    for point in 50..70 {
        let (axis, sign) = (point % 5, if point % 10 < 5 { 1.0 } else { -1.0 });
        data[[point, axis]] += sign * if point < 60 { 1.0 } else { 1.999 };
    }
    let (data, projection) = checked(&data, &layout);
    for (_, quick, exact) in readings(Scorer::new(&data), &projection, &["nerv"]) {
        assert!((quick.value / exact.value - 1.0).abs() < 0.02, "{} for {}", quick.value, exact.value);
    }
}

#[test]
fn a_few_outliers_do_not_throw_off_the_totals_of_stress() {
    let (mut data, mut layout) = blobs(POINTS, 5, 2);
    for point in 0..2 {
        data.row_mut(1000 * point + 7).mapv_inplace(|value| 300.0 * value);
        layout.row_mut(1000 * point + 500).mapv_inplace(|value| 100.0 * value);
    }
    let (data, projection) = checked(&data, &layout);
    for (id, quick, exact) in readings(Scorer::new(&data), &projection, &["sammon", "stress"]) {
        assert!((quick.value / exact.value - 1.0).abs() < 0.03, "{id}: {} for {}", quick.value, exact.value);
    }
}

#[test]
fn results_are_the_same_on_any_number_of_threads() {
    let (data, layout) = flawed();
    let (data, projection) = checked(&data, &layout);
    let scorer = Scorer::new(&data).effort(Effort::Quick);
    let on = |threads| on_threads(threads, || scores(scorer, &projection, &["sammon", "nerv", "misplacement"]));
    assert!(on(1) == on(3));
}

#[test]
fn what_cannot_be_done_quickly_is_estimated_from_rows_or_done_exactly() {
    let (data, layout) = flawed();
    let (large, projection) = checked(&data, &layout);
    let accuracy =
        |scorer: Scorer, projection| scores(scorer.effort(Effort::Quick), projection, &["qnx"])[0].given.accuracy;
    let scorer = Scorer::new(&large);
    let wide = Parameters { k: Some(300), ..Parameters::default() };
    assert!(accuracy(scorer.parameters(wide), &projection).sampled_rows().is_some());
    assert!(accuracy(scorer.deadline(Instant::now()), &projection).sampled_rows().is_some());
    let ample = Instant::now() + Duration::from_secs(3600);
    assert_eq!(accuracy(scorer.deadline(ample), &projection), Accuracy::Approximate);

    let (data, layout) = blobs(300, 4, 1);
    let (small, drawn) = checked(&data, &layout);
    assert_eq!(accuracy(Scorer::new(&small), &drawn), Accuracy::Exact);
}

#[test]
fn a_fill_value_a_far_point_and_a_coarse_grid_do_not_spoil_the_other_points() {
    for oddity in ["fill value", "far point", "grid"] {
        let (mut data, mut layout) = flawed();
        match oddity {
            "fill value" => data[[7, 2]] = 1e20,
            "far point" => layout.slice_mut(tearline::ndarray::s![..;50, 0]).fill(1e7),
            _ => layout.mapv_inplace(f64::round),
        }
        let (data, projection) = checked(&data, &layout);
        let ids = ["nerv", "continuity", "misplacement", "qnx", "rnx-auc"];
        let both =
            [Effort::Quick, Effort::Exact].map(|effort| scores(Scorer::new(&data).effort(effort), &projection, &ids));
        for (at, id) in ids.iter().enumerate() {
            // NeRV's precision is all but infinite near such a point, so its recall is compared.
            let [quick, exact] = both.each_ref().map(|scores| {
                let reading = &scores[at].given;
                reading.part("recall").map_or(&reading.points, |recall| &recall.points).clone().unwrap()
            });
            let correlation = spearman(&quick, &exact);
            assert!(correlation > 0.95, "{id} with a {oddity}: {correlation}");
        }
    }
}
