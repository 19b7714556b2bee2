//! Pieces, islands and verdicts, on data whose pieces are known.

use std::f64::consts::TAU;
use std::ops::Range;
use std::process::{Command, Output};

use serde_json::Value;
use tearline::ndarray::{Axis, s};
use tearline::{Comparison, Data, Examiner, Metric, Progress, Reason, Scaling, Standing, Verdict};

use crate::support::*;

/// Gaussians of these sizes, one after another, with every pair of them so many standard deviations apart.
fn gaussians(sizes: &[usize], dimensions: usize, apart: f64, seed: u64) -> Matrix {
    let mut data = normal(sizes.iter().sum(), dimensions, seed);
    let mut start = 0;
    for (feature, size) in sizes.iter().enumerate() {
        data.slice_mut(s![start..start + size, feature]).map_inplace(|value| *value += apart / 2f64.sqrt());
        start += size;
    }
    data
}

/// A noisy arc through these parts of a circle of radius 10, in order along it.
fn arc(turns: impl Iterator<Item = f64>, seed: u64) -> Matrix {
    let mut turns: Vec<f64> = turns.collect();
    turns.sort_by(f64::total_cmp);
    let mut data = normal(turns.len(), 6, seed) * 0.3;
    for (mut row, turn) in data.rows_mut().into_iter().zip(turns) {
        row[0] += 10.0 * (turn * TAU).cos();
        row[1] += 10.0 * (turn * TAU).sin();
    }
    data
}

fn pieces_of(data: &Data) -> Vec<Vec<u32>> {
    Examiner::new(data).pieces(&Progress::new()).unwrap().members().to_vec()
}

fn compared(data: &Matrix, first: impl IntoIterator<Item = u32>, second: impl IntoIterator<Item = u32>) -> Comparison {
    let pieces = Examiner::new(&Data::new(data.clone()).unwrap()).pieces(&Progress::new()).unwrap();
    pieces.compare([&Vec::from_iter(first), &Vec::from_iter(second)], &Progress::new()).unwrap()
}

#[track_caller]
fn assert_pieces(pieces: &[Vec<u32>], expected: &[Range<u32>]) {
    assert_eq!(pieces.len(), expected.len(), "{:?}", pieces.iter().map(Vec::len).collect::<Vec<_>>());
    for (piece, expected) in pieces.iter().zip(expected) {
        let right = piece.iter().filter(|point| expected.contains(point)).count();
        assert!(100 * right >= 95 * piece.len().max(expected.len()), "{right} of {expected:?}");
    }
}

#[test]
fn gaussians_are_pieces_and_separate_in_any_number_of_dimensions() {
    for (dimensions, apart) in [(3, 6.0), (20, 6.0), (100, 6.5), (400, 8.0)] {
        let data = gaussians(&[300, 200, 120], dimensions, apart, dimensions as u64);
        assert_pieces(&pieces_of(&Data::new(data.clone()).unwrap()), &[0..300, 300..500, 500..620]);
        let comparison = compared(&data, 300..500, 500..620);
        assert_eq!(comparison.verdict, Verdict::Separate, "{dimensions} dimensions");
        assert_close(comparison.distance.unwrap(), apart, 0.15, "the distance");
        assert!(comparison.valley.unwrap().depth() > 0.7);
    }
}

#[test]
fn the_halves_of_one_cloud_are_continuous_however_they_are_cut() {
    for (seed, (points, dimensions)) in (0..).zip([(600, 2), (600, 10), (200, 120), (200, 400)]) {
        let data = normal(points, dimensions, seed);
        assert_eq!(pieces_of(&Data::new(data.clone()).unwrap()).len(), 1);
        let (low, high): (Vec<u32>, Vec<u32>) = (0..points as u32).partition(|&point| data[[point as usize, 0]] < 0.0);
        assert_eq!(compared(&data, low, high).verdict, Verdict::Continuous, "{dimensions} dimensions");
        let at_random = compared(&data, 0..100, 100..200);
        assert_eq!(at_random.reason, Reason::Overlap);
        assert!(at_random.distance.unwrap() < 0.6, "the direction was fitted to the points that it projects");
    }
}

