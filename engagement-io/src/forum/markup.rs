//! Turns a message into the plain text that its author wrote: no markup, scripts, styles or quotations.

/// Elements that stand apart from the text around them.
const BLOCKS: &str =
    "p div li ul ol dl dt dd table tr h1 h2 h3 h4 h5 h6 pre hr section article figure figcaption";
/// Elements whose content is not the author's prose.
const HIDDEN: &str = "blockquote script style head iframe object svg video audio template noscript";
/// The other elements that are taken for markup even in a plain message, where `Vec<String>` is text.
const INLINE: &str = "a b i u s em strong span font code sub sup img br td th tbody thead html body";
/// How the line that introduces a quotation ends, before its colon.
const WROTE: [&str; 7] = ["wrote", "said", "a scris", "escribió", "escreveu", "a écrit", "schrieb"];

/// The text of a message. Lines are kept, and paragraphs have a blank line between them.
pub(super) fn plain_text(message: &str, is_html: bool) -> String {
    let is_html = is_html || Tag::at(message.trim_start()).is_some_and(|tag| tag.is(BLOCKS));
    without_quotations(&without_tags(message, is_html))
}

struct Tag<'a> {
    name: &'a str,
    closes: bool,
    /// The text after the name.
    rest: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    fn at(text: &'a str) -> Option<Self> {
        let inside = text.strip_prefix('<')?;
        let named = inside.strip_prefix('/').unwrap_or(inside);
        let (name, rest) =
            named.split_at(named.find(|c: char| !c.is_ascii_alphanumeric() && c != ':' && c != '-')?);
        let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && rest.starts_with(|c: char| c.is_whitespace() || c == '>' || c == '/');
        is_tag.then_some(Self { name, closes: named.len() < inside.len(), rest })
    }

    fn is(&self, names: &str) -> bool {
        names.split(' ').any(|name| name.eq_ignore_ascii_case(self.name))
    }

    /// Whether it is markup even in a plain message, where `a<b and c>d` is text. `after` is what follows it.
    fn is_surely_markup(&self, after: &str) -> bool {
        let inside = self.rest[..self.rest.len() - after.len()].trim_end_matches(['>', '/']).trim();
        let is_sound = inside.is_empty() || inside.contains('=');
        self.is(HIDDEN) || is_sound && (self.is(BLOCKS) || self.is(INLINE))
    }

    /// The text after the tag's `>`. A quoted value may hold either bracket.
    fn after(&self) -> Option<&'a str> {
        let mut rest = self.rest;
        loop {
            let at = rest.find(['<', '>', '='])?;
            let next = &rest[at + 1..];
            rest = match (rest.as_bytes()[at], next.chars().next()) {
                (b'>', _) => return Some(next),
                (b'<', _) => return None,
                (_, Some(quote @ ('"' | '\''))) => {
                    next[1..].split_once(quote).map_or(next, |(_, after)| after)
                }
                _ => next,
            };
        }
    }

    /// The text after the end of the element whose content starts `content`.
    fn skip(&self, content: &'a str) -> &'a str {
        let mut depth = 1;
        let tags = content.match_indices('<').filter_map(|(at, _)| Tag::at(&content[at..]));
        for tag in tags.filter(|tag| tag.is(self.name)) {
            depth += if tag.closes { -1 } else { i32::from(!self.is("script style")) };
            if depth == 0 {
                return tag.after().unwrap_or(tag.rest);
            }
        }
        ""
    }
}

/// The text between the tags, with a line `>` in place of each quotation.
fn without_tags(mut rest: &str, is_html: bool) -> String {
    let (mut text, mut keeps_lines) = (String::with_capacity(rest.len()), !is_html);
    loop {
        let (words, markup) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
        let words = html_escape::decode_html_entities(words);
        if keeps_lines {
            text.push_str(&words);
        } else {
            text.push_str(&words.replace(['\r', '\n'], " "));
        }
        if markup.is_empty() {
            return text;
        }
        if let Some(comment) = markup.strip_prefix("<!--") {
            rest = comment.split_once("-->").map_or("", |(_, after)| after);
            continue;
        }
        let tag = Tag::at(markup).and_then(|tag| Some((tag.after()?, tag)));
        let Some((after, tag)) = tag.filter(|(after, tag)| is_html || tag.is_surely_markup(after)) else {
            text.push('<');
            rest = &markup[1..];
            continue;
        };
        let is_empty = tag.closes || markup[..markup.len() - after.len()].ends_with("/>");
        rest = if tag.is(HIDDEN) && !is_empty { tag.skip(after) } else { after };
        if tag.is("pre") {
            keeps_lines = !is_html || !tag.closes;
        }
        let breaks =
            [("blockquote", "\n>\n"), (BLOCKS, "\n\n"), ("br", "\n"), ("td th img", " "), (HIDDEN, " ")];
        text.extend(breaks.into_iter().find(|(names, _)| tag.is(names)).map(|(_, gap)| gap));
    }
}

/// Drops `[quote]…[/quote]`, lines that start with `>`, and the “… wrote:” above them; and tidies the spaces.
fn without_quotations(text: &str) -> String {
    let text = without_quote_codes(text).replace("\r\n", "\n");
    let mut kept = String::with_capacity(text.len());
    let (mut last_line, mut gap) = (0, "");
    for line in text.split(['\n', '\r']).map(str::trim) {
        // `>5` and `>= 5` are not quotations.
        let is_quoted = line
            .strip_prefix('>')
            .is_some_and(|rest| !rest.starts_with(|c: char| c == '=' || c.is_numeric()));
        let said = kept[last_line..].strip_suffix(':').map(str::trim_end);
        if is_quoted && said.is_some_and(|said| WROTE.iter().any(|verb| said.ends_with(verb))) {
            kept.truncate(last_line);
        }
        if is_quoted || line.is_empty() {
            gap = "\n\n";
            continue;
        }
        last_line = kept.len();
        for word in line.split_whitespace() {
            kept.extend([if kept.is_empty() { "" } else { gap }, word]);
            gap = " ";
        }
        gap = "\n";
    }
    kept
}

fn without_quote_codes(text: &str) -> String {
    let (mut kept, mut depth, mut from) = (String::new(), 0_usize, 0);
    for (at, _) in text.match_indices('[') {
        let is =
            |code: &str| text.get(at..at + code.len()).is_some_and(|found| found.eq_ignore_ascii_case(code));
        if is("[quote]") || is("[quote=") {
            if depth == 0 {
                kept.extend([&text[from..at], "\n>\n"]);
                from = at;
            }
            depth += 1;
        } else if is("[/quote]") && depth > 0 {
            (depth, from) = (depth - 1, at + "[/quote]".len());
        }
    }
    kept + &text[from..]
}
