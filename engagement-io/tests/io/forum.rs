//! Forum exports, as Moodle writes them and as people save them.

use engagement_core::forum::Forum;
use engagement_io::{Error, ForumSummary, LogOptions, TimeZone, is_forum, read_forum};

use crate::{assert_refused, fixture, folder};

const HEADER: &str =
    "id,discussion,parent,userid,userfullname,created,subject,message,messageformat,deleted,privatereplyto\n";

fn read_with(bytes: impl AsRef<[u8]>, options: &LogOptions) -> Result<(Forum, ForumSummary), Error> {
    read_forum(folder(&[("discussion.csv", bytes.as_ref())]).path().join("discussion.csv"), options)
}

fn read(rows: &str) -> Result<(Forum, ForumSummary), Error> {
    read_with(format!("{HEADER}{rows}"), &LogOptions::default())
}

fn text_of(message: &str, format: u8) -> String {
    let row = format!("1,1,0,7,A,1727773200,S,\"{}\",{format},0,0\n", message.replace('"', "\"\""));
    read(&row).unwrap().0.posts()[0].text.clone()
}

#[test]
fn written_dates_and_plain_messages_are_read() {
    let path = fixture("forum_written_dates.csv");
    let (forum, summary) = read_forum(&path, &LogOptions::default()).unwrap();
    assert_eq!((summary.events, summary.users, summary.threads), (10, 5, 2));
    let span = [summary.first, summary.last].map(|time| time.unwrap().to_string());
    assert_eq!(span, ["2024-11-29T12:48:00", "2024-12-04T12:09:00"]);
    let posts = forum.posts();
    assert_eq!(
        (posts[0].subject.as_str(), posts[0].text.as_str()),
        ("Topic 1", "First line\n\nSecond \"line\"")
    );
    assert_eq!((posts[1].subject.as_str(), posts[7].time.to_string().as_str()), ("", "2024-12-04T00:04:00"));
    assert!(
        is_forum(path)
            && !is_forum(fixture("exports/11_log_en_45_identity.csv"))
            && !is_forum(fixture("absent.csv"))
    );
}

#[test]
fn unix_times_take_the_zone() {
    let options = LogOptions { time_zone: TimeZone::get("Europe/Bucharest").ok(), ..LogOptions::default() };
    let (forum, _) = read_with("discussion,userid,created,message\n1,7,1000000000,x\n", &options).unwrap();
    assert_eq!(forum.posts()[0].time.to_string(), "2001-09-09T04:46:40");
}

#[test]
fn markup_scripts_and_quotations_are_dropped() {
    for (html, text) in [
        (
            "<p dir=\"ltr\">One\n<B>tw</B>o&nbsp;&amp; 3 &lt; 4</p><div>Next<br/>line</div>",
            "One two & 3 < 4\n\nNext\nline",
        ),
        ("a<SCRIPT>if (1<2) alert('<script>')</SCRIPT>b<style>p {}</style>c<!-- <p>no</p> -->", "a b c"),
        ("<p>Tutor 01 wrote:</p><blockquote>old<blockquote>older</blockquote>old</blockquote>New", "New"),
        ("The notes say:<blockquote>old</blockquote>Why?", "The notes say:\n\nWhy?"),
        ("<p><img src=\"@@PLUGINFILE@@/a.png\" alt=\"x > y\"></p>", ""),
        ("<a href='x'>link</a><o:p></o:p> if a < b<script>never closed", "link if a < b"),
        ("<pre>a\nb</pre>", "a\nb"),
    ] {
        assert_eq!(text_of(html, 1), text, "{html}");
    }
    for (plain, text) in [
        ("Student 01 a écrit :\r\n> old\r\n>> older\r\nNew\r\n>= 5 is large", "New\n>= 5 is large"),
        ("[quote=A]old [QUOTE]older[/quote] old[/quote]New [quote]open", "New\n\n[quote]open"),
        ("If a<b and c>d, or 0<p and n>30, <b>stop</b>.<br />", "If a<b and c>d, or 0<p and n>30, stop."),
        ("Use Vec<String> if a<b and c<d.<script>alert(1)</script>", "Use Vec<String> if a<b and c<d."),
    ] {
        assert_eq!(text_of(plain, 2), text, "{plain}");
    }
}

#[test]
fn every_row_is_accounted_for() {
    let rows = "1,1,0,7,A,1727773200,S,question,1,0,0\n\
                1,1,0,7,A,1727773200,S,question,1,0,0\n\
                2,1,1,7,A,1727773210,Re: S,more,1,0,0\n\
                3,1,1,8,B,1727774000,Re: S,gone,1,1,0\n\
                4,1,1,9,C,1727775000,Re: S,secret,1,0,7\n\
                5,1,4,0,,1727776000,Re: S,,1,0,0\n\
                6,1,1,8,B,soon,Re: S,lost,1,0,0\n";
    let (forum, s) = read(rows).unwrap();
    assert_eq!(forum.posts().iter().map(|post| &post.text).collect::<Vec<_>>(), ["question\n\nmore", ""]);
    assert_eq!(
        [s.posts, s.repeated, s.merged, s.deleted, s.private, s.unlinked, s.anonymous, s.empty],
        [2, 1, 1, 1, 1, 1, 1, 1]
    );
    assert_eq!(forum.threads()[0].private_replies, [("2024-10-01 09:30".parse().unwrap(), 0)]);
    assert_eq!((s.events, s.users, s.unreadable[0].line), (6, 3, 8));
    assert!(s.to_string().contains("Private replies: 1") && s.to_string().contains("line 8: “soon”"), "{s}");
}

#[test]
fn a_file_saved_again_gives_the_same_forum() {
    let rows = "1,1,0,7,Élève,1727773200,Café,\"Où est\nle corrigé détaillé ?\",2,0,0\n2,1,1,8,B,1727774000,Re: Café,Déjà là,2,0,0\n";
    let (clean, _) = read(rows).unwrap();
    let file = format!("{HEADER}{rows}");
    let latin: Vec<u8> = file.chars().map(|c| c as u8).collect();
    let floats = file.replace("2,1,1,8,", "2,１,1.0,8.0,");
    for saved in
        [latin, file.replace(',', ";").replace('\n', "\r\n").into(), floats.into(), file.repeat(2).into()]
    {
        assert_eq!(read_with(saved, &LogOptions::default()).unwrap().0, clean);
    }
}

#[test]
fn a_file_that_is_no_use_is_refused_with_the_cause() {
    assert_refused(
        read_with("id,discussion,userid,created\n", &LogOptions::default()),
        Some(1),
        "no column “message”",
    );
    assert_refused(read("1,1,0,7,A,1.73E+09,S,x,1,0,0\n"), Some(2), "is not a date and time");
    assert_eq!(read("").unwrap().0, Forum::default());
}
