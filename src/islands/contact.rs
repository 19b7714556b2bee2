//! Looks for a valley at the places where two groups are linked.

use super::adjacency::Adjacency;
use super::axis::Axis;
use super::coordinates::mean_vector;
use super::tube::{Contact, Terrain, Tube};
use super::valley::{Profile, Relief};
use crate::sampling::quantile;

const MOST_CONTACTS: usize = 3;
/// The points of each group that the axis is fitted to.
const MOST_FITTED: usize = 200;
/// Those lie within this many of the contact's own radii, where the data is nearly flat.
const FLAT_RADII: f64 = 4.0;
/// A contact is on the outskirts when it has this many dimensions, is this many times sparser than the densest quarter
/// of each group, and has neighbourhoods this many times wider.
const LEAST_DIMENSION: f64 = 4.0;
const SPARSER: f64 = 4.0;
const LEAST_RADIUS_RATIO: f64 = 1.1;
/// The points of each group that are then looked at.
const LEAST_CORE: usize = 100;
const MOST_CORE: usize = 1500;

/// A link between two groups.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub ends: [u32; 2],
    /// Lowest where the data is densest, which is where two groups are likeliest to be joined.
    pub sparseness: f64,
}

impl Crossing {
    pub fn new(links: &Adjacency, from: u32, to: u32) -> Self {
        let one_way = if links.neighbours(to).contains(&from) { 1.0 } else { 2.0 };
        Self { ends: [from, to], sparseness: one_way * links.radius(from).max(links.radius(to)) }
    }

    pub fn sort(crossings: &mut [Self]) {
        crossings.sort_by(|a, b| a.sparseness.total_cmp(&b.sparseness));
    }
}

/// What is known of two groups before their contacts are looked at.
#[derive(Clone, Copy)]
pub struct Encounter {
    /// The points of the smaller group.
    pub smaller: usize,
    /// Whether far fewer links join the groups than hold each of them together.
    pub is_bottleneck: bool,
}

/// The contact whose dip is least likely by chance.
pub fn clearest(contacts: Vec<Contact>) -> Option<Contact> {
    let p = |contact: &Contact| contact.valley.map_or(1.0, |valley| valley.p);
    contacts.into_iter().min_by(|a, b| p(a).total_cmp(&p(b)))
}

impl Terrain {
    /// The contact that decides whether two groups are joined: a level one, or else the clearest valley.
    ///
    /// `side_of` gives 0 or 1 for the points of the groups. The `crossings` are sorted, and there is no result
    /// without them.
    pub fn deciding_contact(
        &self,
        side_of: &impl Fn(u32) -> Option<usize>,
        crossings: &[Crossing],
        encounter: Encounter,
    ) -> Option<Contact> {
        let mut contacts: Vec<Contact> = Vec::new();
        for contact in self.contacts(side_of, crossings.iter().copied(), encounter).take(MOST_CONTACTS) {
            // A valley elsewhere does not count against the densest contact, if that shows next to no dip.
            let is_nearly_level =
                contacts.is_empty() && contact.valley.is_some_and(|dip| dip.p > 0.01 && dip.inside > 3);
            if contact.relief == Relief::Level || is_nearly_level {
                return Some(contact);
            }
            contacts.push(contact);
        }
        clearest(contacts)
    }

    /// One at each of the crossings that lies away from those before it.
    fn contacts(
        &self,
        side_of: impl Fn(u32) -> Option<usize>,
        crossings: impl IntoIterator<Item = Crossing>,
        encounter: Encounter,
    ) -> impl Iterator<Item = Contact> {
        let mut covered: Vec<u32> = Vec::new();
        crossings.into_iter().filter_map(move |crossing| {
            if crossing.ends.iter().any(|end| covered.binary_search(end).is_ok()) {
                return None;
            }
            let mut ends = crossing.ends;
            ends.sort_by_key(|&end| side_of(end));
            let (contact, fitted) = self.contact_at(ends, &side_of, encounter);
            covered.extend(fitted.concat());
            covered.sort_unstable();
            Some(contact)
        })
    }

    /// The deciding contact of two lists of points that share none.
    pub fn contact_between(&self, groups: [&[u32]; 2]) -> Option<Contact> {
        let (side_of, crossings, encounter) = self.border_between(groups);
        self.deciding_contact(&side_of, &crossings, encounter)
    }

    /// The contacts of two such lists, the densest first.
    pub fn contacts_between(&self, groups: [&[u32]; 2]) -> impl Iterator<Item = Contact> {
        let (side_of, crossings, encounter) = self.border_between(groups);
        self.contacts(side_of, crossings, encounter)
    }

