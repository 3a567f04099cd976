//! The item, the component and the action that a row's cells stand for, in each format.

use std::path::Path;

use engagement_core::Item;
use foldhash::{HashMap, HashSet};

use super::LogFormat;
use super::description::Id;
use super::events::{self, VIEWED, capitalised};
use super::export::Export;
use super::identity::Names;
use super::layout::WHAT;
use super::scan::{Scanner, What};
use crate::Error;
use crate::read::Sheet;

/// What was done, in words.
#[derive(Clone, Default)]
pub(super) struct Label {
    pub item: String,
    /// The id that a column gives the item. It may be empty.
    pub id: String,
    /// The id that the row's text gives it.
    pub module: Id,
    pub component: String,
    pub action: String,
}

/// An id as it was before it passed through a database or pandas. It is empty if there is none.
pub(super) fn code(text: &str) -> &str {
    match text.strip_suffix(".0") {
        Some(whole) if whole.bytes().all(|byte| byte.is_ascii_digit()) => whole,
        _ if ["NULL", "\\N", "NA", "-"].contains(&text) => "",
        _ => text,
    }
}

/// The English name of an event that the log does not give in English.
pub(super) fn english(
    format: LogFormat,
    cells: &[Box<[u8]>; WHAT.len()],
    description: &[u8],
) -> Option<String> {
    let [.., component, action, target, _] =
        cells.each_ref().map(|cell| String::from_utf8_lossy(cell.trim_ascii()));
    match format {
        LogFormat::Moodle => {
            events::of_report(&action, &component, &String::from_utf8_lossy(description)).map(Into::into)
        }
        LogFormat::MoodleLegacy => events::of_old_action(old_action(&action).0).map(Into::into),
        LogFormat::Logstore => Some(match class(&action) {
            Some((component, class)) => events::of_class(component, class),
            None => events::of_class(&component, format!("{target}_{action}").trim_start_matches('_')),
        }),
        _ => None,
    }
}

/// The component and the class in `\mod_quiz\event\attempt_started`.
fn class(name: &str) -> Option<(&str, &str)> {
    let mut parts = name.split('\\').filter(|part| !part.is_empty());
    parts.next().zip(parts.next_back())
}

/// The words and the address in `quiz view (https://…/mod/quiz/view.php?id=502)`.
fn old_action(cell: &str) -> (&str, &str) {
    cell.split_once('(').map_or((cell, ""), |(words, address)| (words.trim_end(), address))
}

/// What the report calls a component such as `mod_quiz`.
fn component_name(component: &str) -> String {
    match component.trim_start_matches("mod_") {
        "core" | "course" | "user" => "System".into(),
        "resource" => "File".into(),
        "assign" => "Assignment".into(),
        "url" => "URL".into(),
        other => capitalised(other),
    }
}

impl Label {
    /// The labels of each scanner's numbers.
    pub(super) fn all(scanners: &[Scanner], names: Names) -> Vec<Vec<Self>> {
        let whats = || scanners.iter().flat_map(|scanner| scanner.what.iter()).map(|(_, what)| what);
        // One row with a Description explains all those of its name.
        let mut english = HashMap::<&[Box<[u8]>], &str>::default();
        for what in whats() {
            if let Some(name) = what.english.as_deref() {
                let known = english.entry(&what.cells[2..5]).or_insert(name);
                *known = (*known).min(name);
            }
        }
        let label = |what: &What| Self::new(what, english.get(&what.cells[2..5]).copied(), names);
        let is_course_view = |what: &&What| {
            names.format == LogFormat::Moodle && what.english.as_deref() == Some("Course viewed")
        };
        // In a language that we do not know, this is how the course's own page can be told from material.
        let pages: HashSet<String> = whats().filter(is_course_view).map(|what| label(what).item).collect();
        let label = |(_, what): (_, &What)| match label(what) {
            label
                if pages.contains(&label.item)
                    && label.item.contains(": ")
                    && Item::names_material(&label.item) =>
            {
                Self { item: format!("Course: {}", label.item), ..label }
            }
            label => label,
        };
        scanners.iter().map(|scanner| scanner.what.iter().map(label).collect()).collect()
    }

