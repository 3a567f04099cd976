use std::collections::HashMap;

use engagement_text::*;

use crate::{assert_close, csv_forum, expected, fixture};

fn fixture_texts() -> Vec<String> {
    csv_forum::read(fixture("cohesion_forum.csv")).0.into_iter().map(|post| post.text).collect()
}

#[test]
fn lsa_matches_scikit_learn_with_more_terms_than_texts_and_with_fewer() {
    let texts = fixture_texts();
    for (case, count) in [15, texts.len()].into_iter().enumerate() {
        let texts: Vec<&str> = texts[..count].iter().map(String::as_str).collect();
        let vectors = Lsa::learn(&texts, 5, Progress::NONE).unwrap().vectors(&texts).unwrap();
        assert_close(vectors.cosines(0, 0..count).into_iter().map(f64::from), &expected()["lsa"][case], 1e-3);
    }
    assert!(Lsa::learn(&["a"], 0, Progress::NONE).is_err());
}

#[test]
fn the_default_space_follows_its_formula() {
    let texts = ["Graphs of graphs, and trees", "a graph of trees", "photographs and tree", "of x"];
    let counts = texts.map(|text| {
        let words: Vec<String> = words(text).map(folded).collect();
        let stems: Vec<&str> = words.iter().map(|word| &word[..word.len().min(5)]).collect();
        let padded = words.iter().map(|word| format!(" {word} "));
        let grams = padded.flat_map(|word| (4..=word.len()).map(move |end| word[end - 4..end].to_owned()));
        let pairs = stems.windows(2).map(|pair| pair.join("+"));
        let mut counts = HashMap::<String, f64>::new();
        for feature in grams.chain(pairs).chain(stems.iter().map(|stem| format!("#{stem}"))) {
            *counts.entry(feature).or_default() += 1.0;
        }
        counts
    });
    let weight = |text: usize, feature: &String| {
        let having = counts.iter().filter(|counts| counts.contains_key(feature)).count() as f64;
        let kind = if feature.starts_with('#') { 2.0 } else { 1.0 };
        kind * counts[text].get(feature).unwrap_or(&0.0).powf(0.75) * (5.0 / (having + 0.5)).ln().powf(1.25)
    };
    let dot =
        |a: usize, b| counts[a].keys().map(|feature| weight(a, feature) * weight(b, feature)).sum::<f64>();
    let cosines: Vec<f64> =
        (0..4).map(|other| dot(0, other) / (dot(0, 0) * dot(other, other)).sqrt()).collect();
    let vectors = Grams::learn(&texts).vectors(&texts).unwrap();
    assert_close((0..4).map(|other| vectors.cosine(0, other).into()), &cosines.into(), 1e-6);
}

#[test]
fn romanian_matches_itself_however_it_is_typed() {
    let texts = [
        "Științele și funcțiile învățate",
        "Ştiinţele şi funcţiile învăţate",
        "stiintele si functiile invatate",
        "S\u{326}tiint\u{326}ele s\u{326}i funct\u{326}iile i\u{302}nva\u{306}t\u{326}ate",
        "Examenul este vineri",
    ];
    let learnt = [texts[0], texts[4]];
    let file = "ştiinţele 1 2\nexamenul 2 -1\n".as_bytes();
    let spaces: [&dyn Space; 3] = [
        &Grams::learn(&learnt),
        &Lsa::learn(&learnt, 300, Progress::NONE).unwrap(),
        &WordVectors::read(file, texts, Progress::NONE).unwrap(),
    ];
    for space in spaces {
        let cosines = space.vectors(&texts).unwrap().cosines(0, 0..5);
        assert_close(cosines.into_iter().map(f64::from), &[1, 1, 1, 1, 0].into(), 1e-5);
    }
}

#[test]
fn other_scripts_match_their_own_topics() {
    for texts in [
        ["Когда будет экзамен?", "Экзамены в пятницу", "Мой код падает"],
        ["考试是什么时候？", "考试在星期五。", "我的代码坏了"],
        ["Πότε είναι η εξέταση;", "Η ΕΞΕΤΑΣΗ αύριο", "Σφάλμα στον κώδικα"],
        ["متى موعد الامتحان؟", "الامتحان يوم الجمعة", "برنامجي لا يعمل"],
    ] {
        let vectors = Grams::learn(&texts).vectors(&texts).unwrap();
        assert!(vectors.cosine(0, 1) > 0.05 && vectors.cosine(0, 2) < 0.01, "{texts:?}");
    }
}

#[test]
fn vectors_are_checked_and_scaled() {
    assert!(Vectors::dense(2, vec![1.0; 3]).is_err() && Vectors::dense(0, vec![]).is_err());
    assert!(Vectors::dense(1, vec![f32::NAN]).is_err() && Vectors::sparse([[(0, f32::INFINITY)]]).is_err());
    let dense = Vectors::dense(2, vec![3e37, 0.0, -1e-40, 0.0, 0.0, 0.0]).unwrap();
    assert_eq!((dense.cosines(0, 0..3), dense.row(1)), (vec![1.0, -1.0, 0.0], Some(&[-1.0, 0.0][..])));
    let sparse =
        Vectors::sparse([vec![(u32::MAX, 1.0), (7, 4.0), (u32::MAX, 2.0)], vec![(7, 9.0)], vec![]]).unwrap();
    assert_eq!((sparse.cosine(0, 1), sparse.is_zero(1), sparse.is_zero(2)), (0.8, false, true));
}
