//! The indices: what each is called, what it needs, and its formula.

use super::cohesion::Cohesion;
use super::conllu::{Sentence, Word};
use super::surface::Surface;
use super::tally::{Mean, entropy, mean_of};
use super::{PartOfSpeech, Senses};
use crate::Language;

/// An author's posts that have words, with all that the resources tell of them.
pub(super) struct Document<'a> {
    pub posts: Vec<&'a Surface>,
    /// The forum's language.
    pub language: Option<Language>,
    /// The sentences of each post in that language. It is empty unless all those posts are parsed.
    pub parsed: Vec<&'a [Sentence]>,
    /// One for each parsed word. It is all zeros for a word that WordNet does not cover.
    pub senses: Vec<Senses>,
    pub cohesion: Cohesion,
}

/// The resource without which an index is missing.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Words,
    Syllables,
    Formula,
    Lemmas,
    Tags,
    TaggedLemmas,
    Trees,
    WordNet,
    Space,
}

impl Need {
    pub(super) fn uses_parses(self) -> bool {
        !matches!(self, Self::Words | Self::Syllables | Self::Formula | Self::Space)
    }
}

/// A name, a label, a need and a formula.
type Definition = (&'static str, &'static str, Need, fn(&Document) -> Option<f64>);

pub(super) const INDICES: [Definition; 23] = [
    ("words_per_sentence", "Words per sentence", Need::Words, |d| {
        d.mean(|post| Mean::new(post.forms.len(), post.sentences))
    }),
    ("syllables_per_word", "Syllables per word", Need::Syllables, |d| d.mean(|post| post.word_syllables)),
    ("syllables_per_sentence", "Syllables per sentence", Need::Syllables, |d| {
        d.mean(|post| post.sentence_syllables)
    }),
    ("word_length_sd", "Spread of word length in a sentence", Need::Words, |d| d.mean(|post| post.length_sd)),
    ("punctuation_per_sentence", "Punctuation signs per sentence", Need::Words, |d| {
        d.mean(|post| Mean::new(post.punctuation, post.sentences))
    }),
    ("punctuation_per_post", "Punctuation signs per post", Need::Words, |d| {
        d.mean(|post| Mean::new(post.punctuation, 1))
    }),
    ("form_entropy", "Entropy of word forms", Need::Words, |d| {
        entropy(d.posts.iter().flat_map(|post| &post.forms).copied())
    }),
    ("reading_ease", "Reading ease", Need::Formula, |d| d.reading_ease()),
    ("word_entropy", "Word entropy", Need::Lemmas, |d| {
        entropy(d.words().filter_map(|word| Some(word.lemma?.0)))
    }),
    ("lemma_difference", "Letters between a word and its lemma", Need::Lemmas, |d| {
        mean_of(d.words().filter_map(|word| Some(word.lemma?.1.into())))
    }),
    ("verbs_per_sentence", "Verbs per sentence", Need::Tags, |d| d.per_sentence(PartOfSpeech::Verb)),
    ("unique_verbs_per_post", "Different verbs per post", Need::TaggedLemmas, |d| d.unique_verbs()),
    ("adverbs_per_sentence", "Adverbs per sentence", Need::Tags, |d| d.per_sentence(PartOfSpeech::Adverb)),
    ("adverbs_per_post", "Adverbs per post", Need::Tags, |d| {
        mean_of(d.parsed.iter().map(|post| tagged(post, PartOfSpeech::Adverb).count() as f64))
    }),
    ("parse_depth", "Depth of a sentence's parse tree", Need::Trees, |d| {
        mean_of(d.sentences().filter_map(|sentence| Some(sentence.depth? as f64)))
    }),
    ("polysemy", "Senses per word", Need::WordNet, |d| {
        mean_of(d.senses.iter().map(|word| word.count as f64))
    }),
    ("hypernym_paths", "Hypernym paths per word", Need::WordNet, |d| {
        mean_of(d.senses.iter().map(|word| word.paths as f64))
    }),
    ("hypernym_depth", "Depth of a word among hypernyms", Need::WordNet, |d| {
        mean_of(d.senses.iter().map(|word| word.depth))
    }),
    ("adjacent_sentence_cohesion", "Cohesion of adjacent sentences", Need::Space, |d| {
        d.cohesion.adjacent_sentences
    }),
    ("within_post_cohesion", "Cohesion within a post", Need::Space, |d| d.cohesion.within_posts),
    ("adjacent_post_cohesion", "Cohesion of successive posts", Need::Space, |d| d.cohesion.adjacent_posts),
    ("between_post_cohesion", "Cohesion between posts", Need::Space, |d| d.cohesion.between_posts),
    ("first_last_cohesion", "Cohesion of the first and last posts", Need::Space, |d| {
        d.cohesion.first_and_last
    }),
];

impl Document<'_> {
    fn mean(&self, part: impl Fn(&Surface) -> Mean) -> Option<f64> {
        self.posts.iter().map(|post| part(post)).sum::<Mean>().get()
    }

    fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.parsed.iter().copied().flatten()
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &Word> {
        self.sentences().flat_map(|sentence| &sentence.words)
    }

    fn per_sentence(&self, part: PartOfSpeech) -> Option<f64> {
        mean_of(self.sentences().map(|sentence| tagged(std::slice::from_ref(sentence), part).count() as f64))
    }

    fn unique_verbs(&self) -> Option<f64> {
        mean_of(self.parsed.iter().map(|post| {
            let mut verbs: Vec<_> =
                tagged(post, PartOfSpeech::Verb).filter_map(|verb| Some(verb.lemma?.0)).collect();
            verbs.sort_unstable();
            verbs.dedup();
            verbs.len() as f64
        }))
    }

    /// Scores in two languages are not on one scale, so only posts in the forum's count.
    fn reading_ease(&self) -> Option<f64> {
        let [base, per_word, per_syllable] = flesch(self.language?)?;
        let own = || self.posts.iter().filter(|post| post.language == self.language);
        let words = own().map(|post| Mean::new(post.forms.len(), post.sentences)).sum::<Mean>().get()?;
        let syllables = own().map(|post| post.word_syllables).sum::<Mean>().get()?;
        Some(base - per_word * words - per_syllable * syllables)
    }
}

fn tagged(sentences: &[Sentence], part: PartOfSpeech) -> impl Iterator<Item = &Word> {
    sentences.iter().flat_map(|sentence| &sentence.words).filter(move |word| word.part == Some(part))
}

/// The constants of Flesch's reading ease, where it has been adapted to the language.
pub(super) fn flesch(language: Language) -> Option<[f64; 3]> {
    match language {
        Language::English => Some([206.835, 1.015, 84.6]),
        Language::Spanish => Some([206.835, 1.0, 62.3]), // Szigriszt Pazos
        Language::Portuguese => Some([248.835, 1.015, 84.6]), // Martins and others
        Language::French => Some([207.0, 1.015, 73.6]),  // Kandel and Moles
        Language::German => Some([180.0, 1.0, 58.5]),    // Amstad
        Language::Romanian => None,
    }
}
