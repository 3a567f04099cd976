//! Senses and hypernyms.

use std::fs;

use engagement_text::complexity::{PartOfSpeech, Resources, WordNet};
use engagement_text::{Language, Result};

use crate::conllu::{PARSED, WRITTEN, read};
use crate::{assert_missing, assert_values, measure};

/// A dog is an animal and a pet, and a pet is an animal; another dog is an instance of one. The verbs form a cycle.
const FILES: [(&str, &str); 8] = [
    (
        "data.noun",
        "  1 A licence\n\
        01 05 n 01 animal 0 001 ~ 02 n 0000 | a root\n\
        02 05 n 01 pet 0 001 @ 01 n 0000 | @ 03 n 0000\n\
        03 05 n 02 dog 0 hound 0 002 @ 01 n 0000 @ 02 n 0000 | barks\n\
        04 05 n 01 Dog 0 001 @i 01 n 0000 | a name\n",
    ),
    ("index.noun", "dog n 2 2 @ @i 2 0 03 04  \n"),
    ("data.verb", "01 29 v 01 run 0 001 @ 02 v 0000 01 + 02 00 | a\n02 29 v 01 go 0 001 @ 01 v 0000 | b\n"),
    ("index.verb", "run v 1 1 @ 1 0 01\n"),
    ("data.adj", "01 00 a 01 very 0 000 | a\n"),
    ("index.adj", "very a 1 0 1 0 01\n"),
    ("data.adv", "01 02 r 01 fast 0 000 | a\n"),
    ("index.adv", "fast r 1 0 1 0 01\n"),
];

fn wordnet(changes: &[(&str, &str)]) -> Result<WordNet> {
    let folder = tempfile::tempdir().expect("a folder");
    for (name, text) in FILES.iter().chain(changes) {
        fs::write(folder.path().join(name), text).expect("a file");
    }
    WordNet::open(folder.path())
}

#[test]
fn indices_are_means_over_all_words() {
    let (parses, wordnet) = (read(PARSED), wordnet(&[]).unwrap());
    let language = Some(Language::English);
    let resources =
        Resources { language, parses: Some(&parses), wordnet: Some(&wordnet), ..Resources::default() };
    // Nine words: "dog" twice, with paths of 2, 3 and 2; "run" three times, with a path of 2; and "fast".
    let expected = [
        ("polysemy", (4.0 + 3.0 + 1.0) / 9.0),
        ("hypernym_paths", (6.0 + 3.0 + 1.0) / 9.0),
        ("hypernym_depth", (14.0 / 3.0 + 6.0 + 1.0) / 9.0),
    ];
    assert_values(&measure(&WRITTEN, resources), 0, &expected);

    assert_missing(&measure(&WRITTEN, Resources { parses: None, ..resources }), "polysemy", "CoNLL-U");
    let german = Resources { language: Some(Language::German), ..resources };
    assert_missing(&measure(&WRITTEN, german), "polysemy", "WordNet is for English");
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    let endless: String =
        (1..999).map(|id| format!("{id} 02 r 01 a 0 001 @ {} r 0000 |\n", id + 1)).collect();
    for (file, text, said) in [
        ("data.adv", "\n01 02 r 01 fast 0 001 | a", "data.adv, line 2: this is not a WordNet synset"),
        ("index.adv", "fast r 2 0 2 0 01", "index.adv, line 1: this is not an entry"),
        ("index.adv", "fast r 1 0 1 0 07", "lacks synset 00000007"),
        ("index.verb", "", "index.verb, line 1: the file has no entries"),
        ("data.adv", &endless, "over 200 levels"),
    ] {
        let message = wordnet(&[(file, text)]).unwrap_err().to_string();
        assert!(message.contains(said), "{message}");
    }
    assert!(WordNet::open("absent").unwrap_err().to_string().contains("wordnet-base"));
}

#[test]
#[ignore = "needs Debian's wordnet-base"]
fn the_real_wordnet_matches_nltk() {
    let wordnet = WordNet::open("/usr/share/wordnet").unwrap();
    let mut rows = csv::Reader::from_reader(&include_bytes!("../fixtures/complexity_wordnet.csv")[..]);
    let rows: Vec<(String, char, usize, u64, f64)> = rows.deserialize().map(|row| row.unwrap()).collect();
    assert!(rows.len() > 200);
    for (lemma, part, count, paths, depth) in rows {
        let parts = [PartOfSpeech::Noun, PartOfSpeech::Verb, PartOfSpeech::Adjective, PartOfSpeech::Adverb];
        let found = wordnet.senses(&lemma, parts["nvar".find(part).unwrap()]).unwrap();
        assert_eq!((found.count, found.paths), (count, paths), "{lemma}");
        assert!((found.depth - depth).abs() < 1e-7, "{lemma}");
    }
}
