//! The headings of Moodle's gradebook and participants exports, and of other lists of students.

use std::sync::LazyLock;

use crate::privacy::bare;
use crate::read::Header;

/// What a heading of [`LANGUAGES`] stands over.
#[derive(Clone, Copy)]
pub(super) enum Word {
    FirstName,
    LastName,
    IdNumber,
    Email,
    Username,
    CourseTotal,
    Real,
    Percentage,
    Letter,
    Feedback,
}

/// A row for each language, in the order of [`Word`], with `/` between variants. Only the English and German rows
/// are from real exports. Where another is wrong, the columns of a gradebook are still found by their places.
const LANGUAGES: [&str; 20] = [
    "First name/Given name/Forename|Last name/Surname/Family name|ID number|Email address/Email|Username|Course total|Real|Percentage|Letter|Feedback",
    "Vorname|Nachname|ID-Nummer/Matrikelnummer|E-Mail-Adresse|Anmeldename|Kurs gesamt|Punkte|Prozentsatz/Prozent|Note/Notenstufe|Feedback",
    "Nombre|Apellido(s)/Apellido|Número de ID|Dirección de correo/Dirección Email/Correo electrónico|Nombre de usuario|Total del curso|Real|Porcentaje|Letra|Retroalimentación",
    "Nome/Nome próprio|Sobrenome/Apelido|Número de identificação|Endereço de e-mail|Identificação de usuário/Nome de utilizador|Total do curso/Total da disciplina|Real|Porcentagem/Percentagem|Letra|Feedback/Comentário",
    "Prénom|Nom de famille/Nom|Numéro d’identification|Adresse de courriel|Nom d’utilisateur|Total du cours|Brut/Brute|Pourcentage|Lettre|Feedback",
    "Nome|Cognome|Codice identificativo|Indirizzo email|Username|Totale corso|Punteggio/Numerica|Percentuale|Lettera/Graduatoria letterale|Feedback",
    "Voornaam|Achternaam|ID-nummer|E-mailadres|Gebruikersnaam|Cursustotaal|Echt|Percentage|Letter|Feedback",
    "Prenume|Nume/Nume de familie|Număr ID/Număr de identificare|Adresă email|Nume de utilizator|Total curs|Real|Procentaj/Procent|Literă|Feedback",
    "Имя|Фамилия|Индивидуальный номер|Адрес электронной почты|Логин|Итоговая оценка за курс|Значение|Проценты|Буква|Отзыв",
    "Ім’я|Прізвище|Ідентифікаційний номер/Індивідуальний номер|Електронна пошта|Ім’я входу|Загальне за курс|Бали|Відсотки|Буква|Коментар",
    "Ad/Adı|Soyad/Soyadı|ID numarası/Kimlik numarası|E-posta adresi|Kullanıcı adı|Kurs toplamı/Ders toplamı|Gerçek|Yüzde|Harf|Geri bildirim",
    "Όνομα/Μικρό όνομα|Επώνυμο/Επίθετο|Αριθμός μητρώου/Κωδικός αναγνώρισης|Διεύθυνση ηλε.ταχυδρομείου|Όνομα χρήστη|Σύνολο μαθήματος|Πραγματικός|Ποσοστό|Γράμμα|Ανατροφοδότηση",
    "名|姓|IDナンバー|メールアドレス|ユーザ名|コース合計|実データ|パーセンテージ|文字|フィードバック",
    "名/名字|姓/姓氏|学号|电子邮件地址/Email地址|用户名|课程总分|分数/实数|百分比|分数段|反馈",
    "名字|姓氏|學號/編號|電子郵件信箱/電子郵件|帳號|課程總分|實得分數|百分比|文字等第|回饋",
    "Nom|Cognoms|Número ID|Adreça electrònica|Nom d’usuari|Total del curs|Real|Percentatge|Lletra|Retroacció",
    "Förnamn|Efternamn|ID-nummer|E-postadress|Användarnamn|Kurs totalt/Totalt för kurs|Verklig|Procent|Bokstav|Återkoppling",
    "Imię|Nazwisko|Numer ID|E-mail/Adres e-mail|Nazwa użytkownika|Ocena kursu/Razem kurs|Punkty/Rzeczywista|Procentowo/Procentowa|Nazwa stopnia/Litera|Informacja zwrotna",
    "Etunimi|Sukunimi|Tunnistenumero|Sähköpostiosoite|Käyttäjätunnus|Kurssiyhteenveto/Kurssin yhteispisteet|Pisteet|Prosentti|Kirjain|Palaute",
    "Eesnimi|Perekonnanimi/Perenimi|ID-number|Meiliaadress/E-posti aadress|Kasutajanimi|Kursuse kogutulemus|Tegelik|Protsent|Täht|Tagasiside",
];

