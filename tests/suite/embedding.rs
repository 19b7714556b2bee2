use std::sync::Arc;

use clap::ValueEnum;
use tearline::ndarray::{Axis, s};
use tearline::{
    Data, Embedder, Embedding, Labels, Method, Metric, Parameters, Progress, Projection, Scaling, Scorer, Start,
};

use crate::naive::distances;
use crate::support::*;

fn embedder(method: Method, start: Start) -> Option<Embedder> {
    Some(Embedder {
        parameters: Parameters { objective: method.objective()?, ..Parameters::default() },
        start,
        ..Embedder::default()
    })
}

fn drawn(embedding: &Embedding) -> Projection {
    Projection::new("layout", embedding.layout.view()).unwrap()
}

#[test]
fn every_method_separates_raw_clusters_from_every_start_and_reports_its_own_cost() {
    let labels = Labels::new("class", (0..90).map(|point| (point % 3).to_string()));
    for (unit, start) in [(1e4, Start::Pca), (1e-4, Start::ScaledPca), (1.0, Start::Random)] {
        let mut values = blobs(90, 12, 1).0 * unit;
        let first = values.row(0).to_owned();
        values.row_mut(3).assign(&first);
        let data = Data::new(values).unwrap();
        for (method, embedder) in
            Method::value_variants().iter().filter_map(|&method| Some((method, embedder(method, start.clone())?)))
        {
            let embedding = embedder.run(&data, &Progress::new()).unwrap();
            let scorer = Scorer::new(&data).labels(&labels).parameters(Parameters {
                cca_lambda: embedding.cca_radius,
                k: Some(5),
                ..embedder.parameters
            });
            let value = |id| scorer.score(&drawn(&embedding), id).unwrap().unwrap().given.value;
            assert_close(embedding.cost, value("objective"), 1e-6, method.title());
            assert!(value("neighborhood-hit") > 0.95 && value("trustworthiness") > 0.85, "{method:?} from {start:?}");
            assert_eq!(
                embedding.fitted_kernel.is_some_and(|kernel| kernel.cost < embedding.cost),
                matches!(method, Method::Itsne | Method::Dhssne)
            );
        }
    }
}

#[test]
fn a_seed_gives_one_layout_on_any_number_of_threads() {
    let data = Data::new(blobs(150, 5, 2).0).unwrap();
    for method in [Method::Tsne, Method::Jse, Method::Sammon] {
        let layout = |seed, threads| {
            on_threads(threads, || {
                Embedder { seed, ..embedder(method, Start::Random).unwrap() }
                    .run(&data, &Progress::new())
                    .unwrap()
                    .layout
            })
        };
        assert_eq!(layout(7, 1), layout(7, 4));
        assert_ne!(layout(7, 1), layout(8, 1));
    }
}

#[test]
fn a_repair_brings_strays_home_and_moves_nothing_else() {
    let (data, mut layout) = blobs(120, 2, 3);
    let home = layout.row(5).to_owned();
    layout.row_mut(5).mapv_inplace(|value| value + 9.0);
    let (data, torn) = checked(&data, &layout);
    for method in [Method::Sammon, Method::Asne] {
        let repaired =
            Embedder { movable: Some(vec![5]), ..embedder(method, Start::Given(Arc::new(torn.clone()))).unwrap() }
                .run(&data, &Progress::new())
                .unwrap()
                .layout;
        let repaired = &repaired * (layout[[0, 0]] / repaired[[0, 0]]);
        assert!((&repaired.row(5) - &home).pow2().sum() < 1.0, "{method:?}");
        assert_all_close(
            repaired.slice(s![6.., ..]).flatten().as_slice().unwrap(),
            layout.slice(s![6.., ..]).as_slice().unwrap(),
            1e-9,
            "the rest",
        );
    }
}

#[test]
fn pca_recovers_a_plane_from_features_and_from_distances() {
    let plane = normal(80, 2, 4) * tearline::ndarray::array![5.0, 2.0];
    let (sin, cos) = 0.7f64.sin_cos();
    let tilted = Matrix::from_shape_fn((80, 200), |(point, feature)| {
        100.0 + [cos * plane[[point, 0]], sin * plane[[point, 0]], plane[[point, 1]], 0.0][feature.min(3)]
    });
    for data in
        [Data::new(tilted).unwrap(), Data::with_metric(distances(&plane), Metric::Precomputed, Scaling::None).unwrap()]
    {
        let scores = Projection::pca(&data, &Progress::new()).unwrap().to_array();
        assert_all_close(
            distances(&scores).as_slice().unwrap(),
            distances(&plane).as_slice().unwrap(),
            1e-8,
            "distances",
        );
        assert!(
            scores.column(0).dot(&scores.column(1)).abs() < 1e-6
                && scores.var_axis(Axis(0), 0.0)[0] > scores.var_axis(Axis(0), 0.0)[1]
        );
    }
}

#[test]
fn tiny_and_identical_data_gives_a_finite_layout_or_an_error() {
    for values in [normal(2, 1, 1), normal(3, 4, 1), normal(5, 4, 1), Matrix::ones((20, 3))] {
        let data = Data::new(values).unwrap();
        assert!(Projection::pca(&data, &Progress::new()).is_ok());
        for embedder in Method::value_variants().iter().filter_map(|&method| embedder(method, Start::Pca)) {
            let is_sound = embedder.run(&data, &Progress::new()).map_or_else(
                |error| matches!(error, tearline::Error::Input(_)),
                |done| done.layout.iter().all(|value| value.is_finite()) && done.cost.is_finite(),
            );
            assert!(is_sound, "{:?} on {} points", embedder.parameters.objective, data.points());
        }
    }
}

#[test]
fn too_many_points_are_refused_at_once() {
    let data = Data::new(Matrix::zeros((tearline::MAX_EMBEDDED_POINTS + 1, 1))).unwrap();
    assert!(Embedder::default().run(&data, &Progress::new()).unwrap_err().to_string().contains("50,000"));
}
