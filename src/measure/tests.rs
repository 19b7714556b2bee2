use std::sync::{Arc, Mutex};

use ndarray::Array2;

use super::records::Sample;
use super::*;
use crate::objective::CcaKernel;
use crate::pairs::Schedule;

/// Ten clusters of unequal widths. One point in `rarity` is drawn `reach` times too far out.
fn clusters(points: usize, rarity: usize, reach: f64) -> (Distances, Arc<Projection>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = || (0..4).map(|_| random.f64() - 0.5).sum::<f64>();
    let centres = Array2::from_shape_fn((10, 6), |_| 12.0 * noise());
    let data = Array2::from_shape_fn((points, 6), |(point, feature)| {
        centres[[point % 10, feature]] + noise() * (1.0 + 0.2 * (point % 10) as f64)
    });
    let layout = Array2::from_shape_fn((points, 2), |(point, axis)| {
        data[[point, axis]] * if point % rarity == 1 { reach } else { 1.0 }
    });
    (Distances::new(&Data::new(data).unwrap()), Arc::new(Projection::new("layout", layout.view()).unwrap()))
}

fn exact(distances: &Distances, projection: &Arc<Projection>, pass: Pass, pace: Pace) -> Records {
    compute(distances, &[Request { projection: projection.clone(), pass }], pace, &Progress::new()).unwrap().remove(0)
}

#[test]
fn intervals_cover_the_exact_value_about_95_times_in_100() {
    const POINTS: usize = 4000;
    const ROWS: usize = 400;
    const TRIALS: u64 = 150;
    let setting = Setting::new(POINTS, Parameters::default(), None).unwrap();
    for (rarity, reach, is_heavy) in [(POINTS, 1.0, false), (211, -3.0, true), (997, -8.0, true)] {
        let (distances, projection) = clusters(POINTS, rarity, reach);
        let schedule = Schedule::new(&distances, &projection, &Progress::new()).unwrap();
        for measure in ["nerv", "sammon", "continuity"].map(Measure::known) {
            let all = exact(&distances, &projection, measure.pass(&setting).unwrap().unwrap(), Pace::default());
            let truth = measure.read(&all, &setting).unwrap().given;
            let worst = truth.points.as_ref().unwrap().iter().fold(0.0, |most: f64, &cost| most.max(cost));
            assert!(measure.id != "nerv" || !is_heavy || worst > 50.0 * truth.value, "the costs are not heavy-tailed");
            let covers = |&trial: &u64| {
                let (schedule, width) = (schedule.reseeded(trial), all.indices.len() / POINTS);
                let points = schedule.order[..ROWS].to_vec();
                let some = Records {
                    points: POINTS,
                    columns: all
                        .columns
                        .iter()
                        .map(|column| points.iter().map(|&point| column[point as usize]).collect())
                        .collect(),
                    indices: points
                        .iter()
                        .flat_map(|&point| &all.indices[point as usize * width..][..width])
                        .copied()
                        .collect(),
                    figures: all.figures.clone(),
                    sample: Some(Arc::new(Sample {
                        chances: points.iter().map(|&point| schedule.chance(point, ROWS)).collect(),
                        points,
                    })),
                    ..Records::default()
                };
                let [low, high] = measure.read(&some, &setting).unwrap().given.interval.unwrap();
                (low..=high).contains(&truth.value)
            };
            let coverage = (0..TRIALS).filter(covers).count() as f64 / TRIALS as f64;
            assert!(coverage >= 0.89, "{} with a stray in {rarity}: {coverage}", measure.id);
        }
    }
}

#[test]
fn watched_rows_come_first_and_the_order_of_work_changes_no_bit() {
    let ((distances, projection), pass) = (clusters(2500, 211, -3.0), Pass::Nerv { perplexity: 30.0 });
    let first = Mutex::new(None);
    let interim = |_, records: Records| _ = first.lock().unwrap().get_or_insert(records);
    let deadline = Some(std::time::Instant::now() + std::time::Duration::from_secs(3600));
    let scheduled = exact(
        &distances,
        &projection,
        pass.clone(),
        Pace { deadline, interim: Some(&interim), watched: Some(&|| [7, 8, 9].into()), retired: None },
    );
    assert_eq!(scheduled.columns, exact(&distances, &projection, pass, Pace::default()).columns);
    let first = first.into_inner().unwrap().unwrap();
    assert_eq!([0, 1, 2].map(|slot| (first.point_in(slot), first.weight_of(slot))), [(7, 1.0), (8, 1.0), (9, 1.0)]);
}

#[test]
fn the_sketch_of_cca_is_near_the_exact_value_at_any_radius() {
    let ((distances, projection), setting) =
        (clusters(3000, 3000, 1.0), Setting::new(3000, Parameters::default(), None).unwrap());
    let sketch = PairSketch::new(distances.data(), &projection, &Progress::new()).unwrap();
    for (kernel, radius) in [(CcaKernel::Exponential, 0.3), (CcaKernel::Exponential, 5.0), (CcaKernel::Step, 2.0)] {
        let value = |records: Records| Measure::known("cca").read(&records, &setting).unwrap().given.value;
        assert!(
            (value(sketch.cca(kernel, radius))
                / value(exact(&distances, &projection, Pass::Cca { radius, kernel }, Pace::default()))
                - 1.0)
                .abs()
                < 0.05
        );
    }
}