/// Headings of a column that holds the whole name, and of one that holds the log's user ids.
pub(super) const NAMES: [&str; 8] = [
    "user full name",
    "full name",
    "student name",
    "name",
    "nombre completo",
    "nome completo",
    "nom complet",
    "vollständiger name",
];
pub(super) const IDS: [&str; 3] = ["student id", "user id", "id_student"];

impl Word {
    /// Whether the text is this word, whatever its case, accents and punctuation.
    pub(super) fn is(self, text: &str) -> bool {
        static BARE: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
            let column = |word| LANGUAGES.iter().filter_map(move |row| row.split('|').nth(word));
            (0..=Word::Feedback as usize)
                .map(|word| column(word).flat_map(|cell| cell.split('/')).map(bare).collect())
                .collect()
        });
        BARE[self as usize].contains(&bare(text))
    }

    pub(super) fn find(self, header: &Header) -> Option<usize> {
        header.names.iter().position(|name| self.is(name))
    }
}

/// The columns of first and last names. `Nom` is the first in Catalan, and the last in French.
pub(super) fn halves(header: &Header) -> Option<(usize, usize)> {
    let all = |word: Word| (0..header.names.len()).filter(move |&column| word.is(&header.names[column]));
    all(Word::FirstName).find_map(|first| {
        let last = all(Word::LastName).find(|&last| last != first).or_else(|| header.find(&["name"]))?;
        Some((first, last))
    })
}

/// `Course total` and `Real`, of `Course total (Real)`.
pub(super) fn item_and_display(heading: &str) -> Option<(&str, &str)> {
    let (item, display) = heading.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
    Some((item.trim_end(), display))
}

/// What a column tells of a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// Their name, or a part of it.
    Name,
    /// A number, a user name or an address that is theirs alone.
    Id,
    /// The name of their tutor, which also makes groups.
    Staff,
    /// Something that few others share.
    Unknown,
}

impl Content {
    /// Stands between the cells of namesakes whose rows have become one.
    pub(crate) const JOINT: &str = "; ";

    /// What a heading says that its column tells, if anything.
    pub(crate) fn of(heading: &str) -> Option<Self> {
        let is_whole_name = NAMES.iter().any(|name| bare(name) == bare(heading));
        let bare = bare(heading);
        let is_in = |list: &str| list.split(' ').any(|word| word == bare);
        let has = |list: &str| list.split(' ').any(|word| bare.contains(word));
        // `emails sent` and `phone use` are measurements.
        let ends_in = |list: &str| list.split(' ').any(|word| bare.ends_with(word));
        let ends_in_id =
            heading.rsplit([' ', '_']).next().is_some_and(|word| word.eq_ignore_ascii_case("id"));
        let is_id = [Word::IdNumber, Word::Email, Word::Username].iter().any(|word| word.is(heading))
            || is_in("id uid userid studentid idstudent sid login mail mobile studentno")
            || ends_in("email emailaddress phone phonenumber username studentnumber candidatenumber")
            || ends_in("matric matricno matricnumber matricula matriculationnumber")
            || ends_in_id && has("user student login person learner");
        let is_name = Word::FirstName.is(heading)
            || Word::LastName.is(heading)
            || is_whole_name
            || is_in("student middlename preferredname nickname alternatename");
        let is_staff = is_in(
            "tutor tutorname personaltutor teacher teachername adviser advisor supervisor marker mentor instructor",
        );
        [(is_id, Self::Id), (is_name, Self::Name), (is_staff, Self::Staff)]
            .into_iter()
            .find_map(|(fits, content)| fits.then_some(content))
    }
}

#[test]
fn every_language_has_every_word() {
    assert!(LANGUAGES.iter().all(|row| row.split('|').count() == Word::Feedback as usize + 1));
}
