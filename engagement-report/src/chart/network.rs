//! Nodes and edges at given positions.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use maud::{Markup, html};

use super::{
    Plot,
    canvas::{BASELINE, Canvas, FONT, Point, px, segment},
    frame::is_known,
    graph::{Edge, Node, group_legend, groups_method, hover, strength, strongest},
    legend::Key,
    marks::{Pen, colour, shapes, snap},
    names::{Spot, write_names},
};
use crate::{
    format::count,
    text::{shorten, tip},
};

/// Up to this many nodes, hovering names one.
const MOST_TITLES: usize = 800;
/// Up to this many nodes in a drawing, they have shapes.
const MOST_SHAPES: usize = 1000;
const MOST_FRAMES: usize = 110;
/// The dots, and the plain lines, that all frames together may draw.
const BUDGET: usize = 30_000;
/// The radius of a shape as it is defined.
const UNIT: f64 = 3.5;

/// A graph whose nodes have a colour and a shape for their group, and whose edges are thicker for more
/// weight.
///
/// ```
/// use engagement_report::{Chart, Network, Node};
///
/// let student = Node::new("Student 0001", 0).at(0.1, 0.2);
/// let nodes = vec![student, Node::new("Tutor 01", 1).at(0.9, 0.7).size(3.0)];
/// let network = Network::new("Who answers whom", nodes, vec![(1, 0, 2.0)])
///     .groups(vec!["Student".into(), "Tutor".into()])
///     .directed()
///     .frame("Week 1", vec![(1, 0, 0.5)], vec![1.0, 1.0]);
/// assert!(Chart::from(network).to_svg().contains("Tutor 01 (Tutor)"));
/// ```
///
/// Up to 800 nodes, hovering names one. Above 1,000, nodes are dots, which merge where they crowd. If there
/// are too many edges the strongest are drawn, and the chart says so.
#[derive(Clone, Debug)]
#[must_use]
pub struct Network {
    pub(super) title: String,
    nodes: Vec<Node>,
    groups: Vec<String>,
    directed: bool,
    /// The whole graph, and then the steps of the slider.
    frames: Vec<Step>,
}

#[derive(Clone, Debug)]
struct Step {
    label: String,
    edges: Vec<Edge>,
    sizes: Vec<f64>,
}

/// What all frames of a drawing share.
#[derive(Debug)]
struct Stage {
    pixels: Vec<Option<Point>>,
    bottom: f64,
    /// The side of the unit square.
    side: f64,
    /// The radius of a node where all are alike.
    radius: f64,
}

impl Stage {
    /// The marks that names should keep off. Among many, a name covers some wherever it stands.
    fn spots(&self, radii: &[f64]) -> Vec<Spot> {
        let spots = self.pixels.iter().zip(radii).filter_map(|(pixel, &radius)| Some(((*pixel)?, radius)));
        if radii.len() <= MOST_TITLES { spots.collect() } else { Vec::new() }
    }
}

impl Network {
    /// A graph of `nodes`, each placed with [`Node::at`].
    pub fn new(title: impl Into<String>, nodes: Vec<Node>, edges: Vec<Edge>) -> Self {
        let sizes = nodes.iter().map(|node| node.size).collect();
        let frames = vec![Step { label: "Whole course".into(), edges, sizes }];
        Self { title: title.into(), nodes, groups: Vec::new(), directed: false, frames }
    }

    groups_method!();

    /// Gives each edge an arrowhead.
    pub fn directed(mut self) -> Self {
        self.directed = true;
        self
    }

    /// Adds a step to a slider, with its own edges and a size for each node. At most 110 are drawn.
    ///
    /// These frames share one scale. A node with a size of zero or none, and no edge, is a faint dot.
    /// The slider starts at the whole graph, which is all that shows without JavaScript.
    pub fn frame(mut self, label: impl Into<String>, edges: Vec<Edge>, mut sizes: Vec<f64>) -> Self {
        sizes.resize(self.nodes.len(), f64::NAN);
        self.frames.push(Step { label: label.into(), edges, sizes });
        self
    }

    /// Names the first step of the slider, in place of "Whole course".
    pub fn whole_name(mut self, label: impl Into<String>) -> Self {
        self.frames[0].label = label.into();
        self
    }

