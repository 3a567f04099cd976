//! How each student studied each chapter: the raw material of IDF.

use foldhash::HashMap;

use crate::{Chapters, Events, Sessionizer, Time, View};

/// How one student studied one chapter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChapterStudy {
    /// The chapter's number.
    pub chapter: u32,
    /// The day on which they first opened it. Days before the start count as day 0.
    pub first_day: i32,
    /// Days from the cohort's first opening of the chapter to theirs. Immediacy is its negative.
    pub delay: i32,
    /// Diversity: the number of distinct activities.
    pub activities: u32,
    /// Frequency: the number of study sessions that touch the chapter.
    pub sessions: u32,
}

/// How one student studied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Study {
    /// The number of study sessions, with or without a chapter.
    pub sessions: u32,
    /// The chapters that they opened, in order.
    pub chapters: Vec<ChapterStudy>,
}

impl Study {
    /// One for each of the view's students.
    ///
    /// # Panics
    ///
    /// It may, if `chapters` or `sessionizer` was made for another course.
    pub fn of(view: &View<'_>, chapters: &Chapters, sessionizer: &Sessionizer) -> Vec<Self> {
        let prepare = || Scratch {
            tallies: vec![Tally::UNOPENED; chapters.numbers().len() + 1],
            last_student: vec![0; chapters.slots.len()],
            student: 0,
        };
        let mut studies =
            view.measure(prepare, |scratch, events| scratch.study(events, view, chapters, sessionizer));
        Self::set_delays(&mut studies, |_| true);
        studies
    }

    /// Counts one cohort's delays from the first opening among some of its students, given by index.
    ///
    /// When cohorts are pooled in cross-validation, this keeps the held-out students from setting the others' delays.
    pub fn set_delays(cohort: &mut [Self], is_reference: impl Fn(usize) -> bool) {
        let mut opened = HashMap::<u32, i32>::default();
        for (_, study) in cohort.iter().enumerate().filter(|&(student, _)| is_reference(student)) {
            for &ChapterStudy { chapter, first_day, .. } in &study.chapters {
                opened.entry(chapter).and_modify(|day| *day = first_day.min(*day)).or_insert(first_day);
            }
        }
        for found in cohort.iter_mut().flat_map(|study| &mut study.chapters) {
            found.delay = opened.get(&found.chapter).map_or(0, |day| found.first_day - day);
        }
    }
}

#[derive(Clone, Copy)]
struct Tally {
    last_session: u32,
    sessions: u32,
    activities: u32,
    first: Time,
}

impl Tally {
    const UNOPENED: Self = Self { last_session: 0, sessions: 0, activities: 0, first: Time::MAX };
}

struct Scratch {
    /// One for each chapter, and a last one for events with none.
    tallies: Vec<Tally>,
    /// Who last did each activity, which spares clearing the list between students.
    last_student: Vec<u32>,
    student: u32,
}

impl Scratch {
    fn study(
        &mut self,
        events: Events<'_>,
        view: &View<'_>,
        chapters: &Chapters,
        sessionizer: &Sessionizer,
    ) -> Study {
        self.student += 1;
        let (tallies, last_student, student) =
            (&mut self.tallies[..], &mut self.last_student[..], self.student);
        let (mut session, mut open_until) = (0, -1);
        for (&time, &activity) in events.times.iter().zip(events.activities) {
            session += u32::from(time.seconds() > open_until);
            open_until = sessionizer.open_until(time, activity);
            let tally = &mut tallies[chapters.slots[activity.index()] as usize];
            tally.sessions += u32::from(tally.last_session != session);
            tally.last_session = session;
            // No branch here could be predicted, so there is none.
            tally.activities +=
                u32::from(std::mem::replace(&mut last_student[activity.index()], student) != student);
            tally.first = tally.first.min(time);
        }
        let opened = chapters.numbers().iter().zip(&self.tallies).filter(|(_, tally)| tally.activities > 0);
        let chapters = opened
            .map(|(&chapter, &Tally { sessions, activities, first, .. })| ChapterStudy {
                chapter,
                first_day: view.calendar().day(first).max(0),
                delay: 0,
                activities,
                sessions,
            })
            .collect();
        self.tallies.fill(Tally::UNOPENED);
        Study { sessions: session, chapters }
    }
}
