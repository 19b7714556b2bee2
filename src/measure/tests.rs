use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ndarray::Array2;
use rayon::prelude::*;

use super::*;
use crate::estimate::{Accuracy, Sample, Schedule, Turns, Weighted};
use crate::objective::CcaKernel;
use crate::pairs::every_point;
use crate::store::{Analysis, Scorer};
use crate::{Data, Dataset, File, Labels, Options, Progress, Projection, Purpose};

const LAMBDA: f64 = 0.5;

/// Ten clusters of unequal widths. One point in `rarity` is drawn `reach` times too far out.
pub fn clusters(points: usize, rarity: usize, reach: f64) -> (Analysis, Arc<Projection>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = || (0..4).map(|_| random.f64() - 0.5).sum::<f64>();
    let centres = Array2::from_shape_fn((10, 6), |_| 12.0 * noise());
    let data = Array2::from_shape_fn((points, 6), |(point, feature)| {
        centres[[point % 10, feature]] + noise() * (1.0 + 0.2 * (point % 10) as f64)
    });
    let layout = Array2::from_shape_fn((points, 2), |(point, axis)| {
        data[[point, axis]] * if point % rarity == 1 { reach } else { 1.0 }
    });
    (Analysis::new(&Data::new(data).unwrap()), Arc::new(Projection::new("layout", layout.view()).unwrap()))
}

/// Every set of records that a pass delivers, with no store involved.
fn deliveries(analysis: &Analysis, projection: &Arc<Projection>, pass: Pass, pace: Pace) -> Vec<Arc<Records>> {
    let request = &Request { projection: projection.clone(), pass };
    let delivered = Mutex::new(Vec::new());
    let deliver = |recordings: Vec<(usize, Recording)>| {
        delivered.lock().unwrap().extend(recordings.into_iter().map(|(_, recording)| recording.records));
    };
    compute(analysis, &[Task { id: 0, request, so_far: None }], pace, &deliver, &Progress::new()).unwrap();
    delivered.into_inner().unwrap()
}

fn exact(analysis: &Analysis, projection: &Arc<Projection>, pass: Pass) -> Arc<Records> {
    deliveries(analysis, projection, pass, Pace::default()).remove(0)
}

/// What the records would be with only the sample's rows done.
fn part_of(all: &Records, sample: Sample) -> Records {
    let slots: Vec<usize> = sample.points.iter().map(|&point| point as usize).collect();
    Records::sampled(all.points, all.recorded.picked(&slots), Arc::new(sample))
}

pub fn first_rows(all: &Records, schedule: impl Into<Arc<Schedule>>, rows: usize) -> Records {
    let mut turns = Turns::new(schedule.into());
    turns.take(rows);
    part_of(all, turns.sample())
}

pub fn all_rows(analysis: &Analysis, projection: &Arc<Projection>, id: &str) -> Arc<Records> {
    let parameters = Parameters { cca_lambda: Some(1.0), ..Parameters::default() };
    let setting = Setting::new(projection.points(), parameters, None).unwrap();
    exact(analysis, projection, Measure::known(id).pass(&setting).unwrap().unwrap())
}

struct Idler;

impl Onlooker for Idler {
    fn notify(&self) {}

    fn has_retired(&self, _: usize) -> bool {
        false
    }
}

/// The first estimate that a sweep reports, and its final records.
fn first_and_last(analysis: &Analysis, projection: &Arc<Projection>, pass: Pass) -> [Arc<Records>; 2] {
    let deadline = Some(Instant::now() + Duration::from_secs(3600));
    let all = deliveries(analysis, projection, pass, Pace { deadline, onlooker: Some(&Idler) });
    [all[0].clone(), all[all.len() - 1].clone()]
}

