//! The criteria for classes: a quick one for two, and one for any number.

use serde::{Deserialize, Serialize};

use super::criterion::{Criterion, right_weight, varies};

/// How mixed the classes of a node are, when pₖ is class k's share of its weight.
///
/// The best cut has the least sum, over its two sides, of weight times impurity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impurity {
    /// 1 − Σ pₖ².
    #[default]
    Gini,
    /// −Σ pₖ ln pₖ.
    Entropy,
}

impl Impurity {
    /// Weight times impurity, from the weight of each class. Those that rounding has made negative count as none.
    #[inline]
    fn of(self, weights: impl Iterator<Item = f64> + Clone) -> f64 {
        let weights = weights.filter(|&weight| weight > 0.0);
        let total: f64 = weights.clone().sum();
        match self {
            Self::Gini => weights.map(|weight| weight * (1.0 - weight / total)).sum(),
            Self::Entropy => weights.map(|weight| -weight * (weight / total).ln()).sum(),
        }
    }

    /// The same, summed over both sides of a cut. Classes past the end of `left` have no weight there.
    #[inline]
    fn after_cut(self, left: &[f64], node: &[f64]) -> f64 {
        let right = node.iter().enumerate().map(|(class, weight)| weight - left.get(class).unwrap_or(&0.0));
        self.of(left.iter().copied()) + self.of(right)
    }
}

/// The criterion for any number of classes. A leaf has each class's share of its weight.
#[derive(Clone, Copy)]
pub(super) struct Classes<'a> {
    pub labels: &'a [usize],
    pub count: usize,
    pub impurity: Impurity,
    /// The fewest distinct rows in a leaf.
    pub min_leaf: usize,
}

#[derive(Clone, Default)]
pub(super) struct ClassWeights {
    /// Only up to the highest class that is here, so that unused bins take no room.
    weights: Vec<f64>,
    rows: usize,
}

impl ClassWeights {
    fn first(&mut self, classes: usize) -> &mut [f64] {
        if self.weights.len() < classes {
            self.weights.resize(classes, 0.0);
        }
        &mut self.weights
    }
}

impl Classes<'_> {
    fn shares(&self, weights: &[f64]) -> Vec<f64> {
        let total: f64 = weights.iter().sum();
        (0..self.count).map(|class| weights.get(class).map_or(0.0, |weight| weight / total)).collect()
    }
}

impl Criterion for Classes<'_> {
    type Sample = (usize, f64);
    type Tally = ClassWeights;
    type Parent = ClassWeights;
    type Leaf = Vec<f64>;

    fn sample(&self, row: usize, weight: f64) -> (usize, f64) {
        (self.labels[row], weight)
    }

    fn is_empty(tally: &ClassWeights) -> bool {
        tally.rows == 0
    }

    #[inline]
    fn add(tally: &mut ClassWeights, (class, weight): (usize, f64)) {
        tally.first(class + 1)[class] += weight;
        tally.rows += 1;
    }

    fn absorb(tally: &mut ClassWeights, from: &mut ClassWeights) {
        let sums = tally.first(from.weights.len());
        sums.iter_mut().zip(from.weights.drain(..)).for_each(|(sum, weight)| *sum += weight);
        tally.rows += std::mem::take(&mut from.rows);
    }

    fn parent(&self, node: &ClassWeights) -> ClassWeights {
        node.clone()
    }

    fn gain(&self, left: &ClassWeights, node: &ClassWeights, _best: f64) -> f64 {
        if left.rows.min(node.rows - left.rows) < self.min_leaf {
            return f64::NEG_INFINITY;
        }
        -self.impurity.after_cut(&left.weights, &node.weights)
    }

    fn may_split(&self, rows: &[u32]) -> bool {
        rows.len() / 2 >= self.min_leaf && varies(self.labels, rows)
    }

    fn leaf(&self, node: &ClassWeights) -> Vec<f64> {
        self.shares(&node.weights)
    }
}

/// The same for two classes, with tallies of `N` lanes. Two will do if `min_leaf` is 1; otherwise it takes three.
#[derive(Clone, Copy)]
pub(super) struct TwoClasses<'a, const N: usize>(pub Classes<'a>);

