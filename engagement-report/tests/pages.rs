//! Pages and tables, judged by the HTML they give.

use engagement_report::{Bars, Cell, Chart, DataTable, Heading, Network, Node, Page, Section, Tone};

fn page_of(table: DataTable) -> String {
    Page::new("").section(Section::new("").table(table)).to_html()
}

/// The markup of a row in a table of one column.
fn row(cells: Vec<Cell>) -> String {
    let html = page_of(DataTable::new(vec![Heading::new("")]).row(cells));
    let body = html.split("<tbody><tr>").skip(1).flat_map(|rest| rest.split("</tbody>").take(1));
    body.collect()
}

#[test]
fn text_is_never_markup() {
    let text = "<x>\"&";
    let table = DataTable::new(vec![Heading::new(text).help(text); 3]).row(vec![
        Cell::text(text),
        Cell::sorted(text, 1.0),
        Cell::badge(text, Tone::Warning),
    ]);
    let prose = Section::new(text).subheading(text).text(text).note(text);
    let rest = Section::new(text).findings(vec![text.into()]).list(vec![text.into()]).details(text, table);
    let page = Page::new(text).subtitle(text).notice(text).figure(text, text).footer(text);
    let html = page.section(prose).section(rest).to_html();
    assert!(!html.contains("<x>"));
    // The page shows 7, its contents 2, its sections 8, and the table 12 for headings and 3 for cells.
    assert_eq!(html.matches("&lt;x&gt;&quot;&amp;").count(), 32);
    assert!(html.contains("href=\"#section-2\"") && html.contains("id=\"section-2\""));
}

#[test]
fn sections_belong_to_the_part_before_them() {
    let section = |heading| Section::new(heading).subheading("Sub");
    let page = Page::new("").section(section("a")).part("<x>").section(section("b")).part("Empty");
    let html = page.part("Last").section(section("c")).to_html();
    for expected in [
        r##"<a href="#section-1">a</a><dl>"##,
        r##"<a href="#part-1">&lt;x&gt;</a></dt><dd><a href="#section-2">b</a></dd>"##,
        r##"Empty</a></dt><dd></dd>"##,
        r##"Last</a></dt><dd><a href="#section-3">c</a></dd>"##,
        r#"<main><section id="section-1"><h2>a</h2><h3>Sub</h3></section>"#,
        r#"id="part-1"><h2>&lt;x&gt;</h2><section id="section-2"><h3>b</h3><h4>Sub</h4></section></section>"#,
    ] {
        assert!(html.contains(expected), "{expected}");
    }
}

#[test]
fn the_policy_comes_before_anything_that_could_load() {
    let html = Page::new("").to_html();
    assert!(html.find("default-src 'none'").unwrap() < html.find("<link").unwrap());
    assert!(!html.contains("url(") && !html.contains("src="));
}

#[test]
fn charts_come_back_in_reading_order() {
    let bars = |title| Chart::from(Bars::new(title, vec![1.0]));
    let page = Page::new("")
        .section(Section::new("").charts(vec![bars("a"), bars("b")]).chart(bars("c")))
        .section(Section::new("").chart(bars("d")));
    assert_eq!(page.charts().map(Chart::title).collect::<String>(), "abcd");
}

#[test]
fn missing_values_are_dashes_with_no_sort_key() {
    assert_eq!(row(vec![Cell::number(f64::INFINITY, 1)]), "<td>–");
    assert_eq!(row(vec![Cell::sorted("Never", f64::NAN)]), r#"<td class="t" data-k="">Never"#);
    assert_eq!(row(vec![Cell::spark(vec![f64::NAN], 1.0)]), r#"<td class="t">–"#);
    assert_eq!(row(vec![Cell::badge("", Tone::Warning)]), r#"<td class="t">"#);
}

#[test]
fn a_row_takes_the_width_of_the_table() {
    assert_eq!(row(vec![]), r#"<td class="t">"#);
    assert_eq!(row(vec![Cell::number(1.0, 0), Cell::number(2.0, 0)]), "<td>1");
}

#[test]
fn a_bar_is_a_share_of_its_maximum() {
    for (value, max, share) in
        [(1.0, 4.0, 25), (9.0, 4.0, 100), (-1.0, 4.0, 0), (1.0, 0.0, 0), (f64::NAN, 1.0, 0)]
    {
        assert!(row(vec![Cell::bar(value, max, 0)]).contains(&format!("--v:{share}%")), "{value} of {max}");
    }
}

#[test]
fn a_sparkline_is_clipped_but_sorts_by_its_whole_sum() {
    let cell = row(vec![Cell::spark(vec![5.0, 0.0, f64::NAN, 100.0, 0.25], 10.0)]);
    assert!(cell.contains(r#"d="M1 0V9M4 0V18M5 0V1""#) && cell.contains(r#"data-k="105.25""#), "{cell}");
}

#[test]
fn seven_thousand_rows_with_sparklines_stay_small() {
    let table =
        (0..7000).fold(DataTable::new(vec![Heading::new("Column"); 4]).interactive(), |table, index| {
            let weeks = (0..14).map(|week| f64::from((index + week) % 20)).collect();
            let name = Cell::text(format!("Student {index:04}"));
            table.row(vec![
                name,
                Cell::bar(0.5, 1.0, 2),
                Cell::number(index.into(), 0),
                Cell::spark(weeks, 20.0),
            ])
        });
    let html = page_of(table);
    assert_eq!(html.matches("<tr>").count(), 7001);
    assert!(html.len() < 7000 * 300, "{}", html.len());
}

#[test]
fn a_script_comes_once_and_only_with_a_chart_that_needs_it() {
    let network = Network::new("", vec![Node::new("", 0)], vec![]);
    let page =
        |chart: Network| Page::new("").section(Section::new("").chart(chart.clone()).chart(chart)).to_html();
    assert_eq!(page(network.clone()).matches("<script>").count(), 1);
    let html = page(network.frame("Week 1", vec![], vec![]));
    assert_eq!(html.matches("<script>").count(), 2);
    assert!(
        html.contains(r#"data-frame="Whole course">"#)
            && html.contains(r#"data-frame="Week 1" display="none""#)
    );
}

#[test]
fn a_description_is_text_for_screen_readers() {
    let chart = Chart::from(Bars::new("", vec![1.0])).description("<x>");
    assert!(chart.to_svg().contains("<desc>&lt;x&gt;</desc>"));
}

#[test]
fn two_or_four_small_charts_stand_in_pairs() {
    let in_pairs = |count| {
        let section = Section::new("").charts(vec![Bars::new("", vec![1.0]).into(); count]);
        Page::new("").section(section).to_html().contains(r#"class="grid pairs""#)
    };
    assert_eq!([1, 2, 3, 4, 6].map(in_pairs), [false, true, false, true, false]);
}

#[test]
fn a_link_cannot_leave_the_folder_by_its_name() {
    let cell = row(vec![Cell::link("x", &["javascript:a/b\"", "index.html"])]);
    assert!(cell.contains(r#"href="./javascript%3Aa%2Fb%22/index.html""#), "{cell}");
}
