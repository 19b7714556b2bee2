//! Measures of how the classes are drawn. They need no data, and leave out the points without a label.

use rayon::prelude::*;

use super::records::{CentroidFit, Recorded, Records, Vote};
use super::score::{Outcome, Reading, Undefined};
use super::sums::Sums;
use crate::data::{Labels, Projection};
use crate::error::Result;
use crate::pairs::{Viewpoint, curve_order, in_parallel, layout_among, map_drawn_neighbours};
use crate::progress::Progress;
use crate::simd::*;

/// A point that has a label.
#[derive(Clone, Copy)]
struct Member {
    point: usize,
    class: usize,
}

fn members_of(labels: &Labels) -> Vec<Member> {
    (0..labels.points()).filter_map(|point| Some(Member { point, class: labels.class_of(point)? })).collect()
}

fn layout_of(projection: &Projection, members: &[Member]) -> Vec<Lanes> {
    layout_among(projection.lanes(), &members.iter().map(|member| member.point as u32).collect::<Vec<_>>())
}

pub(super) struct Silhouettes<'a> {
    projection: &'a Projection,
    labels: &'a Labels,
    /// The points that distances are measured to. They are in class order, so each class's are one stretch of a row.
    members: Vec<Member>,
    /// How many of them each class has.
    sizes: Vec<usize>,
    layout: Vec<Lanes>,
}

impl<'a> Silhouettes<'a> {
    pub fn new(projection: &'a Projection, labels: &'a Labels) -> Result<Self, Undefined> {
        let mut members = members_of(labels);
        if labels.classes().len() < 2 || labels.classes().len() == members.len() {
            return Err(Undefined::new("it needs at least 2 classes, and a class with 2 points"));
        }
        members.sort_by_key(|member| member.class);
        let layout = layout_of(projection, &members);
        Ok(Self { projection, labels, layout, members, sizes: labels.counts().to_vec() })
    }

    /// With each class stood for by a few of its points, spread evenly over it.
    pub fn thinned(&self) -> Self {
        let most = (4096 / self.sizes.len()).clamp(16, 512);
        let mut members = Vec::new();
        for class in self.members.chunk_by(|a, b| a.class == b.class) {
            let order = curve_order(class.len(), |member| self.projection.place(class[member].point), 1);
            let kept = most.min(class.len());
            members.extend((0..kept).map(|step| class[order[(2 * step + 1) * class.len() / (2 * kept)] as usize]));
        }
        let sizes = self.sizes.iter().map(|&size| size.min(most)).collect();
        Self { layout: layout_of(self.projection, &members), members, sizes, ..*self }
    }

    pub fn of(&self, points: &[u32], progress: &Progress) -> Result<Vec<f64>> {
        let visit = |distances: &mut Lanes, task: usize| {
            progress.advance(1)?;
            Ok(self.of_point(points[task] as usize, distances))
        };
        let (values, _) = in_parallel(points.len(), || Lanes::zeros(self.members.len()), visit)?;
        Ok(values)
    }

    fn of_point(&self, point: usize, distances: &mut [f64]) -> f64 {
        let Some(own) = self.labels.class_of(point) else { return f64::NAN };
        let from = Viewpoint { own: self.projection.place(point), ..Viewpoint::new(&self.layout, 0) };
        vectorized!(write_distances(from, distances));
        let mut within = f64::NAN;
        let mut nearest_other = f64::INFINITY;
        let mut rest = &distances[..];
        for (class, &size) in self.sizes.iter().enumerate() {
            let mean = ndarray::aview1(rest.split_off(..size).unwrap_or_default()).sum() / size as f64;
            if class == own {
                // The mean has the point's own 0 among its terms.
                let all = self.labels.counts()[class] as f64;
                within = mean * all / (all - 1.0);
            } else {
                nearest_other = nearest_other.min(mean);
            }
        }
        let silhouette = (nearest_other - within) / nearest_other.max(within);
        // As in scikit-learn, a class of one scores 0.
        if silhouette.is_nan() { 0.0 } else { silhouette }
    }
}

#[inline(always)]
fn write_distances<S: Simd>(simd: S, from: Viewpoint, distances: &mut [f64]) {
    for_lanes!(simd: S::f64s, x in from.axes[0], y in from.axes[1], z in from.axes[2] => out in distances; {
        from.square([x, y, z]).sqrt().store_slice(out);
    });
}

pub(super) fn votes(projection: &Projection, labels: &Labels, k: usize, progress: &Progress) -> Result<Records> {
    let members = members_of(labels);
    if members.len() <= k {
        return Ok(Records::undefined("it needs more labelled points than k"));
    }
    progress.begin("Comparing classes", members.len());
    let vote = |member: u32, nearest: &[u32]| {
        let mut classes: Vec<usize> = nearest.iter().map(|&member| members[member as usize].class).collect();
        classes.sort_unstable();
        let own = classes.iter().filter(|&&class| class == members[member as usize].class).count();
        let is_outvoted = classes.chunk_by(|a, b| a == b).any(|voters| voters.len() > own);
        Vote { own_share: own as f64 / k as f64, is_outvoted }
    };
    let of_members = map_drawn_neighbours(&layout_of(projection, &members), members.len(), k, progress, vote)?;
    let mut votes = vec![None; projection.points()];
    for (member, vote) in members.iter().zip(of_members) {
        votes[member.point] = Some(vote);
    }
    Ok(Records::exact(projection.points(), Recorded::Votes(votes)))
}

