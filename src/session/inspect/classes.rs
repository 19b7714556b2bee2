//! Errors, class by class.

use crate::data::Labels;
use crate::measure::{Records, Weighted};
use crate::shared::Shared;

/// The matrix keeps the largest classes, up to this many.
const MOST_CLASSES: usize = 400;

/// The labels, and each point's recall cost, precision cost and Sammon stress.
pub type Input = (Shared<Labels>, [Weighted; 3]);

#[derive(Clone)]
pub struct ClassRow {
    pub class: usize,
    pub points: usize,
    pub recall: f64,
    pub precision: f64,
    /// Its points' mean Sammon stress, against that of all points.
    pub sammon: f64,
}

pub fn rows((labels, columns): &Input) -> Vec<ClassRow> {
    let means = columns.each_ref().map(|values| values.means(labels.classes().len(), |point| labels.class_of(point)));
    let all_sammon = columns[2].means(1, |_| Some(0))[0];
    let row = |(class, &points): (usize, &usize)| ClassRow {
        class,
        points,
        recall: means[0][class],
        precision: means[1][class],
        sammon: means[2][class] / all_sammon,
    };
    labels.counts().iter().enumerate().map(row).collect()
}

pub struct ClassMatrix {
    pub classes: Vec<usize>,
    /// For missing and for false neighbours, row by row: the share of a row class's neighbours that are of that
    /// kind and in the column's class.
    pub shares: [Vec<f64>; 2],
}

impl ClassMatrix {
    pub fn new(records: &Records, labels: &Labels) -> Self {
        let mut classes: Vec<usize> = (0..labels.classes().len()).collect();
        classes.sort_by_key(|&class| std::cmp::Reverse(labels.counts()[class]));
        classes.truncate(MOST_CLASSES);
        classes.sort_unstable();
        let place = |point: usize| classes.binary_search(&labels.class_of(point)?).ok();
        let (mut shares, mut totals) = ([(); 2].map(|()| vec![0.0; classes.len().pow(2)]), vec![0.0; classes.len()]);
        for (slot, row) in records.neighbours().enumerate() {
            let Some(own) = place(row.point) else { continue };
            totals[own] += records.weight_of(slot) * row.in_data.len() as f64;
            for (shares, (others, ranks)) in
                shares.iter_mut().zip([(row.in_data, row.drawn_ranks), (row.drawn, row.data_ranks)])
            {
                let wrong = others.iter().zip(ranks).filter(|(_, rank)| **rank as usize > ranks.len());
                wrong
                    .filter_map(|(&other, _)| place(other as usize))
                    .for_each(|other| shares[own * classes.len() + other] += records.weight_of(slot));
            }
        }
        for shares in &mut shares {
            shares
                .iter_mut()
                .enumerate()
                .for_each(|(cell, share)| *share /= f64::max(totals[cell / classes.len()], 1.0));
        }
        Self { classes, shares }
    }
}
