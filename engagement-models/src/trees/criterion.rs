//! What makes a cut good, and what a leaf says.

/// All that the grower knows of the target. Rows are added up into tallies, and a cut is judged by tallies alone.
pub(super) trait Criterion {
    /// What one row adds to a tally.
    type Sample: Copy;
    /// A summary of some rows.
    type Tally;
    /// What a tree predicts.
    type Leaf;

    /// A row that was drawn `draws` times.
    fn sample(&self, row: usize, draws: u32) -> Self::Sample;

    /// The tally of no rows.
    fn empty(&self) -> Self::Tally;

    fn add(tally: &mut Self::Tally, sample: Self::Sample);

    /// Moves all the rows of `from` to `tally`, and leaves `from` empty.
    fn absorb(tally: &mut Self::Tally, from: &mut Self::Tally);

    /// The worth of cutting the rows of `left` off those of `node`; neither side is empty. It is only compared with
    /// other cuts of that node. Minus infinity forbids the cut, as a limit on the size of leaves would.
    fn gain(&self, left: &Self::Tally, node: &Self::Tally) -> f64;

    /// Whether these rows, of which there is at least one, all have the same target.
    fn is_pure(&self, rows: &[u32]) -> bool;

    fn leaf(&self, node: &Self::Tally) -> Self::Leaf;
}

/// The weighted squared error about the mean.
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
    /// It has a floor so that no product of two weights rounds to zero.
    #[inline]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row].max(1e-100))
    }

    #[inline]
    pub(super) fn loss(&self, row: usize, prediction: f64) -> f64 {
        (prediction - self.target[row]).powi(2)
    }
}

impl Criterion for SquaredError<'_> {
    type Sample = Sums;
    type Tally = Sums;
    type Leaf = f64;

    #[inline]
    fn sample(&self, row: usize, draws: u32) -> Sums {
        let weight = f64::from(draws) * self.weight(row);
        Sums { weight, target: weight * self.target[row] }
    }

    #[inline]
    fn empty(&self) -> Sums {
        Sums::default()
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

    /// The fall in squared error, over the node's weight. In this form a large mean cancels before it is squared.
    #[inline]
    fn gain(&self, left: &Sums, node: &Sums) -> f64 {
        let excess = left.target - left.weight * self.leaf(node);
        // The margin keeps the right side's weight positive where it is lost in rounding.
        let right_weight = node.weight * (1.0 + 1e-12) - left.weight;
        excess * excess / (left.weight * right_weight)
    }

    fn is_pure(&self, rows: &[u32]) -> bool {
        rows.iter().all(|&row| self.target[row as usize] == self.target[rows[0] as usize])
    }

    #[inline]
    fn leaf(&self, node: &Sums) -> f64 {
        node.target / node.weight
    }
}
