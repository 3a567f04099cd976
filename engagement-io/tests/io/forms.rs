//! A made-up course, written in a random language and form, must read as it does in plain English.

use engagement_core::{Course, Metrics, Time};
use jiff::civil::DateTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::containers::{gzip, ods, xlsx};
use crate::*;

/// The headings; the time's format; the contexts of a course, a file, a user and what is deleted; and "as".
const LANGUAGES: [[&str; 4]; 9] = [
    [
        "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address",
        "%-d/%m/%y, %H:%M",
        "Course: ,File: ,User: ,Other",
        " as ",
    ],
    [
        "Hora,Nombre completo del usuario,Usuario afectado,Contexto del evento,Componente,Nombre evento,Descripción,Origen,Dirección IP",
        "%-d/%m/%Y %H:%M",
        "Curso: ,Archivo: ,Usuario: ,Otro",
        " como ",
    ],
    [
        "Heure,Nom complet de l’utilisateur,Utilisateur concerné,Contexte de l’événement,Composant,Nom de l’événement,Description,Origine,Adresse IP",
        "%-d %b %y, %H:%M:%S",
        "Cours\u{a0}: ,Fichier\u{a0}: ,Utilisateur\u{a0}: ,Autre",
        " en tant que ",
    ],
    [
        "Zeit,Vollständiger Name,Betroffene/r Nutzer/in,Ereigniskontext,Komponente,Ereignisname,Beschreibung,Herkunft,IP-Adresse",
        "%-d.%m.%Y %H:%M",
        "Kurs:\u{a0},Datei:\u{a0},Nutzer/in:\u{a0},Sonstige",
        " als ",
    ],
    [
        "Data e hora,Nome completo do utilizador,Utilizador afetado,Contexto do evento,Componente,Nome do evento,Descrição,Origem,Endereço IP",
        "%-d/%m/%y às %H:%M",
        "Disciplina: ,Ficheiro: ,Utilizador: ,Outro",
        " como ",
    ],
    [
        "Время,Полное имя пользователя,Затронутый пользователь,Контекст события,Компонент,Название события,Описание,Источник,IP-адрес",
        "%-d/%m/%y, %H:%M:%S",
        "Курс: ,Файл: ,Пользователь: ,Другие",
        " под именем ",
    ],
    [
        "時間,ユーザフルネーム,影響を受けるユーザ,イベントコンテクスト,コンポーネント,イベント名,説明,オリジン,IPアドレス",
        "%y/%m/%d %H:%M:%S",
        "コース: ,ファイル: ,ユーザ: ,その他",
        " - 代替ログイン: ",
    ],
    [
        "时间,用户全名,受影响的用户,事件情境,组件,事件名称,描述,起源,IP 地址",
        "%Y年%m月%-d日 %H:%M",
        "课程：,文件：,用户：,其它",
        "作为",
    ],
    [
        "Zaman,Kullanıcının tam adı,Etkilenen kullanıcı,Etkinlik bağlamı,Bileşen,Etkinlik adı,Açıklama,Köken,IP adresi",
        "%-d/%m/%y, %H:%M",
        "Ders: ,Dosya: ,Kullanıcı: ,Diğer",
        " as ",
    ],
];

/// An event's context, its Description, and its names in the first five languages. The others have made-up names.
const EVENTS: [(usize, &str, &str); 8] = [
    (
        0,
        "viewed the course with id '7'.",
        "Course viewed,Curso visto,Cours consulté,Kurs angezeigt,Disciplina visualizada",
    ),
    (
        1,
        "viewed the 'resource' activity with course module id 'M'.",
        "Course module viewed,Módulo de curso visto,Module de cours consulté,Kursmodul angezeigt,Módulo da disciplina visualizado",
    ),
    (
        1,
        "has viewed the discussion with id '3' in the forum with course module id 'M'.",
        "Discussion viewed,Tema visto,Discussion consultée,Thema angezeigt,Tópico visualizado",
    ),
    (
        1,
        "has created the post with id '4' in the forum with course module id 'M'.",
        "Post created,Mensaje creado,Message créé,Beitrag erstellt,Mensagem criada",
    ),
    (
        2,
        "viewed the profile for the user with id '9'.",
        "User profile viewed,Perfil de usuario visto,Profil utilisateur consulté,Nutzerprofil angezeigt,Perfil de utilizador visualizado",
    ),
    (
        3,
        "viewed the 'page' activity with course module id '99'.",
        "Course module viewed,Módulo de curso visto,Module de cours consulté,Kursmodul angezeigt,Módulo da disciplina visualizado",
    ),
    (
        1,
        "updated the 'resource' activity with course module id 'M'.",
        "Course module updated,Módulo de curso actualizado,Module de cours modifié,Kursmodul geändert,Módulo da disciplina atualizado",
    ),
    (
        0,
        "enrolled the user with id '30' using the enrolment method 'manual'.",
        "User enrolled in course,Usuario matriculado en el curso,Utilisateur inscrit au cours,Nutzer/in im Kurs eingeschrieben,Utilizador inscrito na disciplina",
    ),
];

/// The minute, the user, the event and the module.
pub(crate) type Click = (i64, usize, usize, usize);

