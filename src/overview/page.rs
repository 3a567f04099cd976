//! The overview as a page: what calls for action first, then description, then models, then the small print.

use engagement_report::{Cell, DataTable, Heading, Page, Section};

use super::{
    BACKTEST, BANDS, COMMUNITIES, DRIVERS, Descriptions, FORUM, FORUM_MODELS, Missing, Models, Overview,
    PATHS,
};
use crate::words::{list, sentence};

/// One study's share of the page.
struct Part {
    title: &'static str,
    findings: Vec<String>,
    sections: Vec<Section>,
}

impl Part {
    fn new(title: &'static str, findings: &[String], sections: Vec<Section>) -> Self {
        Self { title, findings: findings.to_vec(), sections }
    }

    fn add_to(self, page: Page, cohort: Option<&str>, note: Option<&String>) -> Page {
        let findings = note.into_iter().fold(Section::new("Findings").findings(self.findings), Section::note);
        let page = page.part(titled(self.title, cohort)).section(findings);
        self.sections.into_iter().fold(page, Page::section)
    }
}

fn titled(title: &str, cohort: Option<&str>) -> String {
    cohort.map_or(title.into(), |cohort| format!("{title} ({cohort})"))
}

impl Overview<'_> {
    /// The page. Its charts are also available one by one, as SVG, through [`Page::charts`].
    pub fn page(&self) -> Page {
        let cohorts = &self.report.cohorts;
        let name = |cohort: usize| (cohorts.len() > 1).then(|| cohorts[cohort].name.as_str());
        let mut page = self.report.page_with(|page, cohort| {
            self.descriptions[cohort].parts().fold(page, |page, part| part.add_to(page, name(cohort), None))
        });
        let hindsight = self.report.week().map(|week| {
            format!(
                "The models see no click or post after week {week}. What they predict is known only later."
            )
        });
        for part in self.models.iter().flat_map(Models::parts) {
            page = part.add_to(page, None, hindsight.as_ref());
        }
        page = page.part("About this report");
        for (place, cohort) in cohorts.iter().enumerate() {
            page = page.section(cohort.quality(&titled("Data quality", name(place))));
        }
        if self.missing.is_empty() && self.models.is_some() { page } else { page.section(self.not_here()) }
    }

    fn not_here(&self) -> Section {
        // Studies that lack the same thing share a row.
        let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
        for Missing { study, cohort, reason } in &self.missing {
            let study = titled(study, cohort.as_deref());
            match reasons.iter_mut().find(|(known, _)| known == reason) {
                Some((_, studies)) => studies.push(study),
                None => reasons.push((reason, vec![study])),
            }
        }
        let mut section = Section::new("What is not here");
        if !reasons.is_empty() {
            let rows = reasons
                .iter()
                .map(|(why, studies)| [studies.join("; "), sentence(why)].map(Cell::text).into());
            let table = DataTable::new(["Study", "Why, and what it would need"].map(Heading::new).into());
            section = section.table(rows.fold(table, DataTable::row));
        }
        if self.models.is_some() {
            return section;
        }
        let studies = list([DRIVERS, BACKTEST, BANDS, FORUM_MODELS].map(|study| format!("“{study}”")));
        section.text(format!(
            "With “--full”, this page also has {studies}. The last two need grades in the roster."
        ))
    }
}

impl Descriptions {
    fn parts(&self) -> impl Iterator<Item = Part> {
        let parts = [
            self.forum.as_ref().map(|study| Part::new(FORUM, &study.findings, study.sections())),
            self.sequences.as_ref().map(|study| Part::new(PATHS, &study.findings, study.sections())),
            self.communities.as_ref().map(|study| Part::new(COMMUNITIES, &study.findings, study.sections())),
        ];
        parts.into_iter().flatten()
    }
}

impl Models {
    fn parts(&self) -> impl Iterator<Item = Part> {
        let parts = [
            self.backtest.as_ref().map(|study| Part::new(BACKTEST, &study.findings, study.sections())),
            self.drivers.as_ref().map(|study| Part::new(DRIVERS, &study.findings, study.sections())),
            self.sequences
                .as_ref()
                .map(|study| Part::new(BANDS, &study.model_findings(), study.model_sections())),
            self.forum
                .as_ref()
                .map(|study| Part::new(FORUM_MODELS, &study.model_findings(), study.model_sections())),
        ];
        parts.into_iter().flatten()
    }
}
