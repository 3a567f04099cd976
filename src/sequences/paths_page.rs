//! One cohort's sequences and times, as sections of a page.

use engagement_core::sequences::{Imputation, Token};
use engagement_report::{Cell, DataTable, Heading, HeatMap, RowBars, Section, Strips};

use super::{Paths, TimeSpent};

/// The most items along an axis.
const MOST_ITEMS: usize = 12;
const MOST_MOVES: usize = 10;

impl Paths {
    /// The sections on sequences, on transitions and returns, and on time. They do not repeat the findings.
    pub fn sections(&self) -> Vec<Section> {
        let moves = (!self.transitions.is_empty()).then(|| self.moves());
        [Some(self.sequences()), moves, Some(self.times())].into_iter().flatten().collect()
    }

    fn titled(&self, token: Token) -> String {
        let entry = self.entry(token);
        format!("{} · {}", entry.label, entry.name)
    }

    fn sequences(&self) -> Section {
        let indices = |tokens: &[Token]| tokens.iter().map(|&token| token as usize).collect();
        let labels = (0..self.activities.len() as Token).map(|token| self.titled(token)).collect();
        let mut students: Vec<_> = self.students.iter().collect();
        students.sort_by(|a, b| b.likeness.similarity.total_cmp(&a.likeness.similarity));
        let strips =
            Strips::new("Each student's sequence, the most like the path first", labels, indices(&self.path))
                .path_name(if self.is_path_given { "Optimal path" } else { "Class's order" });
        let strips = students
            .iter()
            .fold(strips, |strips, found| strips.row(&found.student, indices(&found.sequence)));

        let headings = [
            Heading::new("Student"),
            Heading::new("Length").help("Visits to course material."),
            Heading::new("Distance").help(
                "The fewest insertions, deletions and replacements that turn the sequence into the path.",
            ),
            Heading::new("Similarity")
                .help("How much of the path the student's best stretch follows in order, from 0 to 1."),
            Heading::new("Pairs").help("How many of the path's pairs of consecutive steps the student took."),
            Heading::new("Triples").help("The same for three steps."),
        ];
        let table = DataTable::new(headings.into_iter().chain(time_headings()).collect()).interactive();
        let table = students.iter().fold(table, |table, found| {
            let [length, distance, similarity, bigrams, trigrams] = found.likeness.values();
            let cells = [
                Cell::text(&found.student),
                Cell::number(length, 0),
                Cell::number(distance, 0),
                Cell::bar(similarity, 1.0, 2),
                Cell::number(bigrams, 0),
                Cell::number(trigrams, 0),
            ];
            table.row(cells.into_iter().chain(time_cells(found.time)).collect())
        });
        let section = Section::new("Paths through the course").text(
            "A sequence is the course material that a student opened, in order; several clicks in a row on one item are one \
             visit. A student who follows the path shows its colours in the same order. The path is a point of comparison, \
             not the one right way to learn.",
        );
        self.warnings
            .iter()
            .fold(section, Section::note)
            .chart(strips)
            .details("Every student's sequence and time", table)
    }

    fn moves(&self) -> Section {
        let mut busiest = Vec::new();
        for token in self.transitions.iter().flat_map(|found| [found.from, found.to]) {
            if busiest.len() < MOST_ITEMS && !busiest.contains(&token) {
                busiest.push(token);
            }
        }
        let busiest: Vec<Token> =
            self.order.iter().copied().filter(|token| busiest.contains(token)).collect();
        let mut counts = vec![0.0; busiest.len().pow(2)];
        let place = |token| busiest.iter().position(|&busy| busy == token);
        for found in &self.transitions {
            if let Some((from, to)) = place(found.from).zip(place(found.to)) {
                counts[from * busiest.len() + to] = found.times as f64;
            }
        }
        let labels: Vec<String> = busiest.iter().map(|&token| self.entry(token).label.clone()).collect();
        let rows = busiest.iter().map(|&token| self.titled(token)).collect();
        let map = HeatMap::new("Transitions among the busiest items", rows, labels, counts);

        let most = self.transitions[0].times as f64;
        let table = DataTable::new(["From", "To", "Times"].map(Heading::new).into());
        let table = self.transitions.iter().take(MOST_MOVES).fold(table, |table, found| {
            let [from, to] = [found.from, found.to].map(|token| Cell::text(self.titled(token)));
            table.row(vec![from, to, Cell::bar(found.times as f64, most, 0)])
        });
        let section = Section::new("Transitions and returns")
            .text("A transition is one item straight after another.")
            .chart(map.axes("To", "From").print_values(0))
            .table(table);

        let mut revisited = self.revisited();
        revisited.truncate(MOST_MOVES);
        if revisited.is_empty() {
            return section;
        }
        let bars = RowBars::new("The items that students came back to most").axis("Returns");
        let bars = revisited.iter().fold(bars, |bars, found| {
            bars.row(format!("{} · {}", found.entry.label, found.entry.name), found.returns as f64)
        });
        section
            .text(
                "A return is a visit to an item that the student had opened before. Many returns may mark something hard, \
                 or something useful.",
            )
            .chart(bars)
    }

    fn times(&self) -> Section {
        let headings = [
            Heading::new("Label"),
            Heading::new("Item"),
            Heading::new("Step").help("Its first place in the optimal path."),
            Heading::new("Students"),
            Heading::new("Returns"),
            Heading::new("Threshold").help("In minutes. A longer duration is doubtful."),
        ];
        let mut steps = vec![f64::NAN; self.activities.len()];
        self.path
            .iter()
            .enumerate()
            .rev()
            .for_each(|(step, &token)| steps[token as usize] = step as f64 + 1.0);
        let table = DataTable::new(headings.into_iter().chain(time_headings()).collect()).interactive();
        let table = self.order.iter().zip(self.in_order()).fold(table, |table, (&token, found)| {
            let numbers = [
                steps[token as usize],
                found.entry.students as f64,
                found.returns as f64,
                found.threshold_minutes,
            ];
            let cells = [&found.entry.label, &found.entry.name].map(Cell::text).into_iter();
            table.row(
                cells
                    .chain(numbers.map(|value| Cell::number(value, 0)))
                    .chain(time_cells(found.time))
                    .collect(),
            )
        });
        let source = match self.imputation {
            Imputation::Mean => "the item's mean",
            Imputation::Nearest => "the mean for that item of the five most similar students",
        };
        Section::new("Time on each item")
            .text(format!(
                "A click is taken to last until the student's next. If that comes after the item's threshold, or never, the \
                 duration is doubtful, and {source} is imputed in its place."
            ))
            .table(table)
            .note("The log cannot see reading offline, or a tab left open. In a log of whole minutes, quick clicks last 0.")
    }
}

fn time_headings() -> [Heading; 3] {
    [
        Heading::new("Measured h").help("Hours, over the durations that are believed."),
        Heading::new("Imputed h").help("Hours put in place of the doubtful durations."),
        Heading::new("Doubtful %").help("The share of the clicks whose duration is doubtful."),
    ]
}

fn time_cells(time: TimeSpent) -> [Cell; 3] {
    [
        Cell::number(time.measured_minutes / 60.0, 1),
        Cell::number(time.imputed_minutes / 60.0, 1),
        Cell::number(100.0 * time.doubtful_share().unwrap_or(f64::NAN), 0),
    ]
}
