use engagement_core::*;

use crate::*;

fn members<const N: usize>(names: [&str; N]) -> Vec<Member> {
    names.map(|name| Member { student: name.into(), grade: Some(50.0), ..Member::default() }).into()
}

fn with(roster: Result<Roster, Error>) -> Result<Course, Error> {
    let people = [("Student A", "1"), ("Student B", "2"), ("Student B", "3"), ("Student C", "4")];
    let log = builder(people.map(|(name, id)| click(name, 0, 1, "x").student_id(id))).build();
    Course::new(log, Some(roster?), weeks(3))
}

#[test]
fn an_enrolment_list_is_the_class_and_a_gradebook_adds_to_it() {
    let listed = || members(["ｓtudent  a", "Student B (3)", "4", "Student D"]);
    assert_eq!(
        names(&with(Roster::enrolment_list(listed())).unwrap().view()),
        ["Student A", "Student B (3)", "Student C", "Student D"]
    );
    let course = with(Roster::gradebook(listed())).unwrap();
    let grades: Vec<_> = course.view().students().iter().map(|student| student.grade).collect();
    assert_eq!(grades, [Some(50.0), None, Some(50.0), Some(50.0), Some(50.0)]);
}

#[test]
fn a_name_that_fits_two_people_gives_neither_a_grade() {
    let course = with(Roster::enrolment_list(members(["Student A", "Student B"]))).unwrap();
    let view = course.view();
    assert_eq!(names(&view), ["Student A", "Student B (2)", "Student B (3)"]);
    assert_eq!(
        (view.students()[1].grade, view.students()[2].grade, view.ambiguous()),
        (None, None, &["Student B".to_owned()][..])
    );
}

#[test]
fn rosters_that_cannot_be_joined_are_refused() {
    assert!(matches!(
        with(Roster::gradebook(members(["x", "y", "Student A"]))),
        Err(Error::RosterMismatch { matched: 1, .. })
    ));
    let mut twice = members(["Student A", "Student A"]);
    assert_eq!(Roster::gradebook(twice.clone()).unwrap().members().len(), 1);
    twice[1].grade = Some(70.0);
    assert!(matches!(Roster::gradebook(twice), Err(Error::RepeatedMember { rows: (0, 1), .. })));
}

#[test]
fn an_earlier_view_hides_outcomes_leaving_and_later_arrivals() {
    let mut listed = members(["Student A", "Student C", "Student D"]);
    (listed[0].left, listed[0].at_risk, listed[2].joined) =
        (Some(at(7, 0).date()), Some(true), Some(at(7, 0).date()));
    let course = with(Roster::enrolment_list(listed)).unwrap();
    let (first, second) = (course.at_week(1), course.at_week(2));
    let student = &first.students()[0];
    assert_eq!((student.grade, student.at_risk, student.left, student.is_enrolled), (None, None, None, true));
    assert_eq!(
        (first.students().len(), second.students().len(), second.students()[0].is_enrolled),
        (2, 3, false)
    );
}
