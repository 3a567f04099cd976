//! Which language's rules apply to each post.

use rayon::prelude::*;

use crate::language::Tongue;
use crate::{Language, words};

/// A post of fewer words is taken to be in the forum's language, since so few can mislead.
const FEWEST_WORDS: usize = 8;

/// The forum's language, unless it is given, and each post's. `None` stands for any language without rules.
pub(super) fn languages(
    texts: &[&str],
    given: Option<Language>,
) -> (Option<Language>, Vec<Option<Language>>) {
    let tongues: Vec<_> = texts.par_iter().map(|text| Tongue::of(text)).collect();
    let posts = || texts.iter().zip(&tongues).filter(|(_, tongue)| **tongue != Tongue::Unknown);
    let bytes = |language| {
        posts().filter(|(_, tongue)| tongue.known() == language).map(|(text, _)| text.len()).sum::<usize>()
    };
    // The last of equals wins, which is `None` if nothing was recognised.
    let main = given.or_else(|| {
        Language::ALL.map(Some).into_iter().chain([None]).max_by_key(|&language| bytes(language))?
    });
    let own = |(text, tongue): (&&str, &Tongue)| {
        let differs = *tongue != Tongue::Unknown && tongue.known() != main;
        if differs && words(text).nth(FEWEST_WORDS - 1).is_some() { tongue.known() } else { main }
    };
    (main, texts.iter().zip(&tongues).map(own).collect())
}
