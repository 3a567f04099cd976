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
/// The types of a user's and a category's.
const USER_OR_CATEGORY: &str = "user|usuario|usuário|usuari|utilizador|utilisateur|nutzer/in|nutzer|nutzer:in|utente|\
    gebruiker|utilizator|пользователь|користувач|kullanıcı|χρήστης|ユーザ|用户|用戶|användare|użytkownik|käyttäjä|\
    kasutaja|category|categoría|categoria|catégorie|kursbereich|kategorie|categorie|категория|категорія|kategori|\
    κατηγορία|カテゴリ|类别|類別|kategoria|kategooria";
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

impl Item {
    /// The name without Moodle's type prefix: `Chapter 1` for `Quiz: Chapter 1`.
    pub fn title(&self) -> &str {
        type_and_title(&self.name).map_or(&self.name, |(_, title)| title)
    }

    /// Whether an item of this name is a course's own page, in any of Moodle's languages.
    pub fn names_course(name: &str) -> bool {
        type_and_title(name).is_some_and(|(kind, _)| is_listed(COURSE, kind))
    }

    /// Whether an item of this name is course material, rather than the course's own page, a user, the system or
    /// something deleted. Only material can belong to a chapter.
    pub fn names_material(name: &str) -> bool {
        match type_and_title(name) {
            Some((kind, _)) => !is_listed(COURSE, kind) && !is_listed(USER_OR_CATEGORY, kind),
            // Since Moodle 4.5, what has been deleted is like `Deleted quiz (id '12')`.
            None => !is_listed(NO_MATERIAL, name) && !name.to_ascii_lowercase().contains("(id "),
        }
    }
}