#[test]
fn intervals_cover_the_exact_value_about_95_times_in_100() {
    const POINTS: usize = 4000;
    const TRIALS: u64 = 100;
    let mut coverages = Vec::new();
    for (rarity, reach, is_heavy) in [(POINTS, 1.0, false), (211, -3.0, true), (997, -8.0, true)] {
        let (analysis, projection) = clusters(POINTS, rarity, reach);
        let schedule = analysis.schedule(&projection, &Progress::new()).unwrap();
        for measure in ["nerv", "sammon", "continuity"].map(Measure::known) {
            let all = all_rows(&analysis, &projection, measure.id);
            let truth = measure.read(&all, LAMBDA).unwrap().given;
            let worst = truth.points.as_ref().unwrap().iter().fold(0.0, |most: f64, &cost| most.max(cost));
            assert!(measure.id != "nerv" || !is_heavy || worst > 50.0 * truth.value, "the costs are not heavy-tailed");
            let covers = |&trial: &u64| {
                let some = first_rows(&all, schedule.reseeded(trial), [100, 400][trial as usize % 2]);
                let [low, high] = measure.read(&some, LAMBDA).unwrap().given.interval.unwrap();
                (low..=high).contains(&truth.value)
            };
            let coverage = (0..TRIALS).into_par_iter().filter(covers).count() as f64 / TRIALS as f64;
            assert!(coverage >= 0.88, "{} with a stray in {rarity}: {coverage}", measure.id);
            coverages.push(coverage);
        }
    }
    let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;

    assert!((0.93..0.985).contains(&mean), "{coverages:?}");
}

/// The same on large files: a data file and a layout, in turn.
#[test]
#[ignore = "a benchmark: see benches/run.sh"]
fn coverage_at_scale() {
    const TRIALS: u64 = 200;
    let paths: Vec<_> = std::env::split_paths(&std::env::var_os("TEARLINE_TIMED_FILES").unwrap_or_default()).collect();
    for paths in paths.as_chunks::<2>().0 {
        let files = [File::new(&paths[0], Purpose::Data), File::new(&paths[1], Purpose::Projection)];
        let dataset = Dataset::open(&files, Options::default(), &Progress::new()).unwrap();
        let analysis = Analysis::new(&dataset.data);
        let projection = &dataset.projections[0];
        let schedule = analysis.schedule(projection, &Progress::new()).unwrap();
        let schedules: Vec<Arc<Schedule>> = (0..TRIALS).map(|trial| Arc::new(schedule.reseeded(trial))).collect();
        let measures = ["nerv", "sammon", "cca", "trustworthiness", "continuity"].map(Measure::known);
        let records = measures.map(|measure| all_rows(&analysis, projection, measure.id));
        for rows in [100, 1000] {
            let coverage = |(measure, all): (&&Measure, &Arc<Records>)| {
                let truth = measure.read(all, LAMBDA).unwrap();
                let hits = |schedule: &Arc<Schedule>| {
                    let estimate = measure.read(&first_rows(all, schedule.clone(), rows), LAMBDA).unwrap();
                    let covers = |fitted: &bool| {
                        let [low, high] = estimate.at(*fitted).interval.unwrap();
                        (low..=high).contains(&truth.at(*fitted).value)
                    };
                    [false, true].into_iter().filter(covers).count()
                };
                format!(
                    "{} {:.0}%",
                    measure.id,
                    schedules.par_iter().map(hits).sum::<usize>() as f64 * 50.0 / TRIALS as f64
                )
            };
            let cells: Vec<String> = measures.iter().zip(&records).map(coverage).collect();
            println!("| {}, {rows} rows | {} |", dataset.name, cells.join(" | "));
        }
    }
}

