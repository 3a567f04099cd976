//! From a file's cells to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, MACINTOSH, SHIFT_JIS, UTF_8, WINDOWS_1252};

/// A file's encoding, and what has befallen it.
#[derive(Clone, Copy)]
pub(crate) struct Decoder(pub &'static Encoding, Damage);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Damage {
    None,
    /// UTF-8 was once opened as Windows-1252 and saved again, so that `é` is `Ã©`.
    Mojibake,
    /// Much of it is UTF-8, as when two files are joined, or a download stops in the middle of a letter.
    Mixed,
}

/// The bytes that were opened as Windows-1252 to give this text, if they are UTF-8.
fn before_mojibake(text: &str) -> Option<String> {
    let (bytes, _, is_lossy) = WINDOWS_1252.encode(text);
    String::from_utf8(bytes.into_owned()).ok().filter(|_| !is_lossy)
}

impl Decoder {
    /// The decoder that suits these cells. Only a log's distinct cells need to be looked at.
    pub(crate) fn of<'a>(cells: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut cells: Vec<&[u8]> = cells.into_iter().filter(|cell| !cell.is_ascii()).collect();
        if let Ok(texts) = cells.iter().map(|cell| str::from_utf8(cell)).collect::<Result<Vec<_>, _>>() {
            // A capital such as the last of `CAFÉ…` can make UTF-8 by chance, but begins no letter in common use.
            let is_telling = |text: &&str| text.contains(|c| matches!(c, 'Â'..='Å' | 'Î'..='Ñ' | 'â'..='ï'));
            let is_mojibake =
                texts.iter().all(|text| before_mojibake(text).is_some()) && texts.iter().any(is_telling);
            return Self(UTF_8, if is_mojibake { Damage::Mojibake } else { Damage::None });
        }
        // Threads find the cells in any order, which must not sway the result.
        cells.sort_unstable();
        cells.dedup();
        // A legacy encoding makes UTF-8 by chance in a few short cells at most.
        let legacy: Vec<&[u8]> = cells.iter().copied().filter(|cell| str::from_utf8(cell).is_err()).collect();
        let damage = if 4 * legacy.len() > 3 * cells.len() { Damage::None } else { Damage::Mixed };
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&if damage == Damage::Mixed { legacy } else { cells }.join(&b' '), true);
        Self(detector.guess(None, Utf8Detection::Allow), damage)
    }

    /// What a few bytes, such as a date, may say, likeliest first. They are too few to tell every encoding by.
    pub(crate) fn texts_of_scrap(cell: &[u8]) -> impl Iterator<Item = String> {
        let others = [SHIFT_JIS, MACINTOSH].into_iter().filter(|_| str::from_utf8(cell).is_err());
        let others = others.map(|encoding| Self(encoding, Damage::None));
        std::iter::once(Self::of([cell])).chain(others).map(|decoder| decoder.text(cell))
    }

    /// The text, without the spaces around it.
    pub(crate) fn text(self, cell: &[u8]) -> String {
        let is_utf8 = self.1 == Damage::Mixed && str::from_utf8(cell).is_ok();
        let text = if is_utf8 { UTF_8 } else { self.0 }.decode_without_bom_handling(cell).0;
        let mended = (self.1 == Damage::Mojibake).then(|| before_mojibake(&text)).flatten();
        let text = mended.as_deref().unwrap_or(&text).trim_start_matches('\u{feff}');
        // A space after the separator keeps the cell's quotes from counting as quotes.
        let quoted = text.strip_prefix(' ').and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
        quoted.unwrap_or(text).trim().to_owned()
    }
}
