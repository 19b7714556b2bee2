//! Whether two groups that do not run into each other are joined through other points.

use super::comparison::LEAST_POINTS;
use super::evidence::Reason;
use super::merge::{Seeds, merge};
use super::pieces::Pieces;
use super::sets::{DisjointSets, NO_GROUP, groups_of_points, members_of_groups};
use super::valley::Relief;
use crate::error::Result;
use crate::progress::Progress;

impl Pieces {
    /// The reason for groups of one piece that are not joined directly. Neither may be cut off from the others.
    pub(super) fn way_round(&self, groups: [&[u32]; 2]) -> Reason {
        let others = self.others_in_pieces_of(groups);
        let is_cut_off = |side: usize| {
            let group = groups[side];
            // With fewer links than cross the valley, the others are just its own members that the group lacks.
            if self.reach(group, &others).crossing < self.reach(group, groups[1 - side]).crossing {
                return true;
            }
            self.terrain.contact_between([group, &others]).is_none_or(|contact| match contact.relief {
                Relief::Valley => true,
                Relief::Doubtful => self.is_unlikely(&contact),
                Relief::Level => self.terrain.prevailing_valley([group, &others]).is_some(),
            })
        };
        if is_cut_off(1) || is_cut_off(0) { Reason::DoubtfulPath } else { Reason::ThroughOthers }
    }

    /// Merges again: the two groups, and each connected part of what else their pieces hold.
    pub(super) fn are_joined_by_others(&self, groups: [&[u32]; 2], progress: &Progress) -> Result<bool> {
        let others = self.others_in_pieces_of(groups);
        let mut is_other = vec![false; self.piece_of.len()];
        for &point in &others {
            is_other[point as usize] = true;
        }
        let mut parts = DisjointSets::new(is_other.len());
        for &point in &others {
            for &neighbour in self.terrain.links.neighbours(point).iter().filter(|&&other| is_other[other as usize]) {
                parts.join(point, neighbour);
            }
        }
        let mut part_of = vec![NO_GROUP; is_other.len()];
        for point in others {
            part_of[point as usize] = parts.root(point);
        }
        let mut cells = members_of_groups(&part_of, LEAST_POINTS);
        if cells.is_empty() {
            return Ok(false);
        }
        cells.extend(groups.map(<[u32]>::to_vec));
        let group_of =
            merge(&self.terrain, &groups_of_points(&cells, is_other.len()), Seeds::Groups, &progress.quiet())?.group_of;
        Ok(group_of[groups[0][0] as usize] == group_of[groups[1][0] as usize])
    }

    /// The points of neither group, in the pieces that hold some of both.
    pub(super) fn others_in_pieces_of(&self, groups: [&[u32]; 2]) -> Vec<u32> {
        let shares = groups.map(|group| self.shares_by_piece(group));
        let is_involved = |piece: &u32| shares.iter().all(|shares| shares.get(*piece as usize) > Some(&0.0));
        let mut is_other: Vec<bool> = self.piece_of.iter().map(is_involved).collect();
        for &point in groups.into_iter().flatten() {
            is_other[point as usize] = false;
        }
        (0..is_other.len() as u32).filter(|&point| is_other[point as usize]).collect()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use crate::{Data, Examiner, Progress, Reason};

    #[test]
    fn a_clump_is_not_joined_to_a_cloud_through_its_own_members() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut noise = || (0..12).map(|_| random.f64() - 0.5).sum::<f64>();
        let value = |(point, feature): (usize, usize)| match (point, feature) {
            (..18, 0) => 7.0 + 0.1 * noise(),
            (..18, _) => 0.1 * noise(),
            _ => noise(),
        };
        let data = Data::new(Array2::from_shape_fn((1500, 8), value)).unwrap();
        let progress = Progress::new();
        // As if a doubtful border had made them one piece.
        let pieces = Examiner::new(&data).pieces(&progress).unwrap().regrouped(&[0; 1500]);
        let [clump, cloud] = [1..18, 18..1500].map(|rows| pieces.distinct(&Vec::from_iter(rows)));
        assert_eq!(pieces.way_round([&cloud, &clump]), Reason::DoubtfulPath);

        let rows_where = |test: fn(f64) -> bool| (18..1500).filter(|&row| test(data.row(row as usize)[1])).collect();
        let ends: [Vec<u32>; 2] = [rows_where(|across| across < -1.2), rows_where(|across| across > 1.2)];
        let [left, right] = ends.map(|rows| pieces.distinct(&rows));
        assert_eq!(pieces.way_round([&left, &right]), Reason::ThroughOthers);
    }
}
