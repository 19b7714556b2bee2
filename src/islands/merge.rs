//! Joins groups of points, the best linked first, until a valley lies between any two that touch.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::adjacency::Adjacency;
use super::contact::{Crossing, Encounter};
use super::sets::{DisjointSets, NO_GROUP};
use super::tube::Terrain;
use super::valley::Relief;
use crate::error::Result;
use crate::progress::Progress;

/// The links that a border keeps as places to test.
const MOST_CROSSINGS: usize = 48;
/// A border is tested again once its links, or its smaller group, have grown by this factor.
const GROWTH: f64 = 1.3;
const MOST_IN_VIEW: usize = 2000;
/// A border is slight when it has less than this share of the smaller group's links.
const SLIGHT: f64 = 0.05;
/// With a smaller share still, it is too thin to run through a cloud.
const THREADBARE: f64 = 0.01;
/// A border is a bottleneck when it has less than this share of the links that hold each of its groups together.
const BOTTLENECK: f64 = 0.25;
/// About this share of a cell's links would cross a cut through it. A larger first group is no cell, and may be a curve.
const CELL_COHESION: f64 = 0.15;
const LARGEST_CELL: usize = 150;
/// A group is porous when it keeps less than this share of the links that could stay inside it.
const POROUS: f64 = 0.3;
/// A group this small is too small to test.
const LEAST_TESTED: usize = 4;
/// A group this small that may lie beyond a valley is left alone. A larger one would have shown the valley.
const LEAST_DOUBTED: usize = 20;
/// A smaller group has too few places to poll.
const LEAST_POLLED: usize = 400;
/// It takes more places to show a valley.
const LEAST_PARTED: usize = 1000;

/// Where two groups touch.
struct Border {
    /// The lower number first.
    groups: [u32; 2],
    links: usize,
    crossings: Vec<Crossing>,
    test: Option<Test>,
}

#[derive(Clone, Copy)]
struct Test {
    relief: Relief,
    /// Whether an empty stretch lay between the groups, even if chance could explain it.
    is_across_void: bool,
    /// The border's links, and the sizes of its groups, at the time.
    links: usize,
    sizes: [usize; 2],
}

/// What a merge starts from.
#[derive(Clone, Copy, PartialEq)]
pub enum Seeds {
    /// Cells of the graph. One that the links do not bear out means nothing.
    Cells,
    /// Groups that were found in another way. A sparse one may send most of its links across a real valley.
    Groups,
}

/// The groups that are left when no more can be joined.
pub struct Merged {
    /// Per point.
    pub group_of: Vec<u32>,
    /// The groups that are too small to be called either joined or apart, in order.
    pub doubtful: Vec<u32>,
}

struct Merger<'a> {
    terrain: &'a Terrain,
    cell_of: &'a [u32],
    /// Per cell.
    members: Vec<Vec<u32>>,
    seeds: Seeds,
    /// Per cell. A group has the number of its first cell.
    group_of: Vec<u32>,
    /// Per group.
    sizes: Vec<usize>,
    /// Per group, the most links across any border that was joined inside it.
    cohesions: Vec<f64>,
    /// Per group, the links that stay inside it.
    inner_links: Vec<usize>,
    borders: Vec<Border>,
}

/// `cell_of` gives each point's first group, or [`NO_GROUP`] for a point that is to stay out of them. It is a stage of
/// `progress`.
pub fn merge(terrain: &Terrain, cell_of: &[u32], seeds: Seeds, progress: &Progress) -> Result<Merged> {
    let mut merger = Merger::new(terrain, cell_of, seeds);
    progress.begin("Looking for valleys in the data", merger.sizes.len());
    let mut settled = 0;
    loop {
        let newly_settled = merger.settled_groups().saturating_sub(settled);
        settled += newly_settled;
        progress.advance(newly_settled)?;
        let mut due = merger.round(|border| merger.is_due(border, GROWTH));
        if due.is_empty() {
            let joined = merger.round(|border| merger.is_joined_by_default(border));
            if !joined.is_empty() {
                merger.join(&joined);
                continue;
            }
            // The last word on each border is said about the groups as they end up.
            due = merger.round(|border| merger.is_due(border, 1.0));
        }
        if due.is_empty() {
            return Ok(merger.finish());
        }
        let joined = merger.test(&due, progress)?;
        merger.join(&joined);
    }
}

