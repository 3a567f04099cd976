//! The indices that need no resource.

use std::ops::ControlFlow;

use engagement_text::complexity::{Complexity, Resources, syllables};
use engagement_text::{Error, Grams, Language, Progress};
use proptest::prelude::*;

use crate::{assert_missing, assert_values, measure, posts, value};

const ENGLISH: &str = "I think that the answer is in the notes for this week.";
const ROMANIAN: &str = "Nu am înțeles cum se trimite tema și când este termenul.";
const RUSSIAN: &str = "Я не понимаю, как отправить домашнее задание и когда нужно его сдавать.";

fn speaking(language: Language) -> Resources<'static> {
    Resources { language: Some(language), ..Resources::default() }
}

#[test]
fn counts_match_those_made_on_paper() {
    let written = [(0, "The cat sat. Well, the happy cat ran away!!!"), (1, "Other words"), (0, "Yes...")];
    let found = measure(&written, speaking(Language::English));
    // The middle sentence's lengths are 4, 3, 5, 3, 3 and 4. "The" and "cat" come twice in ten words.
    let expected = [
        ("words_per_sentence", 10.0 / 3.0),
        ("syllables_per_word", 1.2),
        ("syllables_per_sentence", 4.0),
        ("word_length_sd", (2.0_f64 / 3.0).sqrt() / 3.0),
        ("punctuation_per_sentence", 4.0 / 3.0),
        ("punctuation_per_post", 2.0),
        ("form_entropy", 0.4 * 5_f64.ln() + 0.6 * 10_f64.ln()),
        ("reading_ease", 206.835 - 1.015 * 10.0 / 3.0 - 84.6 * 1.2),
    ];
    assert_values(&found, 0, &expected);
    assert!(found.indices.iter().all(|index| index.values[2].is_none()));
    assert_eq!(found.table().unwrap().numeric("punctuation_per_post").unwrap()[..2], [2.0, 0.0]);
}

#[test]
fn numbers_addresses_and_empty_posts_are_not_writing() {
    let text = "It's well-known (https://example.org/a-b?c=1), see 3.14 or my_list.";
    let found = measure(&[(0, text), (0, ""), (0, "42!"), (1, " 🙂 ")], speaking(Language::English));
    assert_values(&found, 0, &[("words_per_sentence", 4.0), ("punctuation_per_post", 4.0)]);
    assert!(found.indices.iter().all(|index| index.values[1].is_none()));
    assert_missing(&measure(&[], Resources::default()), "words_per_sentence", "nobody wrote enough");
}

#[test]
fn an_index_without_its_resource_says_so() {
    let found = measure(&[(0, ENGLISH)], Resources::default());
    assert_eq!(found.indices.iter().filter(|index| index.missing.is_none()).count(), 8);
    assert_missing(&found, "word_entropy", "CoNLL-U");
    assert_missing(&found, "polysemy", "WordNet folder");
    assert_missing(&found, "within_post_cohesion", "semantic space");
}

#[test]
fn each_language_has_its_own_reading_ease() {
    // Each has three words and five syllables.
    for (language, text, ease) in [
        (Language::Spanish, "La casa blanca.", 206.835 - 3.0 - 62.3 * 5.0 / 3.0),
        (Language::Portuguese, "A casa branca.", 248.835 - 3.045 - 141.0),
        (Language::French, "La jolie maison.", 207.0 - 3.045 - 73.6 * 5.0 / 3.0),
        (Language::German, "Die weiße Katze.", 180.0 - 3.0 - 97.5),
    ] {
        assert_values(&measure(&[(0, text)], speaking(language)), 0, &[("reading_ease", ease)]);
    }
    assert_missing(&measure(&[(0, ROMANIAN)], Resources::default()), "reading_ease", "formula for Romanian");
}

