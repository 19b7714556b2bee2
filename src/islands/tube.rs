//! The density along an axis through the place where two groups meet.
//!
//! Only points in a tube around the axis count. Outside it, a curve piles up where it bends or forks, and a narrow
//! neck looks thin, and both would fake a valley. But a narrow tube holds few points. So a wide tube may prove a
//! valley, and a narrow one may refute it.

use super::adjacency::Adjacency;
use super::axis::{Axis, Foot};
use super::coordinates::{Coordinates, principal_direction};
use super::valley::{Profile, Relief, Valley};
use crate::sampling::quantile;

/// The points of a first look: so many times the smaller group, within these bounds.
const FIRST_LOOK_FACTOR: usize = 4;
const FIRST_LOOK: [usize; 2] = [250, 1500];
/// A second look takes this many times more, from a tube that is this many times wider.
const SECOND_LOOK_FACTOR: usize = 3;
const WIDENING: f64 = 1.5;
/// A fork or a bend puts a tenth of the points this many times farther to one side than the contact reaches.
const FORK: f64 = 1.5;
/// A contact on a thin branch is at most this wide for its length.
const THIN: f64 = 0.65;
/// A slope is steep when one side is over this many times as dense as the other.
const STEEP: usize = 3;
/// Stragglers are fewer than one in so many of their group, and of the other points around them.
const STRAGGLERS: usize = 20;
const MOST_BRANCHES: usize = 4;
const MOST_TRIMS: usize = 3;
/// The points that the direction of a trim is fitted to, on each side.
const TRIM_POINTS: [usize; 2] = [8, 300];

/// The distinct points of the data, with their links and their vectors.
pub struct Terrain {
    pub links: Adjacency,
    pub coordinates: Coordinates,
}

impl Terrain {
    /// [`Adjacency::flood`], for an `admit` that reads the points' vectors.
    pub fn flood(&self, seeds: &[u32], most: usize, admit: impl FnMut(u32) -> bool) -> Vec<u32> {
        self.links.flood_ahead(seeds, most, |point| self.coordinates.prefetch(point), admit)
    }
}

/// What was seen at one place.
pub struct Contact {
    pub profile: Profile,
    pub valley: Option<Valley>,
    pub relief: Relief,
    /// Whether the data is thin there, and forks or bends nearby.
    pub is_on_branch: bool,
    /// For a doubtful contact: whether the data fills several dimensions there, and so has no wide gaps by chance.
    pub is_thick: bool,
}

impl Contact {
    /// `points` is the size of the whole data set.
    pub fn new(mut profile: Profile, points: usize) -> Self {
        let valley = profile.valley();
        Self { relief: profile.relief(valley, points), profile, valley, is_on_branch: false, is_thick: false }
    }

    /// Whether there would be a valley without the points of neither group.
    pub fn needs_others(&self, points: usize) -> bool {
        let alone = Profile { groups: self.profile.groups.clone(), others: Vec::new(), ..self.profile };
        Self::new(alone, points).relief == Relief::Valley
    }

    /// Whether the tube runs through other points, and takes in only stragglers of a group. The smaller group has
    /// `smaller` points.
    pub fn is_among_others(&self, smaller: usize) -> bool {
        let seen = self.profile.groups[0].len().min(self.profile.groups[1].len());
        STRAGGLERS * seen < self.profile.others.len().min(smaller)
    }

    /// Whether there is a dip that would count, had the place not been chosen for it.
    pub fn dips_markedly(&self) -> bool {
        !self.is_on_branch && self.valley.is_some_and(|dip| dip.p < 1e-4)
    }

    pub fn is_surely_level(&self) -> bool {
        self.relief == Relief::Level && self.valley.is_none_or(|dip| dip.is_surely_shallow())
    }

    /// Level, and no steep slope either. A slope is also what is seen when the tube misses the core of one group.
    fn is_even(&self) -> bool {
        self.is_surely_level()
            && self.valley.is_none_or(|dip| dip.peaks[0].max(dip.peaks[1]) <= STEEP * dip.lower_peak())
    }
}

#[derive(Clone, Copy)]
struct TubePoint {
    point: u32,
    side: Option<usize>,
    foot: Foot,
}

