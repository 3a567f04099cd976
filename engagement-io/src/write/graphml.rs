//! Graphs as GraphML, which Gephi, Cytoscape, igraph and networkx open.

use std::io::{self, Write};

use engagement_core::{Column, Numbers, Table};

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
///
/// # Errors
///
/// If writing fails, or an edge names a row that `nodes` does not have.
pub fn write_graphml(
    mut file: impl Write,
    nodes: &Table,
    weight: &str,
    edges: impl IntoIterator<Item = (usize, usize, f64)>,
) -> io::Result<()> {
    writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(file, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (key, (name, column)) in nodes.columns().enumerate() {
        let kind = match (column, nodes.numbers(name)) {
            (Column::Numeric(_), Numbers::Real) => "double",
            (Column::Numeric(_), _) => "long",
            _ => "string",
        };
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
        if from.max(to) >= nodes.rows() {
            let problem = format!("an edge joins {from} and {to}, but nodes must be below {}", nodes.rows());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        }
        write!(file, r#"<edge source="n{from}" target="n{to}">"#)?;
        if weight.is_finite() {
            write!(file, r#"<data key="w">{weight}</data>"#)?;
        }
        writeln!(file, "</edge>")?;
    }
    writeln!(file, "</graph>\n</graphml>")
}

/// XML cannot hold most control characters even as references, so they become spaces.
fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ");
    html_escape::encode_double_quoted_attribute(&text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_missing_weights_and_missing_nodes_are_told_apart() {
        let nodes =
            Table::new().with("community", vec![1.0, 2.0]).unwrap().declare("community", Numbers::Whole);
        let mut xml = Vec::new();
        write_graphml(&mut xml, &nodes, "distance", [(0, 1, f64::NAN)]).unwrap();
        let xml = String::from_utf8(xml).unwrap();
        assert!(xml.contains(r#"attr.type="long""#) && xml.contains(r#"target="n1"></edge>"#), "{xml}");
        assert!(write_graphml(io::sink(), &nodes, "distance", [(0, 2, 1.0)]).is_err());
    }
}