#[test]
fn the_ends_of_an_arc_are_joined_until_it_is_broken() {
    let turns = uniform(900, 1, 3) * 0.85;
    let whole = arc(turns.iter().copied(), 4);
    assert_eq!(compared(&whole, 0..150, 750..900).reason, Reason::ThroughOthers);
    assert_eq!(compared(&whole, 0..450, 450..900).reason, Reason::Level);

    let broken = arc(turns.iter().map(|&turn| if turn < 0.4 { turn } else { turn + 0.06 }), 4);
    assert_eq!(compared(&broken, 0..150, 750..900).verdict, Verdict::Separate);
}

#[test]
fn one_level_place_does_not_outvote_a_long_valley() {
    // Two strips with a thinly filled lane between them. At first the lane is full at one end, and then all along.
    let strips = |bridged: f64| {
        let mut random = fastrand::Rng::with_seed(8);
        let mut places: Vec<[f64; 2]> = (0..24_000).map(|_| [40.0 * random.f64(), 6.0 * random.f64() - 3.0]).collect();
        places.retain(|&[along, across]| across.abs() > 0.35 || along < bridged || random.f64() < 0.08);
        let side =
            |sign: f64| Vec::from_iter((0..places.len() as u32).filter(|&at| places[at as usize][1] * sign > 0.0));
        compared(&Matrix::from(places.clone()), side(-1.0), side(1.0))
    };
    let bridged = strips(1.5);
    assert_eq!((bridged.verdict, bridged.reason), (Verdict::Unclear, Reason::NarrowBridge));
    assert!(bridged.valley.unwrap().depth() > 0.7);
    assert_eq!(strips(40.0).reason, Reason::Level);
}

#[test]
fn a_diffuse_cloud_is_one_piece_and_a_cluster_beside_it_another() {
    let data = gaussians(&[5000, 200], 40, 9.0, 4);
    assert_pieces(&pieces_of(&Data::new(data).unwrap()), &[0..5000, 5000..5200]);
}

#[test]
fn a_few_points_give_no_verdict_unless_they_are_far() {
    let data = gaussians(&[300, 12], 5, 40.0, 1);
    assert_eq!(compared(&data, 0..5, 5..300).reason, Reason::FewPoints);
    assert_eq!(compared(&data, 0..300, 0..300).verdict, Verdict::Unclear);
    assert_eq!(compared(&data, 0..0, 0..300).verdict, Verdict::Unclear);
    assert_eq!(compared(&data, 300..312, 0..300).verdict, Verdict::Separate);
    assert_eq!(compared(&gaussians(&[12, 12], 5, 4.0, 2), 0..12, 12..24).verdict, Verdict::Unclear);
}

#[test]
fn the_links_and_the_histogram_count_the_points() {
    let data = gaussians(&[150, 100], 4, 5.0, 7);
    let comparison = compared(&data, 0..150, 150..250);
    let mut crossing = [0, 0];
    for point in 0..250 {
        let squares = (&data - &data.row(point)).pow2().sum_axis(Axis(1));
        let mut nearest: Vec<usize> = (0..250).collect();
        nearest.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
        crossing[point / 150] += nearest[1..=20].iter().filter(|&&other| other / 150 != point / 150).count();
    }
    assert_eq!(comparison.reach.map(|reach| (reach.crossing, reach.links)), [(crossing[0], 3000), (crossing[1], 2000)]);
    let histogram = comparison.histogram.unwrap();
    let middle = |counts: &Vec<usize>| {
        let sum: usize = counts.iter().enumerate().map(|(bin, count)| bin * count).sum();
        histogram.start + histogram.width * (0.5 + sum as f64 / counts.iter().sum::<usize>() as f64)
    };
    let [first, second] = histogram.groups.each_ref().map(middle);
    assert_close(second - first, 5.0, 0.1, "the distance between the peaks");
    assert!(comparison.valley.unwrap().span.iter().all(|end| (first..second).contains(end)));
}

