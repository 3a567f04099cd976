//! Keeps a file's cells out of messages. A row that cannot be read may hold any name, known or not.

use super::{Privacy, without_ips};
use crate::Error;

/// Our own words, which messages quote when they ask for a column.
const HARMLESS: [&str; 8] =
    ["student", "time", "grade", "User full name", "discussion", "created", "message", "userid"];

impl Privacy {
    /// The message without IP addresses and, if names are hidden, without what it quotes.
    pub(crate) fn censor(&self, message: &str) -> String {
        let message = without_ips(message);
        let Some((first, last)) = message.find('“').zip(message.rfind('”')).filter(|_| self.hides_names())
        else {
            return message.into_owned();
        };
        let pieces: Vec<_> = message.split('“').skip(1).map(|piece| piece.split_once('”')).collect();
        let mut censored = message[..first].to_owned();
        // If a cell has quotation marks of its own, nothing shows where it ends.
        if pieces.iter().any(|piece| piece.is_none_or(|(_, after)| after.contains('”'))) {
            return censored + "“…" + &message[last..];
        }
        for (quoted, after) in pieces.into_iter().flatten() {
            censored += &format!("“{}”{after}", if HARMLESS.contains(&quoted) { quoted } else { "…" });
        }
        censored
    }

    /// The same for an error from reading.
    pub(crate) fn censor_error(&self, error: Error) -> Error {
        let with = |problem: &str| Error::new(error.kind(), error.path(), problem).at(error.line());
        let problem = error.to_string().split_off(with("").to_string().len());
        let censored = self.censor(&problem);
        let note = if self.hides_names() && censored != problem {
            " (cells are not shown, as they may name someone)"
        } else {
            ""
        };
        with(&(censored + note))
    }
}

#[test]
fn a_cell_with_quotation_marks_is_withheld_whole() {
    let privacy = Privacy { exclude: vec!["x".into()], ..Privacy::default() };
    assert_eq!(privacy.censor("no “time” among “a”, “b”; mend it"), "no “time” among “…”, “…”; mend it");
    assert_eq!(privacy.censor("“a “b” c” is no date"), "“…” is no date");
    assert_eq!(privacy.censor("“a” b” is no date"), "“…” is no date");
}
