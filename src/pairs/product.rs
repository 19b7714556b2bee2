//! The register-tiled kernel of a matrix product, with each metric's own sum in place of the dot product.

use crate::simd::*;

/// Rows of a tile. With 4 vectors across, or 2 on AVX2, a tile fills the registers.
pub const TILE_ROWS: usize = 6;
/// Terms to a turn of the inner loop.
const RUN: usize = 4;
/// A panel's lines are fetched so many before they are read.
const LINES_AHEAD: usize = 12;
/// |x|² + |y|² − 2x·y keeps nine digits while it is at least this part of |x|² + |y|².
pub(super) const CANCELLATION: f64 = 1e-6;

/// A squared distance, from a sum over two points' terms and from their norms.
pub(super) trait Formula {
    /// Whether close pairs lose their digits, and must be recomputed.
    const CANCELS: bool = false;

    fn add<S: Simd>(sum: S::f64s, theirs: S::f64s, ours: S::f64s) -> S::f64s;

    /// `norms` is the sum of both points' norms.
    fn square<S: Simd>(sum: S::f64s, norms: S::f64s) -> S::f64s;
}

/// d² = |x|² + |y|² − 2x·y
pub(super) struct DotProduct;

impl Formula for DotProduct {
    const CANCELS: bool = true;

    #[inline(always)]
    fn add<S: Simd>(sum: S::f64s, theirs: S::f64s, ours: S::f64s) -> S::f64s {
        theirs.mul_add(ours, sum)
    }

    #[inline(always)]
    fn square<S: Simd>(sum: S::f64s, norms: S::f64s) -> S::f64s {
        sum.mul_add(-2.0, norms)
    }
}

/// d = Σ |x − y|
pub(super) struct AbsoluteDifferences;

impl Formula for AbsoluteDifferences {
    #[inline(always)]
    fn add<S: Simd>(sum: S::f64s, theirs: S::f64s, ours: S::f64s) -> S::f64s {
        sum + (theirs - ours).abs()
    }

    #[inline(always)]
    fn square<S: Simd>(sum: S::f64s, _: S::f64s) -> S::f64s {
        sum * sum
    }
}

/// d = 1 − |x ∩ y| / |x ∪ y|. The terms and the sum are integers in the bits of floats.
pub(super) struct SharedBits;

impl Formula for SharedBits {
    #[inline(always)]
    fn add<S: Simd>(sum: S::f64s, theirs: S::f64s, ours: S::f64s) -> S::f64s {
        S::f64s::from_bits(sum.to_bits() + (theirs.to_bits() & ours.to_bits()).count_ones())
    }

    #[inline(always)]
    fn square<S: Simd>(sum: S::f64s, norms: S::f64s) -> S::f64s {
        let in_both: S::f64s = sum.to_bits().to_float();
        let in_either = norms - in_both;
        // One division of two whole numbers, so that equal fractions tie exactly.
        let distance = (in_either - in_both) / in_either.max(1.0);
        distance * distance
    }
}

/// A few points whose rows are computed together.
pub(super) struct Tile<'a> {
    pub points: [u32; TILE_ROWS],
    /// Each point's own.
    pub terms: [&'a [f64]; TILE_ROWS],
    pub norms: [f64; TILE_ROWS],
}

/// Some points side by side, as the columns of a product.
pub(super) struct Panel<'a> {
    /// A line for each term.
    pub terms: &'a [[f64; PADDING]],
    pub norms: &'a [f64; PADDING],
}

/// Writes the squared distances from a tile's points to a panel's, from column `first` of `rows` on.
///
/// It fetches `upcoming` into cache on the way. It returns whether any result is spoiled or below `noise_floor`.
#[inline(always)]
pub(super) fn multiply<S: Simd, F: Formula>(
    simd: S,
    tile: &Tile,
    panel: &Panel,
    upcoming: &[[f64; PADDING]],
    noise_floor: f64,
    rows: &mut [Lanes],
    first: usize,
) -> bool {
    let has_32_registers = S::f64s::LEN == 8 || cfg!(target_arch = "aarch64");
    let margin = if has_32_registers {
        multiply_in_strips::<S, F, 4>(simd, tile, panel, upcoming, rows, first)
    } else {
        multiply_in_strips::<S, F, 2>(simd, tile, panel, upcoming, rows, first)
    };
    F::CANCELS && margin.simd_lt(noise_floor).any_true()
}

