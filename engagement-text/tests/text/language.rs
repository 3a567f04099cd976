use engagement_text::Language::*;
use engagement_text::*;
use proptest::prelude::*;

#[test]
fn languages_are_detected_with_or_without_accents() {
    for (text, language) in [
        ("I can't find the slides for this week.", Some(English)),
        ("Bună ziua, nu găsesc cursul de săptămâna aceasta.", Some(Romanian)),
        ("No encuentro las diapositivas de esta semana, ¿dónde están?", Some(Spanish)),
        ("Não encontro os slides desta semana, onde estão?", Some(Portuguese)),
        ("Je n'arrive pas à trouver les diapositives de cette semaine.", Some(French)),
        ("Ich kann die Folien für diese Woche nicht finden.", Some(German)),
        (
            "Non riesco a trovare le diapositive della lezione di questa settimana, qualcuno sa dove sono?",
            None,
        ),
        ("Я не могу найти слайды этой недели.", None),
        ("42 :-) https://example.org/the/a", None),
        ("", None),
    ] {
        assert_eq!([text, &folded(text)].map(Language::detect), [language; 2], "{text}");
    }
}

#[test]
fn codes_and_names_are_read() {
    assert_eq!(
        ["RO", "pt_br", "german"].map(|code| code.parse().ok()),
        [Romanian, Portuguese, German].map(Some)
    );
    assert!("xx".parse::<Language>().unwrap_err().to_string().contains("en, ro, es, pt, fr, de"));
}

#[test]
fn forms_of_a_word_share_a_stem() {
    for (language, forms) in [
        (English, &["Questions", "questioned", "question's"][..]),
        (Romanian, &["funcție", "funcţiile", "functia", "funcțiilor"]),
        (Romanian, &["temă", "tema", "temele"]),
        (Romanian, &["activitate", "activități", "activitățile"]),
        (Spanish, &["evaluación", "evaluaciones", "evaluacion"]),
        (Portuguese, &["avaliação", "avaliações", "avaliacao"]),
        (Portuguese, &["questão", "questões"]),
        (French, &["l’activité", "activités", "activite"]),
        (French, &["donnée", "données", "donner", "donné"]),
        (German, &["Übung", "Übungen"]),
    ] {
        let stems: Vec<_> = forms.iter().map(|form| language.stem(form)).collect();
        assert!(stems.iter().all(|stem| *stem == stems[0]), "{stems:?}");
    }
    assert!(["și", "şi", "SI"].iter().all(|word| Romanian.is_stop_word(word)));
    assert!(
        English.is_stop_word("shouldn’t") && French.is_stop_word("qu'il") && !English.is_stop_word("die")
    );
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    for expected in [
        "Ask Dr. X or J. Doe (see p. 4).|He said \"no.\"|ok?!|fine...|Yes",
        "1. Read file.txt, i.e. the notes.|It was in 2020.|So did I.|Done",
        "¿Qué?|« Non ! »|Das ist z. B. gut.",
    ] {
        let text = expected.replace('|', " ");
        assert_eq!(sentences(&text).collect::<Vec<_>>().join("|"), expected);
    }
    let found: Vec<_> = sentences("A line that\r\nwraps\r\n\r\nnew one\n- item\n---\n好。是吗？对").collect();
    assert_eq!(found, ["A line that\r\nwraps", "new one", "- item", "好。", "是吗？", "对"]);
}

#[test]
fn words_leave_out_addresses() {
    let text = "Mail a.b@example.org, @Tutor or\u{a0}(www.example.org/x?y=1): l’élève 见https://example.org/a吧 într-o";
    let found: Vec<_> = words(text).collect();
    assert_eq!(found, ["Mail", "Tutor", "or", "l’élève", "见", "吧", "într", "o"]);
}

proptest! {
    #[test]
    fn sentences_keep_every_letter(text in r#"([a-cI1 .!?\n"»…。éș好]|\PC){0,60}"#) {
        let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
        prop_assert_eq!(letters(&sentences(&text).collect::<String>()), letters(&text));
        prop_assert!(words(&text).all(|word| word.chars().any(char::is_alphanumeric)));
    }
}
