//! What the three classifiers share: growing a tree, and pooling what trees say.

use faer::Mat;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::bins::BinnedColumn;
use super::criterion::Criterion;
use super::grower::{Grower, Limits};
use super::impurity::{Classes, TwoClasses};
use super::tree::{BLOCK, Tree};
use crate::Error;

/// A tree whose leaves hold each class's probability.
pub(super) type ClassTree = Tree<Vec<f64>>;

/// [`Grower::grow`], for whichever criterion suits the classes.
pub(super) type Grow<'a> = Box<dyn FnMut(&[u32], Option<&[f64]>, &mut Pcg64Mcg) -> ClassTree + 'a>;

pub(super) fn grower<'a>(columns: &'a [BinnedColumn], classes: Classes<'a>, limits: Limits) -> Grow<'a> {
    fn boxed<'a>(mut grower: Grower<'a, impl Criterion<Leaf = Vec<f64>> + 'a>) -> Grow<'a> {
        Box::new(move |draws, weights, random| grower.grow(draws, weights, random))
    }
    match (classes.count, classes.min_leaf) {
        (2, 1) => boxed(Grower::new(columns, TwoClasses::<2>(classes), limits)),
        (2, _) => boxed(Grower::new(columns, TwoClasses::<3>(classes), limits)),
        _ => boxed(Grower::new(columns, classes, limits)),
    }
}

/// For each row, a total for each class. `add` is given those, and the index and leaf of each tree in turn.
pub(super) fn pool<L: Sync>(
    trees: &[Tree<L>],
    matrix: &Mat<f64>,
    classes: usize,
    add: impl Fn(&mut [f64], usize, &L) + Sync,
) -> Vec<Vec<f64>> {
    let mut totals = vec![vec![0.0; classes]; matrix.nrows()];
    totals.par_chunks_mut(BLOCK).enumerate().for_each(|(block, totals)| {
        for (index, tree) in trees.iter().enumerate() {
            for (totals, row) in totals.iter_mut().zip(block * BLOCK..) {
                add(totals, index, tree.predict(|column| matrix[(row, column)]));
            }
        }
    });
    totals
}

/// Each row's probabilities, averaged over the trees.
pub(super) fn average(trees: &[ClassTree], matrix: &Mat<f64>) -> Result<Vec<Vec<f64>>, Error> {
    let classes = trees.first().map_or(0, |tree| tree.predict(|_| 0.0).len());
    let is_sound =
        |leaf: &Vec<f64>| leaf.len() == classes && leaf.iter().all(|share| (0.0..=1.0).contains(share));
    require_sound(classes >= 2 && trees.iter().all(|tree| tree.fits(matrix.ncols(), is_sound)))?;
    let mut means = pool(trees, matrix, classes, |sums, _, leaf| {
        sums.iter_mut().zip(leaf).for_each(|(sum, share)| *sum += share);
    });
    means.iter_mut().flatten().for_each(|sum| *sum /= trees.len() as f64);
    Ok(means)
}

pub(super) fn require_sound(is_sound: bool) -> Result<(), Error> {
    const DAMAGED: &str =
        "the saved model is damaged: its trees do not match its settings, columns or classes; fit it again";
    if is_sound { Ok(()) } else { Err(Error::Saved(DAMAGED.into())) }
}
