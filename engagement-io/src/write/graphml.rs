//! Graphs as GraphML, which Gephi, Cytoscape, igraph and networkx open.

use std::io::{self, Write};

use engagement_core::{Column, Table};

/// Writes an undirected graph as GraphML.
///
/// `nodes` has a row for each node, and its numbers and text become their attributes. An edge is two rows and a value
/// of the attribute `weight`. A missing value is left out.
///
/// ```
/// use engagement_core::{Factor, Table};
///
/// let nodes = Table::new().with("label", [Some("a"), Some("<b>")].into_iter().collect::<Factor>())?;
/// let mut xml = Vec::new();
/// engagement_io::write_graphml(&mut xml, &nodes, "distance", [(0, 1, 0.5)])?;
/// assert!(String::from_utf8(xml)?.contains(r#"<node id="n1"><data key="d0">&lt;b&gt;</data></node>"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_graphml(
    mut file: impl Write,
    nodes: &Table,
    weight: &str,
    edges: impl IntoIterator<Item = (usize, usize, f64)>,
) -> io::Result<()> {
    writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(file, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (key, (name, column)) in nodes.columns().enumerate() {
        let kind = if matches!(column, Column::Numeric(_)) { "double" } else { "string" };
        writeln!(file, r#"<key id="d{key}" for="node" attr.name="{}" attr.type="{kind}"/>"#, escape(name))?;
    }
    writeln!(file, r#"<key id="w" for="edge" attr.name="{}" attr.type="double"/>"#, escape(weight))?;
    writeln!(file, r#"<graph edgedefault="undirected">"#)?;
    for row in 0..nodes.rows() {
        write!(file, r#"<node id="n{row}">"#)?;
        for (key, (_, column)) in nodes.columns().enumerate() {
            let value = match column {
                Column::Numeric(values) => values[row].is_finite().then(|| values[row].to_string()),
                Column::Factor(factor) => {
                    factor.codes()[row].map(|code| escape(&factor.levels()[code as usize]))
                }
                _ => None,
            };
            value.iter().try_for_each(|value| write!(file, r#"<data key="d{key}">{value}</data>"#))?;
        }
        writeln!(file, "</node>")?;
    }
    for (from, to, weight) in edges {
        writeln!(file, r#"<edge source="n{from}" target="n{to}"><data key="w">{weight}</data></edge>"#)?;
    }
    writeln!(file, "</graph>\n</graphml>")
}

/// XML cannot hold most control characters even as references, so they become spaces.
fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ");
    html_escape::encode_double_quoted_attribute(&text).into_owned()
}
