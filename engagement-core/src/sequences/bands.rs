//! Grades in bands.

use serde::{Deserialize, Serialize};

/// The tops of common scales.
const SCALES: [f64; 5] = [1.0, 5.0, 10.0, 20.0, 100.0];
/// Where the paper's upper bands begin, out of 20.
const PAPER: [f64; 2] = [9.0, 12.0];

/// Where the bands came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BandSource {
    /// The teacher gave them.
    Given,
    /// The paper's, at 45% and 60% of a scale that ends here.
    Scale(f64),
    /// Thirds of the students, as nearly as ties allow.
    Thirds,
}

/// Ranges of grades, numbered from 0 for the lowest grades. A grade on a boundary is in the upper band.
///
/// ```
/// use engagement_core::sequences::Bands;
///
/// let grades: Vec<f64> = (0..=20).map(f64::from).collect();
/// let bands = Bands::new(&grades, &[], 3);
/// assert_eq!(bands.names(), ["under 9", "9 to under 12", "12 or more"]);
/// assert_eq!([8.0, 9.0, 11.0, 12.0].map(|grade| bands.of(grade)), [0, 1, 1, 2]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bands {
    /// The grade at which each band but the lowest begins.
    pub cuts: Vec<f64>,
    /// Where they came from.
    pub source: BandSource,
    /// The cuts that were given up, because a band beside them had too few students.
    pub dropped: Vec<f64>,
}

impl Bands {
    /// The most bands that [`Rules`](super::Rules) may ask for.
    pub const MAX: usize = 20;

    /// Bands with at least `fewest` of the `grades` in each, unless there is only one.
    ///
    /// Without `cuts` they are the paper's, in proportion to the [`scale`](Self::scale). If there is no such scale,
    /// or it leaves a band too small, they are thirds. A band that is still too small joins its smaller neighbour.
    /// Grades that are not finite are ignored.
    pub fn new(grades: &[f64], cuts: &[f64], fewest: usize) -> Self {
        let mut grades: Vec<f64> = grades.iter().copied().filter(|grade| grade.is_finite()).collect();
        grades.sort_by(f64::total_cmp);
        let merged = |mut cuts: Vec<f64>, source| {
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            Self { cuts, source, dropped: Vec::new() }.without_small(&grades, fewest)
        };
        if !cuts.is_empty() {
            return merged(cuts.to_vec(), BandSource::Given);
        }
        Self::scale(&grades)
            .map(|top| merged(PAPER.map(|cut| cut * top / 20.0).into(), BandSource::Scale(top)))
            .filter(|bands| bands.dropped.is_empty())
            .unwrap_or_else(|| merged(thirds(&grades), BandSource::Thirds))
    }

    /// The first of 1, 5, 10, 20 and 100 that no grade exceeds.
    pub fn scale(grades: &[f64]) -> Option<f64> {
        SCALES.into_iter().find(|top| !grades.iter().any(|grade| grade > top))
    }

    fn without_small(mut self, grades: &[f64], fewest: usize) -> Self {
        while !self.cuts.is_empty() {
            let sizes = self.sizes(grades);
            let small = (0..sizes.len()).filter(|&band| sizes[band] < fewest).min_by_key(|&band| sizes[band]);
            let Some(band) = small else { break };
            let joins_lower = band > 0 && sizes.get(band + 1).is_none_or(|&upper| sizes[band - 1] <= upper);
            self.dropped.push(self.cuts.remove(band - usize::from(joins_lower)));
        }
        self
    }

    /// The band of a grade.
    pub fn of(&self, grade: f64) -> usize {
        self.cuts.partition_point(|&cut| cut <= grade)
    }

    /// How many of the grades are in each band.
    pub fn sizes(&self, grades: &[f64]) -> Vec<usize> {
        let mut sizes = vec![0; self.cuts.len() + 1];
        grades.iter().for_each(|&grade| sizes[self.of(grade)] += 1);
        sizes
    }

    /// Each band in words.
    pub fn names(&self) -> Vec<String> {
        let name = |band: usize| match (self.cuts[..band].last(), self.cuts.get(band)) {
            (None, None) => "any grade".to_owned(),
            (None, Some(high)) => format!("under {high}"),
            (Some(low), Some(high)) => format!("{low} to under {high}"),
            (Some(low), None) => format!("{low} or more"),
        };
        (0..=self.cuts.len()).map(name).collect()
    }
}

/// The grades that have nearest to one third and two thirds of the `sorted` ones below them.
fn thirds(sorted: &[f64]) -> Vec<f64> {
    let rises = || (1..sorted.len()).filter(|&below| sorted[below - 1] < sorted[below]);
    let cut = |third: usize| rises().min_by_key(|below| (3 * below).abs_diff(third * sorted.len()));
    [1, 2].into_iter().filter_map(cut).map(|below| sorted[below]).collect()
}
