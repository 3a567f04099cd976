//! Positions for drawing a graph.

use std::cmp::Reverse;
use std::f64::consts::TAU;

use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::Graph;
use crate::graph::{Link, members, walk_tree};

type Point = [f64; 2];

/// The greatest angle, seen from a tree's centre, between a node and its child.
const WIDEST_TURN: f64 = 0.8;
const STEPS: usize = 250;
/// In a larger component, each step's repulsion comes from a fresh sample of about this many nodes.
const MOST_REPELLING: usize = 1024;

impl Graph {
    /// A position in the unit square for each node. Directions and weights are ignored.
    ///
    /// A component that is a tree is drawn in linear time with no crossings: each branch has a wedge of its own,
    /// in proportion to its size. Any other is drawn by Fruchterman and Reingold's forces. The
    /// components are set in rows, largest first, so isolated nodes end up in a grid.
    pub fn layout(&self, seed: u64) -> Vec<[f64; 2]> {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut links = self.links();
        for list in &mut links {
            // Parallel edges become one, with the same number at both ends.
            list.sort_by_key(|link| link.node);
            list.dedup_by_key(|link| link.node);
        }
        let mut groups = members(&self.components());
        groups.sort_by_key(|group| Reverse(group.len()));
        let mut points = vec![[0.0; 2]; self.nodes()];
        for group in &groups {
            if group.iter().map(|&node| links[node].len()).sum::<usize>() == 2 * (group.len() - 1) {
                spread_tree(&links, group[0], &mut random, &mut points);
            } else {
                spread_by_forces(&links, group, &mut random, &mut points);
            }
        }
        set_in_rows(&groups, &mut points);
        fit(&mut points, &(0..self.nodes()).collect::<Vec<_>>(), [0.5; 2], 1.0);
        points.into_iter().map(|point| point.map(|value| value.clamp(0.0, 1.0))).collect()
    }
}

/// Rings round the tree's centroid.
fn spread_tree(links: &[Vec<Link>], start: usize, random: &mut Pcg64, points: &mut [Point]) {
    let order = walk_tree(links, start);
    let centroid =
        order.iter().rfind(|branch| 2 * branch.size > order.len()).map_or(start, |branch| branch.node);
    let order = walk_tree(links, centroid);
    let (mut depths, mut rings) = (vec![0], vec![0.0]);
    for (index, branch) in order.iter().enumerate().skip(1) {
        depths.push(depths[branch.parent] + 1);
        // Every ring has the same area for each of its nodes.
        rings.truncate(depths[index]);
        rings.push((index as f64).sqrt());
    }
    // Each node's radius, its angle, and the angle for each node of its branch.
    let mut wedges = vec![(0.0, random.random_range(0.0..TAU), TAU / order.len() as f64)];
    for children in order[1..].chunk_by(|a, b| a.parent == b.parent) {
        let parent = children[0].parent;
        let (inner, middle, mut each) = wedges[parent];
        let below = (order[parent].size - 1) as f64;
        let mut radius = inner + rings[depths[parent] + 1] - rings[depths[parent]];
        each *= (below + 1.0) / below;
        if parent > 0 {
            // An edge that stays outside the tangent at its parent cannot cross the inner rings.
            let outermost = children[0].size.min(children[children.len() - 1].size) as f64;
            let turn = each * (below - outermost) / 2.0;
            each *= WIDEST_TURN / turn.max(WIDEST_TURN);
            radius = radius.max(inner / turn.min(WIDEST_TURN).cos());
        }
        let mut from = middle - each * below / 2.0;
        for child in children {
            let width = each * child.size as f64;
            let (sin, cos) = (from + width / 2.0).sin_cos();
            points[child.node] = [radius * cos, radius * sin];
            wedges.push((radius, from + width / 2.0, each));
            from += width;
        }
    }
}

