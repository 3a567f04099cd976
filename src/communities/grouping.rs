//! One cohort's communities, and how far to trust them.

use engagement_core::{Chapters, Entropy, Progress, Student, View};
use engagement_graph::{
    self as graph, Cleaning, Communities, MarchenkoPastur, Matrix, Partition, Resample, Spectrum, Stability,
    Structure, StructureTest,
};
use serde::Serialize;

use super::sessions::Sessions;
use super::steps::Columns;
use super::{Day, Half, LARGE_CLASS, Options, STAGES, Trait, days, findings, grades};
use crate::Error;
use crate::words::count_verb;

const USUAL_K: usize = 8;
const FEWEST_A_COMMUNITY: usize = 5;
/// To beat them all has a chance of one in forty.
const ONE_STYLE_CLASSES: usize = 39;
const RESAMPLES: usize = 20;

/// Students who take similar steps.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Community {
    /// Its number, from 1: by mean grade if there are grades, and otherwise by size.
    pub number: usize,
    /// How many students it has.
    pub size: usize,
    /// The mean grade of those who have one.
    pub mean_grade: Option<f64>,
    /// Its half. The middle one of an odd number has none, and nor has one whose mean ties across the middle.
    pub half: Option<Half>,
    /// How well it comes back when each student's study sessions are resampled, from 0 to 1: its mean overlap
    /// (Jaccard's index) with the most similar community. It is `None` if the checks did not run, or most students
    /// have a single session.
    pub stability: Option<f64>,
    /// What its members do more and less than the class, clearest first.
    pub traits: Vec<Trait>,
}

/// One student.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Their name.
    pub student: String,
    /// Their community's number. They are unplaced if they took no step, or every step equally often.
    pub community: Option<usize>,
    /// Their grade.
    pub grade: Option<f64>,
    /// Whether their entropy was over 0 on at most one of the first seven days. It is unknown until those are over,
    /// and for someone who was not enrolled for all of them.
    pub is_early_lagger: Option<bool>,
    /// The variation of their daily entropy after weeks 3 and 7, and at the end.
    pub covs: [Option<f64>; 3],
    /// Their place in a drawing of the tree, within the unit square.
    #[serde(skip)]
    pub position: Option<[f64; 2]>,
}

/// What was found in one cohort.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Grouping {
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Whether the class has more than one style: whether its second eigenvalue beats those of all the simulated
    /// classes with one. It is `None` if that was not tested.
    pub has_structure: Option<bool>,
    /// That test.
    pub structure: Option<Structure>,
    /// The communities, by number.
    pub communities: Vec<Community>,
    /// Every student.
    pub students: Vec<Member>,
    /// The minimum spanning tree: each edge's two places in `students`, and their distance.
    pub tree: Vec<(usize, usize, f64)>,
    /// The communities' modularity on the tree, unweighted. It is high for any tree, so it is no evidence of structure.
    pub modularity: f64,
    /// The number of distinct transitions, or steps.
    pub transitions: usize,
    /// The eigenvalues above the noise, largest first.
    pub eigenvalues: Vec<f64>,
    /// The law of the noise.
    pub noise: MarchenkoPastur,
    /// All the eigenvalues.
    pub spectrum: Option<Spectrum>,
    /// For each number of communities, the share of them in which 30% to 70% have a grade at or above the median.
    pub mixed_rates: Vec<(usize, f64)>,
    /// Each day from day 0.
    pub days: Vec<Day>,
    /// The day from which the higher and lower performers differ at p < 0.05, in one direction, on every day to the last.
    pub split_up_day: Option<usize>,
    /// Each student's entropy on each day.
    #[serde(skip)]
    pub(super) entropies: Vec<Entropy>,
}

