//! What a forum talks about, overall and by week.

use std::cmp::Reverse;
use std::sync::Arc;

use engagement_core::Time;
use engagement_core::forum::Post;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::language::{Terms, Tongue};
use crate::{Language, Result, folded, weeks, words};

/// Which keywords to find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeywordSettings {
    /// How many. The default is 20.
    pub count: usize,
    /// Words that are never counted or shown, such as people's names. Case and accents make no difference, and
    /// each word of an entry is left out by itself.
    pub leave_out: Vec<String>,
    /// The language of every post. By default each post's is detected.
    pub language: Option<Language>,
}

impl Default for KeywordSettings {
    fn default() -> Self {
        Self { count: 20, leave_out: Vec::new(), language: None }
    }
}

/// A word that a forum uses often, counted with the other words of its stem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Keyword {
    /// Its most frequent form in the posts, in small letters.
    pub word: String,
    /// How often it occurs in all the posts.
    pub count: usize,
    /// How often it occurs in each week.
    pub weekly: Vec<usize>,
}

/// The most frequent content words of the posts' subjects and texts, most frequent first.
///
/// Stop words, modal verbs, greetings, addresses, numbers and words of one or two letters are left out. Weeks end
/// as in [`Cohesion::weekly`](crate::Cohesion::weekly), and `ends` may be empty. The words are chosen from all the
/// posts given, so for the keywords of one week, give that week's posts.
///
/// # Errors
/// If the posts or the ends are out of order.
pub fn keywords(posts: &[Post], ends: &[Time], settings: &KeywordSettings) -> Result<Vec<Keyword>> {
    let weeks = weeks::split(posts, ends)?;
    let hidden: HashSet<String> =
        settings.leave_out.iter().flat_map(|entry| words(entry)).map(folded).collect();
    let detect = |post: &Post| Tongue::of(&crate::space::whole_text(post));
    let tongue = |post| settings.language.map_or_else(|| detect(post), Tongue::Known);
    let tongues: Vec<Tongue> = posts.par_iter().map(tongue).collect();

    // For each stem and written form, the posts that use it, once for each use.
    let (mut terms, mut uses) = (Terms::default(), HashMap::<(Arc<str>, &str), Vec<usize>>::default());
    for (index, (post, &tongue)) in posts.iter().zip(&tongues).enumerate() {
        for text in [&post.subject, &post.text] {
            terms.each(text, tongue, |stem, form| uses.entry((stem.clone(), form)).or_default().push(index));
        }
    }
    let mut stems: HashMap<Arc<str>, HashMap<String, Vec<usize>>> = HashMap::default();
    for ((stem, form), posts) in uses {
        if is_long_enough(form) && !hidden.contains(&folded(form)) {
            stems
                .entry(stem)
                .or_default()
                .entry(form.to_lowercase().nfc().collect())
                .or_default()
                .extend(posts);
        }
    }
    // Two languages may stem one word differently, and it is listed once.
    let mut shown: HashMap<String, Vec<usize>> = HashMap::default();
    for forms in stems.into_values() {
        let commonest = forms.iter().max_by_key(|(form, posts)| (posts.len(), Reverse((form.len(), *form))));
        let word = commonest.map(|(form, _)| form.clone()).unwrap_or_default();
        shown.entry(word).or_default().extend(forms.into_values().flatten());
    }
    let mut ranked: Vec<_> = shown.into_iter().collect();
    ranked.sort_unstable_by(|a, b| (Reverse(a.1.len()), &a.0).cmp(&(Reverse(b.1.len()), &b.0)));
    let keyword = |(word, mut posts): (String, Vec<usize>)| {
        posts.sort_unstable();
        let before = |bound| posts.partition_point(|&post| post < bound);
        let weekly = weeks.iter().map(|week| before(week.end) - before(week.start)).collect();
        Keyword { word, count: posts.len(), weekly }
    };
    Ok(ranked.into_iter().take(settings.count).map(keyword).collect())
}

/// Three letters, or one character of the scripts in which that is a syllable or a word.
fn is_long_enough(word: &str) -> bool {
    word.chars().filter(|letter| letter.is_alphabetic()).count() >= 3
        || word.starts_with(|it| it >= '\u{3400}')
}
