"""Parse exported forum posts with spaCy, and write CoNLL-U keyed by post id.

pip install spacy && python -m spacy download en_core_web_sm
python parse_posts.py posts.jsonl posts.conllu --model en_core_web_sm
"""

import argparse
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import spacy
from spacy.tokens import Span


def paragraphs(text: str) -> Iterator[str]:
    """A line break ends a paragraph unless a small letter follows. Spare spaces go, or they would be tokens."""
    words: list[str] = []
    for line in [*text.splitlines(), ""]:
        if words and not line.lstrip()[:1].islower():
            yield " ".join(words)
            words = []
        words += line.split()


def paragraphs_of(posts: Path) -> Iterator[tuple[str, str]]:
    """Each paragraph of each post, with the post's id."""
    with posts.open(encoding="utf-8-sig") as file:
        for post in map(json.loads, filter(str.strip, file)):
            yield from ((paragraph, post["id"]) for paragraph in paragraphs(post["text"]))


def conllu(sentence: Span) -> str:
    """A sentence's block. What the model does not annotate is left as `_`."""
    rows = [f"# text = {sentence.text}"]
    for token in sentence:
        head = 0 if token.head.i == token.i else token.head.i - sentence.start + 1
        cells = [
            str(token.i - sentence.start + 1),
            token.text,
            token.lemma_,
            token.pos_,
            token.tag_,
            str(token.morph),
            str(head) if token.dep_ else "",
            "root" if token.dep_ == "ROOT" else token.dep_,
            "",
            "" if token.whitespace_ else "SpaceAfter=No",
        ]
        rows.append("\t".join(cell or "_" for cell in cells))
    return "\n".join(rows) + "\n\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Parse exported forum posts into CoNLL-U.")
    parser.add_argument("posts", type=Path, help="the exported posts, as JSON lines")
    parser.add_argument("out", type=Path, help="the CoNLL-U file to write")
    parser.add_argument("--model", required=True, help="a spaCy model in the forum's language")
    args = parser.parse_args()
    if not args.posts.is_file():
        parser.error(f"there is no file {args.posts}; export the posts first")
    if args.out.exists() and args.out.samefile(args.posts):
        parser.error("the output would overwrite the posts; give it another name")

    try:
        nlp = spacy.load(args.model, exclude=["ner"])
    except OSError:
        parser.error(f"cannot load the model; install it with `python -m spacy download {args.model}`")
    parsed = nlp.pipe(paragraphs_of(args.posts), as_tuples=True)
    with args.out.open("w", encoding="utf-8", newline="\n") as out:
        for post, parts in groupby(parsed, key=lambda part: part[1]):
            out.write(f"# newdoc id = {post}\n# language = {nlp.lang}\n")
            out.writelines(conllu(sentence) for doc, _ in parts for sentence in doc.sents)


if __name__ == "__main__":
    main()
