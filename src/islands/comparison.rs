//! Compares any two groups of points.

use super::axis::Axis;
use super::evidence::{Comparison, GapHistogram, Reach, Reason};
use super::pieces::Pieces;
use super::sets::{NO_GROUP, apart};
use super::tube::Contact;
use super::valley::{Profile, Relief};
use crate::error::{Result, refuse};
use crate::progress::Progress;
use crate::words::count;

/// Groups are separate while less than the first share of them lies in the same pieces, and joined from the second.
const SHARED: [f64; 2] = [0.2, 0.5];
/// With fewer points than this in a group, only a piece of its own gives a verdict.
pub(super) const LEAST_POINTS: usize = 10;
/// With fewer points than this in a group, any dip leaves the verdict open.
const FEW_POINTS: usize = 25;
/// Otherwise a dip does so when a whole data set has less than this chance of holding one like it.
const UNLIKELY: f64 = 0.2;
/// Where the data is thick, a plot has no chance gaps to cut at. So the one dip need only have less than this chance.
const UNLIKELY_WHERE_THICK: f64 = 1e-3;
/// Groups overlap when their means are fewer standard deviations apart than this.
const OVERLAP_DISTANCE: f64 = 2.0;

impl Pieces {
    /// Whether two groups of points are separate or continuous in the data.
    pub fn compare(&self, groups: [&[u32]; 2], progress: &Progress) -> Result<Comparison> {
        if let Some(point) = groups.iter().copied().flatten().find(|&&point| point as usize >= self.of_row.len()) {
            refuse!("there is no point {point} among the {}, which are numbered from 0", count(self.of_row.len()));
        }
        let both = groups.map(|group| self.distinct(group));
        let groups = apart([&both[0], &both[1]]);
        let groups = [&groups[0][..], &groups[1][..]];
        let reach = [self.reach(groups[0], groups[1]), self.reach(groups[1], groups[0])];
        let shared = self.shared(groups);
        let mut whole = self.whole_profile(groups);
        let distance = standardised_distance(&whole);
        progress.check()?;

        let (mut reason, contact) = self.judge(groups, progress)?;
        if reason == Reason::Level && distance.is_none_or(|distance| distance < OVERLAP_DISTANCE) {
            reason = Reason::Overlap;
        }
        let (valley, histogram) = match contact.filter(|_| reason != Reason::Overlap) {
            Some(contact) => (contact.valley, GapHistogram::new(&contact.profile, true)),
            None => (whole.valley(), GapHistogram::new(&whole, false)),
        };
        let points = groups.map(<[u32]>::len);
        let shared = shared.unwrap_or_default();
        Ok(Comparison { verdict: reason.verdict(), reason, points, shared, distance, reach, valley, histogram })
    }

    /// The verdict's reason and the deciding contact, for two sorted groups of distinct points that share none.
    pub(super) fn judge(&self, groups: [&[u32]; 2], progress: &Progress) -> Result<(Reason, Option<Contact>)> {
        match self.shared(groups) {
            Some(shared) if shared < SHARED[0] => Ok(self.in_different_pieces(groups)),
            Some(shared) if shared < SHARED[1] => Ok((Reason::PartlyJoined, None)),
            shared => self.in_one_piece(groups, shared.is_some(), progress),
        }
    }

    /// Whether a valley lies wherever two groups of distinct points are linked.
    pub(crate) fn have_valley_between(&self, groups: [&[u32]; 2]) -> bool {
        self.terrain.contact_between(groups).is_some_and(|contact| contact.relief == Relief::Valley)
    }

    /// [`Comparison::distance`] of two groups of distinct points.
    pub(crate) fn distance_between(&self, groups: [&[u32]; 2]) -> Option<f64> {
        standardised_distance(&self.whole_profile(groups))
    }

    fn in_different_pieces(&self, groups: [&[u32]; 2]) -> (Reason, Option<Contact>) {
        if self.reach(groups[0], groups[1]).crossing + self.reach(groups[1], groups[0]).crossing == 0 {
            return (Reason::Void, None);
        }
        // The few points that lie in the other group's pieces would hide the valley between the rest.
        let shares = groups.map(|group| self.shares_by_piece(group));
        let homes: [Vec<u32>; 2] = [0, 1].map(|side| {
            let is_at_home = |point: &u32| {
                let piece = self.piece_of[*point as usize] as usize;
                shares[side].get(piece) > shares[1 - side].get(piece)
            };
            groups[side].iter().copied().filter(is_at_home).collect()
        });
        match self.terrain.contact_between([&homes[0], &homes[1]]) {
            Some(contact) if contact.relief == Relief::Valley => (Reason::Valley, Some(contact)),
            _ => (Reason::DifferentPieces, None),
        }
    }

