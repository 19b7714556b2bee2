use std::sync::Arc;

use crate::data::{Data, Projection};
use crate::error::Result;
use crate::findings::{Finding, Link, Links, read, swept};
use crate::measure::Records;
use crate::pairs::sample_of_points;
use crate::progress::Progress;
use crate::shared::Shared;

/// Until every row is done, findings come from this many random points, taken as a data set of their own.
pub const PREVIEW_POINTS: usize = 15_000;

#[derive(Clone, PartialEq)]
pub struct Input {
    pub data: Shared<Data>,
    pub projection: Arc<Projection>,
    pub records: Option<Shared<Records>>,
}

pub struct Found {
    pub findings: Vec<Finding>,
    /// The most stretched first.
    pub links: Vec<Link>,
    /// The size of the sample, if these come from one.
    pub sample: Option<usize>,
}

impl Found {
    pub fn new(input: &Input, progress: &Progress) -> Result<Self> {
        let exact = |data: &Data, projection: &Projection, records: &Records| {
            let links = Links::new(data, projection, records);
            Self { findings: read(records, &links, projection), links: links.into_ranked(), sample: None }
        };
        if let Some(records) = &input.records {
            progress.begin("Finding tears", 0);
            return Ok(exact(&input.data, &input.projection, records));
        }
        let sample: Vec<usize> =
            sample_of_points(input.data.points(), PREVIEW_POINTS).into_iter().map(|point| point as usize).collect();
        let (data, projection) = (input.data.of_points(&sample), input.projection.of_points("sample", &sample)?);
        let found = exact(&data, &projection, &swept(&data, &projection, progress)?);
        let number = |point: u32| sample[point as usize] as u32;
        let mut links = found.links;
        links.iter_mut().for_each(|link| (link.from, link.to) = (number(link.from), number(link.to)));
        Ok(Self {
            findings: found.findings.iter().map(|finding| finding.renumbered(number)).collect(),
            links,
            sample: Some(sample.len()),
        })
    }

    pub fn links_from(&self, stretch: f32) -> &[Link] {
        &self.links[..self.links.partition_point(|link| link.stretch >= stretch)]
    }
}
