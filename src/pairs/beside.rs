//! Every point's nearest neighbours in a layout, without visiting every pair.

use rayon::prelude::*;

use super::{Needs, Row, curve_order, layout_among};
use crate::error::Result;
use crate::progress::Progress;
use crate::simd::Lanes;

const LEAF: usize = 256;

/// One value per point, from the point and its `k` nearest. As in a whole row, ties go to the earlier point.
pub fn map_drawn_neighbours<T: Clone + Default + Send>(
    axes: &[Lanes],
    points: usize,
    k: usize,
    progress: &Progress,
    value: impl Fn(u32, &[u32]) -> T + Sync,
) -> Result<Vec<T>> {
    let place = |point: u32| std::array::from_fn(|axis| axes.get(axis).map_or(0.0, |axis| axis[point as usize]));
    let size = (2 * k).max(LEAF).min(points);
    let order = curve_order(points, |point| place(point as u32), LEAF);
    let boxes: Vec<Bounds> = order.chunks(LEAF).map(|leaf| Bounds::around(leaf.iter().copied().map(place))).collect();
    let needs = Needs { nearest: k, ..Needs::default() };
    let of_leaf = |row: &mut Row, (index, leaf): (usize, &[u32])| {
        // No point's neighbours are farther than those that it has in a stretch of the order around its leaf.
        let first = index * LEAF;
        let start = (first + leaf.len() / 2).saturating_sub(size / 2).min(points - size);
        let layout = layout_among(axes, &order[start..start + size]);
        let reach = (first - start..first - start + leaf.len()).fold(0.0, |reach: f64, own| {
            row.draw(&layout, own, size, needs);
            reach.max(row.squares[row.nearest[k - 1] as usize])
        });
        let near = order.chunks(LEAF).zip(&boxes).filter(|(_, other)| boxes[index].square_to(other) <= reach);
        let is_near = |&point: &u32| boxes[index].square_to(&Bounds([place(point); 2])) <= reach;
        let mut candidates: Vec<u32> = near.flat_map(|(leaf, _)| leaf).copied().filter(is_near).collect();
        candidates.sort_unstable();
        let layout = layout_among(axes, &candidates);
        let of_point = |&point: &u32| {
            row.draw(&layout, candidates.partition_point(|&other| other < point), candidates.len(), needs);
            row.nearest.iter_mut().for_each(|other| *other = candidates[*other as usize]);
            value(point, &row.nearest)
        };
        progress.advance(leaf.len()).map(|()| leaf.iter().map(of_point).collect::<Vec<T>>())
    };
    let found: Vec<Vec<T>> =
        order.par_chunks(LEAF).enumerate().map_init(Row::default, of_leaf).collect::<Result<_>>()?;
    let mut values = vec![T::default(); points];
    order.iter().zip(found.into_iter().flatten()).for_each(|(&point, value)| values[point as usize] = value);
    Ok(values)
}

/// The lowest and the highest corner.
struct Bounds([[f64; 3]; 2]);

impl Bounds {
    fn around(places: impl Iterator<Item = [f64; 3]>) -> Self {
        Self(places.fold([[f64::MAX; 3], [f64::MIN; 3]], |[low, high], place| {
            [[0, 1, 2].map(|axis| low[axis].min(place[axis])), [0, 1, 2].map(|axis| high[axis].max(place[axis]))]
        }))
    }

    /// It rounds as a row's squares do, so it never exceeds that of a pair of points within.
    fn square_to(&self, Self([low, high]): &Self) -> f64 {
        (0..3).map(|axis| (low[axis] - self.0[1][axis]).max(self.0[0][axis] - high[axis]).max(0.0).powi(2)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_sorting_every_row_finds() {
        // Coarse grids are full of ties and copies, and the cubes leave a dense core with sparse outskirts.
        for (points, dimensions, k, grid) in [(5, 2, 4, 3), (700, 1, 20, 40), (1100, 2, 7, 9), (900, 3, 200, 1000)] {
            let mut random = fastrand::Rng::with_seed(points as u64);
            let mut axis = || Lanes::padded((0..points).map(|_| f64::from(random.i32(-grid..=grid)).powi(3)), 0.0);
            let axes: Vec<Lanes> = (0..dimensions).map(|_| axis()).collect();
            let found = map_drawn_neighbours(&axes, points, k, &Progress::new(), |_, near| near.to_vec()).unwrap();
            for (point, found) in found.iter().enumerate() {
                let square = |other: usize| axes.iter().map(|axis| (axis[point] - axis[other]).powi(2)).sum::<f64>();
                let mut others: Vec<u32> = (0..points as u32).filter(|&other| other as usize != point).collect();
                others.sort_by(|&a, &b| square(a as usize).total_cmp(&square(b as usize)));
                assert_eq!(found[..], others[..k], "point {point} of {points}");
            }
        }
    }
}
