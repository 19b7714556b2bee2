use ndarray::Array2;

use super::Graph;
use crate::data::{Data, Metric, Scaling};
use crate::error::Error;
use crate::estimate::Accuracy;
use crate::load::{Dataset, File, Options, Purpose};
use crate::pairs::Distances;
use crate::progress::Progress;

/// Just past the size that is swept.
const POINTS: usize = 4200;

fn normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// Clusters that take turns by row, with their centres `apart` times as spread as their points.
fn clusters(dimensions: usize, count: usize, apart: f64) -> Array2<f64> {
    let mut random = fastrand::Rng::with_seed(dimensions as u64);
    let centres = Array2::from_shape_fn((count, dimensions), |_| apart * normal(&mut random));
    Array2::from_shape_fn((POINTS, dimensions), |(point, axis)| centres[[point % count, axis]] + normal(&mut random))
}

fn approximate(data: &Data, k: usize) -> Graph {
    Graph::approximate(&Distances::new(data), k, &Progress::new()).unwrap()
}

/// Checks the form of some rows, and returns their recall by sorting all distances.
fn naive_recall(data: &Data, graph: &Graph) -> f64 {
    let mut found = Vec::new();
    for point in (0..data.points()).step_by(37) {
        let distance = |other: usize| data.squared_distance(point, other).sqrt();
        let mut sorted: Vec<f64> = (0..data.points()).filter(|&other| other != point).map(distance).collect();
        let bound = *sorted.select_nth_unstable_by(graph.k() - 1, f64::total_cmp).1;
        let neighbours = graph.neighbours(point);
        assert!(graph.distances(point).is_sorted(), "point {point}");
        for (rank, (&other, listed)) in neighbours.iter().zip(graph.distances(point)).enumerate() {
            assert!(other as usize != point && !neighbours[..rank].contains(&other), "point {point}: {neighbours:?}");
            assert!((listed - distance(other as usize)).abs() <= 1e-6 * listed, "{point} to {other}");
            found.push(distance(other as usize) <= bound * (1.0 + 1e-9));
        }
    }
    found.iter().filter(|&&is_true| is_true).count() as f64 / found.len() as f64
}

#[track_caller]
fn assert_good(data: &Data, k: usize) {
    let graph = approximate(data, k);
    let recall = naive_recall(data, &graph);
    let reported = graph.recall().expect("it needed no sweep");
    assert!(
        recall >= 0.94 && (reported - recall).abs() < 0.03,
        "{:?}: {recall}, reported as {reported}",
        data.metric()
    );
}

#[test]
fn the_recall_is_high_and_truly_reported_under_every_metric() {
    let values = clusters(21, 12, 1.5).mapv(|value| value.max(0.0) as f32);
    for metric in Metric::ALL.into_iter().filter(|&metric| metric != Metric::Precomputed) {
        assert_good(&Data::with_metric(values.clone(), metric, Scaling::None).unwrap(), 15);
    }
    assert_good(&Data::new(values.clone()).unwrap(), 1);
    assert_good(&Data::new(values).unwrap(), 100);
}

#[test]
fn a_diffuse_cloud_too_wide_to_search_in_full_is_refined_alike_on_any_threads() {
    let mut random = fastrand::Rng::with_seed(1);
    let mixing = Array2::from_shape_fn((24, 700), |_| normal(&mut random));
    let data = Data::new(clusters(24, 1, 0.0).dot(&mixing)).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| approximate(&data, 10))
    });
    assert!(one == three);
    let recall = naive_recall(&data, &one);
    assert!((0.94..1.0).contains(&recall), "{recall}");
}

#[test]
fn extreme_units_far_clusters_and_outliers_lose_no_neighbours() {
    for unit in [1e-50, 1e50] {
        assert_good(&Data::new(clusters(5, 4, 3.0) * unit).unwrap(), 10);
    }
    assert_good(&Data::new(clusters(5, 4, 1e5)).unwrap(), 10);
    assert_good(&Data::new(clusters(1, 1, 0.0)).unwrap(), 10);
    let mut values = clusters(5, 4, 3.0);
    values.row_mut(1).fill(1e40);
    assert_good(&Data::new(values).unwrap(), 10);
    // Float32 cannot tell the points of these clusters apart.
    let data = Data::new(clusters(5, 4, 1e12)).unwrap();
    assert!(naive_recall(&data, &approximate(&data, 10)) >= 0.94);
}

#[test]
fn data_that_is_coded_in_bytes_loses_no_neighbours_in_tight_clumps_or_far_clusters() {
    for (count, apart) in [(1, 0.0), (120, 1000.0), (4, 300.0)] {
        assert_good(&Data::new(clusters(26, count, apart)).unwrap(), 10);
    }
}

#[test]
fn copies_are_each_others_first_neighbours() {
    let values = clusters(6, 3, 3.0);
    for distinct in [1, 7, 45, 3000] {
        // The first few rows have hundreds of copies, and the rest next to none.
        let original = |point: usize| if point.is_multiple_of(2) { point % 5 % distinct } else { point % distinct };
        let data =
            Data::new(Array2::from_shape_fn(values.dim(), |(point, axis)| values[[original(point), axis]])).unwrap();
        assert!(naive_recall(&data, &approximate(&data, 20)) > 0.99, "{distinct} distinct points");
    }
}

#[test]
fn a_nearly_exact_graph_of_few_dimensions_is_the_exact_one_and_can_be_cut_down() {
    let distances = Distances::new(&Data::new(clusters(8, 5, 2.0)).unwrap());
    let exact = Graph::of_data(&distances, 7, &Progress::new()).unwrap();
    let cut = Graph::nearly_exact(&distances, 20, &Progress::new()).unwrap().truncated(7);
    assert_eq!([exact.accuracy(), cut.accuracy()], [Accuracy::Exact, Accuracy::Approximate]);
    for (exact, cut) in exact.rows().zip(cut.rows()) {
        assert_eq!(exact.neighbours, cut.neighbours);
        assert!((cut.radius / exact.radius - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_search_can_be_cancelled() {
    let progress = Progress::new();
    progress.cancel();
    let distances = Distances::new(&Data::new(clusters(3, 2, 2.0)).unwrap());
    std::assert_matches!(Graph::approximate(&distances, 5, &progress), Err(Error::Cancelled));
}

/// `benches/graph.py` names the file, and reads the line.
#[test]
#[ignore = "a benchmark: see benches/run.sh"]
fn timing() {
    let path = std::env::var_os("TEARLINE_TIMED_FILES").expect("TEARLINE_TIMED_FILES names the data");
    let dataset = Dataset::open(&[File::new(path, Purpose::Data)], Options::default(), &Progress::new()).unwrap();
    let start = std::time::Instant::now();
    let graph = approximate(&dataset.data, 20);
    let seconds = start.elapsed().as_secs_f64();
    assert!(graph.recall() >= Some(0.95));
    let lists: Vec<&[u32]> =
        (0..graph.points()).step_by(graph.points() / 500).map(|point| graph.neighbours(point)).collect();
    println!("timed {}", serde_json::json!({"seconds": seconds, "recall": graph.recall(), "lists": lists}));
}