impl Grouping {
    /// Groups the view's students. It ignores [`Options::week`], which is the view's to apply.
    ///
    /// # Errors
    ///
    /// [`Error::TooLittle`] if the log has dates only, fewer than two students can be placed, fewer than `k` differ, all take the
    /// same steps, or no eigenvalue is above the noise. Also if `k` is 0, or `progress` cancels.
    pub fn of(view: &View<'_>, options: &Options, progress: Progress<'_>) -> Result<Self, Error> {
        let (columns, counts) = Columns::count(view)?;
        let (method, partition) = partition(&counts, options, progress)?;
        let (placed, tree) = (partition.cleaned.placed(), &partition.tree);
        let (mut structure, mut stability) = (None, vec![None; partition.count]);
        if options.stability || placed.len() <= LARGE_CLASS {
            let (sessions, seed) = (Sessions::of(view, &Chapters::of(view)?, &columns), options.seed);
            let test = StructureTest { simulations: ONE_STYLE_CLASSES, seed };
            structure = Some(test.run_with(&counts, progress, |seed| sessions.shuffled(seed))?);
            if sessions.can_be_redrawn() {
                let redraw = |seed| {
                    Ok(Resample { matrix: sessions.redrawn(seed)?, rows: (0..counts.rows()).collect() })
                };
                stability = Stability { resamples: RESAMPLES, seed }
                    .run_with(&method, &partition, progress, redraw)?;
            }
        }
        drop(counts);

        let labels: Vec<usize> = partition.labels.iter().flatten().copied().collect();
        let members: Vec<(&Student, usize)> =
            placed.iter().map(|&row| &view.students()[row]).zip(labels.iter().copied()).collect();
        let (communities, numbers) = grades::ranked(view, &members, stability);
        let entropies = Entropy::of(view).unwrap_or_default();
        let member = |((student, label), entropy): ((&Student, &Option<usize>), &Entropy)| {
            let stage = |week: Option<u32>| {
                week.map_or(Some(view.days()), |week| Some(7 * week).filter(|&day| day <= view.days()))
            };
            Member {
                student: student.name.clone(),
                community: label.map(|label| numbers[label]),
                grade: student.grade,
                is_early_lagger: saw_first_week(view, student).then(|| days::is_early_lagger(entropy)),
                covs: STAGES.map(|week| entropy.cov(stage(week)?)),
                position: None,
            }
        };
        let mut students: Vec<Member> =
            view.students().iter().zip(&partition.labels).zip(&entropies).map(member).collect();
        placed.iter().zip(tree.layout(options.seed)).for_each(|(&row, at)| students[row].position = Some(at));

        let days = days::of(&grades::halves(&students, &communities, &entropies), view.days());
        let links = tree.edges().iter().map(|edge| graph::Edge { weight: 1.0, ..*edge }).collect();
        let mut grouping = Self {
            findings: Vec::new(),
            has_structure: structure.as_ref().map(Structure::beats_all),
            structure,
            communities,
            students,
            tree: tree.edges().iter().map(|edge| (placed[edge.from], placed[edge.to], edge.weight)).collect(),
            modularity: graph::Graph::new(tree.nodes(), links)?.modularity(&labels)?,
            transitions: columns.len(),
            eigenvalues: partition.cleaned.eigenvalues().to_vec(),
            noise: partition.cleaned.law(),
            spectrum: partition.cleaned.spectrum().cloned(),
            mixed_rates: grades::mixed_rates(&partition, &members, progress)?,
            split_up_day: days::split_up(&days),
            days,
            entropies,
        };
        grouping.findings = findings::of(&grouping);
        Ok(grouping)
    }
}

fn partition(
    counts: &Matrix,
    options: &Options,
    progress: Progress<'_>,
) -> Result<(Communities, Partition), Error> {
    let active = (0..counts.rows()).filter(|&row| counts.row(row).next().is_some()).count();
    let k = options.k.unwrap_or((active / FEWEST_A_COMMUNITY).clamp(1, USUAL_K));
    let method = Communities { k, cleaning: Cleaning { spectrum: true, ..options.cleaning } };
    let found = method.run(counts, progress).map_err(explain)?;
    if options.k.is_some() && found.count < k {
        let most = found.count;
        return Err(Error::TooLittle(format!(
            "{k} communities were asked for, but only {most} students can be placed and told apart; ask for {most} or fewer"
        )));
    }
    Ok((Communities { k: found.count, ..method }, found))
}

/// Puts an error about rows in terms of students.
fn explain(error: graph::Error) -> Error {
    Error::TooLittle(match error {
        graph::Error::NoSignal => {
            "the students' steps are no more alike than noise (no eigenvalue is above the bound), so any grouping would \
             be arbitrary; try again when the log is longer"
                .into()
        }
        graph::Error::AllAlike => "all the students take the same steps, so there is nothing to group them by".into(),
        graph::Error::TooFewRows { varying } => format!(
            "communities need two students who take some steps between items more often than others, but {}; try again \
             when the log is longer",
            count_verb(varying, "student", "does", "do")
        ),
        other => return other.into(),
    })
}

fn saw_first_week(view: &View<'_>, student: &Student<'_>) -> bool {
    let calendar = view.calendar();
    view.days() >= 7
        && student.joined.is_none_or(|day| day <= calendar.start())
        && student.left.is_none_or(|day| day >= calendar.date(7))
}