/// The weight of each class, and then the number of rows if there is room.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(super) struct Lanes<const N: usize>([f64; N]);

impl<const N: usize> Default for Lanes<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

pub(super) struct TwoClassParent {
    weights: [f64; 2],
    /// Each class's share of the weight, times the root of a factor that makes the quick score a ceiling on the gain.
    shares: [f64; 2],
    /// Weight times entropy, if that is the impurity.
    entropy: Option<f64>,
    /// The fewest and the most rows on the left.
    left_rows: (f64, f64),
}

impl<const N: usize> Criterion for TwoClasses<'_, N> {
    type Sample = Lanes<N>;
    type Tally = Lanes<N>;
    type Parent = TwoClassParent;
    type Leaf = Vec<f64>;

    #[inline]
    fn sample(&self, row: usize, weight: f64) -> Lanes<N> {
        // Looked up, since a branch on the class cannot be predicted.
        let [first, second] = [[1.0, 0.0], [0.0, 1.0]][self.0.labels[row] % 2];
        Lanes(std::array::from_fn(|lane| [first * weight, second * weight, 1.0][lane]))
    }

    #[inline]
    fn is_empty(tally: &Lanes<N>) -> bool {
        tally.0[0].to_bits() | tally.0[1].to_bits() == 0
    }

    #[inline]
    fn add(tally: &mut Lanes<N>, sample: Lanes<N>) {
        (0..N).for_each(|lane| tally.0[lane] += sample.0[lane]);
    }

    #[inline]
    fn absorb(tally: &mut Lanes<N>, from: &mut Lanes<N>) {
        Self::add(tally, std::mem::take(from));
    }

    /// A side whose share of a class is q, where the node's is p, gains (q − p)² in Gini's terms, and KL(q ‖ p) in
    /// entropy's. Their ratio is convex in q, and greatest where the side lacks the rarer class.
    fn parent(&self, node: &Lanes<N>) -> TwoClassParent {
        let weights = [node.0[0], node.0[1]];
        let total = weights[0] + weights[1];
        let entropy =
            (self.0.impurity == Impurity::Entropy).then(|| Impurity::Entropy.of(weights.into_iter()));
        let rarer = weights[0].min(weights[1]) / total;
        let root = entropy.map_or(1.0, |_| (-total * (-rarer).ln_1p()).sqrt() / rarer);
        let fewest = self.0.min_leaf as f64;
        let left_rows = (fewest, node.0.get(2).map_or(0.0, |rows| rows - fewest));
        TwoClassParent { weights, shares: weights.map(|weight| weight / total * root), entropy, left_rows }
    }

    /// Nearly every cut is dismissed by its ceiling, with no division or logarithm.
    #[inline]
    fn gain(&self, left: &Lanes<N>, node: &TwoClassParent, best: f64) -> f64 {
        let weights = [left.0[0], left.0[1]];
        let weight = weights[0] + weights[1];
        let excess = weights[0] * node.shares[1] - weights[1] * node.shares[0];
        let sides = weight * right_weight(node.weights[0] + node.weights[1], weight);
        let is_lopsided = |&rows: &f64| rows < node.left_rows.0 || rows > node.left_rows.1;
        if excess * excess <= best * sides || left.0.get(2).is_some_and(is_lopsided) {
            return f64::NEG_INFINITY;
        }
        match node.entropy {
            Some(before) => entropy_gain(before, weights, &node.weights),
            None => excess * excess / sides,
        }
    }

    fn may_split(&self, rows: &[u32]) -> bool {
        self.0.may_split(rows)
    }

    fn leaf(&self, node: &Lanes<N>) -> Vec<f64> {
        self.0.shares(&node.0[..2])
    }
}

/// Out of line, so that the search's loop keeps its registers.
#[cold]
#[inline(never)]
fn entropy_gain(before: f64, left: [f64; 2], node: &[f64; 2]) -> f64 {
    before - Impurity::Entropy.after_cut(&left, node)
}
