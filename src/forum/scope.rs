//! Which posts a study reads, and the weeks that they fall into.

use std::ops::Range;

use engagement_core::forum::{Forum, Post};
use engagement_core::{Date, Student, Time, View};

use crate::words::{count_verb, date};
use crate::{Cohort, Error};

pub(super) const DAY: i64 = 86_400;
const WEEK: i64 = 7 * DAY;
/// Posts from more weeks than this before the start belong to an earlier run of the course.
const LEAD_WEEKS: i64 = 6;

pub(super) struct Scope<'a> {
    pub forum: &'a Forum,
    /// Every post that is known by now, in the course's dates or not.
    pub known: &'a [Post],
    /// Those of them that are studied. There is at least one.
    pub range: Range<usize>,
    /// The first day of week 1.
    pub start: Date,
    /// The end of each week.
    pub ends: Vec<Time>,
    /// The second from which nothing is known.
    now: i64,
    /// Whether the forum is all that there is of the course.
    pub is_bare: bool,
}

/// Whether the cohort's log holds nothing but its forum's posts, as when a forum export stands for a course.
pub(super) fn is_bare(cohort: &Cohort) -> bool {
    cohort.course().forum().is_some() && cohort.course().log().items().iter().all(|item| item.name == "Forum")
}

impl<'a> Scope<'a> {
    /// The view must hide what comes after `week`, unless the forum is bare: its weeks are not the calendar's.
    pub(super) fn of(cohort: &'a Cohort, view: &View<'a>, week: Option<u32>) -> Result<Self, Error> {
        let name = cohort.name();
        let Some((forum, known)) = cohort.course().forum().zip(view.posts()) else {
            let remedy =
                "export it from Moodle, and give the file with `forum` in the course file or with --forum";
            return Err(Error::TooLittle(format!("{name} has no forum; {remedy}")));
        };
        let no_posts = |when: &str| Error::TooLittle(format!("the forum of {name} has no post{when}"));
        let (Some(first), Some(last)) = (known.first(), known.last()) else {
            return Err(no_posts(if forum.posts().is_empty() {
                "; check the export"
            } else {
                " yet; try a later week"
            }));
        };

        let (settings, is_bare) = (view.settings(), is_bare(cohort));
        let monday =
            first.time.seconds() / DAY - i64::from(first.time.date().weekday().to_monday_zero_offset());
        let start = match settings.start {
            None if is_bare => time(monday * DAY),
            _ => Time::try_from(view.calendar().start())?,
        };
        let end_of = |week: u32| start.seconds() + i64::from(week) * WEEK;
        let week_of = |post: &Post| ((post.time.seconds() - start.seconds()).max(0) / WEEK) as u32 + 1;
        // A forum that was exported after the log goes on where an inferred calendar stops.
        let logged = cohort.course().log().span().map_or(0, |(_, last)| view.calendar().week(last));
        let is_open = is_bare || logged <= view.calendar().weeks();
        let length = settings.weeks.unwrap_or(if is_open { u32::MAX } else { view.calendar().weeks() });
        if let Some(week) = week.filter(|week| is_bare && !(1..=week_of(last).min(length)).contains(week)) {
            return Err(Error::Week { course: name.to_owned(), week, last: week_of(last).min(length) });
        }

        let before = |second: i64| known.partition_point(|post| post.time.seconds() < second);
        let counts_from = settings.count_from.map(Time::try_from).transpose()?;
        let from = before(counts_from.map_or(start.seconds() - LEAD_WEEKS * WEEK, Time::seconds));
        let now = week.map(end_of).or(view.hides_from().map(Time::seconds)).unwrap_or(i64::MAX);
        let known = &known[..before(now)];
        let range = from..before(end_of(length)).min(known.len());
        let Some(last) = known.get(range.clone()).and_then(<[Post]>::last) else {
            let (start, first) = (date(start.date()), date(first.time.date()));
            return Err(no_posts(&format!(
                " in the weeks from {start}: its first is from {first}; check the dates"
            )));
        };
        let weeks = week.unwrap_or(week_of(last).max(if is_bare { 0 } else { view.weeks() }));
        let ends = (1..=weeks).map(|week| time(end_of(week))).collect();
        Ok(Self { forum, known, range, start: start.date(), ends, now, is_bare })
    }

    pub(super) fn posts(&self) -> &'a [Post] {
        &self.known[self.range.clone()]
    }

    /// Whether a student has joined by now, and not left. The view of a bare forum knows the future, so it cannot say.
    pub(super) fn is_enrolled(&self, student: &Student<'_>) -> bool {
        if !self.is_bare || self.now == i64::MAX {
            return student.is_enrolled;
        }
        let is_past = |day: Date| day < time(self.now).date();
        student.joined.is_none_or(is_past) && !student.left.is_some_and(is_past)
    }

    /// The time of each private reply that a thread has by now, and the post that it answers.
    pub(super) fn private_replies(&self, thread: usize) -> impl Iterator<Item = (Time, usize)> {
        let replies = self.forum.threads()[thread].private_replies.iter().copied();
        replies.take_while(|(time, _)| time.seconds() < self.now)
    }

    /// The posts for the network, with each author as `participant` numbers them.
    ///
    /// A thread that lacks its opening post gets an empty one by nobody, so that no reply passes for its start.
    pub(super) fn for_network(&self, participant: &[usize]) -> Vec<Post> {
        let (mut posts, mut places) =
            (Vec::with_capacity(self.range.len()), Vec::with_capacity(self.range.len()));
        let (mut numbers, mut threads) = (vec![None; self.forum.threads().len()], 0..);
        for (index, post) in self.range.clone().zip(self.posts()) {
            let is_first = numbers[post.thread].is_none();
            let thread = *numbers[post.thread].get_or_insert_with(|| threads.next().unwrap_or(0));
            if is_first && self.forum.threads()[post.thread].opening != Some(index) {
                let [id, subject, text] = Default::default();
                posts.push(Post { id, thread, parent: None, author: None, time: post.time, subject, text });
            }
            places.push(posts.len());
            posts.push(Post {
                // A parser's output finds its posts by id.
                id: if post.id.is_empty() { format!("#{}", index + 1) } else { post.id.clone() },
                thread,
                parent: post.parent.and_then(|parent| Some(places[parent.checked_sub(self.range.start)?])),
                author: post.author.map(|author| participant[author]),
                subject: post.subject.clone(),
                text: post.text.clone(),
                time: post.time,
            });
        }
        posts
    }

    /// What was left out for its date.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let outside = [
            (self.range.start, "well before the start or before `count_from`"),
            (self.known.len() - self.range.end, "after the last week"),
        ];
        let note = |(posts, when)| {
            format!("{} left out for being from {when}.", count_verb(posts, "post", "is", "are"))
        };
        outside.into_iter().filter(|&(posts, _)| posts > 0).map(note)
    }
}

fn time(second: i64) -> Time {
    Time::from_seconds(second.max(0)).unwrap_or(Time::MAX)
}
