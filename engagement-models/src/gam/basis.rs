//! Turns one column into centred splines whose penalty is the sum of their squared coefficients.

use engagement_stats::quantile_by_rank;
use faer::{Col, Mat};

use super::Gam;
use super::algebra::Spectrum;
use super::distinct::Distinct;
use super::spline::{Axis, Knots};
use crate::Error;

/// Values closer than this share of the range count as one when knots are placed.
const RESOLUTION: f64 = 1e-8;
/// Under shrinkage, the penalties of the two straight lines, as shares of the gentlest bend's.
const LINE_PENALTIES: [f64; 2] = [0.1, 0.01];

pub(super) struct Basis {
    pub axis: Axis,
    pub knots: Knots,
    /// Each spline's values at the knots, one spline a column.
    pub splines: Mat<f64>,
    /// Whether the first spline is an unpenalised straight line.
    pub has_free_line: bool,
    /// Each spline at each distinct training value.
    table: Vec<Vec<f64>>,
    of_row: Vec<u32>,
}

impl Basis {
    /// `None` if the column is constant.
    pub(super) fn new(column: &[f64], settings: &Gam) -> Result<Option<Self>, Error> {
        let distinct = Distinct::new(column);
        let (low, high) = (distinct.values[0], distinct.values[distinct.values.len() - 1]);
        let Some(axis) = Axis::new(settings.transform, low, high) else { return Ok(None) };
        let (positions, shares) = (axis.positions(&distinct.values), distinct.shares());
        let knots = place_knots(positions.clone(), settings.knots);
        let points = knots.at(&positions);
        let mean = |values: &[f64], power: i32| -> f64 {
            points.evaluate(values).iter().zip(&shares).map(|(value, share)| share * value.powi(power)).sum()
        };

        let has_free_line = !settings.shrink || knots.0.len() == 2;
        let splines = if has_free_line { line_and_bends(&knots) } else { shrinkable(&knots)? };
        let means = Col::from_fn(splines.ncols(), |i| mean(splines.col_as_slice(i), 1));
        let mut splines = if has_free_line {
            Mat::from_fn(splines.nrows(), splines.ncols(), |row, i| splines[(row, i)] - means[i])
        } else {
            &splines * orthogonal_to(means)
        };
        // The line and the penalised group each get a mean square of 1, so that one range of λ suits every smooth.
        let free = usize::from(has_free_line);
        for group in [0..free, free..splines.ncols()] {
            let size = group.clone().map(|i| mean(splines.col_as_slice(i), 2)).sum::<f64>().sqrt();
            group.for_each(|i| splines.col_as_slice_mut(i).iter_mut().for_each(|value| *value /= size));
        }
        let table = (0..splines.ncols()).map(|i| points.evaluate(splines.col_as_slice(i))).collect();
        Ok(Some(Self { axis, knots, splines, has_free_line, table, of_row: distinct.of_row }))
    }

    pub(super) fn is_smooth(&self) -> bool {
        self.knots.0.len() > 2
    }

    /// The value of one spline at each of the given training rows.
    pub(super) fn values(&self, spline: usize, rows: &[usize]) -> impl Iterator<Item = f64> {
        let (table, of_row) = (self.table[spline].as_slice(), self.of_row.as_slice());
        rows.iter().map(|&row| table[of_row[row] as usize])
    }
}

fn place_knots(mut positions: Vec<f64>, most: usize) -> Knots {
    positions.dedup_by(|next, kept| *next - *kept < RESOLUTION);
    let count = most.min(positions.len());
    let knot = |i| quantile_by_rank(positions.len(), i as f64 / (count - 1) as f64, |rank| positions[rank]);
    Knots((0..count).filter_map(knot).collect())
}

/// Orthonormal straight lines, of which the first is zero at the first knot.
fn lines(Knots(knots): &Knots) -> Mat<f64> {
    let (sum, squares) = (knots.iter().sum::<f64>(), knots.iter().map(|knot| knot * knot).sum::<f64>());
    let lines = Mat::from_fn(knots.len(), 2, |row, i| [knots[row], squares - sum * knots[row]][i]);
    Mat::from_fn(knots.len(), 2, |row, i| lines[(row, i)] / lines.col(i).norm_l2())
}

/// A root of the penalty's pseudo-inverse: unit bends with no straight part.
fn bends(knots: &Knots) -> Mat<f64> {
    let (lines, bends) = (lines(knots), knots.unit_bends());
    &bends - &lines * (lines.transpose() * &bends)
}

fn line_and_bends(knots: &Knots) -> Mat<f64> {
    let bends = bends(knots);
    Mat::from_fn(
        bends.nrows(),
        bends.ncols() + 1,
        |row, i| if i == 0 { knots.0[row] } else { bends[(row, i - 1)] },
    )
}

/// Both lines and all the bends, each of a size that has a penalty of 1.
fn shrinkable(knots: &Knots) -> Result<Mat<f64>, Error> {
    let (lines, bends) = (lines(knots), bends(knots));
    let gentlest = Spectrum::new((bends.transpose() * &bends).as_ref())?.values[bends.ncols() - 1];
    Ok(Mat::from_fn(bends.nrows(), bends.nrows(), |row, i| match LINE_PENALTIES.get(i) {
        Some(share) => lines[(row, i)] * (gentlest / share).sqrt(),
        None => bends[(row, i - 2)],
    }))
}

/// Orthonormal columns that span all that is orthogonal to `vector`, from a Householder reflection.
fn orthogonal_to(mut vector: Col<f64>) -> Mat<f64> {
    vector[0] += vector.norm_l2().copysign(vector[0]);
    let factor = 2.0 / vector.squared_norm_l2();
    Mat::from_fn(vector.nrows(), vector.nrows() - 1, |row, i| {
        f64::from(row == i + 1) - factor * vector[row] * vector[i + 1]
    })
}
