//! The study as a page.

use engagement_report::{Cell, DataTable, Heading, Page, Section, Tone, number};

use super::{Discussion, ForumStudy, Participant, Standing};
use crate::words::{count, date, list};

/// The most rows of a table in the page. The CSV files have them all.
const MOST_ROWS: usize = 1_000;
/// How many open questions show without a click.
const NEWEST: usize = 10;
const CAUTION: &str = "These numbers describe posts, not learning: a student may read without writing, or ask elsewhere. \
    Take them as a reason to ask how someone is, never as a verdict. This page names people, so share it with care.";

/// The indices in the table of participants: each one's name, heading, decimals and meaning.
const COLUMNS: [(&str, &str, usize, &str); 6] = [
    (
        "contribution",
        "Contribution",
        1,
        "The summed importance of their posts in the network; an average sentence or post has about 1",
    ),
    ("outdegree", "Out", 2, "How much they take up what others wrote"),
    ("indegree", "In", 2, "How much others take up what they wrote"),
    ("eigenvector", "Centrality", 2, "From 0 to 1: high if central people answer them"),
    ("activity", "Activity", 2, "The share of weeks in which they posted"),
    ("words_per_sentence", "Words a sentence", 1, "Their mean sentence length"),
];

impl ForumStudy {
    /// The page. Its charts are also available one by one, as SVG, through [`Page::charts`].
    pub fn page(&self) -> Page {
        let total =
            |of: fn(&Discussion) -> usize| number(self.cohorts.iter().map(of).sum::<usize>() as f64, 0);
        let so_far = self.week.map(|week| format!(", up to week {week}")).unwrap_or_default();
        let mut page =
            crate::output::page(list(self.cohorts.iter().map(|cohort| &cohort.name)), self.is_made_up)
                .subtitle(format!("Who talks to whom in the forum{so_far}"))
                .figure(total(|cohort| cohort.posts), "posts")
                .figure(
                    total(|cohort| cohort.participants.iter().filter(|person| person.posts > 0).count()),
                    "authors",
                )
                .figure(total(|cohort| cohort.unanswered.len()), "questions with no answer")
                .figure(total(|cohort| cohort.with_standing(Standing::Isolated).count()), "isolated")
                .footer(CAUTION)
                .section(Section::new("Findings").findings(self.findings.clone()));
        let has_parts = self.cohorts.len() > 1;
        for cohort in &self.cohorts {
            let mut sections = cohort.sections();
            if has_parts {
                page = page.part(&cohort.name);
                sections.insert(0, Section::new("Findings").findings(cohort.findings.clone()));
            }
            page = sections.into_iter().fold(page, Page::section);
        }
        if has_parts {
            page = page.part("Across the cohorts");
        }
        self.model_sections().into_iter().fold(page, Page::section)
    }

    /// The [`findings`](Self::findings) about grades, which go with [`model_sections`](Self::model_sections).
    pub fn model_findings(&self) -> Vec<String> {
        self.of_grades.clone()
    }

    /// The sections that compare cohorts and predict grades, for a page that shows each [`Discussion`] already.
    pub fn model_sections(&self) -> Vec<Section> {
        let comparisons = self.comparisons.iter().map(|comparison| comparison.section());
        comparisons.chain(self.grades.iter().flat_map(|grades| grades.sections())).collect()
    }
}

impl Discussion {
    /// Its part of a page, without the findings.
    pub fn sections(&self) -> Vec<Section> {
        let sections = [
            Some(self.waiting_section()),
            self.network_section(),
            self.weeks_section(),
            Some(self.people_section()),
        ];
        sections.into_iter().flatten().collect()
    }

    fn questions(&self, most: usize) -> DataTable {
        let has_subjects = self.unanswered.iter().any(|question| question.subject.is_some());
        let headings =
            [has_subjects.then_some("Subject"), Some("Asked by"), Some("On"), Some("Where"), Some("Thread")];
        let table = DataTable::new(headings.into_iter().flatten().map(Heading::new).collect());
        self.unanswered.iter().take(most).fold(table, |table, question| {
            let cells = [
                Cell::text(question.author.as_deref().unwrap_or("Unknown")),
                Cell::sorted(date(question.time.date()), question.time.seconds() as f64),
                Cell::text(if question.is_follow_up { "Later post" } else { "First post" }),
                Cell::text(&question.thread),
            ];
            table.row(question.subject.iter().map(Cell::text).chain(cells).collect())
        })
    }

