//! The five views of a forum: sociogram, bundled edges, radar, parallel coordinates and keywords.

use std::ops::Range;

use engagement_core::Time;
use engagement_graph::Graph;
use engagement_report::{Bars, Bundles, Edge, HeatMap, Network, Node, Parallel, Radar};
use engagement_text::{Indices, Link};

use super::scope::DAY;
use super::{Discussion, Role};
use crate::Error;

/// The most people in a sociogram.
const MOST_NODES: usize = 300;
/// The most steps of a slider, bars, or columns of a heat map.
const MOST_STEPS: usize = 60;
/// The most spokes of a radar, or parallel axes.
const MOST_AXES: usize = 16;

/// Picks one of the indices.
type Pick = fn(&Indices) -> f64;

/// Each participant's summed links, in and out.
fn degrees(links: &[Link], participants: usize) -> Vec<f64> {
    let mut degrees = vec![0.0; participants];
    links.iter().for_each(|link| [link.from, link.to].iter().for_each(|&end| degrees[end] += link.weight));
    degrees
}

/// The best linked of those who posted, in their order, and where a force-directed layout puts each.
pub(super) fn lay_out(whole: &[Indices], links: &[Link], seed: u64) -> Result<Vec<(usize, [f64; 2])>, Error> {
    let degrees = degrees(links, whole.len());
    let mut shown: Vec<usize> = (0..whole.len()).filter(|&person| whole[person].posts > 0).collect();
    shown.sort_by(|&a, &b| degrees[b].total_cmp(&degrees[a]));
    shown.truncate(MOST_NODES);
    shown.sort_unstable();
    let edges = edges(links, |person| shown.binary_search(&person).ok());
    let edges = edges.map(|(from, to, weight)| engagement_graph::Edge { from, to, weight }).collect();
    let places = Graph::new(shown.len(), edges)?.layout(seed);
    Ok(shown.into_iter().zip(places).collect())
}

/// The links between those who have a node.
fn edges(links: &[Link], node: impl Fn(usize) -> Option<usize>) -> impl Iterator<Item = Edge> {
    links.iter().filter_map(move |link| Some((node(link.from)?, node(link.to)?, link.weight)))
}

/// Some weeks that a chart shows as one.
struct Period {
    /// Counted from 0.
    weeks: Range<usize>,
    label: String,
}

impl Discussion {
    /// The weeks, joined into at most `most` periods of a round length.
    fn periods(&self, most: usize) -> Vec<Period> {
        let (weeks, least) = (self.weeks.len(), self.weeks.len().div_ceil(most));
        let length = [1, 2, 3, 4, 8, 13, 26].into_iter().find(|&length| length >= least);
        let length = length.unwrap_or(least.next_multiple_of(52));
        let period = |first: usize| {
            let last = weeks.min(first + length);
            let label = match last - first {
                _ if length >= 8 => self.month_of(first).unwrap_or_default(),
                1 => format!("Week {last}"),
                _ => format!("Weeks {}–{last}", first + 1),
            };
            Period { weeks: first..last, label }
        };
        (0..weeks).step_by(length).map(period).collect()
    }

    fn month_of(&self, week: usize) -> Option<String> {
        let second = Time::try_from(self.start).ok()?.seconds() + 7 * DAY * week as i64;
        Some(Time::from_seconds(second).ok()?.date().strftime("%b %Y").to_string())
    }

    /// What a chart over these periods shows along its axis.
    fn axis(periods: &[Period]) -> String {
        match periods[0].weeks.len() {
            1 => "Week".into(),
            weeks => format!("Periods of {weeks} weeks"),
        }
    }

    fn total(&self, person: usize, period: &Period, index: Pick) -> f64 {
        self.weeks[period.weeks.clone()].iter().map(|week| index(&week.indices(person))).sum()
    }

    pub(super) fn activity(&self) -> Bars {
        let periods = self.periods(MOST_STEPS);
        let posts =
            periods.iter().map(|period| self.weekly_posts[period.weeks.clone()].iter().sum::<usize>() as f64);
        let length = periods[0].weeks.len() as f64;
        let title =
            if length > 1.0 { format!("Posts in every {length} weeks") } else { "Posts by week".into() };
        Bars::new(title, posts.collect()).positions((length + 1.0) / 2.0, length).axes("Week", "Posts")
    }

    fn node_of(&self, person: usize) -> Option<usize> {
        self.places.binary_search_by_key(&person, |place| place.0).ok()
    }

