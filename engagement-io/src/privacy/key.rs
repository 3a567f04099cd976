//! The secret key, and the pseudonyms that it gives.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use engagement_core::Directory;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{Error, ErrorKind};

const FEWEST_BYTES: usize = 12;
const MOST_BYTES: usize = 1 << 16;
const REMEDY: &str = "make a key with `openssl rand -hex 32 > course.key`, or save a long random password in a \
                      text file, and keep it secret";

const PREFIX: &str = "P-";
/// With no vowels or digits, a pseudonym spells no name and adds no chapter's number to a title.
const LETTERS: &[u8; 20] = b"bcdfghjklmnpqrstvwxz";
const LENGTH: usize = 12;

/// The secret from which pseudonyms are made, by HMAC-SHA-256.
///
/// Whoever has it can test whether a pseudonym stands for a given name. Nobody else can.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("course.key");
/// std::fs::write(&path, "use something long and random\n")?;
/// let key = engagement_io::Key::read(&path)?;
/// assert_eq!(key.pseudonym("Student 0001"), key.pseudonym("STUDENT  0001"));
/// assert_ne!(key.pseudonym("Student 0001"), key.pseudonym("Student 0002"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Key {
    mac: Hmac<Sha256>,
    path: PathBuf,
}

impl Key {
    /// Reads a key file, which may be text or bytes. A byte-order mark and white space at either end do not count.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or has under 12 bytes or over 65,536.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path).and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
            |cause| {
                let problem = format!("the key file cannot be read ({cause}); check the path, or {REMEDY}");
                Error::new(ErrorKind::Io, path, problem)
            },
        )?;
        let refuse = |fault: &str| Error::invalid(path, format!("the key file is {fault}; {REMEDY}"));
        if bytes.len() > MOST_BYTES {
            return Err(refuse("too large to be a key"));
        }
        if Encoding::for_bom(&bytes).is_some() {
            bytes = UTF_8.decode(&bytes).0.into_owned().into_bytes();
        }
        match bytes.trim_ascii() {
            [] => Err(refuse("empty")),
            secret if secret.len() < FEWEST_BYTES => {
                Err(refuse(&format!("too short: a key of under {FEWEST_BYTES} characters can be guessed")))
            }
            secret => {
                let mac = Hmac::new_from_slice(secret).map_err(|_| refuse("of no use as a key"))?;
                Ok(Self { mac, path: path.to_owned() })
            }
        }
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The pseudonym of a name, such as `P-kqzvmxhtrbcd`. Letter case and spacing do not matter.
    pub fn pseudonym(&self, name: &str) -> String {
        self.word("name", &Directory::fold(name))
    }

    /// A pseudonym that cannot be linked to one for the same text under another `purpose`.
    pub(super) fn word(&self, purpose: &str, text: &str) -> String {
        let base = LETTERS.len() as u128;
        let digits = std::iter::successors(Some(self.hash(purpose, text)), |rest| Some(rest / base));
        let letters = digits.take(LENGTH).map(|rest| char::from(LETTERS[(rest % base) as usize]));
        PREFIX.chars().chain(letters).collect()
    }

    /// The same as a number, which Moodle's ids are. A spreadsheet keeps all of its 15 digits.
    pub(super) fn number(&self, purpose: &str, text: &str) -> String {
        const LEAST: u128 = 10_u128.pow(14);
        (LEAST + self.hash(purpose, text) % (9 * LEAST)).to_string()
    }

    fn hash(&self, purpose: &str, text: &str) -> u128 {
        let mac = self.mac.clone().chain_update(purpose).chain_update(":").chain_update(text);
        mac.finalize().into_bytes().iter().take(16).fold(0, |number, &byte| number << 8 | u128::from(byte))
    }
}

/// Whether the text starts with something in the form of a pseudonym.
pub(super) fn is_pseudonym(text: &str) -> bool {
    let letters = text.split(' ').next().and_then(|word| word.strip_prefix(PREFIX)).unwrap_or_default();
    letters.len() == LENGTH && letters.bytes().all(|letter| LETTERS.contains(&letter))
}

/// Shows where the key is from, and never the key.
impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("path", &self.path).finish_non_exhaustive()
    }
}