    /// The radius of each node, or zero for one that takes no part.
    fn radii(&self, stage: &Stage, step: &Step, edges: &[Edge], largest: f64, whole: bool) -> Vec<f64> {
        let alike = whole && step.sizes.iter().all(|size| *size == largest);
        let radius = |size: f64| match size {
            _ if alike => stage.radius,
            _ if size.is_finite() && (whole || size > 0.0) => {
                stage.radius * (0.6 + 1.4 * strength(size, largest))
            }
            _ => 0.0,
        };
        let mut radii: Vec<_> = step.sizes.iter().map(|&size| radius(size)).collect();
        for end in edges.iter().flat_map(|edge| [edge.0, edge.1]) {
            radii[end] = radii[end].max(stage.radius * 0.6);
        }
        radii
    }

    /// One path for each thickness, and how many of the `edges` those stand for.
    fn links(
        &self,
        stage: &Stage,
        edges: &[Edge],
        radii: &[f64],
        heaviest: f64,
        budget: usize,
    ) -> (Markup, usize) {
        let alike = edges.iter().all(|edge| edge.2 == heaviest);
        let most = if self.directed { budget / 6 } else { budget };
        // Past this length of line, more edges would only hide the rest.
        let mut ink = (stage.side * stage.side / 3.0).max(stage.side * 200.0);
        let side = if edges.len() > budget { 2.0 } else { 1.0 };
        let (mut paths, mut seen, mut shown) = (BTreeMap::<u8, (Pen, String)>::new(), BTreeSet::new(), 0);
        for &(from, to, weight) in edges {
            let (Some(a), Some(b)) = (stage.pixels[from], stage.pixels[to]) else { continue };
            let ends = [snap(a, side), snap(b, side)];
            // An edge that lies under its own nodes need not be drawn.
            let length = (b.0 - a.0).hypot(b.1 - a.1);
            let hidden = length < radii[from] + radii[to];
            if !hidden && !seen.contains(&ends) {
                if seen.len() == most || ink < 0.0 {
                    break;
                }
                seen.insert(ends);
                ink -= length;
                let class = if alike { 1 } else { (strength(weight, heaviest) * 4.0).round() as u8 };
                let (pen, heads) = paths.entry(class).or_default();
                pen.line(ends[0], ends[1]);
                if self.directed {
                    *heads += &arrowhead(
                        a,
                        b,
                        radii[to] + 1.0,
                        (stage.radius * 1.3).clamp(4.0, 8.0) + f64::from(class) / 2.0,
                    );
                }
            }
            shown += 1;
        }
        let weight = (stage.radius / 4.0).clamp(0.5, 1.0);
        let faint = if ink < stage.side * 100.0 { 0.55 } else { 1.0 };
        let markup = html! {
            @for (class, (pen, heads)) in paths {
                g opacity=(px(faint * (0.7 + 0.075 * f64::from(class)))) {
                    path d=(pen.data) stroke=(BASELINE)
                        stroke-width=(px(weight * (0.6 + 0.6 * f64::from(class)))) {}
                    @if self.directed { path d=(heads) {} }
                }
            }
        };
        (markup, shown)
    }

    /// One path for each group and size, with the small on top.
    fn marks(&self, stage: &Stage, radii: &[f64], budget: usize) -> Markup {
        let active = |((node, pixel), &radius): ((&Node, &Option<Point>), &f64)| {
            pixel
                .filter(|_| radius > 0.0)
                .map(|pixel| (Reverse((radius * 2.0).round() as u32), node.group, pixel))
        };
        let mut marks: Vec<_> = self.nodes.iter().zip(&stage.pixels).zip(radii).filter_map(active).collect();
        let shaped = marks.len() <= MOST_SHAPES.min(budget / 2);
        marks.sort_by_key(|mark| mark.0);
        let mut side = 2.0;
        while marks.len() > budget {
            let mut taken = BTreeSet::new();
            marks.retain(|mark| taken.insert(snap(mark.2, side)));
            side += 1.0;
        }
        let mut layers = BTreeMap::<_, Vec<Point>>::new();
        for (size, group, pixel) in marks {
            // Twelve colours and five shapes come round together after sixty groups.
            layers.entry((size, group % 60)).or_default().push(pixel);
        }
        html! {
            @for ((Reverse(width), group), pixels) in layers {
                @if shaped {
                    @let zoom = px(f64::from(width) / 2.0 / UNIT).max(0.4);
                    @let pixels: Vec<_> = pixels.iter().map(|(x, y)| (x / zoom, y / zoom)).collect();
                    path d=(shapes(group, &pixels)) transform={ "scale(" (zoom) ")" } fill=(colour(group))
                        stroke="#fff" stroke-width=(if zoom < 0.8 { 0.0 } else { px(0.7 / zoom) }) {}
                } @else {
                    (dots(pixels, 1.0, colour(group), width.into()))
                }
            }
        }
    }

