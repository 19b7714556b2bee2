//! The findings, exact or provisional.
//!
//! A stray shows in its own row, and the sweep takes the likely ones first. A tear or a fold shows only in a connected
//! graph of neighbours, so until every row is done those come from a sample, taken as a data set of its own.

use std::sync::Arc;

use crate::data::{Data, Projection};
use crate::error::Result;
use crate::findings::{Finding, Link, Links, listed, swept, tears_and_folds};
use crate::measure::Records;
use crate::pairs::sample_of_points;
use crate::progress::Progress;
use crate::shared::Shared;

const MOST_PREVIEWED: usize = 15_000;

/// The tears and folds of a sample.
pub struct Preview {
    findings: Vec<Finding>,
    points: usize,
}

impl Preview {
    pub fn new((data, projection): &(Shared<Data>, Arc<Projection>), progress: &Progress) -> Result<Self> {
        let sample = sample_of_points(data.points(), MOST_PREVIEWED.min(data.points() / 4));
        let rows: Vec<usize> = sample.iter().map(|&point| point as usize).collect();
        let (data, projection) = (data.of_points(&rows), projection.of_points("sample", &rows)?);
        let records = swept(&data, &projection, progress)?;
        let findings = tears_and_folds(&records, &Links::new(&data, &projection, &records), &projection);
        let findings = findings.iter().map(|finding| finding.renumbered(|point| sample[point as usize])).collect();
        Ok(Self { findings, points: sample.len() })
    }
}

#[derive(Clone, PartialEq)]
pub struct Input {
    pub data: Shared<Data>,
    pub projection: Arc<Projection>,
    pub records: Shared<Records>,
    /// Given exactly when the records are incomplete.
    pub preview: Option<Shared<Preview>>,
}

pub struct Found {
    pub findings: Vec<Finding>,
    /// The most stretched first.
    pub links: Vec<Link>,
    /// While they are provisional: the rows done, and the size of the sample.
    pub basis: Option<[usize; 2]>,
}

impl Found {
    pub fn new(Input { data, projection, records, preview }: &Input, progress: &Progress) -> Result<Self> {
        progress.begin("Finding tears", 0);
        let links = Links::new(data, projection, records);
        let seams = match preview {
            Some(preview) => preview.findings.clone(),
            None => tears_and_folds(records, &links, projection),
        };
        let basis = preview.as_ref().map(|preview| [records.slots(), preview.points]);
        let mut findings = listed(seams, &links, projection);
        findings.iter_mut().for_each(|finding| finding.is_provisional = basis.is_some());
        Ok(Self { findings, links: links.into_ranked(), basis })
    }

    pub fn links_from(&self, stretch: f32) -> &[Link] {
        &self.links[..self.links.partition_point(|link| link.stretch >= stretch)]
    }
}
