//! Workbooks, JSON and gzip, and their limits.

use std::io::{Cursor, Write};

use crate::*;

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn zip(files: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `row` and `cell` have a `@` for what is in them.
fn markup(rows: &[Vec<String>], row: &str, cell: &str) -> String {
    let cells = |cells: &Vec<String>| {
        cells.iter().map(|text| cell.replace('@', &html_escape::encode_text(text))).collect::<String>()
    };
    rows.iter().map(|found| row.replace('@', &cells(found))).collect()
}

fn xlsx_of(sheets: &[String]) -> Vec<u8> {
    let each =
        |tag: &str| (0..sheets.len()).map(|number| tag.replace('@', &number.to_string())).collect::<String>();
    let mut files = vec![
        ("xl/workbook.xml".into(), format!("<workbook>{}</workbook>", each("<sheet r:id='@'/>"))),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<all>{}</all>", each("<Relationship Id='@' Type='/worksheet' Target='@.xml'/>")),
        ),
    ];
    files.extend(
        sheets
            .iter()
            .enumerate()
            .map(|(number, rows)| (format!("xl/{number}.xml"), format!("<sheetData>{rows}</sheetData>"))),
    );
    zip(&files)
}

pub(crate) fn xlsx(sheets: &[&[Vec<String>]]) -> Vec<u8> {
    xlsx_of(
        &sheets
            .iter()
            .map(|rows| markup(rows, "<row>@</row>", "<c t='inlineStr'><is><t>@</t></is></c>"))
            .collect::<Vec<_>>(),
    )
}

fn ods_of(tables: &str) -> Vec<u8> {
    zip(&[("content.xml".into(), format!("<office:spreadsheet>{tables}</office:spreadsheet>"))])
}

pub(crate) fn ods(sheets: &[&[Vec<String>]]) -> Vec<u8> {
    let (row, cell) =
        ("<table:table-row>@</table:table-row>", "<table:table-cell><text:p>@</text:p></table:table-cell>");
    ods_of(
        &sheets
            .iter()
            .map(|rows| format!("<table:table>{}</table:table>", markup(rows, row, cell)))
            .collect::<String>(),
    )
}

/// `workbooks.py` made them with other programs: a sheet of notes, then a title, date cells and numeric ids.
#[test]
fn workbooks_that_other_programs_wrote_are_read() {
    for name in ["workbook.xlsx", "workbook.ods"] {
        let (log, _) = read_log(fixture(name), &LogOptions::default(), Progress::NONE).unwrap();
        let expected =
            ["123456789 | 2024-03-04T09:05:07 | Q & A <1> |  | ", "7 | 2024-12-01T00:00:00 | Leçon  2 |  | "];
        assert_eq!(events(&log), expected, "{name}");
    }
}

