//! The order in which students open things, and the time they spend.

use serde::{Deserialize, Serialize};

/// What a teacher may say about sequences. The default infers everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Items by name, in the order in which the teacher means them to be opened.
    pub optimal_path: Vec<String>,
}
