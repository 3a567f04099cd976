//! Hierarchical edge bundling on a circle.

use std::{collections::BTreeMap, f64::consts::TAU};

use maud::html;

use super::{
    Plot,
    canvas::{BLUE, Canvas, INK, SOFT, around, px, width_of},
    graph::{Edge, Node, group_legend, groups_method, hover, strength, strongest},
    legend::{Key, legend},
    marks::{colour, shapes},
};
use crate::{format::count, text::shorten};

const MOST_EDGES: usize = 1000;
/// The size of the labels round the rim.
const SMALL: f64 = 11.0;

/// Nodes round a circle, by group, whose directed edges are drawn together where they join the same groups.
///
/// Hovering over a node, or reaching it with the keyboard, picks out its incoming and its outgoing edges.
/// The rim holds the 120 nodes with the most weight, or 48 on a phone, and the strongest 1,000 edges between
/// them. The chart says when any are left out.
#[derive(Clone, Debug)]
#[must_use]
pub struct Bundles {
    pub(super) title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    groups: Vec<String>,
}

impl Bundles {
    /// Within a group, `nodes` keep their order, clockwise. Their positions and sizes are not used.
    pub fn new(title: impl Into<String>, nodes: Vec<Node>, edges: Vec<Edge>) -> Self {
        let edges = strongest(&edges, true, |node| node < nodes.len());
        Self { title: title.into(), nodes, edges, groups: Vec::new() }
    }

    groups_method!();

    /// The `most` nodes with the greatest weight, in their order round the rim.
    fn rim(&self, most: usize) -> Vec<usize> {
        let mut weights = vec![0.0; self.nodes.len()];
        for &(from, to, weight) in &self.edges {
            weights[from] += weight;
            weights[to] += weight;
        }
        let mut rim: Vec<_> = (0..self.nodes.len()).collect();
        rim.sort_by(|&a, &b| f64::total_cmp(&weights[b], &weights[a]));
        rim.truncate(most);
        rim.sort_by_key(|&node| (self.nodes[node].group, node));
        rim
    }
}

impl Plot for Bundles {
    fn draw(&self, canvas: &mut Canvas) {
        let rim = self.rim(if canvas.is_narrow() { 48 } else { 120 });
        if rim.is_empty() {
            return;
        }
        let longest = rim.iter().map(|&node| width_of(&self.nodes[node].label)).fold(0.0, f64::max);
        let room = (longest * SMALL / 13.0).min(if canvas.is_narrow() { 74.0 } else { 130.0 }) + 10.0;
        let radius = (canvas.width / 2.0 - room).min((rim.len() as f64 * 4.0).clamp(140.0, 260.0));
        let centre = (canvas.width / 2.0, canvas.y + 6.0 + room + radius);

        // For each node, its share of a turn and that of the middle of its group.
        let groups: Vec<_> = rim.chunk_by(|&a, &b| self.nodes[a].group == self.nodes[b].group).collect();
        let gap = (6.0 / groups.len() as f64).min(1.0);
        let (slots, mut slot) = (rim.len() as f64 + gap * groups.len() as f64, gap / 2.0);
        let mut turns = BTreeMap::new();
        for members in groups {
            let middle = (slot + members.len() as f64 / 2.0) / slots;
            turns.extend(
                (0..)
                    .zip(members)
                    .map(|(place, &node)| (node, ((slot + f64::from(place) + 0.5) / slots, middle))),
            );
            slot += members.len() as f64 + gap;
        }

        let within = |edge: &&Edge| turns.contains_key(&edge.0) && turns.contains_key(&edge.1);
        let edges: Vec<_> = self.edges.iter().filter(within).take(MOST_EDGES).collect();
        let curve = |from: usize, to: usize| {
            let [a, b] = [from, to].map(|node| turns[&node]);
            // Near neighbours are joined by a shallow arc, and all others pass near the hubs of their groups.
            let apart = ((a.0 - b.0) * TAU / 2.0).sin().abs();
            let (depth, pull) = if a.1 == b.1 { (0.85 - 0.7 * apart, 0.25 * apart) } else { (0.4, 0.7) };
            let end = |turn| around(centre, radius - 5.0, turn);
            let control = |(turn, middle): (f64, f64)| {
                let [own, hub] = [turn, middle].map(|turn| around(centre, radius * depth, turn));
                (own.0 + (hub.0 - own.0) * pull, own.1 + (hub.1 - own.1) * pull)
            };
            let [p, q, r, s] =
                [end(a.0), control(a), control(b), end(b.0)].map(|(x, y)| format!("{x:.0} {y:.0}"));
            format!("M{p}C{q} {r} {s}")
        };
        let opacity = (4.0 / (edges.len() as f64).sqrt()).clamp(0.12, 0.6);
        canvas.push(html! {
            g.bundles {
                g.links fill="none" stroke=(SOFT) stroke-opacity=(format!("{opacity:.2}")) {
                    @for &&(from, to, weight) in &edges {
                        path d=(curve(from, to))
                            stroke-width=(px(0.6 + 1.9 * strength(weight, edges[0].2))) data-from=(from) data-to=(to) {}
                    }
                }
                g font-size=(SMALL) fill=(INK) {
                    @for &index in &rim {
                        @let (node, turn) = (&self.nodes[index], turns[&index].0);
                        @let (x, y) = around(centre, radius, turn);
                        // Labels on the left are turned over, so that none is upside down.
                        @let (degrees, side) =
                            if turn > 0.5 { (turn * 360.0 + 90.0, -1.0) } else { (turn * 360.0 - 90.0, 1.0) };
                        @let ends =
                            |end: fn(&Edge) -> usize| count(self.edges.iter().filter(|edge| end(edge) == index).count());
                        g data-node=(index) role="img" transform=(format!("translate({} {})", px(x), px(y))) {
                            title { (hover(&node.label, node.group, &self.groups))
                                ": links in " (ends(|edge| edge.1)) ", out " (ends(|edge| edge.0)) }
                            path d=(shapes(node.group, &[(0.0, 0.0)])) fill=(colour(node.group)) {}
                            text transform={ "rotate(" (px(degrees)) ")" } x=(8.0 * side) y="4"
                                text-anchor=[(side < 0.0).then_some("end")] {
                                (shorten(&node.label, (room - 10.0) / SMALL))
                            }
                        }
                    }
                }
            }
        });
        canvas.y = centre.1 + radius + room;
        group_legend(canvas, &self.groups, rim.iter().map(|&node| self.nodes[node].group), Key::shape);
        if rim.len() < self.nodes.len() || edges.len() < self.edges.len() {
            let [nodes, all_nodes, links, all_links] =
                [rim.len(), self.nodes.len(), edges.len(), self.edges.len()].map(count);
            canvas.caption(&format!(
                "Shows the {nodes} most connected of {all_nodes}, and {links} of {all_links} links."
            ));
        }
        let key = |colour, dash, label| {
            let sample =
                html! { path d="M0 0H24" stroke=(colour) stroke-width="2" stroke-dasharray=(dash) {} };
            Key { sample, width: 24.0, label }
        };
        let hint = canvas.apart(|canvas| {
            legend(canvas, [key(BLUE, "none", "Incoming"), key(colour(1), "6 3", "Outgoing")]);
            canvas.caption("Point at a name, or tab to the circle and use the arrow keys.");
        });
        canvas.push(html! { g.hint display="none" { (hint) } });
    }

    fn describe(&self) -> String {
        format!("{} nodes round a circle, with {} links.", count(self.nodes.len()), count(self.edges.len()))
    }

    fn script(&self) -> Option<&'static str> {
        Some(include_str!("../bundles.js"))
    }
}