#[test]
fn broken_json_is_refused_with_its_line() {
    let record = r#"{"student": "s", "time": "2024-01-01"}"#;
    assert_refused(read(format!("[{record},\n{record}")), None, "line 2 stops short");
    assert_refused(read(format!("{record}\n{}", &record[..20])), None, "line 2 stops short");
    assert_refused(read(format!("{record}\n\n{{\n\"time\": soon}}")), None, "line 4 cannot be read as JSON");
    assert_refused(read(format!("{record}\nsoon")), None, "line 2 is not a record");
    assert_refused(read(r#"[[{"": "web", "ip-": "192.0.2.1"}]]"#), None, "without Latin letters");
    assert_refused(read("[[]]"), None, "is empty");
    assert_eq!(read(format!("[{record},{record},{{\"time\": 3}}]")).unwrap().1.unreadable[0].line, 3);
}

#[test]
fn json_may_be_longer_than_what_is_held_at_once() {
    let record = |number| {
        format!(
            r#"{{"student": "s{}", "time": {}, "item": "{:200}"}}"#,
            number % 7,
            1_700_000_000 + number,
            ""
        )
    };
    let (log, summary) = read((0..40_000).map(record).collect::<Vec<_>>().join("\n")).unwrap();
    assert_eq!((log.len(), summary.users, summary.unreadable_rows), (40_000, 7, 0));
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let long = "x".repeat(2 << 20);
    assert_refused(read("[".repeat(1000)), None, "nests over 64");
    assert_refused(read("{\"a\":".repeat(1000)), None, "recursion limit");
    assert_refused(read(format!("{{\"a\": \"{long}\"}}")), None, "over 1 MB");
    let rows = "s,2024-01-01,x\n".repeat(30);
    assert_refused(
        read(format!("student,time,item\n{rows}s,2024-01-01,{}\n", &long[..1 << 20])),
        Some(32),
        "1 MB",
    );
    assert_refused(read(",".repeat(20_000)), None, "10000 columns");
    assert_refused(read(xlsx(&[&[vec![long]]])), None, "1 MB");
    assert_refused(read(xlsx_of(&["<a>".repeat(1000)])), None, "nests over 64");
    assert_refused(
        read(xlsx_of(&["<row r='4000000000'><c><v>1</v></c></row>".into()])),
        None,
        "rows, which is the limit",
    );
    let repeated = "<table><table-row number-rows-repeated='9999999'><table-cell number-columns-repeated='999' value='1'/></table-row></table>";
    assert_refused(read(ods_of(repeated)), None, "unpacks to over");
    let bomb = [gzip(b"student,time\n"), gzip(format!("{:1023}\n", "").repeat(1024).as_bytes()).repeat(200)]
        .concat();
    assert_refused(read(bomb), None, "unpacks to over");

    let (_, summary) = read("student,time\ns,2024-01-01\ns,2024-01-02\ns,9999-01-01").unwrap();
    assert_eq!((span(&summary)[1].as_str(), summary.unreadable[0].line), ("2024-01-02T00:00:00", 4));
}

fn cells(lines: &[String]) -> Vec<Vec<String>> {
    lines.iter().map(|line| line.split(';').map(Into::into).collect()).collect()
}

#[test]
fn a_sheet_that_is_a_filtered_copy_does_not_count_twice() {
    let rows = (10..30).map(|day| format!("s;2024-01-{day}"));
    let all = cells(&std::iter::once("student;time".into()).chain(rows).collect::<Vec<_>>());
    assert_refused(read(xlsx(&[&all, &all[..8]])), None, "sheet 2 are on another");
    assert_refused(read(ods(&[&all[..8], &all])), None, "sheet 1 are on another");
    assert_eq!(read(xlsx(&[&all, &all[20..]])).unwrap().0.len(), 21);
}

/// This is what comes of opening Moodle's CSV where the separator is the semicolon. The time loses its quotes.
#[test]
fn lines_that_a_spreadsheet_put_in_one_cell_are_read() {
    let lines = [
        "Time,\"User full name\",\"Event context\"",
        "21/03/25, 09:05,S,\"File: Q &amp; A\"",
        "",
        "soon,S,x",
        "21/03/25, 09:04,S,y",
    ];
    let rows = cells(&lines.map(Into::into));
    let text =
        lines.map(|line| format!("\"{}\";", line.replace('"', "\"\"").replace(';', "\";\""))).join("\r\n");
    for bytes in [xlsx(&[&rows]), text.into()] {
        let (log, summary) = read(bytes).unwrap();
        assert_eq!(
            events(&log),
            ["S | 2025-03-21T09:04:00 | y |  | ", "S | 2025-03-21T09:05:00 | File: Q & A |  | "]
        );
        assert_eq!((summary.unreadable_rows, summary.unreadable[0].line), (1, 4));
    }
}

#[test]
fn records_may_be_in_an_envelope() {
    let record = r#"{"student": "s", "time": "2024-01-01", "data": [1]}"#;
    let envelope = format!(r#"{{"sensor": {{"id": 1}}, "total": 2, "data": [{record}, {record}]}}"#);
    for text in [envelope, format!("{record}\n{record}")] {
        assert_eq!(read(text).unwrap().0.len(), 2);
    }
}

#[test]
fn a_header_may_be_longer_than_a_chunk() {
    let others: String = (0..9_000).map(|column| format!("{column:040},")).collect();
    assert_eq!(read(format!("{others}student,time\n{}s,2024-01-01", ",".repeat(9_000))).unwrap().0.len(), 1);
}