impl<'a> Merger<'a> {
    fn new(terrain: &'a Terrain, cell_of: &'a [u32], seeds: Seeds) -> Self {
        let cells = cell_of.iter().filter(|&&cell| cell != NO_GROUP).max().map_or(0, |&last| last + 1);
        let mut members = vec![Vec::new(); cells as usize];
        for (point, &cell) in (0..).zip(cell_of).filter(|(_, cell)| **cell != NO_GROUP) {
            members[cell as usize].push(point);
        }
        let sizes: Vec<usize> = members.iter().map(Vec::len).collect();
        let borders = first_borders(&terrain.links, cell_of, &members);
        let cohesions = sizes
            .iter()
            .map(|&size| CELL_COHESION * (size.min(LARGEST_CELL) * terrain.links.graph.k()) as f64)
            .collect();
        let links_inside = |members: &Vec<u32>| {
            let neighbours = members.iter().flat_map(|&point| terrain.links.neighbours(point));
            neighbours.filter(|&&other| cell_of[other as usize] == cell_of[members[0] as usize]).count()
        };
        let inner_links = members.par_iter().map(links_inside).collect();
        let group_of = (0..cells).collect();
        Self { terrain, cell_of, members, seeds, group_of, sizes, cohesions, inner_links, borders }
    }

    fn points_of(&self, group: u32) -> Vec<u32> {
        let cells = self.members.iter().zip(&self.group_of).filter(|&(_, &own)| own == group);
        cells.flat_map(|(members, _)| members).copied().collect()
    }

    fn smaller(&self, border: &Border) -> usize {
        self.sizes[border.groups[0] as usize].min(self.sizes[border.groups[1] as usize])
    }

    /// Whether few of the smaller group's links stay inside it. It is then a scrap of a cloud, and has no valley.
    fn is_porous(&self, border: &Border) -> bool {
        let [a, b] = border.groups.map(|group| group as usize);
        let group = if self.sizes[a] <= self.sizes[b] { a } else { b };
        let size = self.sizes[group];
        let possible = size * (size - 1).min(self.terrain.links.graph.k());
        (self.inner_links[group] as f64) < POROUS * possible as f64
    }

    /// The sizes of the groups, smaller first. A test sees only so much of the larger.
    fn sizes_in_view(&self, border: &Border) -> [usize; 2] {
        let mut sizes = border.groups.map(|group| self.sizes[group as usize]);
        sizes.sort_unstable();
        [sizes[0], sizes[1].min(MOST_IN_VIEW)]
    }

    /// Average linkage, so that groups grow evenly and the largest valleys are met last, with most points to see them.
    fn affinity(&self, border: &Border) -> f64 {
        border.links as f64 / border.groups.iter().map(|&group| self.sizes[group as usize] as f64).product::<f64>()
    }

    fn is_due(&self, border: &Border, growth: f64) -> bool {
        border.test.is_none_or(|test| {
            let sizes = self.sizes_in_view(border);
            let has_grown = |now: usize, then: usize| now as f64 > growth * then as f64;
            has_grown(border.links, test.links)
                || has_grown(sizes[0], test.sizes[0])
                || (growth == 1.0 && has_grown(sizes[1], test.sizes[1]))
        })
    }

    /// Those that were joined to another, or have no border that is due. It can fall again.
    fn settled_groups(&self) -> usize {
        let mut is_settled = vec![true; self.sizes.len()];
        for group in self.borders.iter().filter(|border| self.is_due(border, GROWTH)).flat_map(|border| border.groups) {
            is_settled[group as usize] = false;
        }
        is_settled.into_iter().filter(|&is_settled| is_settled).count()
    }

    /// Groups with no proven valley between them are one piece, unless one is too small to have shown it.
    fn is_joined_by_default(&self, border: &Border) -> bool {
        border.test.is_some_and(|test| test.relief == Relief::Doubtful && self.smaller(border) >= LEAST_DOUBTED)
    }

