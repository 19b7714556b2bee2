//! The verdict on two groups, and what it rests on.

use serde::Serialize;

use super::valley::{Profile, Valley};
use crate::sampling::quantile;

/// Whether a gap lies between two groups in the data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A valley or a void lies between them.
    Separate,
    /// They lie in one piece, directly or through other points.
    Continuous,
    /// The points do not settle it.
    Unclear,
}

/// Why a verdict was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// They lie in different pieces, and no link joins them.
    Void,
    /// Links join them, but the density falls where they meet.
    Valley,
    /// They lie in different pieces, though their own points are too few or too scattered to show the valley.
    DifferentPieces,
    /// They lie among each other.
    Overlap,
    /// They meet with no valley.
    Level,
    /// Other points join them.
    ThroughOthers,
    /// Only a part of them lies in the same piece.
    PartlyJoined,
    /// The density dips between them, by too little to rule out chance.
    ShallowDip,
    /// One place where they meet shows no valley, but more places have a valley than are level.
    NarrowBridge,
    /// They are not joined directly, and the way round through other points may cross a valley.
    DoubtfulPath,
    /// A group has too few distinct points of its own.
    FewPoints,
}

impl Reason {
    /// The verdict that follows from it.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Void | Self::Valley | Self::DifferentPieces => Verdict::Separate,
            Self::Overlap | Self::Level | Self::ThroughOthers => Verdict::Continuous,
            Self::PartlyJoined | Self::ShallowDip | Self::NarrowBridge | Self::DoubtfulPath | Self::FewPoints => {
                Verdict::Unclear
            }
        }
    }
}

/// How many of a group's links to its true neighbours end in the other group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reach {
    /// Those that end in the other group.
    pub crossing: usize,
    /// All of the group's links.
    pub links: usize,
}

impl Reach {
    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.crossing as f64 / self.links.max(1) as f64
    }
}

/// Points along the direction from the first group to the second, in the data's units and in bins of equal width.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GapHistogram {
    /// Where the first bin starts.
    pub start: f64,
    /// The width of a bin.
    pub width: f64,
    /// The counts of each group.
    pub groups: [Vec<usize>; 2],
    /// The counts of the other points that lie there.
    pub others: Vec<usize>,
    /// Whether it holds the points around the place where the groups meet. If not, it holds the groups alone.
    pub is_local: bool,
}

impl GapHistogram {
    pub(super) fn new(profile: &Profile, is_local: bool) -> Option<Self> {
        let mut ends = [f64::MAX, f64::MIN];
        for group in profile.groups.iter().filter(|group| !group.is_empty()) {
            // A few far points would squeeze the rest into one bin.
            let mut values = group.clone();
            ends = [ends[0].min(quantile(&mut values, 0.002)), ends[1].max(quantile(&mut values, 0.998))];
        }
        if ends[0] >= ends[1] {
            return None;
        }
        let bins = (1.5 * (profile.all().count() as f64).sqrt()).clamp(12.0, 48.0) as usize;
        let width = (ends[1] - ends[0]) / (bins - 1) as f64;
        let start = ends[0] - width / 2.0;
        let counts = |values: &Vec<f64>| {
            let mut counts = vec![0; bins];
            for value in values.iter().filter(|&&value| value >= start) {
                if let Some(count) = counts.get_mut(((value - start) / width) as usize) {
                    *count += 1;
                }
            }
            counts
        };
        Some(Self {
            start,
            width,
            groups: profile.groups.each_ref().map(counts),
            others: counts(&profile.others),
            is_local,
        })
    }
}

/// Two groups of points, compared in the data. Duplicates count once, and points in both groups count for neither.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The answer.
    pub verdict: Verdict,
    /// What decided it.
    pub reason: Reason,
    /// The distinct points of each group.
    pub points: [usize; 2],
    /// The share of the two groups that lies in the same pieces, from 0 to 1.
    pub shared: f64,
    /// How far apart the groups' means are along the direction between them, in standard deviations within the groups.
    pub distance: Option<f64>,
    /// The links from each group to the other.
    pub reach: [Reach; 2],
    /// The thinnest stretch of the histogram between the groups. There is none when they lie on top of each other.
    pub valley: Option<Valley>,
    /// There is none when a group has fewer than two points.
    pub histogram: Option<GapHistogram>,
}