#[test]
fn romanian_is_the_same_however_it_is_typed() {
    let decomposed = "S\u{326}i mi-a spus ca\u{306} studenții s-au dus i\u{302}ntr-o țară.";
    let texts = [
        "Și mi-a spus că studenții s-au dus într-o țară.",
        "Si mi-a spus ca studentii s-au dus intr-o tara.",
    ];
    let found = measure(&[(0, texts[0]), (1, texts[1]), (2, decomposed)], speaking(Language::Romanian));
    assert_values(&found, 0, &[("syllables_per_sentence", 13.0)]);
    assert!(found.indices.iter().all(|index| index.values[..2] == index.values[1..3]), "{found:?}");
}

#[test]
fn a_post_in_another_language_follows_its_own_rules() {
    let found = measure(
        &[(0, ENGLISH), (0, ENGLISH), (0, ENGLISH), (1, ROMANIAN), (2, RUSSIAN)],
        Resources::default(),
    );
    assert_eq!(found.language, Some(Language::English));
    assert_values(&found, 1, &[("syllables_per_sentence", 19.0)]);
    assert_values(&found, 2, &[("words_per_sentence", 12.0)]);
    assert_eq!([value(&found, "reading_ease", 1), value(&found, "syllables_per_word", 2)], [None, None]);
    assert!(found.notes[0].contains("another language than the forum's: 2."));

    assert_missing(&measure(&[(0, RUSSIAN)], Resources::default()), "syllables_per_word", "one of English");
}

#[test]
#[allow(clippy::print_stdout)]
fn syllables_agree_with_pronunciations() {
    let rows = include_str!("../fixtures/complexity_syllables.csv").lines().skip(1);
    let rows: Vec<Vec<_>> = rows.map(|row| row.split(',').collect()).collect();
    for (code, least) in [("en", 0.95), ("ro", 0.83), ("es", 0.97), ("pt", 0.95), ("fr", 0.95), ("de", 0.95)]
    {
        let words = || rows.iter().filter(|row| row[0] == code);
        let right = words().filter(|row| syllables(row[1], code.parse().unwrap()) == row[2].parse().ok());
        let share = right.count() as f64 / words().count() as f64;
        println!("{code}: {:.1}% of {} words", 100.0 * share, words().count());
        assert!(share >= least, "{code}: {share}");
    }
}

#[test]
fn romanian_vowels_part_as_the_language_parts_them() {
    for word in [
        "fa.mi.li.e",
        "na.ți.o.nal",
        "pri.e.ten",
        "do.uă",
        "oa.meni",
        "noș.tri",
        "pia.tră",
        "ori.ci.ne",
        "co.pi.ii",
    ] {
        assert_eq!(
            syllables(&word.replace('.', ""), Language::Romanian),
            Some(word.split('.').count()),
            "{word}"
        );
    }
}

#[test]
fn a_stray_author_and_a_cancellation_are_errors() {
    let of = |authors, progress| {
        Complexity::of_authors(&posts(&[(1, "Hi")]), authors, &Resources::default(), progress)
    };
    assert!(of(1, Progress::NONE).unwrap_err().to_string().contains("post `1` is by author 1"));
    assert!(matches!(of(2, Progress::new(&|_| ControlFlow::Break(()))), Err(Error::Cancelled(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(7), ..Default::default() })]

    #[test]
    fn any_text_gives_finite_values_on_any_number_of_threads(
        texts in prop::collection::vec("([a-z]{1,6}|[ .,'’\n-]|ă|www\\.|@|\\PC){0,60}", 0..8),
        language in prop::sample::select(&Language::ALL[..]),
    ) {
        let written: Vec<_> = texts.iter().enumerate().map(|(at, text)| (at % 3, text.as_str())).collect();
        let space = Grams::learn(&written.iter().map(|post| post.1).collect::<Vec<_>>());
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| measure(&written, Resources { space: Some(&space), ..speaking(language) }))
        };
        let found = on(1);
        prop_assert!(found.indices.iter().flat_map(|index| index.values.iter().flatten()).all(|value| value.is_finite()));
        prop_assert_eq!(found, on(3));
    }
}
