//! What a forum talks about, overall and by week.

use std::cmp::Reverse;

use engagement_core::Time;
use engagement_core::forum::Post;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::language::{Lexicon, bare};
use crate::space::with_texts;
use crate::{Language, Result, folded, weeks, words};

/// Which keywords to find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeywordSettings {
    /// How many. The default is 20.
    pub count: usize,
    /// Words to leave out with all others of their stems, such as people's names. Case and accents make no
    /// difference, and each word of an entry is left out by itself.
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
/// ```
/// use engagement_text::{KeywordSettings, Time, forum::Post, keywords};
///
/// let text = "Could we have the marks? My mark is not with the other marks.".into();
/// let (id, subject) = ("1".into(), "Exam".into());
/// let post = Post { id, thread: 0, parent: None, author: None, time: Time::MIN, subject, text };
/// let found = keywords(&[post], &[], &KeywordSettings::default())?;
/// assert_eq!(found.iter().map(|it| (&*it.word, it.count)).collect::<Vec<_>>(), [("marks", 3), ("exam", 1)]);
/// # Ok::<(), engagement_text::Error>(())
/// ```
///
/// # Errors
/// If the posts or the ends are out of order.
pub fn keywords(posts: &[Post], ends: &[Time], settings: &KeywordSettings) -> Result<Vec<Keyword>> {
    let weeks = weeks::split(posts, ends)?;
    let lexicon = with_texts(posts, |texts| Lexicon::of(texts, settings.language));
    let leave_out: Vec<_> =
        settings.leave_out.iter().flat_map(|entry| words(entry)).flat_map(cases).collect();
    let hidden: HashSet<_> =
        leave_out.iter().flat_map(|word| lexicon.relatives(word).chain(lexicon.term(word))).collect();

    // For each written form, the posts that use it, once for each use.
    let mut uses: HashMap<&str, Vec<usize>> = HashMap::default();
    for (index, post) in posts.iter().enumerate() {
        words(&post.subject)
            .chain(words(&post.text))
            .for_each(|word| uses.entry(word).or_default().push(index));
    }
    let mut terms: HashMap<usize, HashMap<String, Vec<usize>>> = HashMap::default();
    for (form, posts) in uses {
        if let Some(term) = lexicon.term(form).filter(|term| !hidden.contains(term)) {
            let shown = bare(form).to_lowercase().nfc().collect();
            terms.entry(term).or_default().entry(shown).or_default().extend(posts);
        }
    }
    let shown = terms.into_values().filter_map(|forms| {
        // Of equally common forms, one with its accents comes first, and then the shortest.
        let merit = |form: &String| (!form.is_ascii(), Reverse(form.chars().count()), Reverse(folded(form)));
        let commonest = forms.iter().max_by_key(|(form, posts)| (posts.len(), merit(form), *form))?.0.clone();
        is_long_enough(&commonest).then(|| (commonest, forms.into_values().flatten().collect::<Vec<_>>()))
    });
    let mut ranked: Vec<_> = shown.collect();
    ranked.sort_unstable_by(|a, b| (Reverse(a.1.len()), &a.0).cmp(&(Reverse(b.1.len()), &b.0)));
    let keyword = |(word, mut posts): (String, Vec<usize>)| {
        posts.sort_unstable();
        let before = |bound| posts.partition_point(|&post| post < bound);
        let weekly = weeks.iter().map(|week| before(week.end) - before(week.start)).collect();
        Keyword { word, count: posts.len(), weekly }
    };
    Ok(ranked.into_iter().take(settings.count).map(keyword).collect())
}

/// A name and its Romanian genitives, such as `Mariei` and `Ralucăi`, to which the stemmer may give another stem.
fn cases(name: &str) -> Vec<String> {
    let name = folded(name);
    let root = name.strip_suffix("ea").or(name.strip_suffix('a'));
    let genitives = root.map(|root| [format!("{root}ei"), format!("{root}ai")]);
    genitives.into_iter().flatten().chain([name]).collect()
}

/// Three letters, or one character of the scripts in which that is a syllable or a word.
fn is_long_enough(word: &str) -> bool {
    word.chars().filter(|letter| letter.is_alphabetic()).count() >= 3
        || word.starts_with(|it| it >= '\u{3400}')
}