    fn waiting_section(&self) -> Section {
        let (section, waiting) = (Section::new("Who is waiting in the forum"), self.unanswered.len());
        let mut section = match waiting {
            0 => section.text("No question is waiting for an answer."),
            _ => section
                .text(
                    "Each of these starts a thread or has a question mark, and nobody else has written in its thread \
                     since. The newest come first.",
                )
                .table(self.questions(NEWEST)),
        };
        if waiting > NEWEST {
            let all = self.questions(MOST_ROWS).interactive();
            section = section.details(format!("All {}", count(waiting, "question")), all);
            section = cut_note(section, waiting, "newest", "unanswered.csv");
        }
        for (standing, what) in [
            (Standing::Isolated, "Isolated, having posted without answering anyone or being answered"),
            (Standing::Unanswered, "Answered others, but never answered in turn"),
            (Standing::Silent, "Never posted"),
        ] {
            let people: Vec<&Participant> = self.with_standing(standing).collect();
            section = match people.len() {
                0 => section,
                1..=6 => {
                    section.text(format!("{what}: {}.", list(people.iter().map(|person| person.in_prose()))))
                }
                all => {
                    let table = DataTable::new(vec![Heading::new("Name")]).interactive();
                    let table = people
                        .iter()
                        .take(MOST_ROWS)
                        .fold(table, |table, person| table.row(vec![Cell::text(&person.name)]));
                    let section = section.details(format!("{what}: {}", count(all, self.noun())), table);
                    cut_note(section, all, "first", "participants.csv")
                }
            };
        }
        section
    }

    fn network_section(&self) -> Option<Section> {
        let authors = self.participants.iter().filter(|person| person.posts > 0).count();
        let section = Section::new("The forum's network")
            .text(
                "An arrow runs from someone who replies, or who writes later in a thread on the same matter, to the \
                 earlier author. It is thicker the more their posts have in common, and a mark is larger the thicker its \
                 arrows. A week on the slider uses no later post.",
            )
            .chart(self.sociogram());
        let section = match self.places.len() {
            shown if shown < authors => {
                section.note(format!("These are the {shown} best linked of {}.", count(authors, "author")))
            }
            _ => section,
        };
        (!self.links.is_empty()).then(|| section.chart(self.bundles()))
    }

    fn weeks_section(&self) -> Option<Section> {
        let mut section =
            Section::new("The forum week by week").text(format!("Week 1 begins on {}.", date(self.start)));
        if self.weeks.len() > 1 {
            section = section.chart(self.activity());
        }
        if !self.keywords.is_empty() {
            section = section.chart(self.heat_map());
        }
        // A radar needs three spokes.
        if self.weeks.len() > 2 && !self.leaders().is_empty() {
            section = section.chart(self.radar()).chart(self.parallel()).note(
                "Outdegree is how much someone takes up what others wrote, and indegree how much others take up theirs. \
                 Social knowledge building is outdegree with unknown authors' posts counted too.",
            );
        }
        (self.weeks.len() > 1 || !self.keywords.is_empty()).then_some(section)
    }

    fn people_section(&self) -> Section {
        let staff = self.participants.iter().filter(|person| !person.role.is_scored());
        let posters: Vec<&Participant> =
            self.leaders().into_iter().map(|at| &self.participants[at]).chain(staff).collect();
        let counts = ["Name", "Standing", "Posts", "Threads started", "Replies received"].map(Heading::new);
        let headings =
            counts.into_iter().chain(COLUMNS.map(|(_, heading, _, help)| Heading::new(heading).help(help)));
        let table =
            posters.iter().take(MOST_ROWS).fold(DataTable::new(headings.collect()), |table, person| {
                let tone =
                    if person.standing == Some(Standing::Isolated) { Tone::Warning } else { Tone::Neutral };
                let standing = Cell::badge(person.standing.map_or(person.role.name(), Standing::name), tone);
                let counts = [person.posts, person.new_threads, person.replies_received]
                    .map(|n| Cell::number(n as f64, 0));
                let values = COLUMNS.map(|(name, _, decimals, _)| {
                    Cell::number(self.value(person, name).unwrap_or(f64::NAN), decimals)
                });
                table.row(
                    [Cell::text(&person.name), standing].into_iter().chain(counts).chain(values).collect(),
                )
            });
        let section = Section::new("Everyone who posted")
            .text(format!("The forum study's participants.csv has every {}, and every index.", self.noun()))
            .table(table.interactive());
        self.notes.iter().fold(cut_note(section, posters.len(), "first", "participants.csv"), Section::note)
    }
}

/// Owns up to a table that was cut short.
fn cut_note(section: Section, rows: usize, which: &str, file: &str) -> Section {
    let note = (rows > MOST_ROWS)
        .then(|| format!("The page has the {which} {}; {file} has all.", number(MOST_ROWS as f64, 0)));
    note.into_iter().fold(section, Section::note)
}
