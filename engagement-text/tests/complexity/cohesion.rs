//! Cohesion, in a space whose cosines are known.

use std::f64::consts::FRAC_1_SQRT_2;

use engagement_text::complexity::Resources;
use engagement_text::{Result, Space, Vectors};

use crate::{assert_values, measure, value};

/// Counts cats and dogs.
struct Pets;

impl Space for Pets {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let counts = texts.iter().flat_map(|text| ["Cat", "Dog"].map(|pet| text.matches(pet).count() as f32));
        Vectors::dense(2, counts.collect())
    }
}

#[test]
fn cohesion_is_the_mean_cosine_of_known_texts() {
    let written =
        [(0, "Cat. Fish. Cat. Dog. Dog."), (0, "Fish."), (0, "Cat. Cat."), (0, "Dog."), (1, "Cat.")];
    let found = measure(&written, Resources { space: Some(&Pets), ..Resources::default() });
    let expected = [
        ("adjacent_sentence_cohesion", 0.75),
        ("within_post_cohesion", (2.0 / 6.0 + 1.0) / 2.0),
        ("adjacent_post_cohesion", FRAC_1_SQRT_2 / 2.0),
        ("between_post_cohesion", 2.0 * FRAC_1_SQRT_2 / 3.0),
        ("first_last_cohesion", FRAC_1_SQRT_2),
    ];
    assert_values(&found, 0, &expected);
    assert!(expected.iter().all(|(name, _)| value(&found, name, 1).is_none()));
}

#[test]
fn every_pair_of_ten_thousand_posts_counts() {
    let written = [(0, "Cat. Cat."), (0, "Dog. Dog.")].repeat(5_000);
    let found = measure(&written, Resources { space: Some(&Pets), ..Resources::default() });
    let expected = [("between_post_cohesion", 4_999.0 / 9_999.0), ("adjacent_post_cohesion", 0.0)];
    assert_values(&found, 0, &expected);
}

#[test]
fn texts_with_nothing_in_common_have_no_cohesion_at_all() {
    let text = "Variance puzzles everybody. Zebrafish swim. Quick jumping fox. Crooked histogram today.";
    let space = engagement_text::Grams::learn(&[text, "Variance of a histogram."]);
    let found = measure(&[(0, text)], Resources { space: Some(&space), ..Resources::default() });
    assert_eq!(crate::value(&found, "within_post_cohesion", 0), Some(0.0));
}
