//! A bare reader for a clean forum file, so that this crate's checks need no other.

use std::collections::HashMap;
use std::path::Path;

use engagement_core::Time;
use engagement_core::forum::Post;

/// Reads `id,discussion,parent,userid,created,subject,message`, where 0 means none. Also counts the authors.
pub(crate) fn read(path: impl AsRef<Path>) -> (Vec<Post>, usize) {
    type Row = (u64, u64, u64, u64, i64, String, String);
    let mut reader = csv::Reader::from_path(path).expect("the forum is there");
    let mut rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>().expect("the forum is clean");
    rows.sort_by_key(|row| row.4);
    let (mut places, mut threads, mut authors) = (HashMap::new(), HashMap::new(), HashMap::new());
    let number = |numbers: &mut HashMap<u64, usize>, id| {
        let next = numbers.len();
        *numbers.entry(id).or_insert(next)
    };
    let post = |(id, thread, parent, author, seconds, subject, text): Row| {
        let parent = places.get(&parent).copied();
        number(&mut places, id);
        let (thread, author) =
            (number(&mut threads, thread), (author != 0).then(|| number(&mut authors, author)));
        let time = Time::from_seconds(seconds).expect("the time is in range");
        Post { id: id.to_string(), thread, parent, author, time, subject, text }
    };
    (rows.into_iter().map(post).collect(), authors.len())
}

/// The ends of the seven-day weeks from the first post to the last.
pub(crate) fn week_ends(posts: &[Post]) -> Vec<Time> {
    const WEEK: i64 = 7 * 86_400;
    let (first, last) = (posts[0].time.seconds(), posts[posts.len() - 1].time.seconds());
    (1..=(last - first) / WEEK + 1).flat_map(|week| Time::from_seconds(first + week * WEEK)).collect()
}
