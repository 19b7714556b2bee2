//! Folds between two pieces of the data: one is buried in the other, or they are drawn side by side, or bridged.

use std::collections::BTreeMap;

use super::finding::{Finding, FoldShape, Kind, ends_of};
use super::space::Space;
use crate::islands::Islands;
use crate::sampling::quantile;

const LEAST_LINKS: usize = 10;
const LEAST_LAYER: usize = 10;
/// A point is among the other piece when this share of its drawn neighbours are of it.
const AMONG: f64 = 0.4;
/// With a smaller share of its own piece, a point is scattered elsewhere, and is no part of a side.
const WITH_ITS_OWN: f64 = 0.2;
/// Pieces that mix in no more than this share of each are side by side, more than on top of each other.
const FRINGE: f64 = 0.3;
/// Pieces that are drawn beside each other mislead when their means are this many standard deviations apart.
const DISTANT: f64 = 8.0;
/// A bridge is this many times sparser than both pieces, or lies this many of their radii from their middles.
const BRIDGE: f64 = 1.5;
/// Few links join groups that are drawn as one. It counts as if this share of the smaller group's links did.
const LEAST_WRONG_SHARE: f64 = 0.02;
/// Of a much larger piece, only so many times the smaller one's points are marked.
const MOST_MARKED: usize = 3;

pub fn overlapping_pieces(space: Space, islands: &Islands, is_stray: &[bool]) -> Vec<Finding> {
    let mut members: Vec<Vec<u32>> = vec![Vec::new(); islands.pieces().members().len()];
    let piece_of: Vec<Option<usize>> = (0..space.points() as u32).map(|point| space.piece_of(point)).collect();
    let island_of = |point: u32| islands.island_of(space.row(point) as usize);
    // The drawn links between each two pieces, each from the piece with the lower number.
    let mut borders: BTreeMap<[usize; 2], Vec<[u32; 2]>> = BTreeMap::new();
    for (point, own) in (0..).zip(&piece_of) {
        let Some(own) = *own else { continue };
        members[own].push(point);
        for &neighbour in space.drawn.neighbours(point as usize) {
            match piece_of[neighbour as usize] {
                Some(other) if other == own || island_of(point) != island_of(neighbour) => {}
                Some(other) if own < other => borders.entry([own, other]).or_default().push([point, neighbour]),
                Some(other) => borders.entry([other, own]).or_default().push([neighbour, point]),
                None => {}
            }
        }
    }
    let mut folds = Vec::new();
    for (pair, mut links) in borders {
        let pieces = pair.map(|piece| &members[piece][..]);
        if links.len() < LEAST_LINKS || pieces.iter().any(|piece| piece.len() < LEAST_LAYER) {
            continue;
        }
        // Strays are a finding of their own, unless most of a piece is scattered through the other.
        let zones = ends_of(&links);
        for side in (0..2).filter(|&side| 2 * zones[side].len() < pieces[side].len()) {
            links.retain(|link| !is_stray[link[side] as usize]);
        }
        let border = Border { space, pieces, piece_of: &piece_of, zones: ends_of(&links), links: links.len() };
        // The likelier shape comes first. If its sides turn out to be linked in the data, the other may still hold.
        let mut shapes = [border.adjacent(islands), border.overlaid()];
        if (0..2).any(|side| border.zones[side].len() as f64 > FRINGE * pieces[side].len() as f64) {
            shapes.reverse();
        }
        folds.extend(shapes.into_iter().flatten().find(|fold| fold.is_apart_with(0)));
    }
    folds
}

/// Where two pieces meet on the plot.
struct Border<'a> {
    space: Space<'a>,
    pieces: [&'a [u32]; 2],
    piece_of: &'a [Option<usize>],
    /// The points of each piece that are a drawn neighbour of the other, or have one in it.
    zones: Vec<Vec<u32>>,
    links: usize,
}

