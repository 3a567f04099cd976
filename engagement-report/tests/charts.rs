//! Charts, judged by the SVG they give.

use engagement_report::{
    Bars, Boxes, Bundles, Chart, Curve, GroupedBars, GroupedBoxes, HeatMap, Histogram, Intervals, Lines,
    Network, Node, Parallel, Radar, RowBars, Scatter, Strips,
};

const NAN: f64 = f64::NAN;

fn svg(chart: impl Into<Chart>) -> String {
    chart.into().to_svg()
}

/// Every kind of chart, with `text` and `values` in every place that takes them.
fn every_kind(text: &str, values: &[f64]) -> [String; 24] {
    let points: Vec<_> = values.iter().copied().zip(values.iter().copied().rev()).collect();
    let (a, b) = points.first().copied().unwrap_or((NAN, NAN));
    let names = |count| vec![text.to_string(); count];
    let bars = Bars::new(text, values.to_vec()).axes(text, text).muted(vec![0, 99], text).marker(a, text);
    let rows = points.iter().fold(Intervals::new(text), |chart, &p| chart.row(text, p.0, Some(p), text));
    let grouped = GroupedBars::new(text, names(2)).series(text, values.to_vec()).series(text, vec![]);
    let curve = Curve::new(text, points.clone()).band(points.clone()).rug(values.to_vec());
    let classes = vec![(a, text.into()), (b, text.into())];
    let nodes: Vec<_> = points.iter().map(|&(x, y)| Node::new(text, 0).at(x, y).size(x)).collect();
    let edges = vec![(0, 1, a), (1, 0, b), (1, 0, b), (0, 0, 1.0), (0, 99, 1.0)];
    let network = Network::new(text, nodes.clone(), edges.clone()).groups(names(1)).directed();
    let radar = Radar::new(text, names(3)).series(text, values.to_vec());
    let parallel = Parallel::new(text, names(3)).groups(names(1)).line(text, 0, values.to_vec());
    let tokens: Vec<_> = values.iter().map(|&value| value as usize).collect();
    [
        svg(network.frame(text, edges.clone(), values.to_vec()).whole_name(text)),
        svg(Bundles::new(text, nodes, edges).groups(names(1))),
        svg(values.iter().fold(RowBars::new(text).axis(text), |bars, &value| bars.row(text, value))),
        svg(radar.clone()),
        svg(radar.range(a, b)),
        svg(parallel.clone()),
        svg(parallel.range(a, b)),
        svg(Strips::new(text, names(2), tokens.clone()).path_name(text).row(text, tokens).row(text, vec![])),
        svg(Histogram::new(text, values.to_vec()).curve(text, points.clone()).marker(a, text).range(a, b)),
        svg(GroupedBoxes::numbered(text, a).series(text, vec![values.to_vec(), vec![]]).marker(b, text)),
        svg(Lines::new(text).series(text, points.clone()).percent().range(a, b).marker(a, text)),
        svg(HeatMap::new(text, names(2), names(2), values.to_vec()).print_values(1)),
        svg(Boxes::new(text).row(text, values.to_vec()).row(text, vec![]).axis(text)),
        svg(grouped.range(a, b).axes(text, text)),
        svg(curve.marker(a, text).marker(b, text).axes(text, text)),
        svg(Scatter::new(text, vec![]).group(text, points.clone()).group(text, vec![])),
        svg(HeatMap::new(text, names(2), names(2), values.to_vec()).classes(classes).missing(text)),
        svg(bars.clone().positions(a, b)),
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
fn a_box_is_placed_by_its_quartiles() {
    let svg = svg(Boxes::new("").row("A", vec![0.0, 2.0, 3.0, 4.0, 6.0, 1000.0, -1000.0, 2.5, 3.5]));
    assert!(svg.contains(">3.00<") && svg.matches("<circle").count() == 2);

    let svg = self::svg(Boxes::new("").row("A", vec![0.0, 3.0, 4.0, 6.0, 10.0]));
    let [whiskers, body, median] =
        ["stroke=\"#0072b2", "fill=\"#cce3f0", "stroke=\"#1c2530"].map(|style| paths(&svg, style).concat());
    for (found, share) in [(body[0], 0.3), (median[0], 0.4), (body[3], 0.6)] {
        assert_near(found, whiskers[0] + share * (whiskers[2] - whiskers[0]));
    }
}

#[test]
fn grouped_bars_stand_side_by_side_on_the_zero_line() {
    let chart = GroupedBars::new("", vec!["a".into(), "b".into()]).range(-2.0, 4.0);
    let both = svg(chart.clone().series("One", vec![3.0, -1.5, 99.0]).series("Two", vec![0.5]));
    let (bars, grid) = bars_and_grid(&both);
    assert_eq!(bars.len(), 2);
    bars.iter().zip([3.0, -1.5]).for_each(|(bar, value)| assert_near(bar.1, value * 240.0 / 6.0));
    let second = paths(&both, "fill=\"#e69f00").concat();
    assert_near(second[0].midpoint(second[3]), bars[0].0 + 48.0);
    assert_near(second[1], paths(&both, "stroke=\"#56616e")[0][1]);
    assert_eq!(bars_and_grid(&svg(chart.series("", vec![1.0, 1.0]))).1, grid);
}

#[test]
fn a_band_surrounds_its_curve_and_breaks_where_a_bound_is_missing() {
    let curve = Curve::new("", (0..5).map(|x| (f64::from(x), 1.0)).collect());
    let svg = svg(curve.band(vec![(0.0, 3.0), (0.0, 3.0), (NAN, 3.0), (0.0, 3.0), (0.0, 3.0)]));
    let [band, line, zero] =
        ["fill=\"#0072b2", "stroke=\"#0072b2", "stroke=\"#56616e"].map(|style| paths(&svg, style).concat());
    assert_eq!([band[0], band[2], band[8], band[10]], [line[0], line[2], line[6], line[8]]);
    assert_near(band[1], zero[1]);
    assert_near(line[1], zero[1] + (band[5] - zero[1]) / 3.0);
}

#[test]
fn a_rug_has_one_stroke_to_a_pixel_and_none_beyond_the_axis() {
    let strokes = |xs| svg(Curve::new("", vec![(0.0, 0.0), (1.0, 1.0)]).rug(xs)).matches("v9").count();
    assert_eq!(strokes(vec![0.5, 0.5, 0.7, 9.0, NAN]), 2);
    assert!((800..880).contains(&strokes((0..100_000).map(|index| f64::from(index) / 1e5).collect())));
}

#[test]
fn marker_labels_never_overlap() {
    // The x, y and width of the white patch behind each label.
    let patches = |places: &[f64]| -> Vec<Vec<f64>> {
        let curve = Curve::new("", vec![(0.0, 0.0), (1.0, 1.0)]);
        let svg = svg(places.iter().fold(curve, |curve, &x| curve.marker(x, "A label")));
        svg.split("<rect")
            .skip(2)
            .map(|rect| rect.split('"').flat_map(str::parse).take(3).collect())
            .collect()
    };
    for places in [[0.1, 0.9], [0.51, 0.5], [0.0, 0.0], [1.0, 1.0]] {
        let two = patches(&places);
        assert!(two[0][1] == two[1][1] && two[0][0] + two[0][2] <= two[1][0], "{two:?}");
    }
    assert!(patches(&[0.5; 3]).windows(2).all(|pair| pair[0][1] - pair[1][1] == 18.0));
}

#[test]
fn groups_differ_in_colour_and_shape_however_many_points_they_have() {
    for count in [3, 50_000] {
        let points = || (0..count).map(|index| (f64::from(index), f64::from(index).sqrt())).collect();
        let svg = svg(Scatter::new("", vec![]).group("One", points()).group("Two", points()));
        let second = svg.split("<g fill=\"#d55e00\"").nth(1).unwrap().split("</g>").next().unwrap();
        assert!(second.contains("h6v6h-6z") && !second.contains("a3.5"));
        assert!(svg.contains(">One<") && svg.contains(">Two<") && svg.len() < 50_000);
    }
}

#[test]
fn a_cell_takes_the_last_class_that_it_reaches() {
    let map = |values: Vec<f64>| {
        let map = HeatMap::new("", vec!["Row".into()], vec![String::new(); values.len()], values);
        svg(map
            .classes(vec![(0.0, "Low".into()), (1.0, "Some".into()), (5.0, "High".into())])
            .missing("Not run"))
    };
    let svg = map(vec![-1.0, 0.99, 1.0, 4.9, 5.0, NAN]);
    let runs =
        ["#deebf7", "#6baed6", "#08306b"].map(|colour| paths(&svg, &format!("stroke=\"{colour}")).concat());
    assert_eq!(runs, [[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [4.0, 0.0, 1.0]]);
    assert!([">Low<", ">Some<", ">High<", ">Not run<"].iter().all(|label| svg.contains(label)));
    assert!(!map(vec![1.0]).contains("Not run"));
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

#[test]
fn a_histogram_counts_its_bulk_and_sets_far_values_apart() {
    let values = [vec![1.0; 10], vec![2.0; 20], vec![3.0; 5], vec![500.0]].concat();
    let svg = svg(Histogram::new("", values).curve("", vec![(1.0, 10.0 / 36.0), (2.0, 20.0 / 36.0)]));
    let bars = paths(&svg, "fill=\"#7fb8d8\"").concat();
    let heights: Vec<_> = bars.chunks(5).map(|bar| bar[1] - bar[2]).collect();
    assert_eq!(heights, [120.0, 240.0, 60.0]);
    // A density equal to a bin's share passes through the top of its bar.
    let curve = &paths(&svg, "fill=\"none\"")[0];
    assert_eq!([curve[1], curve[3]], [bars[2], bars[7]]);
    assert!(svg.contains("far to the right, at 500."));
}

#[test]
fn lines_can_start_above_zero_and_read_in_percent() {
    let svg = svg(Lines::new("").series("", vec![(1.0, 0.6), (2.0, 0.9)]).range(0.5, 1.0).percent());
    assert!(svg.contains(">50%<") && svg.contains(">100%<") && !svg.contains(">40%<"));
}

#[test]
fn a_confusion_table_prints_its_counts_in_white_on_dark_cells() {
    let names = || vec!["Fail".to_string(), "Pass".to_string()];
    let svg = svg(HeatMap::new("", names(), names(), vec![1234.0, 7.0, 0.0, 31.0]).print_values(0));
    let (dark, white) = svg.split_once("<g fill=\"#fff\">").unwrap();
    assert!([">7<", ">0<", ">31<"].iter().all(|count| dark.contains(count)) && white.contains(">1,234<"));
}

#[test]
fn boxes_give_way_to_bands_where_they_cannot_fit() {
    let days = |count| {
        let values = vec![vec![1.0, 2.0, 4.0]; count];
        svg(GroupedBoxes::numbered("", 1.0).series("a", values.clone()).series("b", values))
    };
    assert_eq!(paths(&days(70), "stroke=\"#000\"").concat().len(), 2 * 70 * 4);
    assert!(!days(70).contains("middle half") && days(220).contains("middle half"));
}

#[test]
fn a_strip_merges_runs_and_takes_its_colours_from_the_path() {
    let labels = ["A", "B", "C"].map(String::from).to_vec();
    let svg = svg(Strips::new("", labels, vec![1, 0]).row("", vec![0, 0, 2, 1]));
    for (label, colour, strokes) in [("B", "#fde725", 2), ("A", "#440154", 2), ("C", "#b5b0a8", 1)] {
        let named = svg.split("<path ").filter(|path| path.contains(&format!("<title>{label}<")));
        let runs = named
            .filter(|path| path.contains(colour))
            .map(|path| path.split('"').nth(1).unwrap().matches('h').count());
        assert_eq!(runs.sum::<usize>(), strokes, "{label}");
    }
}

#[test]
fn huge_inputs_stay_small_and_say_what_is_cut() {
    let scatter = |index: usize, prime: usize| (index * index % prime) as f64 / prime as f64;
    let node = |index| Node::new("Student", index % 500).at(scatter(index, 9973), scatter(index, 7919));
    let nodes: Vec<_> = (0..50_000).map(node).collect();
    let edges: Vec<_> = (1..50_000).map(|index| (index, index / 2, 1.0)).collect();
    let row = |row: usize| (0..3000).map(|step| (row + step * step) % 997).collect();
    let strips =
        (0..400).fold(Strips::new("", vec![], (0..900).collect()), |chart, index| chart.row("", row(index)));
    let parallel = (0..5000).fold(Parallel::new("", vec![String::new(); 8]), |chart, index| {
        chart.line(
            if index == 4321 { "Tutor 01" } else { "" },
            usize::from(index == 4321),
            vec![scatter(index, 97); 8],
        )
    });
    let parallel = svg(parallel);
    assert!(parallel.contains("Tutor 01"));
    for (svg, note) in [
        (svg(Network::new("", nodes.clone(), edges.clone())), "of 49,999 links"),
        (svg(Bundles::new("", nodes, edges)), "120 most connected of 50,000"),
        (svg(strips), "300 evenly spaced rows of 400"),
        (parallel, "600 of 5,000 lines"),
    ] {
        assert!(svg.contains(note) && svg.len() < 500_000, "{note}: {}", svg.len());
    }
}

#[test]
fn row_bars_are_in_proportion_and_print_counts_whole() {
    let svg = svg(RowBars::new("").row("A", 12.0).row("B", 3.0).row("C", NAN));
    let bars = paths(&svg, "fill=\"#0072b2\"");
    assert_eq!(bars.len(), 2);
    assert_near(bars[1][3] - bars[1][0], (bars[0][3] - bars[0][0]) / 4.0);
    assert!(svg.contains(">3<") && !svg.contains("12.0<"));
}

#[test]
fn crowded_lines_mark_only_their_lone_points() {
    let markers = |count: u32| {
        let points = (0..count).map(|x| (f64::from(x), if x == 1 { NAN } else { 1.0 })).collect();
        svg(Lines::new("").series("", points)).matches("m-3.5 0a").count()
    };
    assert_eq!([markers(20), markers(200)], [19, 1]);
}

#[test]
fn close_nodes_all_keep_their_names_and_one_group_has_no_key() {
    let nodes = vec![Node::new("Student A", 0).at(0.5, 0.5), Node::new("Student B", 0).at(0.55, 0.5)];
    let svg = svg(Network::new("", nodes, vec![]).groups(vec!["Everyone".into()]));
    assert!(svg.contains(">Student A</text>") && svg.contains(">Student B</text>"));
    assert!(!svg.contains(">Everyone<"));
}
