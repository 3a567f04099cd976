//! Posts out to a parser, and parses back in.

use std::fs::{self, File};
use std::process::Command;

use engagement_text::Language;
use engagement_text::complexity::{Complexity, Parses, Resources, SPACY_SCRIPT, export_posts};

use crate::{assert_missing, assert_values, measure, posts, value};

/// CoNLL-U from rows of id, form, lemma, tag and head.
pub(crate) fn conllu(short: &str) -> String {
    let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [id, form, lemma, tag, head] if id != "#" => {
            format!("{id}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t_\t_\t_\n")
        }
        _ => format!("{}\n", line.trim()),
    };
    short.lines().map(line).collect()
}

pub(crate) const WRITTEN: [(usize, &str); 3] =
    [(0, "Dogs ran very fast.\nDogs don't run"), (0, "Run!"), (1, "Cats")];

pub(crate) const PARSED: &str = "# newdoc id = 1
    # language = en
    1 Dogs dog NOUN 2
    2 ran run VERB 0
    3 very very ADV 4
    4 fast fast ADV 2
    5 . . PUNCT 2

    1 Dogs Dog NOUN 4
    2-3 don't _ _ _
    2 do do AUX 4
    3 not not PART 4
    3.1 go go VERB _
    4 run run VERB 0

    # newdoc id = 2
    1 Run run VERB 0
    2 ! ! PUNCT 1

    # newdoc id = 3
    1 Cats cat NOUN 0";

fn with(parses: &Parses, written: &[(usize, &str)]) -> Complexity {
    measure(
        written,
        Resources { language: Some(Language::English), parses: Some(parses), ..Resources::default() },
    )
}

pub(crate) fn read(short: &str) -> Parses {
    Parses::read(conllu(short).as_bytes()).expect("CoNLL-U")
}

#[test]
fn indices_of_grammar_match_those_counted_on_paper() {
    let found = with(&read(PARSED), &WRITTEN);
    // Of nine words, three are "run" and two are "dog".
    let expected = [
        ("word_entropy", (3.0 * 3_f64.ln() + 2.0 * 4.5_f64.ln() + 4.0 * 9_f64.ln()) / 9.0),
        ("lemma_difference", 2.0 / 9.0),
        ("verbs_per_sentence", 1.0),
        ("unique_verbs_per_post", 1.0),
        ("adverbs_per_sentence", 2.0 / 3.0),
        ("adverbs_per_post", 1.0),
        ("parse_depth", 7.0 / 3.0),
    ];
    assert_values(&found, 0, &expected);
    assert_values(&found, 1, &[("parse_depth", 1.0), ("verbs_per_sentence", 0.0), ("word_entropy", 0.0)]);
    assert!(found.notes.is_empty());
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let text = format!("\u{feff}{}", conllu(PARSED).replace('\n', "\r\n"));
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(with(&Parses::read(bytes).unwrap(), &WRITTEN), with(&read(PARSED), &WRITTEN));
    }
}

#[test]
fn an_author_with_an_absent_or_changed_post_has_no_value() {
    let parses = read(PARSED);
    let changed = with(&parses, &[WRITTEN[0], (0, "Walk!"), (1, " Cats "), (2, "New"), (1, "")]);
    assert_eq!([0, 1, 2].map(|author| value(&changed, "parse_depth", author)), [None, Some(1.0), None]);
    assert!(changed.notes[0].contains("absent from the parses: 1; changed since they were parsed: 1."));
    assert_missing(&with(&parses, &[(0, "Another forum")]), "parse_depth", "not of these posts");
}

#[test]
fn a_parse_outlives_the_removal_of_names_but_no_other_change() {
    let parses = read(PARSED);
    let resources = Resources {
        language: Some(Language::English),
        parses: Some(&parses),
        is_redacted: true,
        ..Resources::default()
    };
    let found = measure(&[(0, "ran very fast.\ndon't run"), (0, "Run!"), (1, "Rats")], resources);
    assert_eq!([0, 1].map(|author| value(&found, "parse_depth", author)), [Some(7.0 / 3.0), None]);
}

