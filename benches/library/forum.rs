//! One step of a forum study. Reading the file is not timed.

use engagement::core::forum::Post;
use engagement::core::{Progress, Time};
use engagement::io::{LogOptions, read_forum};
use engagement::text::{Cohesion, CohesionSettings, KeywordSettings, Semantics, keywords};

use crate::{Result, show};

pub(crate) const WEEK: i64 = 7 * 86_400;

pub(crate) fn run(file: &str, step: &str) -> Result {
    let (forum, _) = read_forum(file, &LogOptions::default())?;
    let (posts, authors) = (forum.posts(), forum.authors().len());
    let (ends, settings) = (week_ends(posts), CohesionSettings::default());
    let lsa = CohesionSettings { semantics: Semantics::LSA, ..settings };
    show("total", || {
        match step {
            "network" => drop(Cohesion::of(posts, authors, &settings, Progress::NONE)?),
            "lsa" => drop(Cohesion::of(posts, authors, &lsa, Progress::NONE)?),
            "weekly" => drop(Cohesion::weekly(posts, authors, &ends, &settings, Progress::NONE)?),
            "keywords" => drop(keywords(posts, &ends, &KeywordSettings::default())?),
            _ => return Err(format!("there is no step `{step}`").into()),
        }
        Ok(())
    })
}

/// The ends of the seven-day weeks from the first post to the last.
pub(crate) fn week_ends(posts: &[Post]) -> Vec<Time> {
    let [first, last] = [posts.first(), posts.last()].map(|post| post.map_or(0, |post| post.time.seconds()));
    (1..=(last - first) / WEEK + 1).flat_map(|week| Time::from_seconds(first + week * WEEK)).collect()
}
