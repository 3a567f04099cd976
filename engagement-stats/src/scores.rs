//! How well scores and probabilities tell two classes apart.

use serde::Serialize;

use crate::NORMAL_975;

/// How good a list of the highest scores is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AtTop {
    /// The share of the list that is positive.
    pub precision: f64,
    /// The share of all the positives that is on the list.
    pub recall: f64,
}

/// What was predicted for some rows with similar probabilities, and what happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that is positive.
    pub observed: f64,
    /// Their number.
    pub n: usize,
}

/// The rows with one score.
struct Tie {
    score: f64,
    positives: f64,
    negatives: f64,
}

/// Rows of both classes, highest score first.
struct Ranking {
    ties: Vec<Tie>,
    positives: f64,
    negatives: f64,
}

impl Ranking {
    fn new(scores: &[f64], labels: &[bool]) -> Option<Self> {
        if scores.len() != labels.len() {
            return None;
        }
        let mut rows: Vec<(f64, bool)> =
            scores.iter().copied().zip(labels.iter().copied()).filter(|row| !row.0.is_nan()).collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let count = |rows: &[(f64, bool)], label| rows.iter().filter(|row| row.1 == label).count() as f64;
        let ties = rows
            .chunk_by(|a, b| a.0 == b.0)
            .map(|tied| Tie { score: tied[0].0, positives: count(tied, true), negatives: count(tied, false) })
            .collect();
        let (positives, negatives) = (count(&rows, true), count(&rows, false));
        (positives > 0.0 && negatives > 0.0).then_some(Self { ties, positives, negatives })
    }

    /// Each tie, with the numbers of positives and of negatives above it. Its own count a half.
    fn placements(&self) -> impl Iterator<Item = (&Tie, f64, f64)> {
        self.ties.iter().scan((0.0, 0.0), |above, tie| {
            *above = (above.0 + tie.positives, above.1 + tie.negatives);
            Some((tie, above.0 - tie.positives / 2.0, above.1 - tie.negatives / 2.0))
        })
    }

    fn auc(&self) -> f64 {
        let in_order: f64 = self.placements().map(|(tie, positives, _)| tie.negatives * positives).sum();
        in_order / (self.positives * self.negatives)
    }

    /// Each row's score and its even share of its tie's positives, so that the order of the input cannot matter.
    fn shared_out(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        self.ties.iter().flat_map(|tie| {
            let rows = tie.positives + tie.negatives;
            std::iter::repeat_n((tie.score, tie.positives / rows), rows as usize)
        })
    }
}

/// The area under the ROC curve: the chance that a positive row scores above a negative one. A tie counts a half.
///
/// Rows with a missing score are left out. Returns `None` if a class is absent or the lengths differ.
///
/// ```
/// assert_eq!(engagement_stats::auc(&[0.1, 0.4, 0.4, 0.8], &[false, false, true, true]), Some(0.875));
/// ```
pub fn auc(scores: &[f64], labels: &[bool]) -> Option<f64> {
    Some(Ranking::new(scores, labels)?.auc())
}

/// DeLong's 95% confidence interval for [`auc`], cut off at 0 and 1.
///
/// It is `auc ± 1.96·sqrt(v₁/n₁ + v₀/n₀)`, where `v` is the variance, over a class's `n` rows, of the share of the
/// other class that each outscores. It is too narrow when a class has few rows, and has no width at an AUC of 1.
///
/// Returns `None` where [`auc`] does, or if a class has only one row.
pub fn auc_interval(scores: &[f64], labels: &[bool]) -> Option<(f64, f64)> {
    let ranking = Ranking::new(scores, labels).filter(|rows| rows.positives.min(rows.negatives) > 1.0)?;
    let (auc, positives, negatives) = (ranking.auc(), ranking.positives, ranking.negatives);
    let term = |share: f64, rows: f64| (share - auc).powi(2) / (rows * (rows - 1.0));
    let variance: f64 = ranking
        .placements()
        .map(|(tie, positives_above, negatives_above)| {
            tie.positives * term(1.0 - negatives_above / negatives, positives)
                + tie.negatives * term(positives_above / positives, negatives)
        })
        .sum();
    let margin = NORMAL_975 * variance.sqrt();
    Some(((auc - margin).max(0.0), (auc + margin).min(1.0)))
}

/// The ROC curve, as false and true positive rates: `(0, 0)`, then a point for each distinct score, up to `(1, 1)`.
///
/// It is empty where [`auc`] is `None`.
pub fn roc(scores: &[f64], labels: &[bool]) -> Vec<(f64, f64)> {
    let Some(ranking) = Ranking::new(scores, labels) else { return Vec::new() };
    let corners = ranking.placements().map(|(tie, positives, negatives)| {
        (
            (negatives + tie.negatives / 2.0) / ranking.negatives,
            (positives + tie.positives / 2.0) / ranking.positives,
        )
    });
    std::iter::once((0.0, 0.0)).chain(corners).collect()
}

/// The precision and recall of the `k` highest scores, or of all if there are fewer.
///
/// Rows that tie at the cut share the remaining places evenly, which gives the mean over all ways to break the tie.
///
/// Returns `None` where [`auc`] does, or if `k` is 0.
pub fn at_top(scores: &[f64], labels: &[bool], k: usize) -> Option<AtTop> {
    let ranking = Ranking::new(scores, labels).filter(|_| k > 0)?;
    let listed = (k as f64).min(ranking.positives + ranking.negatives);
    // Shares may add up to a rounding error above the whole.
    let found = ranking.shared_out().take(k).map(|row| row.1).sum::<f64>().min(ranking.positives);
    Some(AtTop { precision: found / listed, recall: found / ranking.positives })
}

/// The Brier score: the mean of `(probability - label)²`. Lower is better, and always saying a half gives 0.25.
///
/// Rows with a missing probability are left out. Returns `None` where [`auc`] does.
pub fn brier(probabilities: &[f64], labels: &[bool]) -> Option<f64> {
    let Ranking { ties, positives, negatives } = Ranking::new(probabilities, labels)?;
    let error = |tie: &Tie| tie.positives * (1.0 - tie.score).powi(2) + tie.negatives * tie.score.powi(2);
    Some(ties.iter().map(error).sum::<f64>() / (positives + negatives))
}

/// Predicted against observed rates, lowest first, in `bins` bins whose sizes differ by at most one.
///
/// A tie that spans bins shares its positives evenly among its rows. There are never more bins than rows, and none
/// where [`auc`] is `None`.
pub fn calibration(probabilities: &[f64], labels: &[bool], bins: usize) -> Vec<CalibrationBin> {
    let Some(ranking) = Ranking::new(probabilities, labels) else { return Vec::new() };
    let rows: Vec<(f64, f64)> = ranking.shared_out().rev().collect();
    let bins = bins.min(rows.len());
    (0..bins)
        .map(|bin| {
            let rows = &rows[bin * rows.len() / bins..(bin + 1) * rows.len() / bins];
            let mean = |part: fn(&(f64, f64)) -> f64| rows.iter().map(part).sum::<f64>() / rows.len() as f64;
            CalibrationBin { predicted: mean(|row| row.0), observed: mean(|row| row.1), n: rows.len() }
        })
        .collect()
}
