//! Languages: telling them apart, their stop words and their stems.

mod lexicon;
mod other;

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use serde::Serialize;
use whatlang::Lang;

use crate::fold::{fold_into, folded};
use crate::{Error, words};
pub(crate) use lexicon::Lexicon;

/// A language with its own stop words and stems. Text in any other is still split, compared and counted.
///
/// ```
/// use engagement_text::Language;
///
/// let language = Language::detect("Nu am inteles cum se trimite tema.");
/// assert_eq!(language, Some("ro".parse()?));
/// assert_eq!(Language::Romanian.stem("funcțiile"), Language::Romanian.stem("functie"));
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub enum Language {
    /// `en`
    English,
    /// `ro`, with commas below, cedillas or no diacritics.
    Romanian,
    /// `es`
    Spanish,
    /// `pt`
    Portuguese,
    /// `fr`
    French,
    /// `de`
    German,
}

/// What is known of one language.
struct Resources {
    code: &'static str,
    lang: Lang,
    stemmer: Algorithm,
    /// Function words, modal verbs and greetings.
    stop_words: &'static str,
}

/// For each folded stop word, a bit for each language that has it.
static STOP_WORDS: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    let mut all = HashMap::default();
    for language in Language::ALL {
        for word in language.resources().stop_words.split_whitespace() {
            *all.entry(folded(word)).or_default() |= language.bit();
        }
    }
    all
});

/// Detection reads no more words than this.
const SAMPLE: usize = 60;

impl Language {
    /// Every language.
    pub const ALL: [Self; 6] =
        [Self::English, Self::Romanian, Self::Spanish, Self::Portuguese, Self::French, Self::German];

    fn resources(self) -> Resources {
        let (code, lang, stemmer, stop_words) = match self {
            Self::English => ("en", Lang::Eng, Algorithm::English, include_str!("stop/en.txt")),
            Self::Romanian => ("ro", Lang::Ron, Algorithm::Romanian, include_str!("stop/ro.txt")),
            Self::Spanish => ("es", Lang::Spa, Algorithm::Spanish, include_str!("stop/es.txt")),
            Self::Portuguese => ("pt", Lang::Por, Algorithm::Portuguese, include_str!("stop/pt.txt")),
            Self::French => ("fr", Lang::Fra, Algorithm::French, include_str!("stop/fr.txt")),
            Self::German => ("de", Lang::Deu, Algorithm::German, include_str!("stop/de.txt")),
        };
        Resources { code, lang, stemmer, stop_words }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Its two-letter code in ISO 639-1.
    pub fn code(self) -> &'static str {
        self.resources().code
    }

    /// The language of a text's first 60 words, or `None` if it is another or they do not tell.
    ///
    /// It is the language with the most stop words in the text. Where they are under a third of the words, or two
    /// languages tie, the frequencies of letters have a say. Diacritics make no difference.
    pub fn detect(text: &str) -> Option<Self> {
        if let Tongue::Known(language) = Tongue::of(text) { Some(language) } else { None }
    }

    /// Whether the word is a function word, a modal verb or a greeting, whatever its case and accents.
    pub fn is_stop_word(self, word: &str) -> bool {
        stop_bits(bare(&folded(word))) & self.bit() != 0
    }

    /// The Snowball stem of the word's [folded](crate::folded) form, so that accents make no difference.
    pub fn stem(self, word: &str) -> String {
        self.stem_folded(bare(&folded(word)))
    }

    fn stem_folded(self, word: &str) -> String {
        // The stemmers know some endings only with their accents.
        let endings: &[(&str, &str)] = match self {
            Self::Spanish => &[("cion", "ción")],
            Self::Portuguese => &[("coes", "ção"), ("cao", "ção"), ("oes", "ão"), ("ao", "ão")],
            Self::French => &[("ees", "ées"), ("ee", "ée"), ("ites", "ités"), ("ite", "ité")],
            Self::Romanian => &[("este", "eşte"), ("eaza", "ează"), ("tatile", "tate"), ("tati", "tate")],
            Self::English | Self::German => &[],
        };
        let restored =
            endings.iter().find_map(|(bare, full)| Some(word.strip_suffix(bare)?.to_owned() + full));
        folded(&Stemmer::create(self.resources().stemmer).stem(restored.as_deref().unwrap_or(word)))
    }
}

/// The languages that have this folded word as a stop word.
fn stop_bits(word: &str) -> u8 {
    STOP_WORDS.get(word).copied().unwrap_or(0)
}

/// A word without an elided article or pronoun before it, as in `l'examen`, or `'s` after it.
pub(crate) fn bare(word: &str) -> &str {
    const ELIDED: [&str; 12] = ["c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu"];
    match word.split_once(['\'', '’']) {
        Some((owner, "s" | "S")) => owner,
        Some((first, rest)) if ELIDED.iter().any(|known| known.eq_ignore_ascii_case(first)) => rest,
        _ => word,
    }
}

/// What a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tongue {
    Known(Language),
    /// By its code in ISO 639-3.
    Other(&'static str),
    Unknown,
}

impl Tongue {
    pub(crate) fn known(self) -> Option<Language> {
        if let Self::Known(language) = self { Some(language) } else { None }
    }

    pub(crate) fn of(text: &str) -> Self {
        let (mut votes, mut count, mut buffer) = ([0; Language::ALL.len()], 0, String::new());
        for word in words(text).take(SAMPLE) {
            let bits = stop_bits(bare(fold_into(word, &mut buffer)));
            votes.iter_mut().enumerate().for_each(|(bit, votes)| *votes += usize::from(bits >> bit & 1));
            count += 1;
        }
        let most = votes.into_iter().max().unwrap_or(0);
        let leaders: Vec<_> = Language::ALL.into_iter().filter(|&one| votes[one as usize] == most).collect();
        if let ([leader], true) = (&leaders[..], 3 * most >= count) {
            return Self::Known(*leader);
        }
        // Letters are far slower to judge by than stop words. Latin ones lose their accents, as the votes did.
        let latin = |word: &str| word.chars().all(|letter| letter < '\u{370}');
        let sample =
            words(text).take(SAMPLE).map(|word| if latin(word) { folded(word) } else { word.into() });
        let sample = sample.collect::<Vec<_>>().join(" ");
        let known = |lang| Language::ALL.into_iter().find(|one| one.resources().lang == lang);
        match (whatlang::detect(&sample).filter(whatlang::Info::is_reliable), &leaders[..]) {
            (Some(found), _) => known(found.lang()).map_or(Self::Other(found.lang().code()), Self::Known),
            (None, _) if most == 0 || 5 * most < count => Self::Unknown,
            (None, [leader]) => Self::Known(*leader),
            (None, tied) => {
                let allowed = tied.iter().map(|one| one.resources().lang).collect();
                let found = whatlang::Detector::with_allowlist(allowed).detect_lang(&sample);
                found.and_then(known).map_or(Self::Unknown, Self::Known)
            }
        }
    }
}

/// The name in English.
impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Reads a code such as `ro`, `pt-BR` or Moodle's `es_mx`, or a name in English, in any case.
impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().split(['-', '_']).next().unwrap_or_default();
        let named =
            |one: &Self| [one.code(), &one.to_string()].iter().any(|it| it.eq_ignore_ascii_case(name));
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            let codes = Self::ALL.map(Self::code).join(", ");
            Error::Data(format!(
                "the language {text:?} is not known; give one of {codes}, or none to detect it"
            ))
        })
    }
}