    /// Knowing the groups, a test can see a valley that the search for pieces missed.
    fn in_one_piece(
        &self,
        groups: [&[u32]; 2],
        have_pieces: bool,
        progress: &Progress,
    ) -> Result<(Reason, Option<Contact>)> {
        let smaller = groups[0].len().min(groups[1].len());
        let Some(contact) = self.terrain.contact_between(groups) else {
            let is_known = have_pieces && smaller >= LEAST_POINTS;
            return Ok((if is_known { self.way_round(groups) } else { Reason::FewPoints }, None));
        };
        // A short stretch of a long curve is no small group.
        let is_sparse = groups.iter().any(|group| group.len() < FEW_POINTS && !self.runs_on(group, groups));
        let barely_touch = contact.profile.groups.iter().any(|seen| seen.len() < LEAST_POINTS);
        let reason = match contact.relief {
            Relief::Valley if self.are_joined_by_others(groups, progress)? => self.way_round(groups),
            Relief::Valley => Reason::Valley,
            _ if smaller < LEAST_POINTS || !have_pieces => Reason::FewPoints,
            Relief::Level if is_sparse && !contact.is_surely_level() => Reason::FewPoints,
            Relief::Level if contact.is_among_others(smaller) => return Ok((self.way_round(groups), None)),
            Relief::Level => Reason::Level,
            Relief::Doubtful if barely_touch && !is_sparse && !self.others_in_pieces_of(groups).is_empty() => {
                return Ok((self.way_round(groups), None));
            }
            Relief::Doubtful if is_sparse || self.is_unlikely(&contact) => Reason::ShallowDip,
            Relief::Doubtful => Reason::Level,
        };
        // A level place may be a fluke, or a thread between two peaks.
        if reason == Reason::Level
            && let Some(valley) = self.terrain.prevailing_valley(groups)
        {
            return Ok((Reason::NarrowBridge, Some(valley)));
        }
        Ok((reason, Some(contact)))
    }

    /// Whether a doubtful dip is more than chance would give.
    pub(super) fn is_unlikely(&self, contact: &Contact) -> bool {
        let anywhere = UNLIKELY / self.piece_of.len() as f64;
        let most = if contact.is_thick { anywhere.max(UNLIKELY_WHERE_THICK) } else { anywhere };
        contact.valley.is_some_and(|dip| dip.p < most)
    }

    /// Whether a group has mutual links to points of neither group, as many as half its own points.
    fn runs_on(&self, group: &[u32], groups: [&[u32]; 2]) -> bool {
        let links = &self.terrain.links;
        let is_other = |point: &&u32| groups.iter().all(|group| group.binary_search(point).is_err());
        let mutual = |&point: &u32| {
            links
                .neighbours(point)
                .iter()
                .filter(is_other)
                .filter(|&&other| links.neighbours(other).contains(&point))
                .count()
        };
        2 * group.iter().map(mutual).sum::<usize>() >= group.len()
    }

    /// Per piece, the share of the group that lies in it.
    pub(super) fn shares_by_piece(&self, group: &[u32]) -> Vec<f64> {
        let mut shares = vec![0.0; self.members().len()];
        for piece in group.iter().map(|&point| self.piece_of[point as usize]).filter(|&piece| piece != NO_GROUP) {
            shares[piece as usize] += 1.0 / group.len() as f64;
        }
        shares
    }

    /// The overlap of the groups' shares by piece. It is unknown when most of a group is in no piece.
    fn shared(&self, groups: [&[u32]; 2]) -> Option<f64> {
        let [first, second] = groups.map(|group| self.shares_by_piece(group));
        let is_placed = first.iter().sum::<f64>() > 0.5 && second.iter().sum::<f64>() > 0.5;
        is_placed.then(|| first.iter().zip(&second).map(|(a, b)| a.min(*b)).sum())
    }

    pub(super) fn reach(&self, from: &[u32], to: &[u32]) -> Reach {
        let mut is_target = vec![false; self.terrain.links.points()];
        for &point in to {
            is_target[point as usize] = true;
        }
        let neighbours = from.iter().flat_map(|&point| self.terrain.links.neighbours(point));
        Reach {
            crossing: neighbours.filter(|&&other| is_target[other as usize]).count(),
            links: from.len() * self.terrain.links.graph.k(),
        }
    }

    /// The two groups alone, along the direction between them.
    fn whole_profile(&self, groups: [&[u32]; 2]) -> Profile {
        if groups.iter().any(|group| group.len() < 2) {
            return Profile::default();
        }
        Axis::between(&self.terrain.coordinates, groups).1
    }
}

/// Cohen's d, with the groups' variances weighed equally. Cross-fitting can make it negative, which means none.
fn standardised_distance(profile: &Profile) -> Option<f64> {
    let [(first, first_variance), (second, second_variance)] = profile.groups.each_ref().map(|values| {
        let size = values.len() as f64;
        let mean = values.iter().sum::<f64>() / size;
        (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (size - 1.0))
    });
    let distance = (second - first) / (0.5 * (first_variance + second_variance)).sqrt();
    distance.is_finite().then(|| distance.max(0.0))
}
