use engagement_core::date;
use engagement_io::{DateOrder, ErrorKind};

use crate::*;

/// Reads a table in which each date is a different student's, and returns them as they were understood.
fn dates(written: &[&str], options: &LogOptions) -> Result<Vec<String>, Error> {
    let rows: String = written.iter().enumerate().map(|(i, date)| format!("s{i:02},\"{date}\"\n")).collect();
    let (log, _) = read_with(format!("student,time\n{rows}"), options)?;
    Ok(log.people().filter_map(|(_, events)| Some(events.first()?.date().to_string())).collect())
}

fn inferred(written: &[&str]) -> Result<Vec<String>, Error> {
    dates(written, &LogOptions::default())
}

#[test]
fn clear_spellings_need_no_help() {
    let written = [
        "2021/3/4",
        "20210304",
        "4 March 2021, 1:05 PM",
        "Mar 4th, 2021",
        "04-Mar-21",
        "Thursday, 4 March 2021",
        "2021 March 4 1:25",
    ];
    assert_eq!(inferred(&written).unwrap(), ["2021-03-04"; 7]);
}

#[test]
fn the_whole_file_settles_the_order() {
    assert_eq!(inferred(&["3/4/21", "13/4/21"]).unwrap()[0], "2021-04-03");
    assert_eq!(inferred(&["3/4/21", "3/14/21"]).unwrap()[0], "2021-03-04");
    assert_eq!(inferred(&["3.4.2021"]).unwrap()[0], "2021-04-03");
    assert_eq!(inferred(&["3/11/2021", "3/12/2021", "4/1/2021"]).unwrap()[0], "2021-03-11");
    let (_, summary) =
        read_log(fixture("us_month_first.csv"), &LogOptions::default(), Progress::NONE).unwrap();
    assert_eq!(span(&summary), ["2021-03-03T16:00:00", "2021-03-09T10:02:00"]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let read = |date_order| {
        read_log(
            fixture("ambiguous_order.csv"),
            &LogOptions { date_order, ..LogOptions::default() },
            Progress::NONE,
        )
    };
    assert_eq!(read(None).unwrap_err().kind(), ErrorKind::AmbiguousDates);
    assert_refused(read(None), Some(2), "--date-order");
    assert_eq!(span(&read(Some(DateOrder::DayFirst)).unwrap().1)[1], "2021-11-12T16:15:00");
    assert_eq!(span(&read(Some(DateOrder::MonthFirst)).unwrap().1)[1], "2021-12-11T16:15:00");
    assert_refused(inferred(&["13/4/2021", "4/14/2021"]), Some(3), "on line 2 has the day first");
    assert_refused(inferred(&["24/05/13", "24/05/21"]), Some(2), "year-first");
}

#[test]
fn dates_without_a_year_take_it_from_the_start() {
    let from = |start| LogOptions { start, ..LogOptions::default() };
    let read = |start| read_log(fixture("no_year.csv"), &from(start), Progress::NONE);
    assert_eq!(read(None).unwrap_err().kind(), ErrorKind::YearMissing);
    assert_eq!(
        span(&read(Some(date(2018, 1, 22))).unwrap().1),
        ["2018-04-15T09:42:00", "2018-05-11T09:44:00"]
    );

    let found = dates(&["20 Sep", "31 Dec", "29 Feb", "1 May"], &from(Some(date(2023, 9, 25)))).unwrap();
    assert_eq!(found, ["2023-09-20", "2023-12-31", "2024-02-29", "2024-05-01"]);
    assert_eq!(
        dates(&["30 Dec", "9 Jan"], &from(Some(date(2024, 1, 8)))).unwrap(),
        ["2023-12-30", "2024-01-09"]
    );
}

#[test]
fn two_years_without_years_are_not_laid_over_each_other() {
    let term = |month: &'static str| (1..=20).rev().map(move |day| format!("s{},{day} {month}\n", day % 3));
    let rows: String = ["Nov", "Oct", "Nov", "Oct"].into_iter().flat_map(term).collect();
    let options = LogOptions { start: Some(date(2023, 9, 25)), ..LogOptions::default() };
    assert_refused(read_with(format!("student,time\n{rows}"), &options), Some(42), "twelve months");
}