#[test]
fn what_the_parser_did_not_give_is_missing() {
    let only = |row| with(&read(&format!("# newdoc id = 1\n{row}")), &[(0, "Cats")]);
    assert_missing(&only("1 Cats _ NOUN 0"), "unique_verbs_per_post", "no lemmas");
    assert_missing(&only("1 Cats cat _ 0"), "adverbs_per_post", "no parts of speech");
    assert_missing(&only("1 Cats cat NOUN _"), "parse_depth", "no dependency trees");
    assert_values(&only("1 Cats cat _ _"), 0, &[("lemma_difference", 1.0)]);
    assert_missing(&with(&read(&PARSED.replace("= en", "= ro")), &WRITTEN), "word_entropy", "for `ro`");
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (rows, said) in [
        ("1 a a X 2\n2 b b X 3\n3 c c X 2", "the heads form a cycle"),
        ("1 a a X 1", "line 2: the heads form a cycle"),
        ("1 a a X 0\n2 b b X 3", "line 3: the head is not a token"),
        ("1 a a X 0\n2 b b X _", "line 3: the head is not a token"),
        ("1 a a X one", "line 2: the head `one`"),
        ("1 a a X 0\n1 b b X 0", "line 3: token 2 should come next"),
        ("1-x ab _ _ _", "line 2: token 1 should come next"),
        ("1 a a NN 0", "line 2: `NN` is not a universal"),
        ("1 a a", "line 2: a row of CoNLL-U has ten cells"),
        ("\n# newdoc id = 1", "line 3: post `1` appears twice"),
        ("# newdoc", "line 2: `# newdoc` lacks"),
        ("# language = en\n# language = ro", "line 3: the language changes"),
    ] {
        let message =
            Parses::read(conllu(&format!("# newdoc id = 1\n{rows}")).as_bytes()).unwrap_err().to_string();
        assert!(message.contains(said), "{message}");
    }
    for (bytes, said) in
        [(conllu("1 a a X 0").as_bytes(), "which post"), (b"", "no post"), (b"#\n\xff", "line 2")]
    {
        assert!(Parses::read(bytes).unwrap_err().to_string().contains(said));
    }
    assert!(Parses::open("absent.conllu").unwrap_err().to_string().contains("cannot open absent.conllu"));
}

#[test]
fn a_very_deep_tree_is_measured() {
    let rows: String = (1..=50_000).map(|id| format!("{id} the the X {}\n", (id + 1) % 50_001)).collect();
    let found = with(&read(&format!("# newdoc id = 1\n{rows}")), &[(0, &"the ".repeat(50_000))]);
    assert_values(&found, 0, &[("parse_depth", 50_000.0)]);
}

#[test]
fn the_export_has_ids_and_texts_and_no_authors() {
    let mut out = Vec::new();
    export_posts(&posts(&[(0, "Say \"é\"\nnow"), (0, " ")]), &mut out).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "{\"id\":\"1\",\"text\":\"Say \\\"é\\\"\\nnow\"}\n");
}

#[test]
#[ignore = "needs SPACY_PYTHON: a Python with spaCy and en_core_web_sm"]
fn spacy_parses_the_export() {
    let python = std::env::var_os("SPACY_PYTHON").expect("SPACY_PYTHON names a Python with spaCy");
    let awkward = "# I don't know_it:\t\"x\u{a0}y\"  _ 🙂\r\n\r\n\u{1c}cafe\u{301}\u{2028}and \u{feff}the\u{0} rest \\ of it";
    let written =
        [(0, "The dogs barked loudly."), (1, awkward), (0, ""), (0, "She quickly\nwrote two essays.")];
    let folder = tempfile::tempdir().unwrap();
    export_posts(&posts(&written), File::create(folder.path().join("in.jsonl")).unwrap()).unwrap();
    fs::write(folder.path().join("parse.py"), SPACY_SCRIPT).unwrap();
    let arguments = ["parse.py", "in.jsonl", "out.conllu", "--model", "en_core_web_sm"];
    assert!(Command::new(python).args(arguments).current_dir(&folder).status().unwrap().success());

    let found = with(&Parses::open(folder.path().join("out.conllu")).unwrap(), &written);
    // "Dogs", "barked" and "essays" lose one, two and one letters.
    let expected = [
        ("lemma_difference", 4.0 / 9.0),
        ("word_entropy", 9_f64.ln()),
        ("verbs_per_sentence", 1.0),
        ("adverbs_per_post", 1.0),
        ("parse_depth", 3.0),
    ];
    assert_values(&found, 0, &expected);
    assert!(value(&found, "parse_depth", 1).is_some() && found.notes.is_empty(), "{:?}", found.notes);
}
