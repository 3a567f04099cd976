//! Several exports of one course.

use engagement_io::read_logs;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::forms::{Click, clicks, delimited, table};
use crate::*;

fn read_all(texts: &[String]) -> Result<(Log, LogSummary), Error> {
    let names: Vec<String> = (0..texts.len()).map(|number| format!("{number}.csv")).collect();
    let files =
        folder(&names.iter().zip(texts).map(|(name, text)| (&**name, text.as_bytes())).collect::<Vec<_>>());
    let paths: Vec<_> = names.iter().map(|name| files.path().join(name)).collect();
    read_logs(&paths, &LogOptions::default(), Progress::NONE)
}

fn export(clicks: &[Click]) -> String {
    delimited(&table(clicks, 1), b',', b'\n')
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::with_cases(100) })]

    /// Each export begins at midnight, and may end in the middle of a minute.
    #[test]
    fn overlapping_exports_equal_a_full_one(
        clicks in clicks(),
        ends in (20..40_usize, 45..60_usize),
        overlaps in (0..15_usize, 0..40_usize),
        order in Just(vec![0, 1, 2]).prop_shuffle(),
    ) {
        let morning = |click: usize| clicks.partition_point(|other| other.0 / 1440 < clicks[click].0 / 1440);
        let parts = [0..ends.0, morning(ends.0 - overlaps.0)..ends.1, morning(ends.1 - overlaps.1)..clicks.len()];
        let (log, summary) = read_all(&order.iter().map(|&part| export(&clicks[parts[part].clone()])).collect::<Vec<_>>()).unwrap();
        let (whole, expected) = read(export(&clicks)).unwrap();
        prop_assert_eq!(events(&log), events(&whole));
        prop_assert_eq!(summary.repeated_rows as usize, parts.iter().map(|part| part.len()).sum::<usize>() - clicks.len());
        prop_assert_eq!((summary.events, summary.users, summary.skipped), (expected.events, expected.users, expected.skipped));
        prop_assert!(log.people().map(|(person, _)| person).eq(whole.people().map(|(person, _)| person)));
    }
}

#[test]
fn what_was_renamed_between_downloads_counts_once() {
    let clicks = [(0, 1, 1, 1), (1, 1, 1, 1), (1, 1, 0, 1), (2, 1, 1, 1), (3, 1, 1, 1)];
    let old = export(&clicks[..3]).replace("Week", "Draft").replace("Person", "Alias").replace("Demo", "New");
    let (log, _) = read_all(&[old, export(&clicks[1..])]).unwrap();
    let material =
        events(&log).into_iter().filter(|event| event.starts_with("Person 1") && event.contains("Week 1"));
    assert_eq!((log.len(), material.count()), (5, 4));
}

#[test]
fn exports_of_different_activities_add_up() {
    let of_module = |module| export(&(0..50).map(|minute| (minute, 1, 1, module)).collect::<Vec<_>>());
    assert_eq!(read_all(&[of_module(1), of_module(2)]).unwrap().0.len(), 100);
}

#[test]
fn a_short_export_takes_the_order_of_its_dates_from_a_long_one() {
    let texts = ["student,time\ns,3/4/2024", "student,time\ns,2/28/2024"].map(String::from);
    assert_eq!(span(&read_all(&texts).unwrap().1), ["2024-02-28T00:00:00", "2024-03-04T00:00:00"]);
}

#[test]
fn exports_that_cannot_be_matched_are_refused() {
    let clicks = |shift: i64| (0..50).map(|day| (1440 * day + shift, 1, 0, 1)).collect::<Vec<_>>();
    assert_refused(read_all(&[export(&clicks(0)), export(&clicks(60))]), None, "one time zone");
    assert_refused(
        read_all(&[export(&clicks(0)), delimited(&table(&clicks(0), 3), b',', b'\n')]),
        None,
        "language",
    );
    assert_refused(read_all(&[]), None, "no file");
}

/// Found by fuzzing: the second copy's row without an id took the module's other name, and so counted again.
#[test]
fn a_module_with_two_names_in_one_export_is_not_renamed() {
    let rows = [("A", "course module id '1'."), ("B", "course module id '1'."), ("B", "no id")];
    let rows = rows
        .map(|(name, text)| format!("2024-01-01,S,-,File: {name},File,Course module viewed,{text},web,\n"));
    let text = MOODLE.to_owned() + &rows.concat();
    assert_eq!(events(&read_all(&[text.clone(), text.clone()]).unwrap().0), events(&read(text).unwrap().0));
}