    /// The nodes, and the names of their groups.
    fn nodes(&self) -> (Vec<Node>, Vec<String>) {
        let degrees = degrees(&self.links, self.participants.len());
        let node = |&(person, [x, y]): &(usize, [f64; 2])| {
            let found = &self.participants[person];
            let group = usize::from(!found.role.is_scored()) + usize::from(found.role == Role::Other);
            // Someone with no link still has a mark, since they are who the reader looks for.
            Node::new(&found.name, group).at(x, y).size(degrees[person].max(1e-9))
        };
        let learner = if self.has_roles() { "Student" } else { "Participant" };
        (self.places.iter().map(node).collect(), [learner, "Staff", "Other"].map(String::from).into())
    }

    pub(super) fn sociogram(&self) -> Network {
        let (nodes, groups) = self.nodes();
        let whole = edges(&self.links, |person| self.node_of(person)).collect();
        let network = Network::new("Who takes up whose posts", nodes, whole)
            .groups(groups)
            .directed()
            .whole_name("All weeks");
        let periods = self.periods(MOST_STEPS);
        periods.iter().filter(|_| periods.len() > 1).fold(network, |network, period| {
            let (weeks, mut sizes) = (&self.weeks[period.weeks.clone()], vec![0.0; self.places.len()]);
            for (person, indices) in weeks.iter().flat_map(|week| &week.participants) {
                self.node_of(*person)
                    .iter()
                    .for_each(|&node| sizes[node] += indices.indegree + indices.outdegree + 1e-9);
            }
            let links = weeks.iter().flat_map(|week| edges(&week.links, |person| self.node_of(person)));
            network.frame(&period.label, links.collect(), sizes)
        })
    }

    pub(super) fn bundles(&self) -> Bundles {
        let (nodes, groups) = self.nodes();
        let links = edges(&self.links, |person| self.node_of(person)).collect();
        Bundles::new("The same links, bundled", nodes, links).groups(groups)
    }

    pub(super) fn radar(&self) -> Radar {
        let periods = self.periods(MOST_AXES);
        let axes = periods.iter().map(|period| period.label.clone()).collect();
        let radar = Radar::new("The three who contribute most, on a logarithmic scale", axes).range(0.0, 0.0);
        self.leaders().into_iter().take(3).fold(radar, |radar, person| {
            let values =
                periods.iter().map(|period| self.total(person, period, |found| found.contribution).ln_1p());
            radar.series(&self.participants[person].name, values.collect())
        })
    }

    pub(super) fn parallel(&self) -> Parallel {
        let mut indices: Vec<(&str, Pick)> = vec![
            ("Indegree", |found| found.indegree),
            ("Outdegree", |found| found.outdegree),
            ("Social knowledge building", |found| found.social_kb),
        ];
        // One line would hide the other.
        if self
            .weeks
            .iter()
            .flat_map(|week| &week.participants)
            .all(|(_, found)| found.social_kb == found.outdegree)
        {
            indices.pop();
            indices[1].0 = "Outdegree and social knowledge building";
        }
        let periods = self.periods(MOST_AXES);
        let axes = periods.iter().map(|period| period.label.clone()).collect();
        let mut chart = Parallel::new("Giving and getting, for the ten who contribute most", axes)
            .range(0.0, 0.0)
            .groups(indices.iter().map(|&(name, _)| name.to_owned()).collect());
        for person in self.leaders().into_iter().take(10) {
            for (group, &(_, index)) in indices.iter().enumerate() {
                let values = periods.iter().map(|period| self.total(person, period, index)).collect();
                chart = chart.line(&self.participants[person].name, group, values);
            }
        }
        chart
    }

    pub(super) fn heat_map(&self) -> HeatMap {
        let periods = self.periods(MOST_STEPS);
        let uses = self.keywords.iter().flat_map(|keyword| {
            let uses =
                periods.iter().map(|period| keyword.weekly[period.weeks.clone()].iter().sum::<usize>());
            uses.map(|uses| uses as f64)
        });
        let rows = self.keywords.iter().map(|keyword| keyword.word.clone()).collect();
        let columns = periods
            .iter()
            .map(|period| period.label.trim_start_matches("Weeks ").trim_start_matches("Week ").into());
        HeatMap::new("The most frequent words", rows, columns.collect(), uses.collect())
            .axes(Self::axis(&periods), "")
            .legend("Uses")
    }
}
