use std::io::Read;

use engagement_text::*;
use proptest::prelude::*;

const TEXTS: [&str; 3] = ["exam", "tést", "L'exam and the loop"];
const TEXT: &str = "4 2\nExam 9 9\nexam 3 4\ntést 1.0 0e0\nloop -3 0.5\n";

fn read(file: impl AsRef<[u8]>) -> Result<Vectors> {
    WordVectors::read(file.as_ref(), TEXTS, Progress::NONE)?.vectors(&TEXTS)
}

/// The C tool ends each vector with a line break, and gensim does not.
fn binary(end: &str) -> Vec<u8> {
    let rows = [("Exam", [9.0_f32, 9.0]), ("exam", [3.0, 4.0]), ("tést", [1.0, 0.0]), ("loop", [-3.0, 0.5])];
    let record = |(word, [x, y]): (&str, [f32; 2])| {
        [word.as_bytes(), b" ", &x.to_le_bytes(), &y.to_le_bytes(), end.as_bytes()].concat()
    };
    [b"4 2\n".to_vec(), rows.map(record).concat()].concat()
}

#[test]
fn every_form_gives_the_same_vectors() {
    let expected = Vectors::dense(2, vec![3.0, 4.0, 1.0, 0.0, 0.0, 4.5]).unwrap();
    let glove = &TEXT[4..];
    let texts = [
        TEXT.to_owned(),
        glove.to_owned(),
        format!("{glove}. . . 1 2\nat home 1 2\n\u{a0} 1 2\n"),
        format!("\u{feff}\n{TEXT}\n\n"),
        TEXT.replace('\n', " \r\n"),
        TEXT.replace('\n', "\r"),
        TEXT.replace(' ', "\t"),
        TEXT.trim_end().to_owned(),
    ];
    let wide = format!("\u{feff}{TEXT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in texts.map(String::into_bytes).into_iter().chain([wide, binary(""), binary("\n")]) {
        assert_eq!(read(&file).as_ref(), Ok(&expected), "{}", file.escape_ascii());
    }
}

#[test]
fn a_file_longer_than_the_first_look_is_streamed() {
    let filler: String = (0..60_000).map(|index| format!("w{index} 0.25 -0.5\n")).collect();
    assert_eq!(read(filler + &TEXT[4..]), read(TEXT));
}

#[test]
fn a_gzip_file_is_unpacked_and_one_cut_short_is_refused() {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(&TEXT.as_bytes()[4..], Default::default()).read_to_end(&mut packed).unwrap();
    let file = tempfile::Builder::new().suffix(".vec.gz").tempfile().unwrap();
    let open = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        WordVectors::open(&file, &crate::thread(&TEXTS), Progress::NONE)?.vectors(&TEXTS)
    };
    assert_eq!(open(&packed).unwrap(), read(TEXT).unwrap());
    assert!(open(&packed[..packed.len() - 9]).unwrap_err().to_string().contains("cannot be read"));
}

#[test]
fn damage_is_named() {
    let cut = binary("");
    let cases: [(&[u8], &str); 13] = [
        (b"", "empty"),
        (b"id,name\n1,a\n", "not a file of word vectors"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"\xba\x16\x4f\x2f\x0c", ".vec"),
        (b"1 99999999999\n", "10000 dimensions"),
        (b"3 2\nexam 1 2\n", "promises 3 words, but there are 1"),
        (b"2 2\nexam 1 2\nother 1\n", "line 3 has 1 values instead of 2"),
        (b"1 2\nexam 1 2 3\n", "line 2 has 3 values"),
        (b"1 2\nexam 1,5 2,5\n", "line 2 has a value that is not a number"),
        (b"exam nan 2\n", "line 1 has a value that is not a number"),
        (b"1 2\nother 1 2\n", "none of the texts' words"),
        (b"exam 1 2\nt\xe9st 1 2\n", "line 2 is not in UTF-8"),
        (&cut[..cut.len() - 1], "word 4 is cut short"),
    ];
    for (file, cause) in cases {
        let message = read(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let endless = b"exam 1 2\n".chain(std::io::repeat(b'x'));
    assert!(
        WordVectors::read(endless, TEXTS, Progress::NONE).unwrap_err().to_string().contains("without an end")
    );
    let missing = WordVectors::open("no-such.vec", &[], Progress::NONE).unwrap_err();
    assert!(missing.to_string().starts_with("no-such.vec: "));
}

proptest! {
    #[test]
    fn a_changed_byte_gives_an_error_or_finite_cosines(is_binary: bool, place in 0..48_usize, byte: u8, cut in 0..9_usize) {
        let mut file = if is_binary { binary("\n") } else { TEXT.into() };
        file[place.min(TEXT.len() - 1)] = byte;
        if let Ok(vectors) = read(&file[..file.len() - cut]) {
            prop_assert!(vectors.cosines(0, 0..3).iter().all(|cosine| cosine.abs() <= 1.0));
        }
    }
}
