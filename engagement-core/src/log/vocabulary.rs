//! What Moodle's event names and contexts mean.

use super::{Fact, Item};

/// Events that only staff can cause. Students post, submit, assess peers and trigger "User graded", so a
/// looser rule such as "creates, edits or grades" would remove most of a class.
const TEACHER_ONLY: [&str; 18] = [
    "Course created",
    "Course updated",
    "Course restored",
    "Course backup created",
    "Course module created",
    "Course module updated",
    "Course module deleted",
    "Course section created",
    "Course section updated",
    "Course section deleted",
    "Grading table viewed",
    "Grading form viewed",
    "The submission has been graded",
    "Submission graded",
    "Grader report viewed",
    "Log report viewed",
    "Live log report viewed",
    "Quiz report viewed",
];

/// The type of a course's own context in Moodle's languages.
const COURSE: &str = "course|curso|disciplina|unidade curricular|cours|kurs|corso|cursus|curs|курс|ders|μάθημα|コース|\
    课程|課程|kurssi|kursus";
/// The type of a user's.
const USER: &str = "user|usuario|usuário|usuari|utilizador|utilisateur|nutzer/in|nutzer|nutzer:in|utente|\
    gebruiker|utilizator|пользователь|користувач|kullanıcı|χρήστης|ユーザ|用户|用戶|användare|użytkownik|käyttäjä|\
    kasutaja";
/// The type of a category's.
const CATEGORY: &str = "category|categoría|categoria|catégorie|kursbereich|kategorie|categorie|категория|\
    категорія|kategori|κατηγορία|カテゴリ|类别|類別|kategoria|kategooria";
/// The type of a quiz.
const QUIZ: &str = "quiz|test|teste|cuestionario|examen|questionário|qüestionari|toets|тест|sınav|κουίζ|小テスト|测验|\
    測驗|tentti";
/// The types of an assignment, a workshop and a lesson.
const TASK: &str = "assignment|tarea|tarefa|trabalho|tasca|devoir|aufgabe|compito|opdracht|temă|задание|завдання|ödev|\
    εργασία|課題|作业|作業|inlämningsuppgift|zadanie|tehtävä|ülesanne|workshop|taller|atelier|\
    gegenseitige beurteilung|laboratório de avaliação|lesson|lección|lição|leçon|lektion|lezione";
/// The whole names of the system, the front page, and whatever has been deleted.
const NO_MATERIAL: &str = "|system|front page|site home|other|sistema|système|kernsystem|systeem|sistem|система|\
    σύστημα|システム|系统|系統|järjestelmä|süsteem|página principal|page d'accueil|startseite|otro|outro|autre|\
    sonstige|altro|andere|altele|другие|інші|diğer|άλλο|その他|其它|其他|altre|annat|inne|toinen|muu";

fn is_listed(list: &str, name: &str) -> bool {
    let name = name.trim().to_lowercase();
    list.split('|').any(|listed| listed == name)
}

/// The type and the title in `Quiz: Chapter 1`. Some languages have other spaces around the colon, or a wider colon.
fn type_and_title(name: &str) -> Option<(&str, &str)> {
    let (kind, title) = [": ", ":\u{a0}", "："]
        .into_iter()
        .filter_map(|colon| name.split_once(colon))
        .min_by_key(|(kind, _)| kind.len())?;
    // `Chapter 1: notes` has no type.
    (!kind.ends_with(|c: char| c.is_ascii_digit())).then_some((kind, title.trim_start()))
}

fn is_one_of(action: &str, names: &[&str]) -> bool {
    let action = action.trim().trim_end_matches('.');
    let action = action
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
        .map_or(action, |(_, english)| english);
    names.iter().any(|name| name.eq_ignore_ascii_case(action))
}

impl Fact {
    /// What one of Moodle's English event names tells us, if anything. The name may stand in brackets after a
    /// translation, as in `Curso creado (Course created)`.
    ///
    /// [`Taught`](Self::Taught) is about the person who acted, and the others about the person affected.
    pub fn of_action(action: &str) -> Option<Self> {
        let known: [(&[&str], Self); 3] = [
            (&TEACHER_ONLY, Self::Taught),
            (&["User enrolled in course"], Self::Joined),
            (&["User unenrolled from course"], Self::Left),
        ];
        known.into_iter().find_map(|(names, fact)| is_one_of(action, names).then_some(fact))
    }
}

/// Whether the event is a look at something.
pub(crate) fn is_view(action: &str) -> bool {
    action.to_ascii_lowercase().contains("viewed")
}

/// Whether it is one of the two events that nearly everyone has in a Moodle log whose events we know.
pub(crate) fn is_everyday(action: &str) -> bool {
    is_one_of(action, &["Course viewed", "Course module viewed"])
}

/// Whether this type of item is a quiz.
pub(crate) fn is_quiz(kind: &str) -> bool {
    is_listed(QUIZ, kind)
}

/// Whether it is another type in which one page may be worked on for long.
pub(crate) fn is_task(kind: &str) -> bool {
    is_listed(TASK, kind)
}

impl Item {
    /// Moodle's type prefix, if the name has one: `Quiz` for `Quiz: Chapter 1`.
    pub fn kind(&self) -> Option<&str> {
        type_and_title(&self.name).map(|(kind, _)| kind.trim())
    }

    /// The name without Moodle's type prefix: `Chapter 1` for `Quiz: Chapter 1`.
    pub fn title(&self) -> &str {
        type_and_title(&self.name).map_or(&self.name, |(_, title)| title)
    }

    /// Whether an item of this name is a course's own page, in any of Moodle's languages.
    pub fn names_course(name: &str) -> bool {
        type_and_title(name).is_some_and(|(kind, _)| is_listed(COURSE, kind))
    }

    /// Whose own page it is, if it is such as `User: Student 0001` in any of Moodle's languages.
    pub fn user(&self) -> Option<&str> {
        type_and_title(&self.name).filter(|(kind, _)| is_listed(USER, kind)).map(|(_, name)| name)
    }

    /// Whether an item of this name is course material, rather than the course's own page, a user, the system or
    /// something deleted. Only material can belong to a chapter.
    pub fn names_material(name: &str) -> bool {
        match type_and_title(name) {
            Some((kind, _)) => ![COURSE, USER, CATEGORY].iter().any(|list| is_listed(list, kind)),
            // Since Moodle 4.5, what has been deleted is like `Deleted quiz (id '12')`.
            None => !is_listed(NO_MATERIAL, name) && !name.to_ascii_lowercase().contains("(id "),
        }
    }
}