/// Six students; one who only reads a discussion (6); a teacher (7); a service account (8); and a borrowed account (9).
pub(crate) fn clicks() -> impl Strategy<Value = Vec<Click>> {
    let minute = (0..40_i64, 0..4_i64).prop_map(|(day, minute)| 1440 * day + minute);
    prop::collection::vec((minute, 0..6_usize, 0..6_usize, 1..5_usize), 60..150).prop_map(|mut clicks| {
        clicks.extend((0..6).map(|user| (0, user, 0, 1)));
        clicks.extend([
            (1, 6, 2, 1),
            (2, 7, 0, 1),
            (3, 7, 6, 2),
            (3, 7, 7, 1),
            (4, 8, 3, 1),
            (5, 9, 0, 1),
            (1440 * 20, 0, 0, 1),
        ]);
        clicks.sort_by_key(|click| click.0);
        clicks
    })
}

/// The header, and the rows with the newest first.
pub(crate) fn table(clicks: &[Click], language: usize) -> Vec<Vec<String>> {
    let [headings, format, contexts, logged_in_as] = LANGUAGES[language];
    let row = |&(minute, user, event, module): &Click| {
        let time = DateTime::from(Time::from_seconds(1_709_283_600 + 60 * minute).unwrap())
            .strftime(format)
            .to_string();
        let (context, deed, names) = EVENTS[event];
        let title =
            ["Demo".into(), format!("Week {module}; \"é\" &amp; co"), "Other 9".into(), String::new()];
        vec![
            if language == 2 { time.replace("Mar", "mars").replace("Apr", "avril") } else { time },
            if user == 9 { format!("Person 7{logged_in_as}Person 1") } else { format!("Person {user}") },
            if event == 7 { "Person 20" } else { "-" }.into(),
            format!("{}{}", contexts.split(',').nth(context).unwrap(), title[context]),
            "Système".into(),
            names
                .split(',')
                .nth(language)
                .map_or(format!("イベント{}", if event == 5 { 1 } else { event }), Into::into),
            format!("The user with id '{}' {}", 10 + user, deed.replace('M', &module.to_string())),
            "web".into(),
            "192.0.2.1".into(),
        ]
    };
    std::iter::once(headings.split(',').map(Into::into).collect())
        .chain(clicks.iter().rev().map(row))
        .collect()
}

pub(crate) fn delimited(rows: &[Vec<String>], separator: u8, end: u8) -> String {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(separator).terminator(if end == 0 {
        csv::Terminator::CRLF
    } else {
        csv::Terminator::Any(end)
    });
    let mut writer = builder.from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// Each student's scores, and why each of the others is left out.
fn scores(bytes: &[u8]) -> (String, Vec<String>) {
    let (log, summary) = read(bytes).unwrap();
    assert_eq!(summary.unreadable, []);
    let course = Course::from_log(log).unwrap();
    let view = course.view();
    let others = view.left_out().iter().map(|other| format!("{} {:?}", other.name, other.reason)).collect();
    (format!("{:.9?} {:?}", Metrics::of(&view).unwrap().students, span(&summary)), others)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn a_log_scores_the_same_in_any_language_and_form(
        clicks in clicks(),
        language in 0..LANGUAGES.len(),
        mut columns in Just((0..9).collect::<Vec<usize>>()).prop_shuffle(),
        has_description: bool,
        container in 0..8,
        separator in prop::sample::select(&b",;\t|"[..]),
        end in prop::sample::select(&b"\n\r\0"[..]),
        title in prop::sample::select(&["", "Logs\n\n", "sep=;\n"][..]),
    ) {
        columns.retain(|&column| column != 6 || has_description || language > 4);
        let rows = |language| -> Vec<Vec<String>> {
            table(&clicks, language).iter().map(|row| columns.iter().map(|&column| row[column].clone()).collect()).collect()
        };
        let (english, rows) = (scores(delimited(&rows(0), b',', b'\n').as_bytes()), rows(language));
        prop_assert_eq!(&english.1, &["Person 7 InferredStaff", "Person 8 NeverViews"]);
        prop_assert!(english.0.contains("Person 20") && english.0.contains("Person 6"));

        let text = title.to_owned() + &delimited(&rows, separator, end);
        let (is_latin, half) = (language < 5, rows.len() / 2);
        let key = |heading: &String| heading.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
        let object = |row: &Vec<String>| rows[0].iter().map(key).zip(row.iter().map(|cell| json!(cell))).collect();
        let bytes = match container {
            0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            1 if is_latin => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            2 => gzip(text.as_bytes()),
            3 => xlsx(&[&rows[..half], &rows[half..]]),
            4 => ods(&[&rows[..half], &[&rows[..1], &rows[half..]].concat()]),
            5 if is_latin => json!([rows[1..].iter().map(object).collect::<Vec<serde_json::Map<_, _>>>()]).to_string().into(),
            6 if language != 6 && columns.len() == 9 => json!([table(&clicks, language)[1..]]).to_string().into(),
            _ => text.into_bytes(),
        };
        prop_assert_eq!(scores(&bytes), english);
    }
}
