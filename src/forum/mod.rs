//! Who talks to whom in a forum, who is isolated, which questions have no answer, and whether that goes with grades.
//!
//! Posts are joined in a cohesion network, from which each student gets indices of participation, of their change
//! over the weeks, and of writing. Cohorts are compared on those. With grades, an LSTM over the weeks predicts them.
//!
//! ```
//! use engagement::core::{Progress, simulate::Simulation};
//! use engagement::forum::{ForumStudy, Options, Standing};
//! use engagement::Cohort;
//!
//! // This course is made up. A real one is `Cohort::open("course.toml")?`, or the path of a forum export.
//! let cohorts = [Cohort::from(Simulation { students: 40, ..Simulation::default() }.run()?.remove(0))];
//! let study = ForumStudy::run(&cohorts, &Options { model: None, ..Options::default() }, Progress::NONE)?;
//!
//! let forum = &study.cohorts[0];
//! assert!(forum.with_standing(Standing::Silent).all(|student| student.posts == 0));
//! println!("{} questions have no answer", forum.unanswered.len());
//! # Ok::<(), engagement::Error>(())
//! ```

mod compare;
mod discussion;
mod findings;
mod grades;
mod indices;
mod notes;
mod page;
mod people;
mod replies;
mod scope;
mod tables;
mod views;

pub use compare::{Comparison, Difference, Test};
pub use discussion::{Discussion, Participant, Standing};
pub use grades::{GradeModel, GradePrediction, Grades, ModelOptions, Part, Score, SizeScore, Transfer};
pub use indices::{Family, Index};
pub use people::Role;
pub use replies::Question;

use std::path::{Path, PathBuf};

use engagement_core::Progress;
use engagement_core::forum::Post;
use engagement_io::{Folder, Output};
use engagement_text::complexity::{Parses, SPACY_SCRIPT, WordNet, export_posts};
use engagement_text::{Language, Semantics};
use serde::Serialize;

use crate::cohort::folders;
use crate::{Cohort, Error};

const POSTS: &str = "posts.jsonl";

/// How to run the study.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// Uses only the posts and clicks up to the end of this week.
    pub week: Option<u32>,
    /// The seed of the layout, the folds and the networks.
    pub seed: u64,
    /// The forum's language, for keywords and the indices of writing. By default it is detected.
    pub language: Option<Language>,
    /// The semantic space in which cohesion is measured.
    pub semantics: Semantics<'a>,
    /// The posts as a parser read them, for the indices of grammar: one for each cohort, or none.
    pub parses: &'a [Parses],
    /// For the indices of word senses, which need `parses` too.
    pub wordnet: Option<&'a WordNet>,
    /// Also writes the posts as `posts.jsonl`, with a script that parses them. It is refused under pseudonyms.
    pub export_posts: bool,
    /// How to predict the grades, where there are any. With `None`, they are not predicted.
    pub model: Option<ModelOptions>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            week: None,
            seed: 1,
            language: None,
            semantics: Semantics::default(),
            parses: &[],
            wordnet: None,
            export_posts: false,
            model: Some(ModelOptions::default()),
        }
    }
}

/// The result of the study: the source of `result.json` and of the [page](Self::page).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ForumStudy {
    /// Whether any cohort came from the simulator.
    pub is_made_up: bool,
    /// The last week that was used, if one was asked for.
    pub week: Option<u32>,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Each cohort's forum.
    pub cohorts: Vec<Discussion>,
    /// Each cohort beside the one before it.
    pub comparisons: Vec<Comparison>,
    /// How well the grades are predicted, if that was asked for and any cohort has enough of them.
    pub grades: Option<Grades>,
    /// The findings about grades.
    #[serde(skip)]
    of_grades: Vec<String>,
    /// Each cohort's posts, if they are to be exported.
    #[serde(skip)]
    posts: Vec<Vec<Post>>,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
    #[serde(skip)]
    is_pseudonymised: bool,
}

