//! Each chart, from its numbers to SVG, and a page with a table.

use engagement::report::{
    Bars, Boxes, Bundles, Cell, Chart, Curve, DataTable, GroupedBars, GroupedBoxes, Heading, HeatMap,
    Histogram, Intervals, Lines, Network, Node, Page, Parallel, Radar, RowBars, Scatter, Section, Strips,
};
use rand::RngExt;

use super::Watch;
use crate::Result;

const TITLE: &str = "Made-up numbers";

pub(super) fn time(watch: &mut Watch) -> Result {
    let (size, mut random) = (watch.size, watch.random());
    let names = |count: usize| Vec::from_iter((0..count).map(|at| format!("Name {at}")));
    // Charts that have a row or a line for each student give it ten values.
    let rows: Vec<Vec<f64>> = (0..size).map(|_| (0..10).map(|_| random.random()).collect()).collect();
    let labelled = || names(size).into_iter().zip(&rows);
    let values = || Vec::from_iter(rows.iter().map(|row| row[0]));
    let points = || Vec::from_iter(rows.iter().map(|row| (row[0], row[1])));
    let series = || Vec::from_iter((0..).map(f64::from).zip(values()));
    let tokens = |row: &[f64]| Vec::from_iter(row.iter().map(|value| (value * 10.0) as usize));
    let node = |(name, row): (String, &Vec<f64>)| Node::new(name, tokens(row)[2] / 2).at(row[0], row[1]);
    let nodes = || Vec::from_iter(labelled().map(node));
    let edges = || Vec::from_iter((1..size).map(|at| (at, (rows[at][3] * at as f64) as usize, rows[at][4])));
    let table = || {
        labelled().fold(
            DataTable::new(names(3).into_iter().map(Heading::new).collect()),
            |table, (name, row)| {
                table.row(vec![Cell::text(name), Cell::bar(row[0], 1.0, 2), Cell::spark(row.clone(), 1.0)])
            },
        )
    };

    time! { watch,
        "Bars" => svg(Bars::new(TITLE, values())),
        "Boxes" => svg(Boxes::new(TITLE).row("All", values())),
        "Bundles" => svg(Bundles::new(TITLE, nodes(), edges())),
        "Curve" => svg(Curve::new(TITLE, series()).band(points()).rug(values())),
        "GroupedBars" => svg(GroupedBars::new(TITLE, names(size)).series("All", values())),
        "GroupedBoxes" => svg(GroupedBoxes::new(TITLE, names(10)).series("All", vec![values(); 10])),
        "HeatMap" => svg(HeatMap::new(TITLE, names(size), names(10), rows.concat())),
        "Histogram" => svg(Histogram::new(TITLE, values())),
        "Intervals" => svg(labelled().fold(Intervals::new(TITLE), |chart, (name, row)| {
            chart.row(name, row[0], Some((0.0, 1.0)), "")
        })),
        "Lines" => svg(Lines::new(TITLE).series("All", series())),
        "Network" => svg(Network::new(TITLE, nodes(), edges()).frame("Week 1", edges(), values())),
        "Parallel" => svg(labelled().fold(Parallel::new(TITLE, names(10)), |chart, (name, row)| {
            chart.line(name, 0, row.clone())
        })),
        "Radar" => svg(Radar::new(TITLE, names(size)).series("All", values())),
        "RowBars" => svg(labelled().fold(RowBars::new(TITLE), |chart, (name, row)| chart.row(name, row[0]))),
        "Scatter" => svg(Scatter::new(TITLE, points())),
        "Strips" => svg(labelled().fold(Strips::new(TITLE, names(10), (0..10).collect()), |chart, (name, row)| {
            chart.row(name, tokens(row))
        })),
        "Page, with a table" => Page::new(TITLE).section(Section::new(TITLE).table(table().interactive())).to_html(),
    }
    Ok(())
}

fn svg(chart: impl Into<Chart>) -> String {
    chart.into().to_svg()
}