/// Takes the panel `ACROSS` vectors at a time. Returns the least by which a square exceeds what cancellation spoils.
#[inline(always)]
fn multiply_in_strips<S: Simd, F: Formula, const ACROSS: usize>(
    simd: S,
    tile: &Tile,
    panel: &Panel,
    upcoming: &[[f64; PADDING]],
    rows: &mut [Lanes],
    first: usize,
) -> S::f64s {
    let lanes = S::f64s::LEN;
    let width = ACROSS * lanes;
    let mut margin = splat(simd, f64::MAX);
    let (runs, rest) = panel.terms.as_chunks::<RUN>();
    // Slices of a known length spare the inner loop its bounds checks.
    let mut our_runs = [&[][..]; TILE_ROWS];
    for (our_runs, terms) in our_runs.iter_mut().zip(tile.terms) {
        *our_runs = &terms.as_chunks::<RUN>().0[..runs.len()];
    }
    let mut upcoming = upcoming.chunks(2);
    for strip in 0..PADDING / width {
        let offset = strip * width;
        let mut sums = [[splat(simd, 0.0); ACROSS]; TILE_ROWS];
        for run in 0..runs.len() {
            if let Some(lines) = upcoming.next() {
                prefetch(&lines[0]);
                prefetch(&lines[lines.len() - 1]);
            }
            for (term, theirs) in runs[run].iter().enumerate() {
                // A narrow strip skips most of each line, and the processor does not see it coming. The index runs
                // on into a later line.
                if width < PADDING {
                    prefetch_index::prefetch_index(theirs, LINES_AHEAD * PADDING + offset);
                }
                let mut ours = [0.0; TILE_ROWS];
                for (ours, runs) in ours.iter_mut().zip(our_runs) {
                    *ours = runs[run][term];
                }
                add_term::<S, F, ACROSS>(simd, &mut sums, ours, &theirs[offset..offset + width]);
            }
        }
        for (term, theirs) in (RUN * runs.len()..).zip(rest) {
            let mut ours = [0.0; TILE_ROWS];
            for (ours, terms) in ours.iter_mut().zip(tile.terms) {
                *ours = terms[term];
            }
            add_term::<S, F, ACROSS>(simd, &mut sums, ours, &theirs[offset..offset + width]);
        }
        let norms = &panel.norms[offset..offset + width];
        let first = first + offset;
        // Written out, because indexing the sums by a variable would force them out of their registers.
        let margins = [
            finish::<S, F, ACROSS>(simd, sums[0], tile.norms[0], norms, &mut rows[0][first..]),
            finish::<S, F, ACROSS>(simd, sums[1], tile.norms[1], norms, &mut rows[1][first..]),
            finish::<S, F, ACROSS>(simd, sums[2], tile.norms[2], norms, &mut rows[2][first..]),
            finish::<S, F, ACROSS>(simd, sums[3], tile.norms[3], norms, &mut rows[3][first..]),
            finish::<S, F, ACROSS>(simd, sums[4], tile.norms[4], norms, &mut rows[4][first..]),
            finish::<S, F, ACROSS>(simd, sums[5], tile.norms[5], norms, &mut rows[5][first..]),
        ];
        for of_row in margins {
            margin = margin.min(of_row);
        }
    }
    margin
}

/// Adds one term of each pair of a tile's point and a strip's.
#[inline(always)]
fn add_term<S: Simd, F: Formula, const ACROSS: usize>(
    simd: S,
    sums: &mut [[S::f64s; ACROSS]; TILE_ROWS],
    ours: [f64; TILE_ROWS],
    theirs: &[f64],
) {
    let mut columns = [splat(simd, 0.0); ACROSS];
    for (column, values) in columns.iter_mut().zip(theirs.chunks_exact(S::f64s::LEN)) {
        *column = S::f64s::from_slice(simd, values);
    }
    for (sums, value) in sums.iter_mut().zip(ours) {
        for (sum, column) in sums.iter_mut().zip(columns) {
            *sum = F::add::<S>(*sum, column, splat(simd, value));
        }
    }
}

/// Writes one row's squared distances, and returns their margin.
#[inline(always)]
fn finish<S: Simd, F: Formula, const ACROSS: usize>(
    simd: S,
    sums: [S::f64s; ACROSS],
    own_norm: f64,
    norms: &[f64],
    squares: &mut [f64],
) -> S::f64s {
    let lanes = S::f64s::LEN;
    let squares = &mut squares[..ACROSS * lanes];
    let mut margin = splat(simd, f64::MAX);
    for (across, sum) in sums.into_iter().enumerate() {
        let norms = S::f64s::from_slice(simd, &norms[across * lanes..][..lanes]) + own_norm;
        let square = F::square::<S>(sum, norms);
        square.store_slice(&mut squares[across * lanes..][..lanes]);
        margin = margin.min(norms.mul_add(-CANCELLATION, square));
    }
    margin
}
