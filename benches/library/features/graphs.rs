//! The steps from counts to communities, and the measures of a graph.

use engagement::communities::transition_counts;
use engagement::graph::petgraph::Undirected;
use engagement::graph::{Cleaning, Communities, Edge, Graph, Progress, Sigma, Stability, StructureTest};
use rand::RngExt;

use super::Watch;
use crate::Result;

const NONE: Progress = Progress::NONE;

pub(super) fn time_communities(watch: &mut Watch) -> Result {
    let (seed, course) = (watch.seed, watch.simulation().run()?.remove(0));
    let (view, method) = (course.view(), Communities::default());
    let counts = transition_counts(&view)?;
    let found = method.run(&counts, NONE)?;
    let (structure, stability) = (StructureTest { simulations: 4, seed }, Stability { resamples: 4, seed });

    time! { watch,
        "transition_counts" => transition_counts(&view)?,
        "Matrix::second_eigenvalue" => counts.second_eigenvalue()?,
        "Cleaning" => Cleaning::default().run(&counts, NONE)?,
        "Cleaning, sigma fitted" => Cleaning { sigma: Sigma::Fitted, ..Cleaning::default() }.run(&counts, NONE)?,
        "Cleaning, with the spectrum" => Cleaning { spectrum: true, ..Cleaning::default() }.run(&counts, NONE)?,
        "Cleaned::spanning_tree" => found.cleaned.spanning_tree(NONE)?,
        "girvan_newman, the whole tree" => found.tree.girvan_newman(NONE)?,
        "layout of the tree" => found.tree.layout(seed),
        "Communities::run" => method.run(&counts, NONE)?,
        "StructureTest, 4 simulations" => structure.run_multinomial(&counts, NONE)?,
        "Stability, 4 resamples" => stability.run(&method, &counts, &found, NONE)?,
    }
    Ok(())
}

/// The graph has two random halves with three edges a node, and one bridge between them.
pub(super) fn time(watch: &mut Watch) -> Result {
    let (nodes, seed, mut random) = (watch.size, watch.seed, watch.random());
    let half = nodes / 2;
    let mut edges = vec![Edge { from: 0, to: half, weight: 1.0 }];
    for from in (0..nodes).flat_map(|node| [node; 3]) {
        let to = from / half * half + (from + random.random_range(1..half)) % half;
        edges.push(Edge { from, to, weight: random.random_range(0.1..1.0) });
    }
    let (graph, directed) = (Graph::new(nodes, edges.clone())?, Graph::directed(nodes, edges.clone())?);
    let halves: Vec<usize> = (0..nodes).map(|node| node / half).collect();

    time! { watch,
        "Graph::new" => Graph::new(nodes, edges.clone())?,
        "components" => graph.components(),
        "spanning_tree" => graph.spanning_tree(),
        "modularity" => graph.modularity(&halves)?,
        "pagerank" => directed.pagerank(),
        "eigenvector" => directed.eigenvector(),
        "closeness" => directed.closeness(),
        "betweenness" => directed.betweenness(),
        "edge_betweenness" => graph.edge_betweenness()?,
        "girvan_newman_until, two parts" => graph.girvan_newman_until(2, NONE)?,
        "layout" => graph.layout(seed),
        "to petgraph and back" => Graph::from_petgraph(&graph.to_petgraph::<Undirected>(), |&weight| weight)?,
    }
    Ok(())
}