    /// Names the groups of a large graph where they lie, since small dots differ only in colour.
    fn group_names(&self, stage: &Stage) -> Vec<(Spot, &str)> {
        let mut members = BTreeMap::<_, Vec<Point>>::new();
        for (node, pixel) in self.nodes.iter().zip(&stage.pixels) {
            members.entry(node.group).or_default().extend(pixel);
        }
        let central = |(group, pixels): (usize, Vec<Point>)| {
            let share = 1.0 / pixels.len() as f64;
            let (x, y) =
                pixels.iter().fold((0.0, 0.0), |sum, one| (sum.0 + one.0 * share, sum.1 + one.1 * share));
            let away = |pixel: &Point| (pixel.0 - x).hypot(pixel.1 - y);
            let nearest = pixels.into_iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
            Some(((nearest, 0.0), self.groups.get(group)?.as_str()))
        };
        members.into_iter().filter_map(central).take(24).collect()
    }

    /// Names all nodes of a small graph, and those that stand out in a larger one.
    fn node_names(&self, stage: &Stage, radii: &[f64], most: usize) -> Vec<(Spot, &str)> {
        let small = self.nodes.len() <= 2 * most;
        let least = if small { 0.0 } else { stage.radius * 1.2 };
        let mut order: Vec<_> = (0..radii.len()).filter(|&node| radii[node] > least).collect();
        order.sort_by(|&a, &b| radii[b].total_cmp(&radii[a]));
        let named = |node: usize| Some(((stage.pixels[node]?, radii[node]), self.nodes[node].label.as_str()));
        order.into_iter().filter_map(named).take(if small { 2 * most } else { most }).collect()
    }
}