impl ForumStudy {
    /// Runs the study on one cohort or several, oldest first.
    ///
    /// # Errors
    ///
    /// If a cohort has no forum or no post, does not reach the week, or knows under half of its forum's authors; if an
    /// option is impossible; or if `progress` cancels.
    pub fn run(cohorts: &[Cohort], options: &Options<'_>, progress: Progress<'_>) -> Result<Self, Error> {
        options.check(cohorts)?;
        let view = |cohort| Cohort::view(cohort, options.week.filter(|_| !scope::is_bare(cohort)));
        let views = cohorts.iter().map(view).collect::<Result<Vec<_>, _>>()?;
        let (mut found, mut posts) = (Vec::new(), Vec::new());
        for (at, (cohort, view)) in cohorts.iter().zip(&views).enumerate() {
            let (discussion, measured) =
                Discussion::measure(cohort, view, options.parses.get(at), options, progress)?;
            found.push(discussion);
            posts.extend(options.export_posts.then_some(measured));
        }
        let comparisons: Vec<_> = found.windows(2).map(|pair| Comparison::of([&pair[0], &pair[1]])).collect();
        let (grades, of_grades) = Grades::run(cohorts, &views, &found, options, progress)?;

        let of_forums: Vec<String> = match &found[..] {
            [only] => only.findings.clone(),
            several => several
                .iter()
                .map(|cohort| format!("{}: {}", cohort.name, cohort.findings[..2].join(" ")))
                .collect(),
        };
        Ok(Self {
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            week: options.week,
            findings: of_forums
                .into_iter()
                .chain(comparisons.iter().map(Comparison::finding))
                .chain(of_grades.iter().cloned())
                .collect(),
            cohorts: found,
            comparisons,
            grades,
            of_grades,
            posts,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
            is_pseudonymised: cohorts.iter().any(Cohort::is_pseudonymised),
        })
    }

    /// Writes the tables, `result.json` and `index.html` into `folder`, and returns their paths.
    ///
    /// Each cohort has `participants.csv`, `participant_weeks.csv`, `keywords.csv`, `unanswered.csv` and `links.csv`,
    /// in a folder of its own if there are several. Those also have `comparison.csv`, and grades add
    /// `grade_models.csv` and `grade_predictions.csv`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is one of the inputs; and under pseudonyms, if the folder has exported posts.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let (folder, places) =
            (folder.into(), folders(self.cohorts.iter().map(|cohort| cohort.name.as_str())));
        // The folder would be shared as if it were safe.
        let mut exports = places.iter().map(|place| folder.path().join(place).join(POSTS));
        if let Some(export) = exports.find(|export| self.is_pseudonymised && export.exists()) {
            let problem =
                "has the posts' text, from a run without pseudonyms; delete it, or write somewhere else";
            return Err(engagement_io::Error::invalid(&export, problem).into());
        }
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        for (cohort, place) in self.cohorts.iter().zip(&places) {
            cohort.write_tables(&mut output, place)?;
        }
        for (posts, place) in self.posts.iter().zip(&places) {
            output.file(place.join(POSTS), |file| export_posts(posts, file))?;
        }
        if !self.posts.is_empty() {
            output.file("parse_posts.py", |file| file.write_all(SPACY_SCRIPT.as_bytes()))?;
        }
        if !self.comparisons.is_empty() {
            output.table("comparison.csv", &tables::comparisons(&self.comparisons)?)?;
        }
        self.grades.iter().try_for_each(|grades| grades.write_tables(&mut output))?;
        crate::output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}

impl Options<'_> {
    fn check(&self, cohorts: &[Cohort]) -> Result<(), Error> {
        if cohorts.is_empty() {
            return Err(Error::TooLittle("there is no cohort to study; give at least one".into()));
        }
        let is_private = cohorts.iter().any(Cohort::is_pseudonymised);
        require(
            !(self.export_posts && is_private),
            "export_posts",
            "would write the posts' text, which pseudonyms forbid; leave out one of the two",
        )?;
        require(
            [0, cohorts.len()].contains(&self.parses.len()),
            "parses",
            "must be one file for each cohort, in their order",
        )?;
        self.model.iter().try_for_each(ModelOptions::check)
    }
}

/// Passes if `holds`, or else blames the option `key`.
fn require(holds: bool, key: &'static str, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(engagement_core::Error::Setting { key, problem: problem.into() }.into()) }
}
