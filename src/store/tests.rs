use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::*;
use crate::data::{Data, Labels, Metric, Projection, Scaling};
use crate::error::Error;
use crate::measure::tests::clusters;
use crate::measure::{Measure, Onlooker, Pace, Parameters, Setting};
use crate::progress::Progress;

/// Cancels the work at its first report.
struct Impatient {
    progress: Progress,
    reports: AtomicUsize,
}

impl Onlooker for Impatient {
    fn notify(&self) {
        self.reports.fetch_add(1, Relaxed);
        self.progress.cancel();
    }

    fn has_retired(&self, _: usize) -> bool {
        false
    }
}

fn plan_of(projection: &Arc<Projection>, ids: &[&str], labels: Option<Arc<Labels>>) -> Plan {
    let parameters = Parameters { cca_lambda: Some(2.0), ..Parameters::default() };
    let setting = Setting::new(projection.points(), parameters, labels).unwrap();
    let mut plan = Plan::default();
    for id in ids {
        plan.add_score(projection, Measure::known(id), &setting).unwrap().unwrap();
    }
    plan
}

/// Runs one batch of rows and cancels. A deadline makes even a small sweep go in batches.
fn run_one_batch(analysis: &Analysis, plan: &Plan) {
    let onlooker = Impatient { progress: Progress::new(), reports: AtomicUsize::new(0) };
    let pace = Pace { deadline: Some(Instant::now() + Duration::from_secs(3600)), onlooker: Some(&onlooker) };
    assert!(matches!(analysis.run(&plan.steps, pace, &onlooker.progress), Ok(_) | Err(Error::Cancelled)));
    assert!(onlooker.reports.load(Relaxed) > 0);
}

fn rows_known(analysis: &Analysis, plan: &Plan) -> Vec<usize> {
    let rows = |step: &Step| analysis.result(&step.request).map_or(0, |result| result.records().slots());
    plan.steps.iter().map(rows).collect()
}

#[test]
fn a_cancelled_sweep_goes_on_from_its_last_rows_and_ends_with_the_same_bits() {
    let (analysis, projection) = clusters(10_000, 211, -3.0);
    let labels = Arc::new(Labels::new("class", (0..10_000).map(|point| (point % 10).to_string())));
    for ids in [&["sammon", "cca", "nerv", "misplacement", "stress"][..], &["silhouette"]] {
        let plan = plan_of(&projection, ids, Some(labels.clone()));
        run_one_batch(&analysis, &plan);
        assert_eq!(rows_known(&analysis, &plan), vec![96; ids.len()]);
        run_one_batch(&analysis, &plan);
        assert_eq!(rows_known(&analysis, &plan), vec![192; ids.len()]);

        let finish = |analysis: &Analysis| analysis.run(&plan.steps, Pace::default(), &Progress::new()).unwrap();
        for ((resumed, whole), id) in
            finish(&analysis).into_iter().zip(finish(&Analysis::new(analysis.data()))).zip(ids)
        {
            let [resumed, whole] = [resumed, whole].map(|result| result.unwrap().outcome(Measure::known(id), 0.5));
            assert!(resumed.is_ok() && resumed == whole, "{id}");
        }
    }
}

#[test]
fn passes_that_stopped_at_different_rows_each_end_right() {
    let (analysis, projection) = clusters(900, 101, -3.0);
    run_one_batch(&analysis, &plan_of(&projection, &["rnx-auc"], None));
    run_one_batch(&analysis, &plan_of(&projection, &["triplet-accuracy", "nerv"], None));
    let measures = ["nerv", "rnx-auc", "continuity", "triplet-accuracy"].map(Measure::known);
    let [resumed, whole] = [Scorer::of(&analysis), Scorer::new(analysis.data())];
    assert!(resumed.score_all(&[&projection], &measures) == whole.score_all(&[&projection], &measures));
    assert!(resumed.curves(&projection) == whole.curves(&projection));
}

#[test]
fn passes_that_have_barely_begun_apart_go_on_in_one_sweep() {
    let (analysis, projection) = clusters(20_000, 211, -3.0);
    let both = plan_of(&projection, &["sammon", "stress"], None);
    run_one_batch(&analysis, &plan_of(&projection, &["sammon"], None));
    assert_eq!(analysis.divided(both.steps.clone()).len(), 1);
    run_one_batch(&analysis, &plan_of(&projection, &["sammon"], None));
    assert_eq!(analysis.divided(both.steps).len(), 2);
}

#[test]
fn results_are_found_again_by_the_contents_of_the_data_and_the_projection() {
    let store = Arc::new(Store::default());
    let (analysis, projection) = clusters(300, 101, -3.0);
    let under = |metric| {
        let data = Data::with_metric(analysis.data().values().to_owned(), metric, Scaling::None).unwrap();
        Analysis::in_store(store.clone(), &data)
    };
    let plan = plan_of(&projection, &["continuity"], None);
    under(Metric::Euclidean).run(&plan.steps, Pace::default(), &Progress::new()).unwrap();

    let renamed = Arc::new(Projection::new("another name", projection.to_array().view()).unwrap());
    assert_eq!(rows_known(&under(Metric::Euclidean), &plan_of(&renamed, &["qnx"], None)), [300]);
    assert!(under(Metric::Euclidean).has_data_graph());
    assert_eq!(rows_known(&under(Metric::Cosine), &plan), [0]);
    assert!(!under(Metric::Cosine).has_data_graph());
}

#[test]
fn findings_are_the_same_whichever_way_the_graph_was_found() {
    let (analysis, projection) = clusters(1500, 101, -3.0);
    let other = projection.shuffled("shuffled").unwrap();
    Scorer::of(&analysis).score(&other, "qnx").unwrap().unwrap();
    let after_scoring = analysis.findings(&projection, crate::estimate::Effort::Exact, &Progress::new()).unwrap();
    assert!(!after_scoring.findings.is_empty());
    assert_eq!(after_scoring.findings, find(analysis.data(), &projection, &Progress::new()).unwrap());
}

#[test]
fn past_the_budget_the_least_recently_used_results_go_unless_they_are_held() {
    let (analysis, projection) = clusters(200, 101, -3.0);
    // Each small result is charged 2 MiB.
    let analysis = Analysis::in_store(Arc::new(Store::with_budget(4 << 20)), analysis.data());
    let run = |id: &str| analysis.run(&plan_of(&projection, &[id], None).steps, Pace::default(), &Progress::new());
    let is_known = |id: &str| rows_known(&analysis, &plan_of(&projection, &[id], None)) == [200];

    let held = run("sammon").unwrap();
    for id in ["cca", "stress", "cca", "nerv", "qnx"] {
        run(id).unwrap();
    }
    assert_eq!(["sammon", "cca", "stress", "nerv", "qnx"].map(is_known), [true, true, false, true, true]);
    assert_eq!(held.len(), 1);
}