    /// The best linked of the wanted borders, such that joining one does not much change another.
    fn round(&self, is_wanted: impl Fn(&Border) -> bool) -> Vec<usize> {
        let wanted = self.borders.iter().enumerate().filter(|(_, border)| is_wanted(border));
        let mut ranked: Vec<(usize, f64)> = wanted.map(|(at, border)| (at, self.affinity(border))).collect();
        let best = ranked.iter().map(|entry| entry.1).fold(0.0, f64::max);
        ranked.retain(|entry| entry.1 >= 0.25 * best);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut is_met = vec![false; self.sizes.len()];
        let mut is_taken = vec![false; self.sizes.len()];
        let mut chosen = Vec::new();
        for (at, _) in ranked {
            let mut groups = self.borders[at].groups.map(|group| group as usize);
            groups.sort_by_key(|&group| self.sizes[group]);
            let [small, large] = groups;
            let is_free = !is_taken[large] || self.sizes[large] >= 4 * self.sizes[small];
            if !is_met[small] && is_free {
                chosen.push(at);
                is_taken[small] = true;
                is_taken[large] = true;
            }
            is_met[small] = true;
            is_met[large] = true;
        }
        chosen
    }

    /// Tests the borders, and returns those that are level.
    fn test(&mut self, due: &[usize], progress: &Progress) -> Result<Vec<usize>> {
        // Borders that are near in the order of the points look at the same points, which so stay in cache.
        let mut due = due.to_vec();
        due.sort_unstable_by_key(|&at| self.borders[at].crossings[0].ends[0]);
        let test = |&at: &usize| progress.check().map(|()| self.tested(&self.borders[at]));
        let tests: Vec<Test> = due.par_iter().map(test).collect::<Result<_>>()?;
        let mut level = Vec::new();
        for (&at, test) in due.iter().zip(tests) {
            self.borders[at].test = Some(test);
            if test.relief == Relief::Level {
                level.push(at);
            }
        }
        Ok(level)
    }

    fn tested(&self, border: &Border) -> Test {
        let smaller = self.smaller(border);
        let mut test = Test {
            relief: Relief::Level,
            is_across_void: false,
            links: border.links,
            sizes: self.sizes_in_view(border),
        };
        let k = self.terrain.links.graph.k();
        let is_slight = (border.links as f64) < SLIGHT * (smaller * k) as f64;
        // Any cut through a curve is slight, but has fewer than k² links.
        let is_bottleneck = (is_slight && border.links > k * k)
            || border.groups.iter().all(|&group| (border.links as f64) < BOTTLENECK * self.cohesions[group as usize]);
        let side_of = |point: u32| {
            let group = self.group_of.get(self.cell_of[point as usize] as usize)?;
            border.groups.iter().position(|own| own == group)
        };
        let had_valley = border.test.is_some_and(|earlier| earlier.relief == Relief::Valley);
        if smaller >= LEAST_TESTED
            && (self.seeds == Seeds::Groups || had_valley || !self.is_porous(border))
            && let Some(contact) =
                self.terrain.deciding_contact(&side_of, &border.crossings, Encounter { smaller, is_bottleneck })
        {
            test.is_across_void = contact.valley.is_some_and(|valley| valley.inside == 0 && valley.p < 0.01);
            test.relief = match contact.relief {
                // The points between them have borders of their own, which will join the groups if anything does.
                _ if is_slight && contact.needs_others(self.terrain.links.points()) => Relief::Valley,
                Relief::Doubtful if had_valley && is_bottleneck && contact.dips_markedly() => Relief::Valley,
                // More points on the other side will not settle the doubt.
                Relief::Doubtful if smaller < LEAST_DOUBTED && !test.is_across_void => Relief::Level,
                relief => relief,
            };
        }
        if smaller >= LEAST_POLLED {
            test.relief = self.polled(border, test.relief);
        }
        test
    }

    /// The relief of a long border. A poll can overturn `tested` where the number of links speaks against it.
    fn polled(&self, border: &Border, tested: Relief) -> Relief {
        let k = self.terrain.links.graph.k();
        // Any cut through a curve has fewer than k² links, and next to none by chance. One through a cloud has far more.
        let is_cloud = |&group: &u32| self.cohesions[group as usize] > (3 * k * k) as f64;
        let is_thick = self.terrain.is_thick_at(border.crossings[0].ends);
        if is_thick && border.links < 2 * k && border.groups.iter().all(is_cloud) {
            return Relief::Valley;
        }
        let share = border.links as f64 / (self.smaller(border) * k) as f64;
        let is_in_doubt = match tested {
            Relief::Valley => share >= THREADBARE,
            // In few dimensions a level place is no fluke.
            _ => is_thick && share < SLIGHT && self.smaller(border) >= LEAST_PARTED,
        };
        if !is_in_doubt {
            return tested;
        }
        let [first, second] = border.groups.map(|group| self.points_of(group));
        self.terrain.poll([&first, &second]).unwrap_or(tested)
    }

