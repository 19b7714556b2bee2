//! What a long border is like in most places.
//!
//! Groups are joined or kept apart on the word of their three densest contacts. Among thousands of links, those few can
//! all dip by chance, which would cut a cloud through its middle. Or one can look level, which would join two clouds.

use super::contact::clearest;
use super::tube::{Contact, Terrain};
use super::valley::Relief;

const MOST_PLACES: usize = 32;
const CLEAR_LEAD: usize = 4;
const LEAST_LEVEL_PLACES: usize = 2;
/// A real bridge is level where its groups meet, and they meet in few other places.
const LEAST_VALLEYS: usize = 8;
/// Of the places that are level or have a valley, at most the first share are level along a valley, and at least the
/// second through a cloud.
const LEVEL_SHARES: [f64; 2] = [0.2, 0.25];

#[derive(Default)]
struct Votes {
    level: usize,
    valleys: Vec<Contact>,
}

impl Terrain {
    /// The relief that prevails between two lists of points, if they meet in enough places to tell.
    pub fn poll(&self, groups: [&[u32]; 2]) -> Option<Relief> {
        let is_level = |contact: &Contact| contact.is_surely_level() && !contact.needs_others(self.links.points());
        let Votes { level, valleys } = self.votes(groups, is_level);
        let share = level as f64 / (level + valleys.len()) as f64;
        if share <= LEVEL_SHARES[0] && valleys.len() >= LEAST_VALLEYS {
            Some(Relief::Valley)
        } else if share >= LEVEL_SHARES[1] && level >= LEAST_LEVEL_PLACES {
            Some(Relief::Level)
        } else {
            None
        }
    }

    /// The clearest valley between two such lists, if more of the places where they meet have a valley than are level.
    pub fn prevailing_valley(&self, groups: [&[u32]; 2]) -> Option<Contact> {
        let Votes { level, valleys } = self.votes(groups, |contact| contact.relief == Relief::Level);
        if valleys.len() > level { clearest(valleys) } else { None }
    }

    /// It stops once more places would hardly turn the outcome.
    fn votes(&self, groups: [&[u32]; 2], is_level: impl Fn(&Contact) -> bool) -> Votes {
        let mut votes = Votes::default();
        for contact in self.contacts_between(groups).take(MOST_PLACES) {
            if contact.relief == Relief::Valley {
                votes.valleys.push(contact);
            } else if is_level(&contact) {
                votes.level += 1;
            }
            let valleys = votes.valleys.len();
            if votes.level >= CLEAR_LEAD + valleys || valleys >= LEAST_VALLEYS + CLEAR_LEAD * votes.level {
                break;
            }
        }
        votes
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::super::adjacency::Adjacency;
    use super::super::coordinates::Coordinates;
    use super::*;
    use crate::data::Data;
    use crate::graph::Graph;
    use crate::pairs::{Distances, every_point};
    use crate::progress::Progress;

    #[test]
    fn large_clouds_are_one_piece_only_with_a_bridge_between_them() {
        for (bridge, expected) in [(0, 2), (1200, 1)] {
            let mut random = fastrand::Rng::with_seed(4);
            let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            let value = |(point, axis): (usize, usize)| match (point, axis) {
                (..2000, _) | (..4000, 1..) => normal(),
                (..4000, 0) => 9.0 + normal(),
                (_, 0) => 9.0 * (point - 4000) as f64 / bridge as f64,
                _ => 0.4 * normal(),
            };
            let data = Data::new(Array2::from_shape_fn((4000 + bridge, 6), value)).unwrap();
            let pieces = crate::Examiner::new(&data).pieces(&Progress::new()).unwrap();
            assert_eq!(pieces.members().len(), expected);
        }
    }

    #[test]
    fn a_long_noisy_line_is_not_cut_at_its_chance_gaps() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut values =
            Array2::from_shape_fn((8000, 30), |_| 0.15 * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0));
        values.column_mut(0).mapv_inplace(|noise| noise + 670.0 * random.f64());
        let examiner = crate::Examiner::new(&Data::new(values).unwrap()).effort(crate::Effort::Quick);
        assert_eq!(examiner.pieces(&Progress::new()).unwrap().members().len(), 1);
    }

    #[test]
    fn a_cut_through_a_cloud_is_level_and_the_border_of_two_clouds_is_not() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        let offset = |point: usize, axis: usize| if point >= 6000 && axis == 0 { 5.5 } else { 0.0 };
        let values = Array2::from_shape_fn((9000, 12), |(point, axis)| normal() + offset(point, axis));
        let mut groups = vec![Vec::new(); 4];
        for point in 0..9000 {
            let slice = usize::from(values[[point, 1]] > -0.4) + usize::from(values[[point, 1]] > 0.4);
            groups[if point >= 6000 { 3 } else { slice }].push(point as u32);
        }
        let data = Data::new(values).unwrap();
        let progress = Progress::new();
        let links = Adjacency::new(Graph::approximate(&Distances::new(&data), 20, &progress).unwrap());
        let terrain = Terrain { links, coordinates: Coordinates::new(&data, &every_point(9000)) };

        assert_eq!(terrain.poll([&groups[0], &groups[1]]), Some(Relief::Level));
        assert_eq!(terrain.poll([&groups[..3].concat(), &groups[3]]), Some(Relief::Valley));
    }
}
