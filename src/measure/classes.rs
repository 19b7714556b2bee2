//! Measures of how the classes are drawn. They need no data, and leave out the points without a label.

use rayon::prelude::*;

use super::records::{Records, Sums};
use super::score::{Outcome, Reading, Undefined};
use crate::data::{Labels, Projection};
use crate::error::Result;
use crate::pairs::{Needs, Row, in_parallel, layout_among, map_drawn_neighbours};
use crate::progress::Progress;
use crate::simd::Lanes;

const ONE_CLASS: &str = "it needs at least 2 classes";

/// Each labelled point with its class.
fn labelled(labels: &Labels) -> Vec<(usize, usize)> {
    (0..labels.points()).filter_map(|point| Some((point, labels.class_of(point)?))).collect()
}

fn layout_of(projection: &Projection, members: &[(usize, usize)]) -> Vec<Lanes> {
    layout_among(projection.lanes(), &members.iter().map(|member| member.0 as u32).collect::<Vec<_>>())
}

pub(super) struct Silhouettes<'a> {
    labels: &'a Labels,
    /// In class order, so that each class's distances are one stretch of a row.
    members: Vec<(usize, usize)>,
    layout: Vec<Lanes>,
}

impl<'a> Silhouettes<'a> {
    pub fn new(projection: &Projection, labels: &'a Labels) -> Result<Self, &'static str> {
        let mut members = labelled(labels);
        if labels.classes().len() < 2 || labels.classes().len() == members.len() {
            return Err("it needs at least 2 classes, and a class with 2 points");
        }
        members.sort_by_key(|member| member.1);
        Ok(Self { labels, layout: layout_of(projection, &members), members })
    }

    pub fn of(&self, points: &[u32], progress: &Progress) -> Result<Vec<f64>> {
        let visit =
            |row: &mut Row, task: usize| progress.advance(1).map(|()| self.of_point(points[task] as usize, row));
        Ok(in_parallel(points.len(), Row::default, visit)?.0)
    }

    fn of_point(&self, point: usize, row: &mut Row) -> f64 {
        let Some(own) = self.labels.class_of(point) else { return f64::NAN };
        let member = self.members.partition_point(|&(other, class)| (class, other) < (own, point));
        row.draw(&self.layout, member, self.members.len(), Needs { distances: true, ..Needs::default() });
        let (mut within, mut nearest_other, mut rest) = (f64::NAN, f64::INFINITY, &row.distances[..]);
        for (class, &size) in self.labels.counts().iter().enumerate() {
            let sum = ndarray::aview1(rest.split_off(..size).unwrap_or_default()).sum();
            if class == own {
                within = sum / (size - 1) as f64
            } else {
                nearest_other = nearest_other.min(sum / size as f64)
            }
        }
        // As in scikit-learn, a class of one scores 0.
        Some((nearest_other - within) / nearest_other.max(within)).filter(|value| !value.is_nan()).unwrap_or(0.0)
    }
}

pub(super) fn votes(projection: &Projection, labels: &Labels, k: usize, progress: &Progress) -> Result<Records> {
    let members = labelled(labels);
    if members.len() <= k {
        return Ok(Records::undefined("it needs more labelled points than k"));
    }
    progress.begin("Comparing classes", members.len());
    let vote = |member: u32, nearest: &[u32]| {
        let mut classes: Vec<usize> = nearest.iter().map(|&member| members[member as usize].1).collect();
        classes.sort_unstable();
        let own = classes.iter().filter(|&&class| class == members[member as usize].1).count();
        let outvoted = classes.chunk_by(|a, b| a == b).any(|voters| voters.len() > own);
        [own as f64 / k as f64, f64::from(u8::from(outvoted))]
    };
    let votes = map_drawn_neighbours(&layout_of(projection, &members), members.len(), k, progress, vote)?;
    let mut columns = vec![vec![f64::NAN; projection.points()]; 2];
    for (member, values) in members.iter().zip(votes) {
        columns.iter_mut().zip(values).for_each(|(column, value)| column[member.0] = value);
    }
    Ok(Records::of_columns(projection.points(), columns, Vec::new()))
}

/// The column says whether each point is nearest its own centroid. The figures are Calinski–Harabasz and Davies–Bouldin.
pub(super) fn centroids(projection: &Projection, labels: &Labels, progress: &Progress) -> Result<Records> {
    let (members, sizes) = (labelled(labels), labels.counts());
    if sizes.len() < 2 {
        return Ok(Records::undefined(ONE_CLASS));
    }
    let origin = projection.place(0);
    let place = |point: usize| [0, 1, 2].map(|axis| projection.place(point)[axis] - origin[axis]);
    let apart = |a: &[f64; 3], b: &[f64; 3]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let (mut centroids, mut centre) = (vec![[0.0; 3]; sizes.len()], [0.0; 3]);
    for &(point, class) in &members {
        for (axis, value) in place(point).into_iter().enumerate() {
            centroids[class][axis] += value / sizes[class] as f64;
            centre[axis] += value / members.len() as f64;
        }
    }
    let (mut within, mut spreads) = (0.0, vec![0.0; sizes.len()]);
    for &(point, class) in &members {
        let square = apart(&place(point), &centroids[class]);
        within += square;
        spreads[class] += square.sqrt() / sizes[class] as f64;
    }
    let between: f64 =
        centroids.iter().zip(sizes).map(|(centroid, &size)| size as f64 * apart(centroid, &centre)).sum();
    let calinski_harabasz = between * (members.len() - sizes.len()) as f64 / (within * (sizes.len() - 1) as f64);

    progress.begin("Comparing classes", projection.points() + sizes.len());
    let worst_overlap = |own: usize| {
        let overlap = |other: usize| (spreads[own] + spreads[other]) / apart(&centroids[own], &centroids[other]).sqrt();
        progress
            .advance(1)
            .map(|()| (0..sizes.len()).map(overlap).filter(|overlap| overlap.is_finite()).fold(0.0, f64::max))
    };
    let overlaps: Vec<f64> = (0..sizes.len()).into_par_iter().map(worst_overlap).collect::<Result<_>>()?;
    let spread_out = centroids.iter().any(|centroid| apart(centroid, &centroids[0]) > 0.0);
    let davies_bouldin = if spread_out { overlaps.iter().sum::<f64>() / sizes.len() as f64 } else { f64::NAN };
    let at_home = |point: usize| {
        progress.advance(1)?;
        let Some(class) = labels.class_of(point) else { return Ok(f64::NAN) };
        let (place, own) = (place(point), apart(&place(point), &centroids[class]));
        let beaten =
            centroids.iter().enumerate().any(|(other, centroid)| (apart(&place, centroid), other) < (own, class));
        Ok(f64::from(u8::from(!beaten)))
    };
    let at_home = (0..projection.points()).into_par_iter().map(at_home).collect::<Result<_>>()?;
    Ok(Records::of_columns(projection.points(), vec![at_home], vec![calinski_harabasz, davies_bouldin]))
}

pub(super) fn mean_of<const COLUMN: usize>(sums: &Sums) -> Outcome {
    sums.averaged(sums.records.columns[COLUMN].clone())
}

pub(super) fn figure<const FIGURE: usize>(sums: &Sums) -> Outcome {
    let value = Some(sums.records.figures[FIGURE]).filter(|value| value.is_finite());
    Ok(Reading::total(value.ok_or(Undefined::new("the classes are not spread out on the plot"))?).into())
}
