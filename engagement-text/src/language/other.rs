//! Stop words of the languages that have no list of our own, from the Stopwords ISO collection.

use std::sync::OnceLock;

use foldhash::HashSet;
use whatlang::Lang::{self, *};

use crate::folded;

#[rustfmt::skip]
const CODES: [(Lang, &str); 38] = [
    (Afr, "af"), (Ara, "ar"), (Ben, "bn"), (Bul, "bg"), (Cat, "ca"), (Ces, "cs"), (Cmn, "zh"), (Dan, "da"),
    (Ell, "el"), (Est, "et"), (Fin, "fi"), (Heb, "he"), (Hin, "hi"), (Hrv, "hr"), (Hun, "hu"), (Hye, "hy"),
    (Ind, "id"), (Ita, "it"), (Jpn, "ja"), (Kor, "ko"), (Lav, "lv"), (Lit, "lt"), (Mar, "mr"), (Nld, "nl"),
    (Nob, "no"), (Pes, "fa"), (Pol, "pl"), (Rus, "ru"), (Slk, "sk"), (Slv, "sl"), (Swe, "sv"), (Tgl, "tl"),
    (Tha, "th"), (Tur, "tr"), (Ukr, "uk"), (Urd, "ur"), (Vie, "vi"), (Zul, "zu"),
];

/// Whether a folded word is a stop word of the language with this code in ISO 639-3.
pub(super) fn is_stop_word(lang: &str, word: &str) -> bool {
    static LISTS: [OnceLock<HashSet<String>>; CODES.len()] = [const { OnceLock::new() }; CODES.len()];
    CODES.iter().zip(&LISTS).find(|((known, _), _)| known.code() == lang).is_some_and(|((_, code), list)| {
        let load = || stop_words::lookup(code).unwrap_or_default().iter().map(|word| folded(word)).collect();
        list.get_or_init(load).contains(word)
    })
}