#[test]
fn pieces_are_the_same_under_any_metric_and_from_distances_alone() {
    let expected = [0..200, 200..350];
    let features = gaussians(&[200, 150], 12, 12.0, 5);
    for metric in [Metric::Cosine, Metric::Correlation, Metric::Manhattan] {
        assert_pieces(&pieces_of(&Data::with_metric(features.clone(), metric, Scaling::None).unwrap()), &expected);
    }
    let mut present = uniform(350, 80, 6);
    for ((point, feature), value) in present.indexed_iter_mut() {
        *value = f64::from(*value < if (point < 200) == (feature < 40) { 0.5 } else { 0.1 });
    }
    assert_pieces(&pieces_of(&Data::with_metric(present, Metric::Jaccard, Scaling::None).unwrap()), &expected);

    let near = gaussians(&[200, 150], 12, 6.5, 5);
    let curve = arc(uniform(350, 1, 1).into_iter().map(|turn| 0.8 * turn), 2);
    for (features, expected) in [(near, &expected[..]), (curve, std::slice::from_ref(&(0..350)))] {
        let distance = |(a, b): (usize, usize)| (&features.row(a) - &features.row(b)).pow2().sum().sqrt();
        let distances = Matrix::from_shape_fn((350, 350), distance);
        assert_pieces(&pieces_of(&Data::with_metric(distances, Metric::Precomputed, Scaling::None).unwrap()), expected);
    }
}

#[test]
fn row_order_duplicates_and_threads_change_no_piece() {
    for seed in 0..3 {
        let data = gaussians(&[200, 150, 100], 15, 6.0, seed);
        let expected = on_threads(1, || pieces_of(&Data::new(data.clone()).unwrap()));
        let mut rows: Vec<usize> = (0..450).collect();
        rows.extend((0..10).collect::<Vec<usize>>().repeat(15 * seed as usize));
        fastrand::Rng::with_seed(seed).shuffle(&mut rows);
        let mut pieces = on_threads(3, || pieces_of(&Data::new(data.select(Axis(0), &rows)).unwrap()));
        for piece in &mut pieces {
            *piece = piece.iter().map(|&point| rows[point as usize] as u32).collect();
            piece.sort_unstable();
            piece.dedup();
        }
        assert_eq!(pieces, expected);
    }
}

#[test]
fn a_grid_is_one_piece() {
    for (dimensions, side) in [(1, 400usize), (2, 30), (3, 10), (5, 4)] {
        let shape = (side.pow(dimensions), dimensions as usize);
        let grid = Matrix::from_shape_fn(shape, |(point, axis)| (point / side.pow(axis as u32) % side) as f64);
        assert_eq!(pieces_of(&Data::new(grid).unwrap()).len(), 1, "{dimensions} dimensions");
    }
}

/// Four clusters. The first is drawn in two places, the second alone, and the last two on top of each other.
fn misdrawn() -> (Matrix, Matrix) {
    let data = gaussians(&[400, 250, 150, 120], 8, 14.0, 9);
    let mut layout = data.slice(s![.., 6..]).to_owned();
    for (point, mut place) in layout.rows_mut().into_iter().enumerate() {
        place[0] += match point {
            0..400 if place[0] < 0.3 => -20.0,
            0..400 => 0.0,
            400..650 => 20.0,
            _ => 40.0,
        };
    }
    (data, layout)
}

#[test]
fn each_island_is_its_own_piece_or_shares_one_or_hides_several() {
    let (data, layout) = misdrawn();
    let (data, projection) = checked(&data, &layout);
    let islands = Examiner::new(&data).islands(&projection, &Progress::new()).unwrap();
    let standing = |point: usize| islands.islands()[islands.island_of(point).unwrap()].standing;
    assert_eq!([0, 400, 650].map(standing), [Standing::SharedPiece, Standing::OwnPiece, Standing::SeveralPieces]);
    assert_eq!(
        islands.summary(),
        "The plot has 4 islands, and 4 pieces were found in the data. Of the 4 islands, 1 is a piece of its own, \
         2 belong with other islands and 1 hides several pieces."
    );
    let [join] = islands.joins() else { panic!("{:?}", islands.joins()) };
    assert!(join.ends.iter().all(|&end| end < 400) && join.links > 100);
    assert_eq!(join.ends.map(|end| islands.island_of(end as usize).unwrap()), join.islands);
}

