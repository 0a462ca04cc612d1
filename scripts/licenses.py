#!/usr/bin/env python3
"""Prints the licences of all that is linked into opmd, and fails on one that is not allowed."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Package = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
ALLOWED = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    # It binds only changes to that crate's own files, and we make none.
    "MPL-2.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
    "bzip2-1.0.6",
}
# Crates whose manifest points to a file instead of naming its licence.
STATED_IN_A_FILE = {"hdf5-metno-src": "BSD-3-Clause"}
NOTICE = re.compile(r"(licen[cs]e|copying|notice|unlicense)", re.IGNORECASE)


def cargo(arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments.split(), "--locked"], cwd=ROOT, text=True)


def linked() -> list[Package]:
    """The crates that the binary is built from, without those that only tests or builds use."""
    tree = cargo("tree --edges normal --prefix none --format {p}")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata --format-version 1 --filter-platform host-tuple"))
    return [
        crate
        for crate in crates["packages"]
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used
    ]


def allowed(expression: str) -> bool:
    """Whether an SPDX expression can be met with allowed licences alone."""
    while inner := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(inner[0], "MIT" if allowed(inner[1]) else "refused")
    return any(
        all(term.split(" WITH ")[0].strip() in ALLOWED for term in choice.split(" AND "))
        for choice in re.split(r" OR |/", expression)
    )


def notices(crate: Package) -> Iterator[Path]:
    """Its licence files, with those of the C libraries that it bundles."""
    folder = Path(crate["manifest_path"]).parent
    for path in sorted(folder.rglob("*")):
        named = NOTICE.match(path.name) or NOTICE.match(path.parent.name)
        if named and path.is_file() and path.suffix not in (".rs", ".c", ".h", ".py"):
            yield path


def main() -> int:
    texts = {(ROOT / "assets/fonts/LICENSE").read_text(): ["the DejaVu Sans font"]}
    refused = []
    for crate in linked():
        name = f"{crate['name']} {crate['version']}"
        expression = crate["license"] or STATED_IN_A_FILE.get(crate["name"], "none stated")
        print(f"{name}: {expression}", crate["repository"] or "")
        if not allowed(expression):
            refused.append(f"{name} ({expression})")
        for path in notices(crate):
            texts.setdefault(path.read_text(errors="replace"), []).append(name)
    for text, owners in texts.items():
        print(f"\n{'=' * 79}\n{', '.join(dict.fromkeys(owners))}\n\n{text}")
    if refused:
        print("licences that are not allowed:", ", ".join(refused), file=sys.stderr)
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
