"""Use each crate, and install the command, as a stranger would: by git URL, and from the files of `cargo package`.

    stranger.py [--time]

Each crate gets a new project outside the checkout, whose program is the example on the crate's front page. The git URL
gives the last commit. With --time it prints each crate's clean build time and dependency count instead.
"""

import argparse
import json
import os
import re
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COMMAND = "engagement-cli"
# None of these asks more of a program than a notice.
LICENCES = {"0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "CC0-1.0", "CDLA-Permissive-2.0", "ISC", "MIT"}
LICENCES |= {"MIT-0", "Unicode-3.0", "Unlicense", "Zlib"}

Package = dict[str, Any]
Source = Callable[[str], str]


def cargo(*arguments: str | Path, folder: Path = ROOT) -> str:
    return subprocess.run(
        ["cargo", "--quiet", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE
    ).stdout.decode()


def is_allowed(licence: str) -> bool:
    """Whether an SPDX expression can be met with the listed licences alone."""
    if inner := re.search(r"\(([^()]*)\)", licence):
        return is_allowed(licence.replace(inner[0], "MIT" if is_allowed(inner[1]) else "other"))
    return any(LICENCES.issuperset(choice.split(" AND ")) for choice in re.split(r" OR | ?/ ?", licence))


def check_dependencies(packages: list[Package], own: list[Package]) -> None:
    """Exit if a dependency has another licence, or needs a newer Rust than the crates state."""

    def rust(package: Package) -> list[int]:
        return [int(part) for part in (package["rust_version"] or "0").split(".")[:2]]

    unfit = [found for found in packages if not is_allowed(found["license"] or "") or rust(found) > rust(own[0])]
    if unfit:
        raise SystemExit("\n".join(f"{found['name']}: {found['license']}, Rust {rust(found)}" for found in unfit))


def new_project(scratch: Path, crate: Package, source: Source) -> Path:
    """A project that depends on what the front page's example names, and on nothing else."""
    front_page = (Path(crate["manifest_path"]).parent / "src/lib.rs").read_text().split("//! ```\n")[1]
    code = re.sub(r"^//! ?(# )?", "", front_page, flags=re.MULTILINE)
    named = {name.replace("_", "-") for name in re.findall(r"\b(engagement\w*|tempfile)::", code)}
    lines = [f"{name} = {source(name) if name != 'tempfile' else repr('3')}" for name in sorted(named)]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "src").mkdir()
    (folder / "src/main.rs").write_text(f"fn main() {{ (|| {{\n{code}}})(){'.unwrap()' * ('Ok::<' in code)} }}")
    manifest = ["[package]", 'name = "stranger"', 'edition = "2024"', "[dependencies]", *lines]
    (folder / "Cargo.toml").write_text("\n".join(manifest))
    return folder


def try_command(scratch: Path, *source: str | Path) -> None:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    # By git URL the workspace's own profile would apply, and optimising takes minutes.
    profiles = ["dev", "dev.package.engagement-models", "dev.package.engagement-graph"]
    unoptimised = [f"--config=profile.{profile}.opt-level=0" for profile in profiles]
    cargo("install", "--debug", *unoptimised, "--root", folder, *source, folder=scratch)
    for arguments in (["simulate", "--students", "30", "--out", "course"], ["report", "course", "--format", "parquet"]):
        subprocess.run([folder / "bin/engagement", *arguments], cwd=folder, check=True, capture_output=True)
    if not (folder / "results/students.parquet").exists():
        raise SystemExit("the installed command wrote no table")


def unpack(scratch: Path, crates: list[Package]) -> dict[str, Path]:
    """Package the crates, and have them stand in for crates.io in every project under `scratch`."""
    cargo("package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir", scratch)
    folders = {crate["name"]: scratch / f"{crate['name']}-{crate['version']}" for crate in crates}
    for folder in folders.values():
        with tarfile.open(scratch / f"package/{folder.name}.crate") as package:
            package.extractall(scratch, filter="data")
        if not all((folder / name).is_file() for name in ("LICENSE-MIT", "LICENSE-APACHE", "README.md")):
            raise SystemExit(f"{folder.name} lacks a licence or a README")
    patches = [f"{name}.path = {str(folder)!r}" for name, folder in folders.items() if name != COMMAND]
    (scratch / ".cargo").mkdir()
    (scratch / ".cargo/config.toml").write_text("\n".join(["[patch.crates-io]", *patches]))
    return folders


def by_git(_: str) -> str:
    return f"{{ git = {ROOT.as_uri()!r} }}"


def time_builds(scratch: Path, libraries: list[Package]) -> None:
    print("| Crate | Dependencies | Clean debug build |\n|---|---|---|")
    for crate in libraries:
        folder = new_project(scratch, crate, by_git)
        tree = cargo("tree", "--package", crate["name"], "--edges", "no-dev", "--prefix", "none", folder=folder)
        count = len({tuple(line.split()[:2]) for line in tree.splitlines() if not line.startswith("engagement")})
        began = time.perf_counter()
        cargo("build", "--package", crate["name"], folder=folder)
        print(f"| `{crate['name']}` | {count} | {time.perf_counter() - began:.0f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", action="store_true")
    arguments = parser.parse_args()
    packages = json.loads(cargo("metadata", "--all-features", "--format-version", "1"))["packages"]
    crates = [package for package in packages if package["source"] is None]
    libraries = [crate for crate in crates if crate["name"] != COMMAND]
    check_dependencies(packages, crates)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if arguments.time:
            return time_builds(scratch, libraries)
        # The projects share what they build, and need no debugger.
        os.environ.update(
            CARGO_TARGET_DIR=str(ROOT / "target/stranger"), CARGO_PROFILE_DEV_DEBUG="false", CARGO_INCREMENTAL="0"
        )
        for crate in libraries:
            cargo("run", folder=new_project(scratch, crate, by_git))
            print(f"{crate['name']} works by git URL", flush=True)
        try_command(scratch, "--git", ROOT.as_uri(), COMMAND)
        folders = unpack(scratch, crates)
        for crate in libraries:
            cargo("run", folder=new_project(scratch, crate, lambda _: repr(crates[0]["version"])))
            print(f"{crate['name']} works from its package", flush=True)
        try_command(scratch, "--path", folders[COMMAND], "--config", scratch / ".cargo/config.toml")
        print("the command installs both ways")


if __name__ == "__main__":
    main()
