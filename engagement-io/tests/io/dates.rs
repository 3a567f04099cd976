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
fn months_and_weekdays_are_known_in_every_language() {
    let written = [
        "Tuesday, 3 December 2024, 5:09 PM",
        "martes, 3 de diciembre de 2024, 17:09",
        "terça-feira, 3 de dezembro de 2024 às 17:09",
        "mardi 3 décembre 2024, 17:09",
        "mar. 3 déc. 24, 17:09",
        "3 dÃ©c. 24, 17:09",
        "Dienstag, 3. Dezember 2024, 17:09",
        "martedì, 3 dicembre 2024, 17:09",
        "marți, 3 decembrie 2024, 17:09",
        "вторник, 3 декабря 2024 г., 17:09",
        "вівторок 3 грудня 2024 17:09",
        "3 Aralık 2024, Salı, 17:09",
        "Τρίτη, 3 Δεκεμβρίου 2024, 5:09 μμ",
        "dimarts, 3 de desembre 2024, 17:09",
        "wtorek, 3 grudnia 2024, 17:09",
        "tiistaina 3. joulukuuta 2024, 17.09",
        "2024年 12月 3日(火曜日) 17:09",
        "24年 12月 3日 17:09",
        "2024年12月3日 星期二 17:09",
    ];
    for cell in written {
        let (_, summary) = read(format!("student,time\ns,\"{cell}\"")).unwrap();
        assert_eq!(span(&summary)[0], "2024-12-03T17:09:00", "{cell}");
    }
    let (_, summary) = read(b"student;time\ns;3 ao\xfbt 23\ns;3 f\xe9vr. 23").unwrap();
    assert_eq!(span(&summary), ["2023-02-03T00:00:00", "2023-08-03T00:00:00"]);
    assert_refused(inferred(&["3 jui 2024"]), Some(2), "is not a date");
}

#[test]
fn dates_that_a_spreadsheet_swapped_are_swapped_back_or_refused() {
    let found = inferred(&["2021-02-04", "25/03/21", "2021-11-03", "2021-09-03"]).unwrap();
    assert_eq!(found, ["2021-04-02", "2021-03-25", "2021-03-11", "2021-03-09"]);
    assert_eq!(inferred(&["2021-04-02", "25/03/21", "2021-03-11"]).unwrap()[0], "2021-04-02");
    let unsorted = ["25/03/21", "2021-11-03", "2021-02-04", "26/03/21"];
    assert_refused(inferred(&unsorted), Some(3), "swapped by a spreadsheet");
}

#[test]
fn local_days_are_right_across_daylight_saving() {
    let options =
        LogOptions { time_zone: engagement_io::TimeZone::get("Europe/Berlin").ok(), ..LogOptions::default() };
    let written = ["2024-03-30T22:30:00Z", "2024-03-31T22:30:00Z", "1729981800", "1730068200"];
    assert_eq!(dates(&written, &options).unwrap(), ["2024-03-30", "2024-04-01", "2024-10-27", "2024-10-27"]);
}

#[test]
fn the_whole_file_settles_the_order() {
    assert_eq!(inferred(&["3/4/21", "13/4/21"]).unwrap()[0], "2021-04-03");
    assert_eq!(inferred(&["3/4/21", "3/14/21"]).unwrap()[0], "2021-03-04");
    assert_eq!(inferred(&["3.4.2021"]).unwrap()[0], "2021-04-03");
    assert_eq!(inferred(&["3/11/2021", "3/12/2021", "4/1/2021"]).unwrap()[0], "2021-03-11");
    let (_, summary) =
        read_log(fixture("exports/12_log_en_us_month_first.csv"), &LogOptions::default(), Progress::NONE)
            .unwrap();
    assert_eq!(span(&summary), ["2021-03-03T16:00:00", "2021-03-09T10:02:00"]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let read = |date_order| {
        read_log(
            fixture("exports/13_log_en_ambiguous_order.csv"),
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
    let read = |start| read_log(fixture("exports/06_log_en_no_year.csv"), &from(start), Progress::NONE);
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

#[test]
fn dates_that_pandas_swapped_are_swapped_back() {
    let days = |written: fn(u8) -> String| (5..20).map(written).collect::<Vec<_>>();
    let right = days(|day| format!("2021-03-{day:02}"));
    let swapped = days(|day| if day <= 12 { format!("2021-{day:02}-03") } else { format!("2021-03-{day}") });
    let read = |days: &[String]| inferred(&days.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert_eq!([read(&swapped), read(&right)], [right.clone(), right]);
    // So few dates prove nothing.
    assert_eq!(read(&swapped[6..10]), swapped[6..10]);
}

#[test]
fn a_year_that_comes_first_is_never_taken_for_a_day() {
    assert_eq!(inferred(&["24/05/21", "24/05/13", "24/05/9"]).unwrap()[0], "2024-05-21");
    assert_eq!(inferred(&["24/05/8", "24/05/9"]).unwrap()[0], "2024-05-08");
    let report = |dates: [&str; 2]| read(format!("Time,User full name\n{},S\n{},S", dates[0], dates[1]));
    assert_refused(report(["24/05/21", "24/05/13"]), Some(2), "year-first");
    assert_eq!(span(&report(["21/03/24", "21/02/24"]).unwrap().1)[0], "2024-02-21T00:00:00");
}

#[test]
fn dates_are_read_in_encodings_that_a_few_bytes_do_not_show() {
    use encoding_rs::{MACINTOSH, SHIFT_JIS, UTF_8};
    for (encoding, date) in
        [(SHIFT_JIS, "23年 02月 6日"), (MACINTOSH, "6 févr. 23"), (UTF_8, "2023년 2월 6일")]
    {
        let (_, summary) = read(encoding.encode(&format!("student,time\ns,{date} 03:02")).0).unwrap();
        assert_eq!(span(&summary)[0], "2023-02-06T03:02:00", "{date}");
    }
}
