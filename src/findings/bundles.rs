//! Broken links, grouped into tears and strays: links belong together when both of their ends are drawn together.

use std::collections::HashMap;

use super::{Finding, Kind, Link, Links};
use crate::data::Projection;

/// Two places touch when a link between them is no longer than this many of their radii.
const TOUCHING_GAP: f32 = 1.5;
const LEAST_LINKS: usize = 10;
const LEAST_MUTUAL: usize = 5;
const LEAST_SHORE: usize = 4;
/// A layout with more unrelated broken links than this has no seams to speak of. The rest are passed over.
const MOST_LEADERS: usize = 2500;
/// Strays that went the same way are a finding of their own, in up to this many groups. The rest are one finding.
const MOST_STRAY_GROUPS: usize = 2;

pub(super) fn tears(links: &Links, projection: &Projection) -> Vec<Finding> {
    let broken = links.stretched.iter().filter(|link| link.is_broken() && link.gap <= TOUCHING_GAP);
    // The farther neighbours only bridge the gaps of a seam, so that its shores stay narrow.
    let ends = |link: &Link| [link.from.min(link.to), link.from.max(link.to)];
    let broken: Vec<&Link> = broken.filter(|link| link.is_mutual || 2 * usize::from(link.rank) < links.k).collect();
    let nearer: HashMap<[u32; 2], bool> = broken
        .iter()
        .filter(|link| 2 * usize::from(link.rank) < links.k)
        .map(|link| (ends(link), link.is_mutual))
        .collect();
    let mut all: Vec<[u32; 2]> = broken.into_iter().map(ends).collect();
    all.sort_unstable();
    all.dedup();
    let tear = |mut bundle: Vec<[u32; 2]>| {
        let mutuality = |&[from, to]: &[u32; 2]| nearer.get(&[from.min(to), from.max(to)]).copied();
        bundle.retain(|link| mutuality(link).is_some());
        // One-way links into a hub are common in high dimensions, and do not show that two places touch.
        // Strays may lie on a shore, but do not make one.
        let settled = || bundle.iter().filter(|link| link.iter().all(|&end| !links.is_stray[end as usize]));
        let mutual = settled().filter(|link| mutuality(link) == Some(true)).count();
        let wrong = bundle.iter().map(|&link| links.harm(link, projection)).sum::<f64>() * 4.0 / links.k as f64;
        (settled().count() >= LEAST_LINKS.min(links.k) && mutual >= LEAST_MUTUAL)
            .then(|| Finding::of_links(Kind::Tear, wrong, projection.points(), bundle))
    };
    bundles(&all, links, projection, true)
        .into_iter()
        .filter_map(tear)
        .filter(|tear| tear.sides.iter().all(|shore| shore.len() >= LEAST_SHORE))
        .collect()
}

/// The strays that are on the shore of none of the `tears`.
pub(super) fn strays(links: &Links, projection: &Projection, tears: &[&Finding]) -> Vec<Finding> {
    let is_stray = |point: u32| {
        links.is_stray[point as usize]
            && tears.iter().flat_map(|tear| &tear.sides).all(|shore| shore.binary_search(&point).is_err())
    };
    let homeward: Vec<[u32; 2]> = links
        .stretched
        .iter()
        .filter(|link| link.is_astray() && is_stray(link.from) && !is_stray(link.to))
        .map(|link| [link.from, link.to])
        .collect();
    let nearest: Vec<[u32; 2]> = homeward.chunk_by(|a, b| a[0] == b[0]).map(|links| links[0]).collect();
    let mut groups = bundles(&nearest, links, projection, false);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut group_of = vec![MOST_STRAY_GROUPS; projection.points()];
    for (index, group) in groups.iter().enumerate().take(MOST_STRAY_GROUPS).filter(|(_, group)| group.len() >= 3) {
        group.iter().for_each(|link| group_of[link[0] as usize] = index);
    }
    let finding = |index: usize| {
        let bundle: Vec<[u32; 2]> =
            homeward.iter().copied().filter(|link| group_of[link[0] as usize] == index).collect();
        let harm = |&link: &[u32; 2]| links.harm(link, projection) * f64::from(links.weights[link[0] as usize]);
        let wrong = bundle.iter().map(harm).sum::<f64>() / links.k as f64;
        (!bundle.is_empty()).then(|| Finding::of_links(Kind::Stray, wrong, projection.points(), bundle))
    };
    (0..=MOST_STRAY_GROUPS).filter_map(finding).collect()
}

/// A link that stands for those drawn almost on top of it.
struct Leader {
    places: [[f64; 3]; 2],
    /// How far from each end another link's end may be, squared.
    reaches: [f64; 2],
    followers: Vec<[u32; 2]>,
}

impl Leader {
    /// Whether the other's ends are within `share` of the reach, and if so whether they are the other way round.
    fn matches(&self, other: &Self, share: f64, may_flip: bool) -> Option<bool> {
        let near = |ours: usize, theirs: usize| {
            let square: f64 = self.places[ours].iter().zip(other.places[theirs]).map(|(a, b)| (a - b) * (a - b)).sum();
            square <= share * share * self.reaches[ours].max(other.reaches[theirs])
        };
        if near(0, 0) && near(1, 1) { Some(false) } else { (may_flip && near(0, 1) && near(1, 0)).then_some(true) }
    }
}

/// Chains of matching links, each turned to run the same way. A seam of any length is one chain.
fn bundles(broken: &[[u32; 2]], links: &Links, projection: &Projection, may_flip: bool) -> Vec<Vec<[u32; 2]>> {
    let turned = |[from, to]: [u32; 2], flip: bool| if flip { [to, from] } else { [from, to] };
    let mut leaders: Vec<Leader> = Vec::new();
    for &link in broken {
        let length = projection.distance(link[0] as usize, link[1] as usize);
        // Far enough to bridge the gaps in a seam, and never so far as to confuse its two shores.
        let reach = |end: u32| (4.0 * links.usual_length[end as usize]).max(0.1 * length).min(0.45 * length).powi(2);
        let own = Leader {
            places: link.map(|end| projection.place(end as usize)),
            reaches: link.map(reach),
            followers: Vec::new(),
        };
        match leaders.iter().enumerate().find_map(|(index, leader)| Some((index, leader.matches(&own, 0.3, may_flip)?)))
        {
            Some((index, flip)) => leaders[index].followers.push(turned(link, flip)),
            None if leaders.len() < MOST_LEADERS => leaders.push(Leader { followers: vec![link], ..own }),
            None => {}
        }
    }
    let mut bundles = Vec::new();
    while let Some(first) = leaders.pop() {
        let (mut bundle, mut frontier) = (Vec::new(), vec![(first, false)]);
        while let Some((leader, flipped)) = frontier.pop() {
            let joining = leaders.extract_if(.., |other| leader.matches(other, 1.0, may_flip).is_some());
            frontier.extend(
                joining
                    .map(|other| (leader.matches(&other, 1.0, may_flip) != Some(flipped), other))
                    .map(|(flip, other)| (other, flip)),
            );
            bundle.extend(leader.followers.iter().map(|&link| turned(link, flipped)));
        }
        bundles.push(bundle);
    }
    bundles
}