type Position = [f64; 3];

fn squared_distance(a: &Position, b: &Position) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub(super) fn centroids(projection: &Projection, labels: &Labels, progress: &Progress) -> Result<Records> {
    let sizes = labels.counts();
    if sizes.len() < 2 {
        return Ok(Records::undefined("it needs at least 2 classes"));
    }
    let members = members_of(labels);
    // Sums stay accurate far from the origin when they are taken around one of the points.
    let origin = projection.place(0);
    let place = |point: usize| [0, 1, 2].map(|axis| projection.place(point)[axis] - origin[axis]);
    let mut centroids = vec![Position::default(); sizes.len()];
    let mut centre = Position::default();
    for member in &members {
        for (axis, value) in place(member.point).into_iter().enumerate() {
            centroids[member.class][axis] += value / sizes[member.class] as f64;
            centre[axis] += value / members.len() as f64;
        }
    }
    let mut within = 0.0;
    let mut spreads = vec![0.0; sizes.len()];
    for member in &members {
        let square = squared_distance(&place(member.point), &centroids[member.class]);
        within += square;
        spreads[member.class] += square.sqrt() / sizes[member.class] as f64;
    }
    let between: f64 =
        centroids.iter().zip(sizes).map(|(centroid, &size)| size as f64 * squared_distance(centroid, &centre)).sum();
    let calinski_harabasz = between * (members.len() - sizes.len()) as f64 / (within * (sizes.len() - 1) as f64);

    progress.begin("Comparing classes", projection.points() + sizes.len());
    let davies_bouldin = mean_worst_overlap(&centroids, &spreads, progress)?;
    let is_at_home = |point: usize| {
        progress.advance(1)?;
        let Some(class) = labels.class_of(point) else { return Ok(None) };
        let place = place(point);
        let own = squared_distance(&place, &centroids[class]);
        let is_nearer = |(other, centroid)| (squared_distance(&place, centroid), other) < (own, class);
        Ok(Some(!centroids.iter().enumerate().any(is_nearer)))
    };
    let is_at_home = (0..projection.points()).into_par_iter().map(is_at_home).collect::<Result<_>>()?;
    let fit = CentroidFit { is_at_home, calinski_harabasz, davies_bouldin };
    Ok(Records::exact(projection.points(), Recorded::Centroids(fit)))
}

/// The Davies–Bouldin index, or NaN where all centroids coincide.
fn mean_worst_overlap(centroids: &[Position], spreads: &[f64], progress: &Progress) -> Result<f64> {
    let worst_overlap = |own: usize| {
        progress.advance(1)?;
        let overlap = |other: usize| {
            (spreads[own] + spreads[other]) / squared_distance(&centroids[own], &centroids[other]).sqrt()
        };
        Ok((0..centroids.len()).map(overlap).filter(|overlap| overlap.is_finite()).fold(0.0, f64::max))
    };
    let overlaps: Vec<f64> = (0..centroids.len()).into_par_iter().map(worst_overlap).collect::<Result<_>>()?;
    let are_spread_out = centroids.iter().any(|centroid| squared_distance(centroid, &centroids[0]) > 0.0);
    Ok(if are_spread_out { overlaps.iter().sum::<f64>() / centroids.len() as f64 } else { f64::NAN })
}

pub(super) fn silhouette(sums: &Sums) -> Outcome {
    let Recorded::Silhouettes(values) = sums.recorded() else { sums.wrong_pass() };
    sums.averaged(values[..].into())
}

fn mean_vote(sums: &Sums, value: fn(Vote) -> f64) -> Outcome {
    let Recorded::Votes(votes) = sums.recorded() else { sums.wrong_pass() };
    sums.averaged(votes.iter().map(|vote| vote.map_or(f64::NAN, value)).collect())
}

pub(super) fn neighbourhood_hit(sums: &Sums) -> Outcome {
    mean_vote(sums, |vote| vote.own_share)
}

pub(super) fn classification_error(sums: &Sums) -> Outcome {
    mean_vote(sums, |vote| f64::from(vote.is_outvoted))
}

pub(super) fn distance_consistency(sums: &Sums) -> Outcome {
    let Recorded::Centroids(fit) = sums.recorded() else { sums.wrong_pass() };
    sums.averaged(fit.is_at_home.iter().map(|is_at_home| is_at_home.map_or(f64::NAN, f64::from)).collect())
}

fn centroid_index(sums: &Sums, index: fn(&CentroidFit) -> f64) -> Outcome {
    let Recorded::Centroids(fit) = sums.recorded() else { sums.wrong_pass() };
    if !index(fit).is_finite() {
        return Err(Undefined::new("the classes are not spread out on the plot"));
    }
    Ok(Reading::total(index(fit)).into())
}

pub(super) fn calinski_harabasz(sums: &Sums) -> Outcome {
    centroid_index(sums, |fit| fit.calinski_harabasz)
}

pub(super) fn davies_bouldin(sums: &Sums) -> Outcome {
    centroid_index(sums, |fit| fit.davies_bouldin)
}
