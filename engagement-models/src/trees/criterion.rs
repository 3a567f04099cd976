//! What makes a cut good, and what a leaf says.

/// All that the grower knows of the target. Rows are added up into tallies, and a cut is judged by tallies alone.
pub(super) trait Criterion: Copy {
    /// What one row adds to a tally.
    type Sample: Copy;
    /// A summary of some rows.
    type Tally: Default;
    /// What all the cuts of one node are judged against.
    type Parent;
    /// What a tree predicts.
    type Leaf;

    fn sample(&self, row: usize, weight: f64) -> Self::Sample;

    /// Whether it has no rows, as the default has not.
    fn is_empty(tally: &Self::Tally) -> bool;

    fn add(tally: &mut Self::Tally, sample: Self::Sample);

    /// Moves all the rows of `from` to `tally`, and leaves `from` empty.
    fn absorb(tally: &mut Self::Tally, from: &mut Self::Tally);

    /// It is asked only of a node that [`may_split`](Self::may_split).
    fn parent(&self, node: &Self::Tally) -> Self::Parent;

    /// The worth of cutting the rows of `left` off those of `node`; neither side is empty. It is only compared with
    /// other cuts of that node. Minus infinity forbids the cut, and will also do for one that cannot beat `best`.
    fn gain(&self, left: &Self::Tally, node: &Self::Parent, best: f64) -> f64;

    /// Whether these rows, of which there is at least one, differ in their target and are enough for two leaves.
    fn may_split(&self, rows: &[u32]) -> bool;

    fn leaf(&self, node: &Self::Tally) -> Self::Leaf;
}

/// A row's weight. It has a floor so that no product of two weights rounds to zero.
#[inline]
pub(super) fn weight(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row].max(1e-100))
}

/// The weight of a cut's right side. The margin keeps it positive where it is lost in rounding.
#[inline]
pub(super) fn right_weight(node: f64, left: f64) -> f64 {
    node * (1.0 + 1e-12) - left
}

pub(super) fn varies<T: PartialEq>(target: &[T], rows: &[u32]) -> bool {
    rows.iter().any(|&row| target[row as usize] != target[rows[0] as usize])
}

/// The weighted squared error about the mean.
#[derive(Clone, Copy)]
pub(super) struct SquaredError<'a> {
    pub target: &'a [f64],
    pub weights: Option<&'a [f64]>,
}

/// The sums of the weights, and of the weighted targets.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Sums {
    weight: f64,
    target: f64,
}

impl SquaredError<'_> {
    #[inline]
    pub(super) fn weight(&self, row: usize) -> f64 {
        weight(self.weights, row)
    }

    #[inline]
    pub(super) fn loss(&self, row: usize, prediction: f64) -> f64 {
        (prediction - self.target[row]).powi(2)
    }
}

impl Criterion for SquaredError<'_> {
    type Sample = Sums;
    type Tally = Sums;
    type Parent = Sums;
    type Leaf = f64;

    #[inline]
    fn sample(&self, row: usize, weight: f64) -> Sums {
        Sums { weight, target: weight * self.target[row] }
    }

    #[inline]
    fn is_empty(tally: &Sums) -> bool {
        tally.weight == 0.0
    }

    #[inline]
    fn add(tally: &mut Sums, sample: Sums) {
        tally.weight += sample.weight;
        tally.target += sample.target;
    }

    #[inline]
    fn absorb(tally: &mut Sums, from: &mut Sums) {
        Self::add(tally, std::mem::take(from));
    }

    #[inline]
    fn parent(&self, node: &Sums) -> Sums {
        *node
    }

    /// The fall in squared error, over the node's weight. In this form a large mean cancels before it is squared.
    #[inline]
    fn gain(&self, left: &Sums, node: &Sums, _best: f64) -> f64 {
        let excess = left.target - left.weight * self.leaf(node);
        excess * excess / (left.weight * right_weight(node.weight, left.weight))
    }

    fn may_split(&self, rows: &[u32]) -> bool {
        varies(self.target, rows)
    }

    #[inline]
    fn leaf(&self, node: &Sums) -> f64 {
        node.target / node.weight
    }
}