impl Plot for Network {
    fn draw(&self, canvas: &mut Canvas) {
        if !self.nodes.iter().any(|node| is_known(&node.place)) {
            return;
        }
        let frames = &self.frames[..self.frames.len().min(MOST_FRAMES + 1)];
        let crowd = self.nodes.len() as f64;
        let side = (canvas.width - 32.0).min((crowd * 10.0 + 320.0).min(620.0));
        // Empty space above and below the nodes is cropped.
        let heights =
            self.nodes.iter().filter(|node| is_known(&node.place)).map(|node| node.place.1.clamp(0.0, 1.0));
        let (low, high) = heights.fold((1.0, 0.0), |(low, high), y| (y.min(low), y.max(high)));
        let (left, top) = ((canvas.width - side) / 2.0, canvas.y + 32.0);
        let pixel =
            |(x, y): Point| (left + side * x.clamp(0.0, 1.0), top + side * (high - y.clamp(0.0, 1.0)));
        let stage = Stage {
            pixels: self.nodes.iter().map(|node| Some(node.place).filter(is_known).map(pixel)).collect(),
            bottom: top + side * (high - low) + 30.0,
            side,
            radius: (side / crowd.sqrt() / 7.0)
                .clamp(if crowd > MOST_SHAPES as f64 { 1.3 } else { 2.0 }, 6.5),
        };
        let placed = |node: usize| stage.pixels.get(node).is_some_and(Option::is_some);
        let edges: Vec<_> = frames.iter().map(|step| strongest(&step.edges, self.directed, placed)).collect();
        let scale = |range: std::ops::Range<usize>| {
            let sizes =
                frames[range.clone()].iter().flat_map(|step| &step.sizes).filter(|size| size.is_finite());
            let weights = edges[range].iter().filter_map(|edges| edges.first()).map(|edge| edge.2);
            (sizes.copied().fold(0.0, f64::max), weights.fold(0.0, f64::max))
        };
        let scales = [scale(0..1), scale(1..frames.len())];
        let sliding = frames.len() > 1;
        if sliding || frames[0].sizes.iter().any(|size| !size.is_finite()) {
            canvas.push(dots(
                stage.pixels.iter().flatten().copied(),
                if crowd > 5000.0 { 4.0 } else { 1.0 },
                "#c5ccd4",
                stage.radius.min(4.0),
            ));
        }

        let mut end = stage.bottom;
        for (index, (step, edges)) in frames.iter().zip(&edges).enumerate() {
            let (whole, (largest, heaviest)) = (index == 0, scales[index.min(1)]);
            let budget = if whole { BUDGET } else { BUDGET / (frames.len() - 1) };
            let radii = self.radii(&stage, step, edges, largest, whole);
            let (links, shown) = self.links(&stage, edges, &radii, heaviest, budget);
            let names = if crowd > 150.0 && self.groups.len() > 3 && !sliding {
                self.group_names(&stage)
            } else {
                self.node_names(&stage, &radii, if canvas.is_narrow() { 5 } else { 12 })
            };
            let body = canvas.apart(|canvas| {
                canvas.push(links);
                canvas.push(self.marks(&stage, &radii, budget));
                write_names(canvas, names, &stage.spots(&radii));
                canvas.y = stage.bottom;
                if sliding {
                    let label = shorten(&step.label, canvas.width / FONT - 9.0);
                    let unit = if edges.len() == 1 { "link" } else { "links" };
                    canvas.caption(&format!("{label}: {} {unit}", count(edges.len())));
                }
                if shown < edges.len() {
                    canvas.caption(&format!(
                        "Shows {} of {} links, strongest first.",
                        count(shown),
                        count(edges.len())
                    ));
                }
            });
            end = end.max(canvas.y);
            canvas.push(html! {
                g data-frame=[sliding.then(|| tip(&step.label))]
                    display=[(!whole).then_some("none")] { (body) }
            });
        }
        if self.nodes.len() <= MOST_TITLES {
            canvas.push(html! {
                g.spots fill-opacity="0" {
                    @for (node, pixel) in self.nodes.iter().zip(&stage.pixels) {
                        @if let Some((x, y)) = pixel {
                            circle cx=(px(*x)) cy=(px(*y)) r=(px(stage.radius + 2.0)) {
                                title { (hover(&node.label, node.group, &self.groups)) }
                            }
                        }
                    }
                }
            });
        }
        canvas.y = end;
        group_legend(canvas, &self.groups, self.nodes.iter().map(|node| node.group), Key::shape);
        canvas.cut(frames.len() - 1, self.frames.len() - 1, "steps");
    }

    fn describe(&self) -> String {
        format!("A network of {} nodes, each marked by its group.", count(self.nodes.len()))
    }

    fn script(&self) -> Option<&'static str> {
        (self.frames.len() > 1).then_some(include_str!("../slider.js"))
    }
}

/// A dot in each square with sides of `side` that holds any of the `pixels`.
fn dots(pixels: impl IntoIterator<Item = Point>, side: f64, colour: &str, width: f64) -> Markup {
    let mut pen = Pen::default();
    for corner in pixels.into_iter().map(|pixel| snap(pixel, side)).collect::<BTreeSet<_>>() {
        pen.line(corner, corner);
    }
    html! { path d=(pen.data) stroke=(colour) stroke-width=(px(width)) stroke-linecap="round" {} }
}

/// Path data for a triangle that points from `from` to `to`, and stops `gap` short.
fn arrowhead(from: Point, to: Point, gap: f64, length: f64) -> String {
    let (sin, cos) = (from.1 - to.1).atan2(from.0 - to.0).sin_cos();
    let corner = |back: f64, aside: f64| (to.0 + back * cos - aside * sin, to.1 + back * sin + aside * cos);
    let (x, y) = corner(gap, 0.0);
    let base = segment(corner(gap + length, length * 0.35), corner(gap + length, -length * 0.35));
    format!("{base} {} {}z", px(x), px(y))
}
