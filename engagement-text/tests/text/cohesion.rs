use std::ops::ControlFlow::Break;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use engagement_core::Step;
use engagement_core::forum::{ForumBuilder, Post, RawPost};
use engagement_text::*;

use crate::csv_forum::{read, week_ends};
use crate::{assert_close, day, expected, fixture, thread};

fn network(posts: &[Post]) -> Cohesion {
    Cohesion::of(posts, posts.len(), &CohesionSettings::default(), Progress::NONE).unwrap()
}

#[test]
fn the_whole_network_and_each_weeks_match_networkx() {
    let (posts, authors) = read(fixture("cohesion_forum.csv"));
    let space = WordVectors::open(fixture("cohesion_vectors.txt"), &posts, Progress::NONE).unwrap();
    let settings =
        CohesionSettings { semantics: Semantics::Fixed(&space), post_window: 4, sentence_window: 9 };
    let check = |importance: &[f64], participants: Vec<(usize, Indices)>, expected: &serde_json::Value| {
        assert_close(importance.to_vec(), &expected["importance"], 1e-5);
        assert_eq!(participants.len(), expected["authors"].as_object().unwrap().len());
        for (author, indices) in participants {
            assert_close(indices.values(), &expected["authors"][(author + 1).to_string()], 1e-4);
        }
    };
    let whole = Cohesion::of(&posts, authors, &settings, Progress::NONE).unwrap();
    check(&whole.importance, whole.participants.into_iter().enumerate().collect(), &expected()["whole"]);
    let weeks = Cohesion::weekly(&posts, authors, &week_ends(&posts), &settings, Progress::NONE).unwrap();
    assert_eq!(weeks.len(), 4);
    for (number, week) in weeks.into_iter().enumerate() {
        check(&week.importance, week.participants, &expected()["weeks"][number]);
    }
}

#[test]
fn later_posts_and_authors_change_no_earlier_week() {
    let (mut posts, authors) = read(fixture("cohesion_forum.csv"));
    posts[45..].iter_mut().for_each(|post| post.text += " Nu știu dacă este bine, dar am și eu o întrebare.");
    let ends: Vec<_> = (0..32).map(day).collect();
    for semantics in [Semantics::Grams, Semantics::Lsa { dimensions: 4 }] {
        let settings = CohesionSettings { semantics, ..Default::default() };
        let all = Cohesion::weekly(&posts, authors + 5, &ends, &settings, Progress::NONE).unwrap();
        assert_eq!(all.iter().map(|week| week.importance.len()).sum::<usize>(), posts.len());
        for weeks in 1..ends.len() {
            let known = &posts[..all[weeks - 1].posts.end];
            let authors = known.iter().filter_map(|post| post.author).max().map_or(0, |last| last + 1);
            let then = Cohesion::weekly(known, authors, &ends[..weeks], &settings, Progress::NONE).unwrap();
            assert_eq!(then, all[..weeks], "{semantics:?} after {weeks} weeks");
        }
    }
}

#[test]
fn a_reply_links_to_an_earlier_week_however_far_back() {
    let mut posts = thread(&["When is the exam?"; 30]);
    posts[29].parent = Some(0);
    let ends = [day(29), day(30), day(31)];
    let weeks = Cohesion::weekly(&posts, 30, &ends, &CohesionSettings::default(), Progress::NONE).unwrap();
    // Equal texts are all at the mean, so only the reply is a link.
    let [link] = weeks[1].links[..] else { panic!("{:?}", weeks[1].links) };
    assert_eq!((link.from, link.to, link.replies), (29, 0, 1));
    let asker = weeks[1].indices(0);
    assert!((asker.indegree - 1.0).abs() < 1e-6 && asker.contribution == 0.0 && asker.new_threads == 0);
    assert!(weeks[2].participants.is_empty() && weeks[2].indices(0) == Indices::default());
}

#[test]
fn importance_of_a_lone_post_follows_its_chain() {
    // Sentence, post, thread and community hold x times 1, 1 + d, 1 + d + d² and 1 + d + d² + d³.
    let chain = [1.0, 1.85, 2.5725, 3.186_625];
    let found = network(&thread(&["Hello."]));
    assert!((found.importance[0] - 4.0 * chain[1] / chain.iter().sum::<f64>()).abs() < 1e-9);
    let [author] = found.participants[..] else { panic!() };
    assert_eq!((author.new_threads, author.average_length, author.eigenvector), (1, 1.0, 0.0));
}

#[test]
fn odd_forums_give_sound_results() {
    assert!(network(&[]).importance.is_empty());
    let texts =
        ["", "👍", "<script>alert(1)</script>", "https://example.org", "これは質問です。", "Bună ziua!", ""];
    for semantics in [Semantics::Grams, Semantics::LSA] {
        for count in 1..=texts.len() {
            let mut posts = thread(&texts[..count]);
            posts[count / 2].author = None;
            let settings = CohesionSettings { semantics, ..Default::default() };
            let found = Cohesion::of(&posts, 9, &settings, Progress::NONE).unwrap();
            assert!(found.importance.iter().all(|value| *value > 0.0));
            assert!(found.participants.iter().flat_map(Indices::values).all(|value| value >= 0.0));
            assert_eq!(found.participants[8], Indices::default());
        }
    }
    // An answer with no word in common is still an answer.
    let found = network(&thread(&["Why?", ""]));
    assert_eq!((found.links[0].weight, found.participants[0].closeness), (0.0, 1.0));
}

