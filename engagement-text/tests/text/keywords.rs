use engagement_text::*;

use crate::{day, thread};

fn found(texts: &[&str], leave_out: &[&str]) -> String {
    let leave_out = leave_out.iter().map(|word| word.to_string()).collect();
    let found = keywords(&thread(texts), &[], &KeywordSettings { leave_out, ..Default::default() }).unwrap();
    found.iter().map(|keyword| format!("{} {}", keyword.word, keyword.count)).collect::<Vec<_>>().join(", ")
}

#[test]
fn forms_are_counted_together_by_week() {
    let posts = thread(&["The exams are on loops.", "Exam", "Which of the exams?", "A loop in the exams"]);
    let settings = KeywordSettings { count: 1, ..Default::default() };
    let found = keywords(&posts, &[day(0), day(2), day(3)], &settings).unwrap();
    let [exams] = &found[..] else { panic!("{found:?}") };
    assert_eq!((&*exams.word, exams.count, &exams.weekly[..]), ("exams", 4, &[0, 2, 1][..]));
}

#[test]
fn only_content_words_count() {
    let text = "Hi, you should and must see https://example.org/page or www.example.org for the 2nd test, 100 x 3.5!";
    assert_eq!(found(&[text], &[]), "see 1, test 1");
    assert_eq!(found(&["", "👍"], &[]), "");
}

#[test]
fn each_language_loses_its_own_stop_words() {
    let texts = [
        "Nu știu dacă trebuie să fie funcția",
        "Poate este o funcţie, dar nu e functia mea",
        "Il faut que j'aie l'examen",
        "Wir müssen die Übung und die Übungen haben",
        "This could be a war",
    ];
    assert_eq!(found(&texts, &[]), "funcția 3, übung 2, examen 1, war 1, știu 1");
    let russian =
        "Если вы уже были на экзамене, то расскажите нам, когда будет ещё один, потому что это очень важно";
    let russian = found(&[russian], &[]);
    assert!(russian.contains("экзамене") && !russian.contains("когда"), "{russian}");
}

#[test]
fn names_are_left_out_in_all_their_forms() {
    let texts =
        ["Mulțumesc, Ştefan! Este tema lui STEFAN și a Mariei.", "It is for Maria's team and the tutors."];
    assert_eq!(found(&texts, &["Ștefan-Maria", "Tutor 01"]), "team 1, tema 1");
}
