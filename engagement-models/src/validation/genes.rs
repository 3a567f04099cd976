//! Candidates: how they are listed, drawn and bred.

use std::collections::HashSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::error::require;
use crate::{Dimension, Domain, Error};

/// A value for each dimension.
pub(super) type Genes = Vec<f64>;

/// A small space has fewer candidates than may be asked for, so drawing must give up at some point.
const DRAWS_FOR_EACH_CANDIDATE: usize = 20;

/// Proposes candidates from a space, each of them once.
pub(super) struct Breeder<'a, L> {
    space: &'a [Dimension<L>],
    random: Pcg64,
    proposed: HashSet<Vec<u64>>,
}

impl<'a, L> Breeder<'a, L> {
    pub(super) fn new(space: &'a [Dimension<L>], seed: u64) -> Self {
        Self { space, random: Pcg64::seed_from_u64(seed), proposed: HashSet::new() }
    }

    /// The first `count` combinations of the listed values. The first dimension changes fastest.
    pub(super) fn grid(&mut self, count: usize) -> Vec<Genes> {
        let combination = |mut number: usize| {
            let next = |Dimension { values, .. }: &Dimension<L>| {
                let value = values[number % values.len()];
                number /= values.len();
                value
            };
            self.space.iter().map(next).collect()
        };
        self.only_new((0..count).map(combination).collect())
    }

    /// `count` random candidates, or as many as can be found.
    pub(super) fn sample(&mut self, count: usize) -> Vec<Genes> {
        let draw = |_| Some(self.fresh()).filter(|genes| self.is_new(genes));
        (0..count * DRAWS_FOR_EACH_CANDIDATE).filter_map(draw).take(count).collect()
    }

    /// Those of the next generation that are new. The parents make up its first quarter.
    pub(super) fn breed(&mut self, parents: &[&Genes], population: usize) -> Vec<Genes> {
        let mut young: Vec<Genes> = parents.iter().map(|_| self.crossed(parents)).collect();
        young.extend(parents.iter().map(|parent| self.mutated(parent)));
        young.extend((3 * parents.len()..population).map(|_| self.fresh()));
        self.only_new(young)
    }

    fn fresh(&mut self) -> Genes {
        self.space.iter().map(|dimension| dimension.draw(&mut self.random)).collect()
    }

    fn crossed(&mut self, parents: &[&Genes]) -> Genes {
        let pair: Vec<_> = parents.sample(&mut self.random, 2).collect();
        (0..self.space.len()).map(|gene| pair[self.random.random_range(0..pair.len())][gene]).collect()
    }

    fn mutated(&mut self, parent: &Genes) -> Genes {
        let mut genes = parent.clone();
        if !genes.is_empty() {
            let gene = self.random.random_range(0..genes.len());
            genes[gene] = self.space[gene].draw(&mut self.random);
        }
        genes
    }

    fn only_new(&mut self, mut candidates: Vec<Genes>) -> Vec<Genes> {
        candidates.retain(|genes| self.is_new(genes));
        candidates
    }

    fn is_new(&mut self, genes: &Genes) -> bool {
        self.proposed.insert(genes.iter().map(|gene| gene.to_bits()).collect())
    }
}

impl<L> Dimension<L> {
    /// Refuses a domain from which nothing can be drawn.
    pub(super) fn check_domain(&self) -> Result<(), Error> {
        let is_usable = match self.domain {
            Domain::Listed => !self.values.is_empty(),
            Domain::Named(names) => !names.is_empty(),
            Domain::Whole(low, high) => low <= high,
            Domain::Uniform(low, high) => low <= high && (high - low).is_finite(),
            Domain::Log(low, high) => 0.0 < low && low <= high && high.is_finite(),
        };
        let problem = "has nothing to draw from; give it some options, or a finite range from low to high, \
                       which must be positive on a log scale";
        require(is_usable, self.name, problem)
    }

    fn draw(&self, random: &mut Pcg64) -> f64 {
        let mut between = |low: f64, high: f64| low + (high - low) * random.random::<f64>();
        match self.domain {
            Domain::Uniform(low, high) => between(low, high).min(high),
            Domain::Log(low, high) => between(low.ln(), high.ln()).exp().clamp(low, high),
            Domain::Whole(low, high) => f64::from(random.random_range(low..=high)),
            Domain::Named(names) => random.random_range(0..names.len()) as f64,
            Domain::Listed => self.values[random.random_range(0..self.values.len())],
        }
    }

    /// The setting's name and its value, in words.
    pub(super) fn describe(&self, value: f64) -> (String, String) {
        let option = if let Domain::Named(names) = self.domain { names.get(value as usize) } else { None };
        (self.name.to_owned(), option.map_or_else(|| value.to_string(), ToString::to_string))
    }
}
