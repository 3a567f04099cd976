//! Finds IP and e-mail addresses in text.

use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

/// The text with `IP-address` for each IP address.
pub(crate) fn without_ips(text: &str) -> Cow<'_, str> {
    if memchr::memchr2_iter(b'.', b':', text.as_bytes()).nth(1).is_none() {
        return text.into();
    }
    let sixes = runs(text, |c| c.is_ascii_alphanumeric() || ":.".contains(c)).filter_map(|run| {
        // A label such as `IP:` may lead up to it.
        let after_label = text[run.clone()].find(':').map(|colon| run.start + colon + 1..run.end);
        [Some(run), after_label].into_iter().flatten().find_map(|run| {
            [".", ".:"]
                .into_iter()
                .map(|ends| trim_end(text, run.clone(), ends))
                .find(|run| is_v6(&text[run.clone()]))
        })
    });
    let text = replace(text, sixes, |_| "IP-address".into());
    let fours = runs(&text, |c| c.is_ascii_digit() || c == '.').map(|run| trim(&text, run, "."));
    replace(&text, fours.filter(|run| is_v4(&text[run.clone()])), |_| "IP-address".into()).into_owned().into()
}

fn is_v6(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.parse::<Ipv6Addr>().is_ok()
}

/// `2.1.3.4` is far more often the number of a section.
fn is_v4(text: &str) -> bool {
    let is_outline = |parts: [u8; 4]| parts[0] != 10 && parts.iter().all(|part| (1..=20).contains(part));
    text.parse::<Ipv4Addr>().is_ok_and(|address| !is_outline(address.octets()))
}

/// Where the text has e-mail addresses.
pub(super) fn emails(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_address = |run: &Range<usize>| {
        text[run.clone()].split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
    };
    runs(text, |c| c.is_alphanumeric() || "@._%+-'".contains(c))
        .map(|run| trim(text, run, ".'-"))
        .filter(is_address)
}

/// The text with something else in each of these places, which are in order and apart.
pub(super) fn replace(
    text: &str,
    places: impl Iterator<Item = Range<usize>>,
    mut with: impl FnMut(&str) -> String,
) -> Cow<'_, str> {
    let (mut new, mut done) = (String::new(), 0);
    for place in places {
        new += &text[done..place.start];
        done = place.end;
        new += &with(&text[place]);
    }
    if done == 0 { text.into() } else { (new + &text[done..]).into() }
}

/// The longest stretches of characters that `belongs` accepts.
fn runs(text: &str, belongs: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(belongs)?;
        end = text[start..].find(|c| !belongs(c)).map_or(text.len(), |length| start + length);
        Some(start..end)
    })
}

fn trim_end(text: &str, run: Range<usize>, marks: &str) -> Range<usize> {
    run.start..run.start + text[run].trim_end_matches(|c| marks.contains(c)).len()
}

fn trim(text: &str, run: Range<usize>, marks: &str) -> Range<usize> {
    let run = trim_end(text, run, marks);
    run.end - text[run.clone()].trim_start_matches(|c| marks.contains(c)).len()..run.end
}

#[test]
fn addresses_go_and_other_numbers_stay() {
    for (text, expected) in [
        ("Lab on 192.0.2.7.", "Lab on IP-address."),
        ("http://10.1.2.3:8080/a and 203.0.113.9", "http://IP-address:8080/a and IP-address"),
        ("from [2001:db8::1]: or IP:2001:db8:0:0:0:0:0:2, é", "from [IP-address]: or IP:IP-address, é"),
    ] {
        assert_eq!(without_ips(text), expected);
    }
    for text in ["2.1.3.4 Methods", "at 10:30:00 on 30.09.2024", "std::vector a::b", "1.2.300.4", "... ::"] {
        assert_eq!(without_ips(text), text);
    }
}
