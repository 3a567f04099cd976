use engagement_graph::petgraph::{Directed, Undirected};
use engagement_graph::{Edge, Graph};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Map, Value};

use crate::{QUIET, assert_close, read, references};

fn edges(list: impl IntoIterator<Item = (usize, usize, f64)>) -> Vec<Edge> {
    list.into_iter().map(|(from, to, weight)| Edge { from, to, weight }).collect()
}

fn fixtures() -> impl Iterator<Item = (Graph, Value)> {
    read::<Map<_, _>>(&references()["graphs"]).into_values().map(|case| {
        let build = if read(&case["directed"]) { Graph::directed } else { Graph::new };
        (
            build(read(&case["nodes"]), edges(read::<Vec<_>>(&case["edges"]))).expect("the fixture is sound"),
            case,
        )
    })
}

#[test]
fn centralities_and_modularity_match_networkx() {
    for (graph, case) in fixtures() {
        let check = |found: Vec<f64>, name: &str| assert_close(&found, &read::<Vec<_>>(&case[name]), 1e-9);
        check(graph.pagerank(), "pagerank");
        check(graph.closeness(), "closeness");
        check(graph.betweenness(), "betweenness");
        check(graph.eigenvector(), "eigenvector");
        check(graph.in_degrees(), "in_degrees");
        check(graph.out_degrees(), "out_degrees");
        let thirds: Vec<usize> = (0..graph.nodes()).map(|node| node % 3 * 1000).collect();
        assert_close(&[graph.modularity(&thirds).unwrap()], &[read(&case["modularity_by_thirds"])], 1e-12);
    }
}

#[test]
fn trees_and_dendrograms_match_networkx() {
    for (graph, case) in fixtures().filter(|(graph, _)| !graph.is_directed()) {
        assert_close(&graph.edge_betweenness().unwrap(), &read::<Vec<_>>(&case["edge_betweenness"]), 1e-9);
        let length = graph.spanning_tree().edges().iter().map(|edge| edge.weight).sum();
        assert_close(&[length], &[read(&case["tree_length"])], 1e-9);
        let whole = graph.girvan_newman(QUIET).unwrap();
        let partitions: Vec<Vec<usize>> = read(&case["partitions"]);
        for expected in &partitions {
            let k = expected.iter().max().unwrap() + 1;
            assert_eq!(&whole.cut(k), expected);
            assert_eq!(&graph.girvan_newman_until(k, QUIET).unwrap().cut(usize::MAX), expected);
        }
        assert_eq!(whole.cut(0), partitions[0]);
    }
}

#[test]
fn petgraph_round_trips() {
    for (graph, _) in fixtures() {
        let back = match graph.is_directed() {
            true => Graph::from_petgraph(&graph.to_petgraph::<Directed>(), |&weight| weight),
            false => Graph::from_petgraph(&graph.to_petgraph::<Undirected>(), |&weight| weight),
        };
        assert_eq!(back, Ok(graph));
    }
}

#[test]
fn graphs_without_links_have_finite_measures() {
    for (nodes, list) in [(0, vec![]), (1, vec![(0, 0, 1.0)]), (3, vec![])] {
        let graph = Graph::new(nodes, edges(list)).unwrap();
        assert_close(&graph.pagerank(), &vec![1.0 / nodes as f64; nodes], 1e-12);
        for values in [graph.closeness(), graph.betweenness(), graph.eigenvector()] {
            assert_eq!(values, vec![0.0; nodes]);
        }
        assert_eq!(graph.modularity(&vec![0; nodes]), Ok(0.0));
        assert_eq!(graph.girvan_newman(QUIET).unwrap().cut(1), (0..nodes).collect::<Vec<_>>());
        assert_eq!(graph.layout(0).len(), nodes);
    }
}

#[test]
fn parallel_edges_share_paths() {
    let graph = Graph::new(3, edges([(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1.0), (2, 2, 1.0)])).unwrap();
    assert_eq!(graph.edge_betweenness().unwrap(), [1.0, 1.0, 2.0, 0.0]);
    assert_eq!(graph.girvan_newman(QUIET).unwrap().cut(2), [0, 0, 1]);
}

#[test]
fn bad_graphs_are_refused() {
    for edge in [(0, 2, 1.0), (0, 1, -1.0), (0, 1, f64::NAN), (0, 1, f64::INFINITY)] {
        assert!(Graph::new(2, edges([edge])).unwrap_err().to_string().starts_with("edge 0"));
    }
    let triangle = Graph::new(3, edges([(0, 1, 1.0), (1, 2, 0.0), (2, 0, 1.0)])).unwrap();
    assert!(triangle.girvan_newman(QUIET).unwrap_err().to_string().contains("edge 1 has length 0"));
    assert!(triangle.modularity(&[0]).is_err());
}

#[test]
fn layouts_repeat_and_keep_nodes_apart_and_neighbours_near() {
    for (graph, _) in fixtures() {
        let points = graph.layout(7);
        assert_eq!(points, graph.layout(7));
        assert_ne!(points, graph.layout(8));
        assert!(points.as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
        let gap = |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
        let all: Vec<f64> = (0..points.len()).flat_map(|a| (0..a).map(move |b| gap(a, b))).collect();
        assert!(all.iter().all(|&gap| gap > 0.005));
        let linked = graph.edges().iter().map(|edge| gap(edge.from, edge.to));
        assert!(engagement_stats::mean(linked) < 0.7 * engagement_stats::mean(all));
    }
}

#[test]
fn a_tree_is_drawn_without_crossings() {
    let mut random = Pcg64::seed_from_u64(1);
    for reach in [3, 30, 300] {
        let list =
            (1..300_usize).map(|node| (node, random.random_range(node.saturating_sub(reach)..node), 1.0));
        let tree = Graph::new(300, edges(list)).unwrap();
        let points = tree.layout(1);
        let straddles = |line: &Edge, other: &Edge| {
            let ([x, y], [far_x, far_y]) = (points[line.from], points[line.to]);
            let side =
                |node: usize| (far_x - x) * (points[node][1] - y) - (far_y - y) * (points[node][0] - x);
            side(other.from) * side(other.to) < -1e-20
        };
        assert!(
            !tree.edges().iter().any(|a| tree.edges().iter().any(|b| straddles(a, b) && straddles(b, a)))
        );
    }
}