    fn new(what: &What, english: Option<&str>, names: Names) -> Self {
        let [item, id, component, action, _, course] = what.cells.each_ref().map(|cell| names.text(cell));
        let id = code(&id).to_owned();
        let glossed =
            |action: &str| english.map_or(action.to_owned(), |english| format!("{action} ({english})"));
        // Users write their patterns for the name that they see, in which one space looks like another.
        let item = item.replace(['\u{a0}', '\u{202f}'], " ");
        match names.format {
            LogFormat::Moodle => Self { item, id, module: what.module, component, action: glossed(&action) },
            LogFormat::MoodleLegacy => {
                let (words, address) = old_action(&action);
                let module = words.split(' ').next().unwrap_or_default();
                let component = component_name(module);
                let item = match module {
                    "course" => format!("Course: {course}"),
                    "user" => format!("User: {item}"),
                    _ if !address.is_empty() && !address.contains("/mod/") || item.is_empty() => {
                        "System".into()
                    }
                    _ => format!("{component}: {item}"),
                };
                let id = address.split_once(&format!("/mod/{module}/view.php?id=")).map_or("", |(_, id)| id);
                let module = id.split(|c: char| !c.is_ascii_digit()).next().and_then(|id| id.parse().ok());
                Self {
                    item,
                    module: module.unwrap_or(0),
                    component,
                    action: glossed(words),
                    ..Self::default()
                }
            }
            LogFormat::Logstore => {
                let plugin = class(&action).map_or(&*component, |(plugin, _)| plugin);
                let (component, is_module) = (component_name(plugin), plugin.starts_with("mod_"));
                let action = english.unwrap_or(VIEWED).to_owned();
                let (item, id) = match code(&item) {
                    "70" | "" if is_module => (format!("{component}: {id}"), id),
                    // The events of the module's own plugin will name it.
                    "70" => (String::new(), id),
                    "50" => (format!("Course: {id}"), String::new()),
                    "" => (format!("Course: {course}"), String::new()),
                    "30" => (format!("User: {id}"), String::new()),
                    _ => ("System".into(), String::new()),
                };
                Self { item, id, module: 0, component, action }
            }
            LogFormat::Oulad => Self { item: code(&item).into(), id, module: 0, component, action },
            _ => Self { item, id, module: what.module, component, action },
        }
    }
}

/// Gives OULAD's items their kinds, from the `vle.csv` that is published beside the log.
pub(super) fn add_kinds(labels: &mut [Vec<Label>], log: &Path, names: Names) -> Result<(), Error> {
    let path = log.with_file_name("vle.csv");
    if !path.is_file() {
        return Ok(());
    }
    let columns =
        |header: &crate::read::Header| ["id_site", "activity_type"].map(|name| header.find(&[name]));
    let sheet = Sheet::open(&path, |header| columns(header).iter().flatten().count())?;
    let [Some(site), Some(kind)] = columns(&sheet.header) else {
        return Err(sheet.header.lacks(
            "activity_type",
            "OULAD's file of this name has it, and `id_site`",
            &path,
        ));
    };
    let mut kinds = HashMap::default();
    sheet.for_each_row(&path, 20_000_000, |record, _| {
        kinds.insert(code(&names.text(record.cell(site))).to_owned(), names.text(record.cell(kind)));
    })?;
    for label in labels.iter_mut().flatten() {
        label.component = kinds.get(&label.item).cloned().unwrap_or_default();
    }
    Ok(())
}

/// Gives each item one name: the newest export's, since a name is that at the time of the download.
pub(super) fn unify(exports: &mut [Export<'_>]) {
    let mut newest_first: Vec<&mut Export<'_>> = exports.iter_mut().collect();
    // This leaves a single export alone, without a pass over its rows.
    newest_first.sort_by_cached_key(|export| std::cmp::Reverse(export.span().map(|(_, last)| last)));
    let (mut by_id, mut by_module) =
        (HashMap::<String, String>::default(), HashMap::<Id, Vec<String>>::default());
    for export in &mut newest_first {
        let mut labels: Vec<&mut Label> = export.labels.iter_mut().flatten().collect();
        labels.sort_unstable_by(|a, b| (&a.item, a.module).cmp(&(&b.item, b.module)));
        let is_material = |label: &Label| label.module != 0 && Item::names_material(&label.item);
        // A module can have several names in one export, and a name that a newer one has too is not out of date.
        let newer = |label: &Label| {
            let names = by_module
                .get(&label.module)
                .filter(|names| is_material(label) && !names.contains(&label.item))?;
            names.first().cloned()
        };
        let renamed: HashMap<String, String> =
            labels.iter().filter_map(|label| Some((label.item.clone(), newer(label)?))).collect();
        for label in &mut labels {
            let name = if label.module == 0 { renamed.get(&label.item).cloned() } else { newer(label) };
            label.item = name.unwrap_or_else(|| std::mem::take(&mut label.item));
        }
        for label in labels {
            if is_material(label) {
                let names = by_module.entry(label.module).or_default();
                if names.last() != Some(&label.item) {
                    names.push(label.item.clone());
                }
            }
            if !label.id.is_empty() && !label.item.is_empty() {
                by_id.entry(label.id.clone()).or_insert_with(|| label.item.clone());
            }
        }
    }
    for label in exports.iter_mut().flat_map(|export| export.labels.iter_mut().flatten()) {
        if !label.id.is_empty() {
            label.item = by_id.get(&label.id).unwrap_or(&label.id).clone();
        }
    }
}