#[test]
fn a_repeated_subject_is_no_cohesion() {
    let link = |subject, text| {
        let mut forum = ForumBuilder::new();
        forum.push(RawPost::new("1", "t", day(0), "How many pages?").subject("Essay length").author("A"));
        forum.push(RawPost::new("2", "t", day(1), text).subject(subject).author("B").parent("1"));
        network(forum.build().posts()).links[0].weight
    };
    assert_eq!(link("Re: Essay length", "Ask your tutor."), 0.0);
    assert!(link("Re: Essay length", "Your tutor sets the essay length.") > 0.0);
}

#[test]
fn cycles_and_missing_parents_leave_the_sound_replies() {
    let mut forum = ForumBuilder::new();
    for (number, (id, parent)) in [("1", "2"), ("2", "1"), ("3", "99"), ("4", "4")].into_iter().enumerate() {
        forum.push(RawPost::new(id, "t", day(number), id).author(id).parent(parent));
    }
    let found = network(forum.build().posts());
    assert_eq!(found.links.iter().map(|link| (link.from, link.to)).collect::<Vec<_>>(), [(1, 0)]);
    assert!(found.participants.iter().all(|author| author.contribution > 0.0));
}

#[test]
fn impossible_posts_and_spaces_are_refused() {
    struct Short;
    impl Space for Short {
        fn vectors(&self, _: &[&str]) -> Result<Vectors> {
            Vectors::dense(1, vec![1.0])
        }
    }
    let (posts, settings) = (thread(&["a", "b", "c"]), CohesionSettings::default());
    let message = |posts: &[Post], authors, ends: &[_], settings| {
        Cohesion::weekly(posts, authors, ends, &settings, Progress::NONE).unwrap_err().to_string()
    };
    assert!(message(&posts, 2, &[day(9)], settings).contains("author of post 2"));
    assert!(message(&posts[1..], 3, &[day(9)], settings).contains("post 1 does not answer"));
    assert!(message(&posts, 3, &[day(9), day(2)], settings).contains("ends of the weeks"));
    let short = CohesionSettings { semantics: Semantics::Fixed(&Short), ..settings };
    assert!(message(&posts, 3, &[day(9)], short).contains("1 vectors for 6 texts"));
    let stop = |_: Step| Break(());
    assert!(matches!(Cohesion::of(&posts, 3, &settings, Progress::new(&stop)), Err(Error::Cancelled(_))));
}

#[test]
fn a_long_thread_is_read_once_and_linked_within_the_window() {
    struct Counting(AtomicUsize);
    impl Space for Counting {
        fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
            self.0.fetch_add(texts.len(), Relaxed);
            Vectors::sparse(texts.iter().map(|text| [(text.len() as u32, 1.0)]))
        }
    }
    let texts: Vec<_> = (0..1_000).map(|index| &"abcdefghij"[index % 10..]).collect();
    let space = Counting(AtomicUsize::new(0));
    let settings = CohesionSettings { semantics: Semantics::Fixed(&space), ..Default::default() };
    let found = Cohesion::of(&thread(&texts), 1_000, &settings, Progress::NONE).unwrap();
    assert!(found.links.iter().all(|link| [1, 10, 20].contains(&(link.from - link.to))));
    assert_eq!((found.links.len(), space.0.into_inner()), (999 + 990 + 980, 2_000));
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let (posts, authors) = read(fixture("cohesion_forum.csv"));
    let on = |threads, semantics| {
        let settings = CohesionSettings { semantics, ..Default::default() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Cohesion::weekly(&posts, authors, &week_ends(&posts), &settings, Progress::NONE).unwrap()
        })
    };
    for semantics in [Semantics::Grams, Semantics::Lsa { dimensions: 6 }] {
        assert_eq!(on(1, semantics), on(5, semantics));
    }
}

#[test]
fn a_sparse_space_gives_the_network_of_its_dense_copy() {
    struct Letters(bool);
    impl Space for Letters {
        fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
            if self.0 {
                return Vectors::sparse(texts.iter().map(|text| text.bytes().map(|byte| (byte.into(), 1.0))));
            }
            let counts = texts.iter().flat_map(|text| ('\0'..='z').map(|it| text.matches(it).count() as f32));
            Vectors::dense(123, counts.collect())
        }
    }
    let (posts, authors) = read(fixture("cohesion_forum.csv"));
    let [sparse, dense] = [true, false].map(|is_sparse| {
        let semantics = Semantics::Fixed(&Letters(is_sparse));
        let settings = CohesionSettings { semantics, post_window: 5, sentence_window: 7 };
        Cohesion::of(&posts, authors, &settings, Progress::NONE).unwrap()
    });
    assert_close(sparse.importance, &dense.importance.into(), 1e-5);
}
