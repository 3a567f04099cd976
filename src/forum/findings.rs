//! What a forum shows, in plain sentences.

use super::{Discussion, Participant, Role, Standing};
use crate::words::{count, count_verb, date, list, percent};

impl Participant {
    /// Their name in a sentence, where a bare id would read as a count.
    pub(super) fn in_prose(&self) -> String {
        let is_id = self.name.bytes().all(|byte| byte.is_ascii_digit());
        format!("{}{}", if is_id { "user " } else { "" }, self.name)
    }
}

impl Discussion {
    pub(super) fn describe(&self) -> Vec<String> {
        let findings = [
            Some(self.size()),
            Some(self.waiting()),
            self.isolation(),
            self.silence(),
            self.concentration(),
            self.busiest(),
            (!self.keywords.is_empty()).then(|| {
                format!(
                    "The most frequent words are {}.",
                    list(self.keywords.iter().take(5).map(|found| format!("“{}”", found.word)))
                )
            }),
        ];
        findings.into_iter().flatten().collect()
    }

    /// What to call those who are scored.
    pub(super) fn noun(&self) -> &'static str {
        if self.has_roles() { "student" } else { "participant" }
    }

    fn size(&self) -> String {
        let posters = self.scored().filter(|person| person.posts > 0).count();
        let by_staff: usize = self
            .participants
            .iter()
            .filter(|person| person.role == Role::Staff)
            .map(|person| person.posts)
            .sum();
        let who = if self.has_roles() {
            format!("{posters} of the {}", count(self.scored().count(), "student"))
        } else {
            count(posters, self.noun())
        };
        let staff = match by_staff {
            0 => String::new(),
            _ => format!(", and staff wrote {} of the posts", percent(by_staff as f64 / self.posts as f64)),
        };
        let span = match [self.first, self.last].map(|time| date(time.date())) {
            [first, last] if first == last => format!("on {first}"),
            [first, last] => format!("from {first} to {last}"),
        };
        format!(
            "The forum has {} in {}, written {span}. {who} posted{staff}.",
            count(self.posts, "post"),
            count(self.threads, "thread")
        )
    }

    fn waiting(&self) -> String {
        let follow_ups = self.unanswered.iter().filter(|question| question.is_follow_up).count();
        let is_notice = |person: &Participant| person.role == Role::Staff && person.new_threads > 0;
        let starters =
            if self.participants.iter().any(is_notice) { ", not counting the staff's," } else { "" };
        let threads = match self.unanswered.len() - follow_ups {
            0 => format!("Every thread{starters} has an answer"),
            1 => format!("1 thread{starters} has no answer"),
            threads => format!("{}{starters} have no answer", count(threads, "thread")),
        };
        match follow_ups {
            0 => format!("{threads}."),
            _ => format!(
                "{threads}. {} with a further question that has none.",
                count_verb(follow_ups, "thread", "ends", "end")
            ),
        }
    }

    fn isolation(&self) -> Option<String> {
        let isolated: Vec<_> = self.with_standing(Standing::Isolated).map(Participant::in_prose).collect();
        let who = count_verb(isolated.len(), self.noun(), "is", "are");
        (!isolated.is_empty()).then(|| {
            format!(
                "{who} isolated, having posted without answering anyone or being answered: {}.",
                list(isolated)
            )
        })
    }

    fn silence(&self) -> Option<String> {
        let silent = self.with_standing(Standing::Silent).count();
        let who = count_verb(silent, "enrolled student", "has", "have");
        (silent > 0).then(|| format!("{who} never posted. They may well read the forum, or ask elsewhere."))
    }

    fn concentration(&self) -> Option<String> {
        let leaders: Vec<_> = self.leaders().into_iter().map(|person| &self.participants[person]).collect();
        let sum = |people: &[&Participant]| people.iter().map(|person| person.posts).sum::<usize>() as f64;
        (leaders.len() >= 6).then(|| {
            let (names, share) = (
                list(leaders[..3].iter().map(|person| person.in_prose())),
                sum(&leaders[..3]) / sum(&leaders),
            );
            format!(
                "The three who contribute most ({names}) wrote {} of the {}s' posts.",
                percent(share),
                self.noun()
            )
        })
    }

    fn busiest(&self) -> Option<String> {
        let (week, &most) = self.weekly_posts.iter().enumerate().max_by_key(|&(_, posts)| posts)?;
        let stands_alone = self.weekly_posts.iter().filter(|&&posts| posts == most).count() == 1;
        (stands_alone && self.weekly_posts.len() > 2)
            .then(|| format!("Week {} was the busiest, with {}.", week + 1, count(most, "post")))
    }
}
