"""Time `engagement inspect` on one log in each language and container, beside the fastest reader in Python.

    readers.py LOG.csv [--binary PATH] [--rows 1000000] [--runs 3] [--cpu]

LOG.csv is an English Moodle log with seconds, such as `engagement simulate` writes. Each figure is the least of the
runs. Ours is the whole process, which also settles dates and identities and sorts the events. The peer's is loading
the cells and no more. It needs polars, pandas, fastexcel, python-calamine and xlsxwriter. Workbooks have a tenth of the rows.
"""

import argparse
import gzip
import json
import resource
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd
import polars as pl
from compare import build

type Form = tuple[Path, int, Callable[[Path], object]]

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

    def text(name: str, table: pl.DataFrame, separator: str = ",") -> Form:
        table.write_csv(folder / name, separator=separator)
        return folder / name, len(table), partial(read_csv, separator=separator)

    def translated(language: str, dates: str) -> Form:
        table = log.with_columns(when.dt.strftime(dates), pl.col("Event name").str.replace("viewed", "閲覧"))
        return text(f"{language}.csv", table.rename(dict(zip(log.columns, LANGUAGES[language].split(","), strict=True))))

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
    short = log.head(len(log) // 10)
    short.write_excel(folder / "log.xlsx")
    yield folder / "log.xlsx", len(short), pl.read_excel
    write_ods(short, folder / "log.ods")
    yield folder / "log.ods", len(short), partial(pd.read_excel, engine="calamine")


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least(work: Callable[[], object], runs: int, clock: Callable[[], float]) -> float:
    seconds = []
    for _ in range(runs):
        began = clock()
        work()
        seconds.append(clock() - began)
    return min(seconds)


def inspect(binary: Path, path: Path, rows: int) -> None:
    summary = subprocess.run([binary, "inspect", path, "--json"], check=True, stdout=subprocess.PIPE).stdout
    if json.loads(summary)["events"] != rows:
        raise SystemExit(f"{path.name} has {rows} rows, but was read as {summary.decode()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("log", type=Path)
    parser.add_argument("--binary", type=Path, help="the default is to build one")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="measure processor time, for a busy machine")
    arguments = parser.parse_args()
    binary = arguments.binary or build("--release", "--bin", "engagement")
    clock = processor_time if arguments.cpu else time.perf_counter
    log, english = pl.read_csv(arguments.log, infer_schema=False, n_rows=arguments.rows), 0.0
    print(f"{'':<16} {'rows':>9} {'ours, s':>8} {'peer, s':>8} {'lead':>6}  a row against English")
    with tempfile.TemporaryDirectory() as scratch:
        for path, rows, peer in forms(log, Path(scratch)):
            ours = least(partial(inspect, binary, path, rows), arguments.runs, clock)
            theirs = least(partial(peer, path), arguments.runs, clock)
            english = english or ours / rows
            print(
                f"{path.name:<16} {rows:>9} {ours:>8.3f} {theirs:>8.3f} {theirs / ours:>6.1f}  {ours / rows / english:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