pub struct Tube<'a> {
    terrain: &'a Terrain,
    axis: Axis<'a>,
    /// The ends of a link between the groups, and their neighbours.
    around: &'a [u32],
    /// Squared radii: one that holds half of the points `around`, and one that holds them all with room to spare.
    narrow: f64,
    usual: f64,
    /// How far those points reach along the axis.
    half_length: f64,
}

impl<'a> Tube<'a> {
    pub fn new(terrain: &'a Terrain, axis: Axis<'a>, around: &'a [u32]) -> Self {
        let feet = around.iter().map(|&point| axis.project(point));
        let (mut lengths, mut widths): (Vec<f64>, Vec<f64>) =
            feet.map(|foot| (foot.along.powi(2), foot.off_squared)).unzip();
        let length = quantile(&mut lengths, 0.95);
        let narrow = quantile(&mut widths, 0.5) + 0.05 * length;
        let usual = 1.1 * quantile(&mut widths, 0.95) + 0.25 * length;
        Self { terrain, axis, around, narrow, usual, half_length: length.sqrt() }
    }

    /// `side_of` gives 0 or 1 for the points of the groups, the smaller of which has `smaller` points.
    pub fn examine(self, side_of: &impl Fn(u32) -> Option<usize>, smaller: usize) -> Contact {
        let most = (FIRST_LOOK_FACTOR * smaller).clamp(FIRST_LOOK[0], FIRST_LOOK[1]);
        let points = self.flood(side_of, self.usual, most);
        let first = self.contact(&points, self.usual);
        if first.is_surely_level() && !self.may_be_filled(&first, smaller) {
            return first;
        }
        let wide = WIDENING.powi(2) * self.usual;
        let mut points = self.flood(side_of, wide, SECOND_LOOK_FACTOR * most);
        let mut verdict = self.judge(&points, wide);
        for _ in 0..MOST_TRIMS {
            if verdict.relief == Relief::Valley || !self.may_be_filled(&verdict, smaller) || !self.trim(&mut points) {
                break;
            }
            verdict = self.judge(&points, wide);
        }
        if verdict.relief == Relief::Level && !verdict.needs_others(self.terrain.links.points()) {
            return verdict;
        }
        let widths: Vec<f64> = std::iter::from_fn(|| self.prune(&mut points)).take(MOST_BRANCHES).collect();
        if widths.is_empty() {
            return verdict;
        }
        // A thick cluster spreads out from its contacts too, and what is left of it has too few points for a valley.
        let pruned = self.judge(&points, wide);
        let thin = THIN * self.own_length(side_of);
        let is_thin = widths.iter().any(|&width| width < thin);
        if is_thin || pruned.is_even() { Contact { is_on_branch: true, ..pruned } } else { verdict }
    }

    /// How far the points around the contact spread along the axis, within their own groups.
    fn own_length(&self, side_of: &impl Fn(u32) -> Option<usize>) -> f64 {
        let mut deviations = vec![0.0];
        for side in 0..2 {
            let own = self.around.iter().filter(|&&point| side_of(point) == Some(side));
            let mut values: Vec<f64> = own.map(|&point| self.axis.project(point).along).collect();
            let median = quantile(&mut values, 0.5);
            deviations.extend(values.iter().map(|value| (value - median).abs()));
        }
        2.0 * quantile(&mut deviations, 0.75)
    }

    /// Cuts off what spreads sideways much farther than the contact does, if anything, and returns the width left.
    ///
    /// That is a fork or a bend of a thin branch, which noise in the other dimensions let into the tube.
    fn prune(&self, points: &mut Vec<TubePoint>) -> Option<f64> {
        let coordinates = &self.terrain.coordinates;
        // The direction is fitted to some of the points and tried on others. The flood began with those around.
        let step = points.len().div_ceil(TRIM_POINTS[1]).max(2);
        let some_from = |first: usize| points.iter().skip(first).step_by(step).map(|point| point.point);
        let fitted: Vec<u32> = some_from(self.around.len()).collect();
        if fitted.len() < TRIM_POINTS[0] {
            return None;
        }
        let mut vectors = coordinates.gather(&fitted);
        for vector in vectors.chunks_exact_mut(coordinates.dimensions()) {
            self.axis.leave_sideways_part(vector);
        }
        let mut direction = principal_direction(&vectors.chunks_exact(coordinates.dimensions()).collect::<Vec<_>>());
        // In data that lies on a line, it was fitted to rounding errors and may point anywhere.
        self.axis.leave_part_across(&mut direction);
        let offset = |point: u32| coordinates.along_and_square(point, self.axis.origin(), &direction)[0].abs();
        let mut tried: Vec<f64> = some_from(self.around.len() + 1).map(offset).collect();
        let mut at_contact: Vec<f64> = self.around.iter().copied().map(offset).collect();
        let width = 2.0 * quantile(&mut at_contact, 0.75);
        let limit = width.max(0.2 * self.half_length);
        if quantile(&mut tried, 0.9) <= FORK * limit {
            return None;
        }
        points.retain(|point| offset(point.point) <= limit);
        Some(width)
    }