/// Nodes repel by `1/d`, edges pull by `d²`, and the longest step allowed shrinks. `group` is sorted.
fn spread_by_forces(links: &[Vec<Link>], group: &[usize], random: &mut Pcg64, points: &mut [Point]) {
    let local = |link: &Link| group.partition_point(|&node| node < link.node);
    let neighbours: Vec<Vec<usize>> =
        group.iter().map(|&node| links[node].iter().map(local).collect()).collect();
    let reach = (group.len() as f32).sqrt();
    let mut now: Vec<[f32; 2]> =
        group.iter().map(|_| [(); 2].map(|()| random.random_range(-reach..reach))).collect();
    let stride = group.len().div_ceil(MOST_REPELLING);
    for step in 0..STEPS {
        let longest = reach * (0.01 / reach).powf(step as f32 / STEPS as f32);
        let sample = || now.iter().skip(step % stride).step_by(stride);
        let [xs, ys] = [0, 1].map(|axis| sample().map(|point| point[axis]).collect::<Vec<_>>());
        let moved = |(own, neighbours): (&[f32; 2], &Vec<usize>)| {
            let mut force =
                dispatch!(Level::new(), _ => repulsion(*own, &xs, &ys)).map(|sum| sum * stride as f32);
            for &other in neighbours {
                let gap = [now[other][0] - own[0], now[other][1] - own[1]];
                // Weaker pulls on well-connected nodes keep a dense core from collapsing.
                let pull = (gap[0] * gap[0] + gap[1] * gap[1]).sqrt() / (neighbours.len() as f32).sqrt();
                force = [force[0] + pull * gap[0], force[1] + pull * gap[1]];
            }
            // Gravity keeps long chains from taking up the picture.
            force = [force[0] - 0.3 * own[0], force[1] - 0.3 * own[1]];
            let scale = longest / force[0].hypot(force[1]).max(longest);
            [own[0] + scale * force[0], own[1] + scale * force[1]]
        };
        now = now.par_iter().zip(&neighbours).with_min_len(128).map(moved).collect();
    }
    group.iter().zip(now).for_each(|(&node, point)| points[node] = point.map(f64::from));
}

#[inline(always)]
fn repulsion([x, y]: [f32; 2], xs: &[f32], ys: &[f32]) -> [f32; 2] {
    let mut sums = [[0.0; 16]; 2];
    let mut add = |xs: &[f32], ys: &[f32]| {
        for (lane, (other_x, other_y)) in xs.iter().zip(ys).enumerate() {
            let (across, up) = (x - other_x, y - other_y);
            let push = 1.0 / (across * across + up * up + 1e-4);
            sums[0][lane] += across * push;
            sums[1][lane] += up * push;
        }
    };
    let ((xs, last_xs), (ys, last_ys)) = (xs.as_chunks::<16>(), ys.as_chunks::<16>());
    for (xs, ys) in xs.iter().zip(ys) {
        add(xs, ys);
    }
    add(last_xs, last_ys);
    sums.map(|lanes| lanes.iter().sum())
}

/// Gives each component a square whose area follows its size, and fills rows with them.
fn set_in_rows(groups: &[Vec<usize>], points: &mut [Point]) {
    let side = |group: &Vec<usize>| 2.0 * (group.len() as f64).sqrt() - 1.0;
    let area: f64 = groups.iter().map(|group| side(group).powi(2)).sum();
    let width = area.sqrt().max(groups.first().map_or(0.0, side));
    let (mut left, mut top, mut bottom) = (0.0, 0.0, 0.0_f64);
    for group in groups {
        let side = side(group);
        if left + side > width + 0.5 {
            (left, top) = (0.0, bottom);
        }
        fit(points, group, [left + side / 2.0, top + side / 2.0], side - 1.0);
        (left, bottom) = (left + side, bottom.max(top + side));
    }
}

/// Moves and scales the group, keeping its shape, into a square.
fn fit(points: &mut [Point], group: &[usize], centre: Point, side: f64) {
    let extreme = |pick: fn(f64, f64) -> f64| {
        [0, 1].map(|axis| group.iter().map(|&node| points[node][axis]).reduce(pick).unwrap_or(0.0))
    };
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    let span = (high[0] - low[0]).max(high[1] - low[1]);
    let scale = if span > 0.0 { side / span } else { 0.0 };
    for &node in group {
        points[node] =
            [0, 1].map(|axis| centre[axis] + scale * (points[node][axis] - (low[axis] + high[axis]) / 2.0));
    }
}
