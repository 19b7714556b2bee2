//! A layout cut into stretches that grow with their distance from a block of points, so that one point of each can
//! stand for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::coarse::MOST_COUNT;
use super::curve::{curve_order, middle_of};
use super::pack::filled;
use crate::data::Projection;
use crate::simd::*;

/// A node of the tree is dealt into at most this many strata, and is opened if that is too few.
const MOST_PER_NODE: usize = 8;

/// How small the strata are.
#[derive(Clone, Copy)]
pub struct Fineness {
    /// A stratum holds at most one in this many of the points that are drawn nearer to the block.
    nearer_per_point: usize,
    least_strata: usize,
}

impl Fineness {
    pub const FOR_RANKS: Self = Self { nearer_per_point: 24, least_strata: 96 };
    /// Far pairs count most in stress, and in many dimensions in NeRV too.
    pub const FOR_COSTS: Self = Self { nearer_per_point: 48, least_strata: 512 };
}

/// A k-d tree over a layout. A place is an index into its order, and its leaves are the blocks.
pub(super) struct Strata<'a> {
    projection: &'a Projection,
    /// The point at each place.
    pub order: Vec<u32>,
    /// The place of each point.
    pub places: Vec<u32>,
    /// The root is last.
    nodes: Vec<Node>,
    fineness: Fineness,
}

struct Node {
    places: Range<usize>,
    low: [f64; 3],
    high: [f64; 3],
    children: Option<[usize; 2]>,
}

impl<'a> Strata<'a> {
    pub fn new(projection: &'a Projection, block: usize, fineness: Fineness) -> Self {
        let points = projection.points();
        let order = curve_order(points, |point| projection.place(point), block);
        let mut places = vec![0; points];
        for (&point, place) in order.iter().zip(0..) {
            places[point as usize] = place;
        }
        let mut strata = Self { projection, order, places, nodes: Vec::new(), fineness };
        strata.add_node(0..points, block);
        strata
    }

    /// Returns its index.
    fn add_node(&mut self, places: Range<usize>, block: usize) -> usize {
        let mut node = Node { places: places.clone(), low: [f64::MAX; 3], high: [f64::MIN; 3], children: None };
        if places.len() <= block {
            for &point in &self.order[places] {
                node.include(self.projection.place(point as usize));
            }
        } else {
            let middle = places.start + middle_of(places.len(), block);
            let children = [places.start..middle, middle..places.end].map(|half| self.add_node(half, block));
            for child in children {
                node.include(self.nodes[child].low);
                node.include(self.nodes[child].high);
            }
            node.children = Some(children);
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Stretches of places that cover every point, in ascending order. A block has at most [`PADDING`] points.
    pub fn around(&self, block: &[u32]) -> Vec<Range<u32>> {
        let places = filled::<PADDING>(block).map(|point| self.projection.place(point as usize));
        let viewers = [0, 1, 2].map(|axis| places.map(|place| place[axis]));
        let widest = (self.order.len() / self.fineness.least_strata).clamp(1, MOST_COUNT);
        // Squares are not negative, so their bits sort as they do.
        let mut nearest_first = BinaryHeap::from([Reverse((0, self.nodes.len() - 1))]);
        let mut nearer = 0;
        let mut dealt = Vec::new();
        while let Some(Reverse((_, index))) = nearest_first.pop() {
            let node = &self.nodes[index];
            let width = (nearer / self.fineness.nearer_per_point).clamp(1, widest);
            match node.children {
                Some(children) if node.places.len() > MOST_PER_NODE * width => {
                    for child in children {
                        let square = vectorized!(square_to(&self.nodes[child], &viewers));
                        nearest_first.push(Reverse((square.to_bits(), child)));
                    }
                }
                _ => {
                    dealt.push((node.places.clone(), node.places.len().div_ceil(width)));
                    nearer += node.places.len();
                }
            }
        }

        dealt.sort_unstable_by_key(|(places, _)| places.start);
        let mut strata = Vec::new();
        for (places, parts) in dealt {
            let edge = |part: usize| (places.start + part * places.len() / parts) as u32;
            strata.extend((0..parts).map(|part| edge(part)..edge(part + 1)));
        }
        strata
    }
}

impl Node {
    fn include(&mut self, place: [f64; 3]) {
        for (axis, value) in place.into_iter().enumerate() {
            self.low[axis] = self.low[axis].min(value);
            self.high[axis] = self.high[axis].max(value);
        }
    }
}

/// From the nearest of the viewers, which are given by axis. A box around them would not do, since a block can
/// straddle a gap.
#[inline(always)]
fn square_to<S: Simd>(simd: S, node: &Node, viewers: &[[f64; PADDING]; 3]) -> f64 {
    let mut least = splat(simd, f64::MAX);
    for_lanes!(simd: S::f64s, x in viewers[0], y in viewers[1], z in viewers[2]; {
        let mut square = splat(simd, 0.0);
        for (axis, own) in [x, y, z].into_iter().enumerate() {
            let gap = (-own + node.low[axis]).max(own - node.high[axis]).max(0.0);
            square += gap * gap;
        }
        least = least.min(square);
    });
    least.reduce_min()
}