#[test]
fn islands_are_joined_only_where_their_comparison_agrees() {
    let mut joins = 0;
    for seed in 0..12 {
        // Groups of all sizes at marginal distances, each drawn as an island, and the first as two.
        let sizes = [300, 120, 60, 35, 13];
        let data = gaussians(&sizes, 5 + 10 * seed as usize, 4.0 + 0.3 * seed as f64, seed);
        let mut layout = uniform(data.nrows(), 2, seed);
        let groups = sizes.iter().enumerate().flat_map(|(group, &size)| std::iter::repeat_n(group, size));
        for (point, group) in groups.enumerate() {
            layout[[point, 0]] += if group == 0 && data[[point, 4]] < 0.0 { -9.0 } else { 9.0 * group as f64 };
        }
        let (data, projection) = checked(&data, &layout);
        let islands = Examiner::new(&data).islands(&projection, &Progress::new()).unwrap();
        for join in islands.joins() {
            let [first, second] = islands.sides_of(join);
            let comparison = islands.pieces().compare([&first, &second], &Progress::new()).unwrap();
            assert_eq!(comparison.verdict, Verdict::Continuous, "seed {seed}, {join:?}");
            joins += 1;
        }
        for (index, island) in islands.islands().iter().enumerate() {
            let is_joined = islands.joins().iter().any(|join| join.islands.contains(&index));
            assert!(
                island.standing == Standing::SeveralPieces || is_joined == (island.standing == Standing::SharedPiece)
            );
        }
    }
    assert!(joins >= 12);
}

#[test]
fn degenerate_input_is_no_fault() {
    for points in [2, 3, 9, 50] {
        let (data, layout) = blobs(points, 3, 1);
        for (data, layout) in [(&data * 0.0, layout.clone()), (data.clone(), &layout * 0.0), (data, layout)] {
            let (data, projection) = checked(&data, &layout);
            let islands = Examiner::new(&data).islands(&projection, &Progress::new()).unwrap();
            assert!(islands.pieces().members().len() <= 3);
            let compare = |other: u32| islands.pieces().compare([&[0], &[other]], &Progress::new());
            assert_eq!(compare(1).unwrap().verdict, Verdict::Unclear);
            assert!(compare(points as u32).is_err());
        }
    }
}

/// The program, in a folder with data.csv and map.csv.
pub struct Program(tempfile::TempDir);

impl Program {
    pub fn new(data: &Matrix, layout: &Matrix, class: impl Fn(usize) -> &'static str) -> Self {
        let mut table: String = (0..data.ncols()).map(|feature| format!("f{feature},")).collect();
        table += "label\n";
        let mut map = String::from("x,y\n");
        for point in 0..data.nrows() {
            table.extend(data.row(point).iter().map(|value| format!("{value},")));
            table += &format!("{}\n", class(point));
            map += &format!("{},{}\n", layout[[point, 0]], layout[[point, 1]]);
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("data.csv"), table).unwrap();
        std::fs::write(folder.path().join("map.csv"), map).unwrap();
        Self(folder)
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tearline"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap()
    }

    pub fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }
}

#[test]
fn the_commands_print_islands_and_gaps() {
    let (data, layout) = misdrawn();
    let class = |point: usize| match point {
        0..400 if layout[[point, 0]] < -10.0 => "left",
        0..400 => "right",
        400..650 => "alone",
        _ => "rest",
    };
    let program = Program::new(&data, &layout, class);
    let report = program.json("islands data.csv map.csv");
    assert_eq!(report["pieces"][1], serde_json::json!((400..650).collect::<Vec<u32>>()));
    assert_eq!(report["standings"][0]["standing"], "several-pieces");
    let text = program.text("islands data.csv map.csv");
    assert!(text.contains("points (“alone”). It is a piece of its own (piece 2)."), "{text}");

    let report = program.json("gap data.csv --between left right");
    assert_eq!((&report["verdict"], &report["reason"]), (&"continuous".into(), &"level".into()));
    let text = program.text("gap data.csv map.csv --between left alone");
    assert!(text.starts_with("Separate: none of the ") && text.contains('█'), "{text}");
    for (arguments, cause) in [("left absent", "it has alone, left, rest"), ("left left", "two different classes")] {
        let output = program.run(&format!("gap data.csv --between {arguments}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{message}");
    }
}
