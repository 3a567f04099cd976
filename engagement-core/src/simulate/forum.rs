//! A made-up forum: some of the log's posts become questions and replies about their chapter.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Simulation, Syllabus, student, tutor};
use crate::forum::{Forum, ForumBuilder, RawPost};
use crate::time::DAY;
use crate::{Row, Time};

/// The terms of each chapter, in turn.
const TOPICS: [[&str; 6]; 10] = [
    ["histogram", "median", "quartile", "outlier", "boxplot", "skewness"],
    ["probability", "event", "complement", "union", "independence", "dice"],
    ["distribution", "density", "variance", "expectation", "binomial", "tail"],
    ["sample", "population", "bias", "survey", "stratum", "estimator"],
    ["interval", "margin", "coverage", "bootstrap", "percentile", "precision"],
    ["hypothesis", "significance", "power", "threshold", "statistic", "rejection"],
    ["regression", "slope", "intercept", "residual", "correlation", "leverage"],
    ["experiment", "treatment", "placebo", "block", "factor", "interaction"],
    ["odds", "classifier", "likelihood", "sensitivity", "cutoff", "deviance"],
    ["forecast", "trend", "season", "lag", "smoothing", "autocorrelation"],
];

/// In these, `A` and `B` stand for the thread's two terms, and `C` for any term of the chapter. The rest are mostly
/// stop words, so that the keywords follow the chapters.
const SUBJECTS: [&str; 4] = ["{A} and {B}", "Stuck on the {A}", "Which {A}?", "The {A} in the exercises"];
const QUESTIONS: [&str; 5] = [
    "How do I get the {A} from the {B}?",
    "Why does the {A} change when the {B} does?",
    "Could someone explain how the {A} differs from the {B}?",
    "Do we need the {B} before we can get the {A}?",
    "What does the {A} have to do with the {B}?",
];
const ANSWERS: [&str; 6] = [
    "Once you have the {B}, you can get the {A} from it.",
    "The {A} has more to do with the {B} than with the {C}.",
    "I was not sure about the {A} either.",
    "Do the {B} before the {A}, and not the other way around.",
    "The {A} is not enough by itself, so you need the {B} as well.",
    "Without the {B}, there would be no {A} at all.",
];
const REMARKS: [&str; 6] = [
    "There is more about the {C} in the notes.",
    "My {A} is not quite the same as the one in the video.",
    "Actually, there is probably rather more to the {C} than to everything else, although perhaps not for everybody.",
    "It was in the quiz, too.",
    "I did the {C} along with the {B}, and they were almost the same.",
    "That should do it.",
];

/// A name and a user id.
type Writer = (String, String);

struct Thread {
    subject: String,
    chapter: usize,
    terms: [&'static str; 2],
    /// The id, time and author's name of each post.
    posts: Vec<(usize, Time, String)>,
}

struct Scribe {
    rng: Pcg64,
    forum: ForumBuilder,
    posts: usize,
}

impl Simulation {
    /// `students` are each one's number and clicks. The forum has a random stream of its own, so it leaves the log alone.
    pub(super) fn forum<'a>(
        &self,
        students: impl Iterator<Item = (usize, &'a [Row])>,
        syllabus: &Syllabus,
    ) -> Forum {
        let rng = Pcg64::seed_from_u64(
            !self.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ u64::from(syllabus.start.0),
        );
        let mut scribe = Scribe { rng, forum: ForumBuilder::new(), posts: 0 };
        let chapter_of = |row: &Row| syllabus.chapters.iter().position(|(_, all)| all[6] == row.activity);
        let mut visits = Vec::new();
        for (number, rows) in students {
            // A third never write.
            let keenness = scribe.rng.random_range(-0.3..0.6);
            let wordiness = scribe.rng.random_range(1..=4);
            let posts = rows.iter().filter_map(|row| Some((row.time, number, chapter_of(row)?, wordiness)));
            visits.extend(posts.filter(|_| scribe.rng.random::<f64>() < keenness));
        }
        visits.sort_unstable();

        let end = syllabus.start.0 + 7 * self.weeks * DAY;
        let mut open: Vec<Vec<Thread>> = syllabus.chapters.iter().map(|_| Vec::new()).collect();
        for (time, number, chapter, wordiness) in visits {
            let (threads, author) = (&mut open[chapter], student(number));
            if !threads.is_empty() && scribe.rng.random_bool(0.7) {
                let recent = scribe.rng.random_range(threads.len().saturating_sub(4)..threads.len());
                scribe.write(&mut threads[recent], &author, time, wordiness);
                continue;
            }
            let mut thread = scribe.thread(chapter);
            scribe.write(&mut thread, &author, time, wordiness);
            // Some questions go unnoticed.
            if scribe.rng.random_bool(0.12) {
                continue;
            }
            let later = Time(time.0 + scribe.rng.random_range(600..2 * DAY));
            if self.staff > 0 && later.0 < end && scribe.rng.random_bool(0.6) {
                let author = tutor(scribe.rng.random_range(1..=self.staff));
                scribe.write(&mut thread, &author, later, 4);
            }
            threads.push(thread);
        }
        scribe.forum.build()
    }
}

impl Scribe {
    fn thread(&mut self, chapter: usize) -> Thread {
        let topic = &TOPICS[chapter % TOPICS.len()];
        let first = self.rng.random_range(0..topic.len());
        let terms = [first, first + self.rng.random_range(1..topic.len())].map(|at| topic[at % topic.len()]);
        let mut thread = Thread { subject: String::new(), chapter, terms, posts: Vec::new() };
        thread.subject = self.phrase(&SUBJECTS, &thread);
        thread.subject[..1].make_ascii_uppercase();
        thread
    }

    fn phrase(&mut self, patterns: &[&str], thread: &Thread) -> String {
        let mut any = |texts: &[&str]| texts.choose(&mut self.rng).copied().unwrap_or_default().to_owned();
        let ([a, b], c) = (thread.terms, any(&TOPICS[thread.chapter % TOPICS.len()]));
        any(patterns).replace("{A}", a).replace("{B}", b).replace("{C}", &c)
    }

    /// Opens the thread, or else answers one of its earlier posts.
    fn write(&mut self, thread: &mut Thread, (name, user): &Writer, time: Time, wordiness: u32) {
        let earlier: Vec<_> = thread.posts.iter().filter(|post| post.1 <= time).collect();
        let parent = earlier.choose(&mut self.rng).copied();
        let thanks = parent.filter(|parent| parent.2 != *name && self.rng.random_bool(0.15));
        let mut sentences: Vec<String> =
            thanks.map(|parent| format!("Thanks, {}.", parent.2)).into_iter().collect();
        sentences.push(self.phrase(if parent.is_some() { &ANSWERS } else { &QUESTIONS }, thread));
        for _ in 0..self.rng.random_range(0..=wordiness) {
            let remark = self.phrase(&REMARKS, thread);
            sentences.extend(Some(remark).filter(|remark| !sentences.contains(remark)));
        }

        self.posts += 1;
        let opening = thread.posts.first().map_or(self.posts, |post| post.0);
        let [id, discussion, parent] =
            [self.posts, opening, parent.map_or(0, |post| post.0)].map(|id| id.to_string());
        let text = sentences.join(" ");
        let post = RawPost::new(&id, &discussion, time, &text).subject(&thread.subject).parent(&parent);
        self.forum.push(post.author(name).author_id(user));
        thread.posts.push((self.posts, time, name.clone()));
    }
}
