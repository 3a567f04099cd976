//! Fetches a model's files from Hugging Face, once.
//!
//! It asks for each file and nothing else. The `hf-hub` crate also needs headers that mirrors may not send.

use std::env;
use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use engagement_core::Progress;
use tempfile::NamedTempFile;

use crate::error::{Error, Result, ensure};

const TASK: &str = "downloading the sentence transformer";
/// Progress is reported after this many bytes.
const STEP: u64 = 1 << 20;
/// A download fails after this long without a byte.
const PATIENCE: Duration = Duration::from_secs(120);

/// The path of one of a model's files, which is downloaded unless it is there.
pub(super) fn fetch(model: &str, file: &str, progress: Progress) -> Result<PathBuf> {
    progress.report(TASK, 0, 0)?;
    ensure!(is_plain(model), "`{model}` is neither a folder nor a model's name, such as `owner/model`");
    ensure!(
        is_plain(file),
        "the model `{model}` has a file with the odd name `{file}`; choose another model"
    );
    let path = cache()?.join(model).join(file);
    if path.is_file() {
        return Ok(path);
    }
    let failed = |cause: &dyn Display| {
        Error::Data(format!(
            "cannot download the model `{model}` ({cause}); check its name and the network, or give a folder"
        ))
    };
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let address = format!("{}/{model}/resolve/main/{file}", hub.trim_end_matches('/'));
    let agent = ureq::AgentBuilder::new().try_proxy_from_env(true).timeout_read(PATIENCE).build();
    let response = agent.get(&address).call().map_err(|cause| failed(&cause))?;
    let total: u64 = response.header("Content-Length").and_then(|length| length.parse().ok()).unwrap_or(0);

    // The file gets its name only when it is whole.
    let folder = path.parent().unwrap_or(Path::new("."));
    let part = fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder));
    let (mut part, mut body, mut done) = (part.map_err(|cause| failed(&cause))?, response.into_reader(), 0);
    while let bytes @ 1.. =
        io::copy(&mut (&mut body).take(STEP), &mut part).map_err(|cause| failed(&cause))?
    {
        done += bytes;
        progress.report(TASK, done, total)?;
    }
    part.persist(&path).map_err(|cause| failed(&cause))?;
    Ok(path)
}

/// Whether a name means the same in a web address and in a path, and stays inside its folder.
fn is_plain(name: &str) -> bool {
    name.split('/').all(|part| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter))
    })
}

fn cache() -> Result<PathBuf> {
    let usual = || Some(env::home_dir()?.join(".cache").join("huggingface"));
    let home = env::var_os("HF_HOME").map(PathBuf::from).or_else(usual);
    let home =
        home.ok_or_else(|| Error::Data("there is no folder to keep the model in; set HF_HOME".into()))?;
    Ok(home.join("engagement"))
}
