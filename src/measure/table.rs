//! Every measure, declared once. Pickers, legends, the command line and the contract test derive from this table.

use std::sync::Arc;

use super::definition::{Better, Chance, Measure, PerPoint, Planned, Question, UNBOUNDED};
use super::parameters::Setting;
use super::pass::Pass;
use super::score::Undefined;
use super::{
    class_centroids, class_ranks, classes, coranking, gap_index, monotone, neighbours, nerv, objective, order,
    steadiness, stress,
};
use crate::data::Labels;
use crate::error::{Error, Result, refuse};
use crate::objective::Objective;

impl Measure {
    /// The measure with this id, in any case.
    pub fn named(id: &str) -> Result<&'static Self> {
        let wanted = id.trim().to_lowercase().replace('_', "-");
        let ids = || MEASURES.iter().map(|measure| measure.id).collect::<Vec<_>>().join(", ");
        let found = MEASURES.iter().find(|measure| measure.id == wanted);
        found.ok_or_else(|| Error::Input(format!("there is no measure \"{id}\"; choose from {}", ids())))
    }

    /// A measure that the program itself names.
    pub(crate) fn known(id: &str) -> &'static Self {
        Self::named(id).expect("the id is in the table")
    }
}

fn cca_pass(setting: &Setting) -> Planned {
    let missing = || Error::parameter("cca-lambda", "is needed for CCA: it is a radius in the projection's own units");
    Ok(Ok(Pass::Cca {
        radius: setting.parameters.cca_lambda.ok_or_else(missing)?,
        kernel: setting.parameters.cca_kernel,
    }))
}

fn neighbours_pass(setting: &Setting) -> Planned {
    const MOST_LINKS: usize = 500_000_000;
    if setting.k * setting.points > MOST_LINKS {
        return Err(Error::parameter(
            "k",
            format!("can be at most {} for this many points", MOST_LINKS / setting.points),
        ));
    }
    Ok(Ok(Pass::Neighbours { k: setting.k }))
}

fn half_neighbours_pass(setting: &Setting) -> Planned {
    let k = setting.k;
    let half = setting.points / 2;
    if k > half {
        return Err(Error::parameter(
            "k",
            format!("can be at most {half}, half the points, for trustworthiness and continuity, not {k}"),
        ));
    }
    neighbours_pass(setting)
}

fn labels(setting: &Setting) -> Result<Arc<Labels>> {
    let Some(labels) = &setting.labels else { refuse!("class measures need labels, and none were given or found") };
    Ok(labels.clone())
}

fn votes_pass(setting: &Setting) -> Planned {
    Ok(Ok(Pass::Votes(labels(setting)?, setting.k)))
}

fn centroids_pass(setting: &Setting) -> Planned {
    Ok(Ok(Pass::Centroids(labels(setting)?)))
}

fn class_centroids_pass(setting: &Setting) -> Planned {
    Ok(Ok(Pass::ClassCentroids(labels(setting)?)))
}

fn class_neighbours_pass(setting: &Setting) -> Planned {
    let labels = labels(setting)?;
    Ok(half_neighbours_pass(setting)?.map(|_| Pass::ClassNeighbours { k: setting.k, labels }))
}

fn objective_pass(setting: &Setting) -> Planned {
    match setting.parameters.objective {
        Objective::Sammon => Ok(Ok(Pass::Sammon)),
        Objective::Cca => cca_pass(setting),
        Objective::Composed(recipe) => Ok(setting.composed(recipe).map(Pass::Objective)),
        Objective::Umap(_) => {
            Ok(Err(Undefined::new("UMAP has no cost to score; t-SNE is its nearest relative that does")))
        }
    }
}

const UNIT: [f64; 2] = [0.0, 1.0];
const SIGNED: [f64; 2] = [-1.0, 1.0];
const ZERO: Chance = Some(|_, _| 0.0);
const HALF: Chance = Some(|_, _| 0.5);