impl Border<'_> {
    /// The share of the point's drawn neighbours that are of one of the two pieces.
    fn share_of(&self, side: usize, point: u32) -> f64 {
        let piece = self.piece_of[self.pieces[side][0] as usize];
        let drawn = self.space.drawn.neighbours(point as usize);
        drawn.iter().filter(|&&other| self.piece_of[other as usize] == piece).count() as f64 / drawn.len() as f64
    }

    fn overlaid(&self) -> Option<Finding> {
        let is_mixed_in = |side: usize| {
            let among = self.zones[side].iter().filter(|&&point| self.share_of(1 - side, point) >= AMONG).count();
            among >= LEAST_LAYER && 2 * among >= self.zones[side].len()
        };
        (is_mixed_in(0) || is_mixed_in(1)).then(|| self.fold(self.zones.clone(), FoldShape::Overlaid))
    }

    fn adjacent(&self, islands: &Islands) -> Option<Finding> {
        let space = self.space;
        // A few points of one piece on the other's island do not join the two.
        let anchors = [0, 1].map(|side| self.middle_of_zone(side));
        let smaller = usize::from(self.pieces[1].len() < self.pieces[0].len());
        let anchor = anchors[1 - smaller].and(anchors[smaller]).filter(|_| self.links >= LEAST_LINKS)?;
        let island = islands.island_of(space.row(anchor) as usize)?;
        let is_here = |point: &u32| islands.island_of(space.row(*point) as usize) == Some(island);
        let mut groups: [Vec<u32>; 2] = [0, 1].map(|side| {
            let is_with_its_own = |point: &u32| self.share_of(side, *point) >= WITH_ITS_OWN;
            self.pieces[side].iter().copied().filter(is_here).filter(is_with_its_own).collect()
        });
        let held = &islands.islands()[island].pieces;
        let is_held = |piece: &[u32]| held.iter().any(|held| Some(held.0) == self.piece_of[piece[0] as usize]);
        if !self.pieces.into_iter().all(is_held) || groups.iter().any(|group| group.len() < 2 * LEAST_LAYER) {
            return None;
        }
        let contact: Vec<u32> = self.zones.concat().into_iter().filter(is_here).collect();
        let shape = if self.is_bridge(&groups, &contact) { FoldShape::Bridged } else { FoldShape::SideBySide };
        let most = MOST_MARKED * groups[0].len().min(groups[1].len());
        for group in &mut groups {
            group.sort_by_cached_key(|&point| space.drawn_distance(point, anchor).to_bits());
            group.truncate(most);
            group.sort_unstable();
        }
        let distance = islands.pieces().distance_between([&groups[0], &groups[1]])?;
        (distance >= DISTANT).then(|| self.fold(groups.into(), shape))
    }

    /// Of the points of a zone that are drawn mostly among their own piece, the one nearest to their middle.
    fn middle_of_zone(&self, side: usize) -> Option<u32> {
        let mut points = self.zones[side].clone();
        points.retain(|&point| self.share_of(side, point) >= 0.5);
        let square = (!points.is_empty()).then(|| self.squares_from_middle_of(&points))?;
        points.iter().copied().min_by(|&a, &b| square(a).total_cmp(&square(b)))
    }

    /// Each point's squared distance on the plot from the median of a group.
    fn squares_from_middle_of(&self, group: &[u32]) -> impl Fn(u32) -> f64 + Copy {
        let coordinate = |point: u32, axis: usize| self.space.projection.place(point as usize)[axis];
        let middle = [0, 1, 2].map(|axis| quantile_over(group, 0.5, |point| coordinate(point, axis)));
        move |point| (0..3).map(|axis| (coordinate(point, axis) - middle[axis]).powi(2)).sum()
    }

    fn is_bridge(&self, groups: &[Vec<u32>; 2], contact: &[u32]) -> bool {
        let space = self.space;
        let sparseness = |points: &[u32]| quantile_over(points, 0.5, |point| space.drawn.row(point as usize).radius);
        let lies_outside = |group: &Vec<u32>| {
            let square = self.squares_from_middle_of(group);
            quantile_over(contact, 0.5, square) > BRIDGE.powi(2) * quantile_over(group, 0.75, square)
        };
        groups.iter().all(|group| sparseness(contact) > BRIDGE * sparseness(group)) || groups.iter().all(lies_outside)
    }

    fn fold(&self, mut sides: Vec<Vec<u32>>, shape: FoldShape) -> Finding {
        sides.sort_by_key(|side| std::cmp::Reverse(side.len()));
        let wrong = (self.links as f64 / self.space.k() as f64).max(LEAST_WRONG_SHARE * sides[1].len() as f64);
        let evidence = self.space.evidence(&sides, 1, Some(shape));
        Finding::new(Kind::Fold, wrong, sides, Vec::new(), evidence)
    }
}

fn quantile_over(points: &[u32], share: f64, value: impl Fn(u32) -> f64) -> f64 {
    quantile(&mut points.iter().copied().map(value).collect::<Vec<f64>>(), share)
}