    /// The side of each point, and the sorted links between the sides.
    fn border_between(&self, groups: [&[u32]; 2]) -> (impl Fn(u32) -> Option<usize> + use<>, Vec<Crossing>, Encounter) {
        let mut sides = vec![None; self.links.points()];
        for (side, group) in (0u8..).zip(groups) {
            for &point in group {
                sides[point as usize] = Some(side);
            }
        }
        let side_of = move |point: u32| sides[point as usize].map(usize::from);
        let smaller = if groups[0].len() <= groups[1].len() { 0 } else { 1 };
        let mut crossings = Vec::new();
        for &point in groups[smaller] {
            let [outgoing, incoming] = self.links.linked(point);
            let is_across = |other: &&u32| side_of(**other) == Some(1 - smaller);
            crossings.extend(outgoing.iter().filter(is_across).map(|&to| Crossing::new(&self.links, point, to)));
            crossings.extend(incoming.iter().filter(is_across).map(|&from| Crossing::new(&self.links, from, point)));
        }
        Crossing::sort(&mut crossings);
        // A point with the wrong label lies in the heart of the other group, and is no place to look for a valley.
        let is_at_home = |point: u32| {
            let neighbours = self.links.neighbours(point).iter();
            let own = neighbours.clone().filter(|&&other| side_of(other) == side_of(point)).count();
            3 * own >= neighbours.filter(|&&other| side_of(other).is_some()).count()
        };
        let is_sound = |crossing: &Crossing| crossing.ends.into_iter().all(is_at_home);
        if crossings.iter().any(is_sound) {
            crossings.retain(is_sound);
        }
        (side_of, crossings, Encounter { smaller: groups[smaller].len(), is_bottleneck: false })
    }

    /// The ends of a link and their neighbours, in order.
    fn around(&self, ends: [u32; 2]) -> Vec<u32> {
        let mut around = [&ends, self.links.neighbours(ends[0]), self.links.neighbours(ends[1])].concat();
        around.sort_unstable();
        around.dedup();
        around
    }

    /// Whether the data fills several dimensions around a link.
    pub fn is_thick_at(&self, ends: [u32; 2]) -> bool {
        self.intrinsic_dimension(&self.around(ends)) >= LEAST_DIMENSION
    }

    /// The contact at a link, and the points of each group that its axis was fitted to.
    fn contact_at(
        &self,
        ends: [u32; 2],
        side_of: &impl Fn(u32) -> Option<usize>,
        Encounter { smaller, is_bottleneck }: Encounter,
    ) -> (Contact, [Vec<u32>; 2]) {
        let dimensions = self.coordinates.dimensions();
        let around = self.around(ends);
        let vectors = self.coordinates.gather(&around);
        let origin = mean_vector(&vectors, dimensions);
        let square_from_origin = |point: u32| self.coordinates.along_and_square(point, &origin, &origin)[1];
        let flat = FLAT_RADII.powi(2) * around.iter().map(|&point| square_from_origin(point)).fold(0.0, f64::max);
        let fitted = [0, 1].map(|side| {
            let admit = |point: u32| side_of(point) == Some(side) && square_from_origin(point) <= flat;
            self.flood(&[&[ends[side]], &around[..]].concat(), MOST_FITTED, admit)
        });
        if fitted.iter().any(|group| group.len() < 2) {
            return (Contact::new(Profile::default(), self.links.points()), fitted);
        }
        let axis = Axis::fit(&self.coordinates, [&fitted[0], &fitted[1]], origin);
        let mut contact = Tube::new(self, axis, &around).examine(side_of, smaller);
        contact.is_thick = contact.relief == Relief::Doubtful && !contact.is_on_branch && self.is_thick_at(ends);
        if contact.relief != Relief::Valley
            && !contact.is_on_branch
            && smaller >= LEAST_CORE
            && let Some(wider) =
                self.valley_between_cores(ends, &around, side_of, is_bottleneck && contact.relief == Relief::Level)
        {
            return (wider, fitted);
        }
        (contact, fitted)
    }

    /// In many dimensions a cluster has thin outskirts in every direction, and a tube through those misses its core.
    /// So where a contact is far sparser than both groups, or is level in a bottleneck, the groups are taken more widely.
    fn valley_between_cores(
        &self,
        ends: [u32; 2],
        around: &[u32],
        side_of: &impl Fn(u32) -> Option<usize>,
        is_suspect: bool,
    ) -> Option<Contact> {
        let radius = |points: &[u32], share: f64| {
            quantile(&mut points.iter().map(|&point| self.links.radius(point)).collect::<Vec<f64>>(), share)
        };
        let dimension = self.intrinsic_dimension(around);
        if dimension < LEAST_DIMENSION {
            return None;
        }
        let densest = radius(around, 0.5) / SPARSER.powf(1.0 / dimension).max(LEAST_RADIUS_RATIO);
        let dense_part = |side: usize| {
            let part = self.links.flood(&[ends[side]], MOST_CORE, |point| side_of(point) == Some(side));
            (part.len() >= LEAST_CORE && (is_suspect || radius(&part, 0.25) < densest)).then_some(part)
        };
        let profile = Axis::between(&self.coordinates, [&dense_part(0)?, &dense_part(1)?]).1;
        Some(Contact::new(profile, self.links.points())).filter(|contact| contact.relief == Relief::Valley)
    }

    /// In d dimensions, the mean distance to the neighbours is about d / (d + 1) of the distance to the last.
    fn intrinsic_dimension(&self, points: &[u32]) -> f64 {
        let share = |&point: &u32| {
            let last = self.links.neighbours(point)[self.links.graph.k() - 1];
            self.links.radius(point) / self.coordinates.data_distance(point, last)
        };
        let share = points.iter().map(share).sum::<f64>() / points.len() as f64;
        share / (1.0 - share).max(1e-3)
    }
}
