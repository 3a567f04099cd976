//! Charts, judged by the SVG they give.

use engagement_report::{Bars, Chart, HeatMap, Intervals, Lines, Scatter};

const NAN: f64 = f64::NAN;

fn svg(chart: impl Into<Chart>) -> String {
    chart.into().to_svg()
}

/// Every kind of chart, with `text` and `values` in every place that takes them.
fn every_kind(text: &str, values: &[f64]) -> [String; 7] {
    let points: Vec<_> = values.iter().copied().zip(values.iter().copied().rev()).collect();
    let (a, b) = points.first().copied().unwrap_or((NAN, NAN));
    let names = |count| vec![text.to_string(); count];
    let bars = Bars::new(text, values.to_vec()).axes(text, text).muted(vec![0, 99], text).marker(a, text);
    let rows = points.iter().fold(Intervals::new(text), |chart, &p| chart.row(text, p.0, Some(p), text));
    [
        svg(bars.clone().x(a, b)),
        svg(bars.log_y()),
        svg(Lines::new(text).series(text, points.clone()).series(text, vec![]).axes(text, text)),
        svg(Scatter::new(text, points).guide(b, text).axes(text, text)),
        svg(rows.clone().axis(text)),
        svg(rows.range(a, b)),
        svg(HeatMap::new(text, names(2), names(values.len()), values.to_vec()).legend(text).axes(text, text)),
    ]
}

/// The numbers in the data of each path that has `style` straight after its data.
fn paths(svg: &str, style: &str) -> Vec<Vec<f64>> {
    let elements = svg.split("<path d=\"").skip(1).filter_map(|rest| rest.split_once("\" "));
    let data = elements.filter(|(_, rest)| rest.starts_with(style)).map(|(data, _)| data);
    data.map(|data| data.split(|c: char| c.is_alphabetic() || c == ' ').flat_map(str::parse).collect())
        .collect()
}

/// The centre and the height of each blue bar, and the heights of the grid lines from the lowest up.
fn bars_and_grid(svg: &str) -> (Vec<(f64, f64)>, Vec<f64>) {
    let blue = paths(svg, "fill=\"#0072b2\"").concat();
    let bars = blue.chunks(5).map(|bar| (bar[0].midpoint(bar[3]), bar[1] - bar[2]));
    (bars.collect(), paths(svg, "stroke=\"#e4e8ec\"").iter().map(|line| line[1]).collect())
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.16, "{found} is not {expected}");
}

#[test]
fn awkward_numbers_never_reach_the_output() {
    let (inf, max) = (f64::INFINITY, f64::MAX);
    let awkward = [NAN, inf, -inf, max, -max, 5e-324, 1e-300, 0.0, -0.0, 1.0, 1.0 + f64::EPSILON, -3.5, 1e17];
    let pairs = awkward.iter().flat_map(|&a| awkward.map(|b| vec![a, b]));
    for values in pairs.chain(awkward.map(|a| vec![a])).chain([vec![], awkward.to_vec()]) {
        for svg in every_kind("x", &values) {
            let sane = ["NaN", "inf", "width=\"-", "height=\"-"].iter().all(|bad| !svg.contains(bad));
            assert!(sane && svg.len() < 20_000, "{values:?}: {svg}");
        }
    }
}

#[test]
fn a_chart_without_data_says_so() {
    assert!(every_kind("x", &[]).iter().all(|svg| svg.contains("No data to show")));
    assert!(every_kind("x", &[0.0]).iter().all(|svg| !svg.contains("No data to show")));
}

#[test]
fn labels_stay_text_and_hold_only_characters_that_xml_allows() {
    for svg in every_kind("<b>\"&\0\u{1b}\u{ffff}", &[1.0, 2.0]) {
        assert!(svg.contains("<title>&lt;b&gt;&quot;&amp;   </title>"));
        assert!(!svg.contains("<b>") && !svg.contains(['\0', '\u{1b}', '\u{ffff}']));
    }
}

#[test]
fn bars_are_evenly_spaced_and_in_proportion() {
    let svg = svg(Bars::new("", vec![10.0, 0.0, 40.0, NAN, -20.0]).marker(3.0, "Here"));
    let (bars, grid) = bars_and_grid(&svg);
    let unit = (grid[0] - grid[grid.len() - 1]) / 60.0;
    assert_eq!(bars.len(), 3);
    bars.iter().zip([10.0, 40.0, -20.0]).for_each(|(bar, value)| assert_near(bar.1, value * unit));
    assert_near(bars[1].0, bars[0].0.midpoint(bars[2].0));
    assert_near(paths(&svg, "stroke=\"#1c2530\"")[0][0], bars[1].0);
}

#[test]
fn on_a_log_axis_each_power_of_ten_adds_the_same_height() {
    let (bars, grid) = bars_and_grid(&svg(Bars::new("", vec![1000.0, 0.0, 10.0, 1.0]).log_y()));
    let decade = grid[0] - grid[1];
    assert_eq!((bars.len(), grid.len()), (3, 4));
    assert_near((bars[0].1 - bars[1].1) / 2.0, decade);
    assert_near(bars[1].1 - bars[2].1, decade);
    assert!(bars[2].1 > 10.0);
}

#[test]
fn a_missing_value_breaks_a_line() {
    let svg = svg(Lines::new("").series("", vec![(1.0, 1.0), (2.0, 2.0), (3.0, NAN), (4.0, 1.0)]));
    let line = svg.split("\" fill=\"none\"").next().unwrap().rsplit('"').next().unwrap();
    assert_eq!(line.replace(|c: char| !c.is_alphabetic(), ""), "MLM");
}

#[test]
fn an_interval_is_placed_against_the_zero_line() {
    let svg = svg(Intervals::new("").row("A", 0.25, Some((0.0, 0.5)), "n = 9").range(-1.0, 1.0));
    let [track, zero, interval] =
        ["#e4e8ec", "#56616e", "#0072b2"].map(|colour| paths(&svg, &format!("stroke=\"{colour}")).concat());
    assert_near(zero[0], track[0].midpoint(track[2]));
    assert_near(interval[0], zero[0]);
    assert_near(interval[2], zero[0].midpoint(track[2]));
    assert!(svg.contains(">0.25<") && svg.contains(">n = 9<"));
}

#[test]
fn large_data_gives_small_files() {
    let noise = |index: u32| (f64::from(index).sin() * 43_758.5).fract().abs();
    let cloud = svg(Scatter::new("", (0..100_000).map(|i| (noise(2 * i), noise(2 * i + 1))).collect()));
    assert!(cloud.len() < 200_000, "{}", cloud.len());

    let names = |count| vec![String::new(); count];
    let heat = svg(HeatMap::new("", names(7000), names(250), (0..7000 * 250).map(noise).collect()));
    assert!(heat.len() < 200_000, "{}", heat.len());
    assert!(heat.contains("Each band is the mean of 59 rows."));
}