#[test]
fn any_data_gets_a_schedule_whose_weights_stand_for_every_point() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let points = random.usize(97..1500);
        let dimensions = random.usize(1..7);
        let kinds = [1, 2, 9, points][random.usize(..4)];
        let unit = [1e-50, 1.0, 1e50][random.usize(..3)];
        let originals = Array2::from_shape_fn((kinds, dimensions), |_| unit * random.f64().powi(4));
        let rows: Vec<usize> = (0..points).map(|_| (kinds as f64 * random.f64().powi(3)) as usize).collect();
        let mut data = Data::new(originals.select(ndarray::Axis(0), &rows)).unwrap();
        if seed % 10 == 0 {
            let matrix = Array2::from_shape_fn((points, points), |(a, b)| data.squared_distance(a, b).sqrt());
            data = Data::with_metric(matrix, crate::Metric::Precomputed, crate::Scaling::None).unwrap();
        }
        let spread = [0.0, 1.0, 1e50][random.usize(..3)];
        let layout = Array2::from_shape_fn((points, random.usize(1..4)), |_| spread * random.f64().powi(9));
        let projection = Projection::new("layout", layout.view()).unwrap();
        let schedule = Analysis::new(&data).schedule(&projection, &Progress::new()).unwrap();

        let mut order = schedule.order.clone();
        order.sort_unstable();
        assert_eq!(order, every_point(points), "seed {seed}");
        let mut turns = Turns::new(schedule);
        turns.take(96);
        let weights = turns.sample().weights;
        assert!(weights.iter().all(|&weight| weight > 0.0), "seed {seed}");
        assert!((weights.iter().sum::<f64>() / points as f64 - 1.0).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn the_rows_that_have_a_stray_as_a_neighbour_come_early() {
    let (analysis, projection) = clusters(8000, 997, -30.0);
    let all = all_rows(&analysis, &projection, "nerv");
    let nerv = Measure::known("nerv");
    let truth = nerv.read(&all, LAMBDA).unwrap().given;
    let costs = truth.points.unwrap();
    let innocent = || (0..8000).filter(|point| point % 997 != 1 && costs[*point] > 5.0 * truth.value);
    let their_cost: f64 = innocent().map(|point| costs[point]).sum();
    assert!(their_cost > 0.25 * 8000.0 * truth.value);

    let schedule = analysis.schedule(&projection, &Progress::new()).unwrap();
    let chance = innocent().map(|point| costs[point] * schedule.chance(point as u32, 400)).sum::<f64>() / their_cost;
    assert!(chance > 0.5, "one row in 20 is done, and of their cost {chance}");
    let [low, high] = nerv.read(&first_rows(&all, schedule, 400), LAMBDA).unwrap().given.interval.unwrap();
    assert!(0.9 * truth.value < low && high < 1.1 * truth.value, "{low} to {high} for {}", truth.value);
}

#[test]
fn summaries_of_a_sample_undo_its_favour_for_the_worst_rows() {
    let (analysis, projection) = clusters(4000, 101, -5.0);
    let all = all_rows(&analysis, &projection, "nerv");
    let some = first_rows(&all, analysis.schedule(&projection, &Progress::new()).unwrap(), 800);
    let [all, some] =
        [&*all, &some].map(|rows| Measure::known("nerv").read(rows, LAMBDA).unwrap().given.weighted(None).unwrap());
    let high = |values: &Weighted| values.quantiles(4000)[3800];
    let mut unweighted: Vec<f64> = some.values.iter().copied().filter(|value| !value.is_nan()).collect();
    unweighted.sort_by(f64::total_cmp);
    assert!(unweighted[760] > 3.0 * high(&all), "the sample has no favour to undo");
    assert!((high(&some) / high(&all) - 1.0).abs() < 0.25, "{} for {}", high(&some), high(&all));
    for (estimate, truth) in
        some.means(2, |point| Some(point / 2000)).into_iter().zip(all.means(2, |point| Some(point / 2000)))
    {
        assert!((estimate / truth - 1.0).abs() < 0.1, "{estimate} for {truth}");
    }
}

#[test]
fn silhouettes_of_a_few_labelled_points_are_estimated_from_those() {
    let (analysis, projection) = clusters(20_000, 20_000, 1.0);
    let codes = (0..20_000).map(|point| (point % 101 == 0).then_some(point % 10));
    let labels = Labels::from_codes("class", &(0..10).map(|class| class.to_string()).collect::<Vec<_>>(), None, codes);
    let scorer = Scorer::new(analysis.data()).labels(&labels);
    let [exact, early] = [scorer, scorer.deadline(std::time::Instant::now())]
        .map(|scorer| scorer.score(&projection, "silhouette").unwrap().unwrap().given);
    let [low, high] = early.interval.unwrap();
    assert!(low < exact.value && exact.value < high && high - low < 0.2, "{low} to {high} for {}", exact.value);
}

#[test]
fn curves_from_the_first_rows_are_near_the_exact_ones() {
    let (analysis, projection) = clusters(1200, 1200, 1.0);
    let [first, last] =
        first_and_last(&analysis, &projection, Pass::Order).map(|records| Curves::read(records.tally()));
    assert_eq!([first.accuracy, last.accuracy], [Accuracy::Sampled { rows: 96 }, Accuracy::Exact]);
    for (first, last) in
        [(first.rnx, last.rnx), (first.trustworthiness, last.trustworthiness), (first.continuity, last.continuity)]
    {
        assert_eq!(first.len(), last.len());
        assert!(first.iter().zip(&last).take(1000).all(|(a, b)| (a - b).abs() < 0.08));
    }
}

#[test]
fn the_order_of_work_changes_no_bit() {
    let (analysis, projection) = clusters(2500, 211, -3.0);
    let pass = Pass::Nerv { perplexity: 30.0 };
    let [_, scheduled] = first_and_last(&analysis, &projection, pass.clone());
    assert!(scheduled.recorded == exact(&analysis, &projection, pass).recorded);
}

#[test]
fn the_sketch_of_cca_is_near_the_exact_value_at_any_radius() {
    let (analysis, projection) = clusters(3000, 3000, 1.0);
    let sketch = PairSketch::new(analysis.data(), &projection, &Progress::new()).unwrap();
    for (kernel, radius) in [(CcaKernel::Exponential, 0.3), (CcaKernel::Exponential, 5.0), (CcaKernel::Step, 2.0)] {
        let read = |records: &Records| Measure::known("cca").read(records, LAMBDA).unwrap().given;
        let rough = read(&sketch.cca(kernel, radius));
        let truth = read(&exact(&analysis, &projection, Pass::Cca { radius, kernel }));
        assert!((rough.value / truth.value - 1.0).abs() < 0.05);
        assert_eq!([rough.accuracy, truth.accuracy], [Accuracy::Approximate, Accuracy::Exact]);
    }
}

#[test]
fn a_preview_shows_ever_more_points_and_changes_no_total() {
    let (analysis, projection) = clusters(4200, 211, -3.0);
    let request = &Request { projection, pass: Pass::Nerv { perplexity: 30.0 } };
    let readings = |wants_preview: bool| {
        let readings = Mutex::new(Vec::new());
        let deliver = |recordings: Vec<(usize, Recording)>| {
            readings.lock().unwrap().push(Measure::known("nerv").read(&recordings[0].1.records, LAMBDA).unwrap().given);
        };
        let preview = wants_preview.then_some(&deliver as _);
        compute_quickly(&analysis, &[Task { id: 0, request, so_far: None }], &deliver, preview, &Progress::new())
            .unwrap();
        readings.into_inner().unwrap()
    };
    let [first, checked, sixteenth, quarter, all] = readings(true).try_into().unwrap();
    assert!(readings(false).iter().map(|reading| reading.interval).eq([checked.interval, all.interval]));
    assert!(readings(false)[1] == all);

    let costs = |reading: &Reading| reading.part("recall").unwrap().points.clone().unwrap();
    let shown = [&first, &checked, &sixteenth, &quarter].map(|reading| reading.points_so_far().unwrap());
    assert_eq!(shown, [96, 384, 288, 1056]);
    for glimpse in [sixteenth, quarter] {
        assert_eq!((glimpse.value, glimpse.interval), (checked.value, checked.interval));
        let [early, exact, last] = [&glimpse, &checked, &all].map(costs);
        let is_checked = |point: &usize| exact[*point].is_finite();
        assert!((0..4200).filter(is_checked).all(|point| early[point] == exact[point]));
        // The other costs are the final ones, but for the one factor that corrects their total. Only the costliest are
        // scored again.
        let rough = (0..4200).filter(|point| !is_checked(point) && early[*point] > 0.0);
        let mut factors: Vec<f64> = rough.map(|point| last[point] / early[point]).collect();
        let usual = crate::sampling::quantile(&mut factors, 0.5);
        let unchanged = factors.iter().filter(|&factor| (factor / usual - 1.0).abs() < 1e-9).count();
        assert!(unchanged > 200 && unchanged > factors.len() * 85 / 100);
    }
}

#[test]
fn the_neighbours_that_a_sweep_also_finds_change_no_bit_of_nerv() {
    let (analysis, projection) = clusters(2500, 211, -3.0);
    let scorer = Scorer::new(analysis.data()).parameters(Parameters { k: Some(90), ..Parameters::default() });
    let together = scorer.score_all(&[&projection], &["nerv", "qnx"].map(Measure::known)).unwrap();
    assert!(together[0][0] == scorer.score(&projection, "nerv").unwrap());
}
