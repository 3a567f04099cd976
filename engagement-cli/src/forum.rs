//! The `forum` command.

use std::error::Error;
use std::path::PathBuf;

use engagement::Cohort;
use engagement::core::Progress;
use engagement::forum::{ForumStudy, ModelOptions, Options};
use engagement::text::complexity::{Parses, WordNet};
use engagement::text::{Language, Semantics, Space, WordVectors};

use crate::arguments::Study;
use crate::terminal::Terminal;

const TEXT: &str = "Text";
const GRADES: &str = "Grades";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    study: Study,
    /// en, ro, es, pt, fr or de [default: detected]
    #[arg(long, value_name = "CODE", help_heading = TEXT)]
    language: Option<Language>,
    /// The semantic space to learn from the forum itself
    #[arg(long, default_value = "default", value_parser = ["default", "lsa"], group = "semantics", help_heading = TEXT)]
    space: String,
    /// Use pretrained word vectors instead, in word2vec's text or binary form
    #[arg(long, value_name = "FILE", group = "semantics", help_heading = TEXT)]
    vectors: Option<PathBuf>,
    /// Use a sentence transformer instead: a folder, or a name on Hugging Face to download
    #[arg(long, value_name = "MODEL", group = "semantics", help_heading = TEXT)]
    transformer: Option<String>,
    /// Also write the posts as posts.jsonl, with a spaCy script that makes CoNLL-U of them
    #[arg(long, help_heading = TEXT)]
    export_posts: bool,
    /// The parsed posts, for the indices of grammar; give it once for each course
    #[arg(long, value_name = "FILE", help_heading = TEXT)]
    conllu: Vec<PathBuf>,
    /// A WordNet folder, for the indices of word senses
    #[arg(long, value_name = "DIR", requires = "conllu", help_heading = TEXT)]
    wordnet: Option<PathBuf>,
    /// Do not predict the roster's grades, which takes most of the time
    #[arg(long, conflicts_with_all = ["grade_cap", "repeats"], help_heading = GRADES)]
    no_model: bool,
    /// Cut higher grades to this, and divide all by it [default: the highest grade]
    #[arg(long, value_name = "GRADE", help_heading = GRADES)]
    grade_cap: Option<f64>,
    /// How often to repeat the experiment, each time with other test students
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = GRADES)]
    repeats: usize,
}

pub(crate) fn run(
    arguments: Arguments,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let Arguments { study, language, export_posts, grade_cap, repeats, .. } = &arguments;
    let cohorts = crate::load(study, progress)?;
    let parses = arguments.conllu.iter().map(Parses::open).collect::<Result<Vec<_>, _>>()?;
    let wordnet = arguments.wordnet.as_ref().map(WordNet::open).transpose()?;
    let pretrained = arguments.pretrained(&cohorts, terminal, progress)?;
    let learnt = if arguments.space == "lsa" { Semantics::LSA } else { Semantics::default() };
    let model = ModelOptions { grade_cap: *grade_cap, repeats: *repeats, ..ModelOptions::default() };
    let options = Options {
        week: study.week,
        seed,
        language: *language,
        semantics: pretrained.as_deref().map_or(learnt, Semantics::Fixed),
        parses: &parses,
        wordnet: wordnet.as_ref(),
        export_posts: *export_posts,
        model: Some(model).filter(|_| !arguments.no_model),
    };
    let found = ForumStudy::run(&cohorts, &options, progress)?;
    let notes = found
        .cohorts
        .iter()
        .flat_map(|cohort| cohort.notes.iter().map(|note| format!("{}: {note}", cohort.name)));
    terminal.say(&notes.chain(found.findings.iter().cloned()).collect::<Vec<_>>().join("\n"));
    Ok(found.write(study.folder())?)
}

impl Arguments {
    fn pretrained(
        &self,
        cohorts: &[Cohort],
        terminal: &Terminal,
        progress: Progress<'_>,
    ) -> Result<Option<Box<dyn Space>>, Box<dyn Error>> {
        let Some(file) = &self.vectors else {
            return self.transformer.as_deref().map(|model| transformer(model, progress)).transpose();
        };
        let forums = cohorts.iter().filter_map(|cohort| cohort.course().forum());
        let vectors = WordVectors::open(file, forums.flat_map(|forum| forum.posts()), progress)?;
        terminal.say(&format!(
            "{} has {:.0}% of the posts' words.",
            file.display(),
            100.0 * vectors.coverage()
        ));
        Ok(Some(Box::new(vectors)))
    }
}

#[cfg(feature = "transformer")]
fn transformer(model: &str, progress: Progress<'_>) -> Result<Box<dyn Space>, Box<dyn Error>> {
    use engagement::text::Transformer;

    let is_folder = std::path::Path::new(model).exists();
    Ok(Box::new(if is_folder { Transformer::open(model) } else { Transformer::download(model, progress) }?))
}

#[cfg(not(feature = "transformer"))]
fn transformer(_: &str, _: Progress<'_>) -> Result<Box<dyn Space>, Box<dyn Error>> {
    Err("this build has no sentence transformers; install it again with `--features transformer`".into())
}
