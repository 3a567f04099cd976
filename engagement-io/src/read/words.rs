//! The data tables of headings and names, and how words are compared with them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The rows of a data table, whose cells are separated by `¦`. Lines that begin with `#` are comments.
pub(crate) fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split('¦').map(str::trim).collect())
}

/// The variants in a cell of a data table, which are separated by ` / `.
pub(crate) fn variants(cell: &'static str) -> impl Iterator<Item = &'static str> {
    cell.split(" / ").filter(|variant| !variant.is_empty())
}

/// The text in lower case, without accents.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = |letter| match letter {
        'ı' => 'i',
        'ς' => 'σ',
        '’' | 'ʼ' => '\'',
        _ => letter,
    };
    text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).map(plain).collect()
}