/// Every measure.
pub static MEASURES: &[Measure] = &[
    Measure {
        id: "sammon",
        name: "Sammon stress",
        short_name: "Sammon",
        about: "Punishes distances that are drawn too long or too short, and short true distances most. Forgives errors between far-apart points.",
        question: Question::Distances,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.2,
        per_point: PerPoint::Sum,
        has_scale: true,
        chance: None,
        pass: |_| Ok(Ok(Pass::Sammon)),
        read: stress::sammon,
    },
    Measure {
        id: "cca",
        name: "CCA stress",
        short_name: "CCA",
        about: "Punishes wrong distances between points that are drawn close together, so it finds folds. Forgives tears.",
        question: Question::Distances,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.1,
        per_point: PerPoint::Sum,
        has_scale: true,
        chance: None,
        pass: cca_pass,
        read: stress::cca,
    },
    Measure {
        id: "nerv",
        name: "NeRV cost",
        short_name: "NeRV",
        about: "Punishes true neighbours that are drawn apart (recall) and strangers that are drawn together (precision). Forgives what happens between distant groups.",
        question: Question::Neighbours,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: true,
        chance: None,
        pass: |setting| Ok(setting.perplexity().map(|perplexity| Pass::Nerv { perplexity })),
        read: nerv::read,
    },
    Measure {
        id: "trustworthiness",
        name: "Trustworthiness",
        short_name: "Trustworthiness",
        about: "Punishes drawn neighbours by how far they really are, in rank. Forgives tears.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.15,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: HALF,
        pass: half_neighbours_pass,
        read: neighbours::trustworthiness,
    },
    Measure {
        id: "continuity",
        name: "Continuity",
        short_name: "Continuity",
        about: "Punishes true neighbours by how far they are drawn, in rank. Forgives folds.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: HALF,
        pass: half_neighbours_pass,
        read: neighbours::continuity,
    },
    Measure {
        id: "misplacement",
        name: "Misplacement",
        short_name: "Misplacement",
        about: "Punishes missing and false neighbours by how many times too far they rank. It is 0 where the neighbours are right, and forgives changes of density.",
        question: Question::Neighbours,
        better: Better::Lower,
        range: UNIT,
        seed_spread: 0.03,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: neighbours_pass,
        read: neighbours::misplacement,
    },
    Measure {
        id: "mrre-false",
        name: "MRRE, false neighbours",
        short_name: "MRRE false",
        about: "Punishes rank errors among the drawn neighbours, the nearest most. Forgives tears.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.15,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: HALF,
        pass: neighbours_pass,
        read: neighbours::mrre_false,
    },
    Measure {
        id: "mrre-missing",
        name: "MRRE, missing neighbours",
        short_name: "MRRE missing",
        about: "Punishes rank errors among the true neighbours, the nearest most. Forgives folds.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: HALF,
        pass: neighbours_pass,
        read: neighbours::mrre_missing,
    },
    Measure {
        id: "qnx",
        name: "Neighbours kept (Q_NX)",
        short_name: "Q_NX",
        about: "The share of the k true neighbours that are among the k drawn ones. Forgives how far the others went.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.02,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: Some(|points, k| k as f64 / (points - 1) as f64),
        pass: neighbours_pass,
        read: neighbours::qnx,
    },
    Measure {
        id: "lcmc",
        name: "Neighbours kept over chance (LCMC)",
        short_name: "LCMC",
        about: "The share of neighbours kept, less what chance would keep. Forgives how far the others went.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.02,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: ZERO,
        pass: neighbours_pass,
        read: neighbours::lcmc,
    },
    Measure {
        id: "rnx",
        name: "Neighbours kept, rescaled (R_NX)",
        short_name: "R_NX",
        about: "The share of neighbours kept, rescaled so that chance is 0 and all is 1. Forgives how far the others went.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: [f64::NEG_INFINITY, 1.0],
        seed_spread: 0.02,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: ZERO,
        pass: neighbours_pass,
        read: neighbours::rnx,
    },
    Measure {
        id: "rnx-auc",
        name: "Area under R_NX",
        short_name: "R_NX area",
        about: "R_NX over every k, with small neighbourhoods weighing most. It needs no choice of k, and forgives errors of distance that keep the order.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: [f64::NEG_INFINITY, 1.0],
        seed_spread: 0.02,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: ZERO,
        pass: |_| Ok(Ok(Pass::Order)),
        read: order::rnx_area,
    },
    Measure {
        id: "q-local",
        name: "Q_local",
        short_name: "Q_local",
        about: "The mean share of neighbours kept, up to the neighbourhood size at which the plot most beats chance. That size differs between plots, so read it with Q_global.",
        question: Question::Neighbours,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.15,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::Coranking)),
        read: coranking::local,
    },
    Measure {
        id: "q-global",
        name: "Q_global",
        short_name: "Q_global",
        about: "The mean share of neighbours kept, over all sizes beyond the one at which the plot most beats chance. Forgives shuffled neighbours.",
        question: Question::Global,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::Coranking)),
        read: coranking::global,
    },
    Measure {
        id: "triplet-accuracy",
        name: "Triplet accuracy",
        short_name: "Triplets",
        about: "How often the nearer of two points is also drawn nearer. Punishes a wrong overall arrangement, and forgives shuffled neighbours.",
        question: Question::Global,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: HALF,
        pass: |_| Ok(Ok(Pass::Triplets)),
        read: order::triplet_accuracy,
    },
    Measure {
        id: "density-preservation",
        name: "Density preservation",
        short_name: "Density",
        about: "Whether crowded parts of the data are drawn crowded. Forgives who the neighbours are.",
        question: Question::Global,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.1,
        per_point: PerPoint::LogRatio,
        has_scale: false,
        chance: ZERO,
        pass: neighbours_pass,
        read: neighbours::density_preservation,
    },
    Measure {
        id: "stress",
        name: "Stress",
        short_name: "Stress",
        about: "Punishes every error of distance alike, so long distances dominate. Forgives shuffled neighbours.",
        question: Question::Distances,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.1,
        per_point: PerPoint::Share,
        has_scale: true,
        chance: None,
        pass: |_| Ok(Ok(Pass::Moments)),
        read: stress::stress,
    },
    Measure {
        id: "non-metric-stress",
        name: "Non-metric stress",
        short_name: "Non-metric stress",
        about: "Punishes distances that are drawn out of order. Forgives any stretching that keeps the order.",
        question: Question::Distances,
        better: Better::Lower,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::Share,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::Monotone)),
        read: monotone::non_metric_stress,
    },
    Measure {
        id: "pearson",
        name: "Pearson correlation of distances",
        short_name: "Pearson",
        about: "Whether drawn distances grow in a straight line with the true ones. Forgives shuffled neighbours.",
        question: Question::Global,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.15,
        per_point: PerPoint::None,
        has_scale: false,
        chance: ZERO,
        pass: |_| Ok(Ok(Pass::Moments)),
        read: stress::pearson,
    },
    Measure {
        id: "spearman",
        name: "Spearman correlation of distances",
        short_name: "Spearman",
        about: "Whether drawn distances are in the order of the true ones. Forgives shuffled neighbours and any stretching.",
        question: Question::Global,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.2,
        per_point: PerPoint::None,
        has_scale: false,
        chance: ZERO,
        pass: |_| Ok(Ok(Pass::Monotone)),
        read: monotone::spearman,
    },
    Measure {
        id: "residual-variance",
        name: "Residual variance",
        short_name: "Residual variance",
        about: "The part of the variation in true distances that the drawn ones do not explain. Forgives shuffled neighbours.",
        question: Question::Global,
        better: Better::Lower,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::None,
        has_scale: false,
        chance: Some(|_, _| 1.0),
        pass: |_| Ok(Ok(Pass::Moments)),
        read: stress::residual_variance,
    },
    Measure {
        id: "gap-index",
        name: "Gap index",
        short_name: "Gap index",
        about: "Punishes triangles between drawn neighbours that take more or less of the area than in the data, so empty space weighs most. Forgives errors within a crowd.",
        question: Question::Clusters,
        better: Better::Lower,
        range: UNIT,
        seed_spread: 0.03,
        per_point: PerPoint::Sum,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::GapIndex)),
        read: gap_index::read,
    },
    Measure {
        id: "steadiness",
        name: "Steadiness",
        short_name: "Steadiness",
        about: "Punishes drawn clusters that are several groups in the data. Forgives true clusters that are drawn in pieces.",
        question: Question::Clusters,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.2,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::Steadiness)),
        read: steadiness::steadiness,
    },
    Measure {
        id: "cohesiveness",
        name: "Cohesiveness",
        short_name: "Cohesiveness",
        about: "Punishes true clusters that are drawn in pieces. Forgives groups that are drawn as one.",
        question: Question::Clusters,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: |_| Ok(Ok(Pass::Steadiness)),
        read: steadiness::cohesiveness,
    },
    Measure {
        id: "silhouette",
        name: "Silhouette",
        short_name: "Silhouette",
        about: "Punishes points drawn nearer to another class than to their own. Forgives a separation that the data does not have.",
        question: Question::Classes,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: |setting| Ok(Ok(Pass::Silhouette(labels(setting)?))),
        read: classes::silhouette,
    },
    Measure {
        id: "neighborhood-hit",
        name: "Neighbourhood hit",
        short_name: "Neighbourhood hit",
        about: "The share of drawn neighbours in a point's own class. Forgives a class that is drawn in several places.",
        question: Question::Classes,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.15,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: votes_pass,
        read: classes::neighbourhood_hit,
    },
    Measure {
        id: "classification-error",
        name: "Classification error",
        short_name: "Classification error",
        about: "How often the drawn neighbours vote for another class. Forgives a class that is drawn in several places.",
        question: Question::Classes,
        better: Better::Lower,
        range: UNIT,
        seed_spread: 0.5,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: votes_pass,
        read: classes::classification_error,
    },
    Measure {
        id: "distance-consistency",
        name: "Distance consistency",
        short_name: "Distance consistency",
        about: "How often the nearest class centre is a point's own. Punishes long or split classes, and forgives classes that touch.",
        question: Question::Classes,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.5,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: centroids_pass,
        read: classes::distance_consistency,
    },
    Measure {
        id: "calinski-harabasz",
        name: "Calinski–Harabasz index",
        short_name: "Calinski–Harabasz",
        about: "Spread between classes over spread within them. Punishes wide classes, and forgives two that overlap among many.",
        question: Question::Classes,
        better: Better::Higher,
        range: UNBOUNDED,
        seed_spread: 0.5,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: centroids_pass,
        read: classes::calinski_harabasz,
    },
    Measure {
        id: "davies-bouldin",
        name: "Davies–Bouldin index",
        short_name: "Davies–Bouldin",
        about: "How much each class overlaps the one most like it. Forgives how the distant classes are arranged.",
        question: Question::Classes,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.5,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: centroids_pass,
        read: classes::davies_bouldin,
    },
    Measure {
        id: "centroid-correlation",
        name: "Correlation of distances between class centroids",
        short_name: "Centroid correlation",
        about: "Whether the distances between classes are drawn in their true order. Forgives whatever happens within a class.",
        question: Question::TrueClasses,
        better: Better::Higher,
        range: SIGNED,
        seed_spread: 0.2,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: class_centroids_pass,
        read: class_centroids::correlation,
    },
    Measure {
        id: "label-trustworthiness",
        name: "Label-trustworthiness",
        short_name: "Label trust",
        about: "Punishes pairs of classes that overlap more on the plot than in the data. Forgives a separation that the data does not have.",
        question: Question::TrueClasses,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.5,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: class_centroids_pass,
        read: class_centroids::label_trustworthiness,
    },
    Measure {
        id: "label-continuity",
        name: "Label-continuity",
        short_name: "Label continuity",
        about: "Punishes pairs of classes that are drawn better apart than they are in the data. Forgives false overlap.",
        question: Question::TrueClasses,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.5,
        per_point: PerPoint::None,
        has_scale: false,
        chance: None,
        pass: class_centroids_pass,
        read: class_centroids::label_continuity,
    },
    Measure {
        id: "class-aware-trustworthiness",
        name: "Class-aware trustworthiness",
        short_name: "Class-aware trust",
        about: "Punishes false neighbours from another class by how far they really are, in rank. Forgives those from the same class.",
        question: Question::TrueClasses,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.5,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: class_neighbours_pass,
        read: class_ranks::trustworthiness,
    },
    Measure {
        id: "class-aware-continuity",
        name: "Class-aware continuity",
        short_name: "Class-aware continuity",
        about: "Punishes true neighbours from the same class by how far they are drawn, in rank. Forgives tears between classes.",
        question: Question::TrueClasses,
        better: Better::Higher,
        range: UNIT,
        seed_spread: 0.1,
        per_point: PerPoint::Mean,
        has_scale: false,
        chance: None,
        pass: class_neighbours_pass,
        read: class_ranks::continuity,
    },
    Measure {
        id: "objective",
        name: "Objective",
        short_name: "Objective",
        about: "The cost that the chosen embedding method minimises. It favours that method, and forgives whatever the method ignores.",
        question: Question::Objective,
        better: Better::Lower,
        range: UNBOUNDED,
        seed_spread: 0.02,
        per_point: PerPoint::Sum,
        has_scale: true,
        chance: None,
        pass: objective_pass,
        read: objective::read,
    },
];