    fn may_be_filled(&self, contact: &Contact, smaller: usize) -> bool {
        smaller >= 2 * TRIM_POINTS[0] && contact.needs_others(self.terrain.links.points())
    }

    fn judge(&self, points: &[TubePoint], wide: f64) -> Contact {
        let [narrow, usual, wide] = [self.narrow, self.usual, wide].map(|width| self.contact(points, width));
        if usual.is_surely_level() {
            usual
        } else if narrow.is_even() {
            narrow
        } else if usual.relief == Relief::Valley && wide.relief != Relief::Valley {
            usual
        } else {
            wide
        }
    }

    /// Follows the links from the contact, within a squared radius.
    fn flood(&self, side_of: &impl Fn(u32) -> Option<usize>, width: f64, most: usize) -> Vec<TubePoint> {
        let mut points = Vec::new();
        self.terrain.flood(self.around, most, |point| {
            let foot = self.axis.project(point);
            if foot.off_squared <= width {
                points.push(TubePoint { point, side: side_of(point), foot });
            }
            foot.off_squared <= width
        });
        points
    }

    fn contact(&self, points: &[TubePoint], width: f64) -> Contact {
        let mut profile = Profile { link_reach: Some(self.half_length), ..Profile::default() };
        for point in points.iter().filter(|point| point.foot.off_squared <= width) {
            match point.side {
                Some(side) => profile.groups[side].push(point.foot.along),
                None => profile.others.push(point.foot.along),
            }
        }
        Contact::new(profile, self.terrain.links.points())
    }

    /// Shaves the tube on the side where the other points lie, and says whether that took many of them away.
    ///
    /// In many dimensions, noise hides how far a third cluster is from the axis, and it would fill the valley. The
    /// cut is flat and takes no notice of the groups, so it makes no valley in data that has none.
    fn trim(&self, points: &mut Vec<TubePoint>) -> bool {
        let of_side = |side: usize| points.iter().filter(move |point| point.side == Some(side));
        let sizes = [0, 1].map(|side| of_side(side).count());
        let [from, to] =
            [0, 1].map(|side| of_side(side).map(|point| point.foot.along).sum::<f64>() / sizes[side] as f64);
        let is_between = |point: &&TubePoint| point.side.is_none() && (from..to).contains(&point.foot.along);
        let between: Vec<u32> =
            points.iter().filter(is_between).map(|point| point.point).take(TRIM_POINTS[1]).collect();
        let each = sizes[0].min(sizes[1]).min(TRIM_POINTS[1] / 2);
        if between.len().min(each) < TRIM_POINTS[0] {
            return false;
        }
        let groups: Vec<u32> = (0..2).flat_map(|side| of_side(side).take(each)).map(|point| point.point).collect();
        let sideways = Axis::fit(&self.terrain.coordinates, [&groups, &between], self.axis.origin().to_vec());
        let mut offsets: Vec<f64> = groups.iter().map(|&point| sideways.project(point).along).collect();
        let edge = quantile(&mut offsets, 0.95);
        // The contact itself, at the origin, stays in.
        let edge = edge.max(0.5 * (edge - quantile(&mut offsets, 0.5)));
        let trimmed = between.iter().filter(|&&point| sideways.project(point).along > edge).count();
        if 3 * trimmed < between.len() {
            return false;
        }
        points.retain(|point| sideways.project(point.point).along <= edge);
        true
    }
}
