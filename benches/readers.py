"""`engagement inspect` on one log in each language and container, beside the fastest reader in Python."""

import gzip
import json
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

import pandas as pd
import polars as pl
from harness import Bench, Failure, goal, table, versus

Form = tuple[Path, int, Callable[[Path], object]]

# Only another language or separator has a limit on how much longer than English it may take.
DIALECTS = {"spanish.csv", "japanese.csv", "semicolons.csv", "month-names.csv"}
LANGUAGES = {
    "spanish": "Hora,Nombre completo del usuario,Usuario afectado,Contexto del evento,Componente,Nombre evento,"
    "Descripción,Origen,Dirección IP",
    "japanese": "時間,ユーザフルネーム,影響を受けるユーザ,イベントコンテクスト,コンポーネント,イベント名,説明,オリジン,IPアドレス",
}
ODS = "application/vnd.oasis.opendocument.spreadsheet"


def write_ods(log: pl.DataFrame, path: Path) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = ("".join(cell.format(escape(text or "")) for text in row) for row in [log.columns, *log.rows()])
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    body = f'<office:body><office:spreadsheet><table:table table:name="Log">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", ODS, zipfile.ZIP_STORED)
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:body></office:document-content>"
        )


def forms(log: pl.DataFrame, folder: Path) -> Iterator[Form]:
    """Write each form, the plain one first, and give its path, its rows and the peer that reads it."""
    read_csv = partial(pl.read_csv, infer_schema=False)
    when = pl.col("Time").str.to_datetime("%d/%m/%y, %H:%M:%S")

    def text(name: str, cells: pl.DataFrame, separator: str = ",") -> Form:
        cells.write_csv(folder / name, separator=separator)
        return folder / name, len(cells), partial(read_csv, separator=separator)

    def translated(language: str, dates: str) -> Form:
        cells = log.with_columns(when.dt.strftime(dates), pl.col("Event name").str.replace("viewed", "閲覧"))
        return text(
            f"{language}.csv", cells.rename(dict(zip(log.columns, LANGUAGES[language].split(","), strict=True)))
        )

    yield text("english.csv", log)
    yield translated("spanish", "%-d/%m/%Y %H:%M")
    yield translated("japanese", "%y/%m/%d %H:%M:%S")
    yield text("semicolons.csv", log, ";")
    yield text("month-names.csv", log.with_columns(when.dt.strftime("%-d %B %Y, %-I:%M %p")), "\t")
    plain = (folder / "english.csv").read_bytes()
    (folder / "utf-16.csv").write_bytes(plain.decode().encode("utf-16"))
    yield folder / "utf-16.csv", len(log), partial(read_csv, encoding="utf-16")
    (folder / "log.csv.gz").write_bytes(gzip.compress(plain, 6))
    yield folder / "log.csv.gz", len(log), read_csv
    log.write_json(folder / "log.json")
    yield folder / "log.json", len(log), pl.read_json
    log.select(
        actor=pl.struct(account=pl.struct(homePage=pl.lit("https://example.org"), name="User full name")),
        verb=pl.struct(id="https://example.org/verbs/" + pl.col("Event name")),
        object=pl.struct(id="Event context", definition=pl.struct(type="Component")),
        timestamp=when.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    ).write_ndjson(folder / "xapi.jsonl")
    yield folder / "xapi.jsonl", len(log), pl.read_ndjson
    log.write_parquet(folder / "log.parquet")
    yield folder / "log.parquet", len(log), pl.read_parquet
    short = log.gather_every(10)
    short.write_excel(folder / "log.xlsx")
    yield folder / "log.xlsx", len(short), pl.read_excel
    write_ods(short, folder / "log.ods")
    yield folder / "log.ods", len(short), partial(pd.read_excel, engine="calamine")


def sample(path: Path, rows: int) -> pl.DataFrame:
    """About so many rows of an English Moodle log, from all of its days."""
    log = pl.read_csv(path, infer_schema=False)
    return log.gather_every(max(1, len(log) // rows))


def timed(read: Callable[[Path], object], path: Path) -> float:
    began = time.perf_counter()
    read(path)
    return time.perf_counter() - began


def measure(bench: Bench) -> str:
    log = sample(bench.course(bench.classes[0]) / "log.csv", 5_000 if bench.is_trial else 500_000)
    rows, english, folder = [], 0.0, bench.scratch / "forms"
    folder.mkdir()
    for path, count, peer in forms(log, folder):
        ours = bench.typical(bench.command, "inspect", path, "--json")
        if json.loads(ours.output)["events"] != count:
            raise Failure(f"{path.name} has {count} rows, but was read as {ours.output}")
        english = english or ours.seconds / count
        slower = ours.seconds / count / english
        target = goal("1.5", slower <= 1.5) if path.name in DIALECTS else ""
        times = versus(ours.seconds, median(bench.repeat(timed, peer, path)))[:3]
        rows.append([f"`{path.name}`", f"{count:,}", *times, f"{slower:.2f}", target])
    shutil.rmtree(folder)
    return table(["File", "Rows", "engagement", "Peer", "Ratio", "A row, against English", "Limit"], rows)