    /// Joins the two groups of each of these borders, and the borders that then run between the same groups.
    fn join(&mut self, joined: &[usize]) {
        if joined.is_empty() {
            return;
        }
        let mut sets = DisjointSets::new(self.sizes.len());
        for &at in joined {
            let [a, b] = self.borders[at].groups;
            sets.join(a, b);
            self.cohesions[a as usize] = self.cohesions[a as usize].max(self.borders[at].links as f64);
        }
        let roots = sets.roots();
        for (group, &root) in roots.iter().enumerate() {
            let size = std::mem::take(&mut self.sizes[group]);
            self.sizes[root as usize] += size;
            let inner = std::mem::take(&mut self.inner_links[group]);
            self.inner_links[root as usize] += inner;
            self.cohesions[root as usize] = self.cohesions[root as usize].max(self.cohesions[group]);
        }
        for group in &mut self.group_of {
            *group = roots[*group as usize];
        }
        for border in &mut self.borders {
            border.groups = border.groups.map(|group| roots[group as usize]);
            border.groups.sort_unstable();
            if border.groups[0] == border.groups[1] {
                self.inner_links[border.groups[0] as usize] += border.links;
            }
        }
        self.borders.retain(|border| border.groups[0] != border.groups[1]);
        self.borders.par_sort_by_key(|border| border.groups);
        self.borders.dedup_by(|later, kept| {
            if later.groups == kept.groups {
                kept.absorb(later);
            }
            later.groups == kept.groups
        });
    }

    fn finish(self) -> Merged {
        let mut doubtful = Vec::new();
        for border in &self.borders {
            if border.test.is_some_and(|test| test.relief == Relief::Doubtful) {
                doubtful.extend(border.groups.into_iter().min_by_key(|&group| self.sizes[group as usize]));
            }
        }
        doubtful.sort_unstable();
        let group = |&cell: &u32| self.group_of.get(cell as usize).copied().unwrap_or(NO_GROUP);
        Merged { group_of: self.cell_of.iter().map(group).collect(), doubtful }
    }
}

/// Each with the densest of its links, in the order of their groups.
fn first_borders(links: &Adjacency, cell_of: &[u32], members: &[Vec<u32>]) -> Vec<Border> {
    // A cell's points share most of their neighbours, so taking them together keeps those in cache.
    let borders_of = |members: &Vec<u32>| {
        let own = cell_of[members[0] as usize];
        let mut found: FxHashMap<u32, (usize, Crossing)> = FxHashMap::default();
        for &point in members {
            for &neighbour in links.neighbours(point) {
                let other = cell_of[neighbour as usize];
                if other == own || other == NO_GROUP {
                    continue;
                }
                let crossing = || Crossing::new(links, point, neighbour);
                let (count, best) = found.entry(other).or_insert_with(|| (0, crossing()));
                *count += 1;
                // The cheap bound spares most links the search for their return link.
                if links.radius(point) < best.sparseness && crossing().sparseness < best.sparseness {
                    *best = crossing();
                }
            }
        }
        found.into_iter().map(move |(other, (count, best))| ([own.min(other), own.max(other)], count, best))
    };
    let mut halves: Vec<_> = members.par_iter().filter(|cell| !cell.is_empty()).flat_map_iter(borders_of).collect();
    halves.par_sort_unstable_by_key(|&(groups, _, best)| (groups, best.sparseness.to_bits(), best.ends[0]));
    let border = |halves: &[([u32; 2], usize, Crossing)]| {
        let (groups, _, best) = halves[0];
        Border { groups, links: halves.iter().map(|half| half.1).sum(), crossings: vec![best], test: None }
    };
    halves.chunk_by(|a, b| a.0 == b.0).map(border).collect()
}

impl Border {
    fn absorb(&mut self, other: &mut Self) {
        self.links += other.links;
        self.crossings.append(&mut other.crossings);
        Crossing::sort(&mut self.crossings);
        self.crossings.truncate(MOST_CROSSINGS);
        self.test = self.test.into_iter().chain(other.test).max_by_key(|test| test.links);
    }
}
