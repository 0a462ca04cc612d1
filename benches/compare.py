#!/usr/bin/env python3
"""Measures the tables of docs/performance.md, and prints them or puts them there.

It needs a release build and `pip install openpmd-api h5py pyarrow`. h5ls, bpls and
openpmd-ls come from the PATH, and a row without its peer has only opmd's time. The table `slow`
needs libfuse 3.17 or later, which pkg-config must find.
"""

import argparse
import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import inputs
from python_jobs import JOBS

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs/performance.md"
TURNS = 3
LATENCY_MICROSECONDS = 1000

Writer = Callable[[Path], None]
Provider = Callable[[str, Writer], Path]
# A series, a command of opmd, and a line of the shell or a job in python_jobs.py.
Race = tuple[str, str, str]

COMPRESSED = {"adios2": {"dataset": {"operators": [inputs.BLOSC]}}}
FILES, FEW_FILES, STEPS = "800 HDF5 files", "200 HDF5 files", "800 BP5 steps"
CUBE, GZIP, BLOSC = "360 MB HDF5", "360 MB HDF5 gzip", "360 MB BP5 Blosc"
BEAM = "BP5 beam, 10 million"
SERIES: dict[str, Writer] = {
    FILES: lambda at: inputs.run(at / "sim_%T.h5", 800),
    FEW_FILES: lambda at: inputs.run(at / "sim_%T.h5", 200),
    STEPS: lambda at: inputs.run(at / "sim.bp5", 800, {"iteration_encoding": "variable_based"}),
    CUBE: lambda at: inputs.cube(at / "sim_%T.h5", 448),
    GZIP: lambda at: inputs.gzip_cube(at, 448),
    BLOSC: lambda at: inputs.cube(at / "sim_%T.bp5", 448, COMPRESSED),
    BEAM: lambda at: inputs.beam(at / "sim_%T.bp5", 10_000_000),
}
PLANE, ACROSS = (f"dump . E/x --slice {cut} --format npy" for cut in (":,200", ":,:,200"))
WATERFALL, HIST = "trend . E/z --slice :,6,6 --json", "hist . electrons z momentum/z"
WARM: list[Race] = [
    (FILES, "info", "openpmd-ls sim_%T.h5"),
    (FILES, "ls", "h5ls -r *.h5"),
    (FILES, "h5ls -r *.h5", "h5ls -r *.h5"),
    (FILES, "stats", "all_stats"),
    (FILES, WATERFALL, "waterfall"),
    (STEPS, "info", "openpmd-ls sim.bp5"),
    (STEPS, "bpls -la sim.bp5", "bpls -la sim.bp5"),
    *((cube, "stats", "summary") for cube in (CUBE, GZIP, BLOSC)),
    *((cube, PLANE, "plane") for cube in (CUBE, GZIP, BLOSC)),
    (CUBE, "trend . 'integral(E/x^2)'", "energy"),
    (CUBE, "dump . 'max(abs(E/x), y)' --format npy", "projection"),
    (BEAM, HIST, "hist"),
    (BEAM, "beam . electrons", "beam"),
    (BEAM, "dump . electrons x y z px py pz w -o $OUT/beam.parquet", "parquet"),
]
SLOW: list[Race] = [
    (FEW_FILES, "info", "openpmd-ls sim_%T.h5"),
    (FEW_FILES, "h5ls -r *.h5", "h5ls -r *.h5"),
    (FEW_FILES, "stats", "all_stats"),
    (FEW_FILES, WATERFALL, "waterfall"),
    (STEPS, "bpls -la sim.bp5", "bpls -la sim.bp5"),
    (CUBE, "stats", "summary"),
    (CUBE, PLANE, "plane"),
    (CUBE, ACROSS, "plane_across"),
    (GZIP, PLANE, "plane"),
    (BEAM, HIST, "hist"),
]


def scales(tenths: int) -> Iterator[tuple[str, Writer, list[str]]]:
    count, edge = 10_000 * tenths, 8192 if tenths == 10 else 3808
    listing = ["ls . -i last", "info", "stats"]
    yield f"{count:,} files", partial(inputs.many_files, count=count), listing
    yield f"{count:,} iterations in a file", partial(inputs.many_groups, count=count), listing
    sparse = partial(inputs.sparse, edge=edge, chunks=count // 2)
    yield f"{edge}³ mesh with {count // 2:,} chunks", sparse, ["stats", "plot . rho"]
    yield (
        f"{20 * tenths} million particles",
        lambda at: inputs.beam(at / "sim_%T.h5", 20_000_000 * tenths, "z"),
        ["stats", HIST],
    )


def seconds(line: str, folder: Path) -> float:
    if line in JOBS:
        script = [sys.executable, str(HERE / "python_jobs.py"), line]
        return float(subprocess.check_output(script, cwd=folder))
    if not shutil.which(line.split()[0]):
        return float("nan")
    with tempfile.TemporaryDirectory() as out:
        environment = {**os.environ, "OUT": out}
        start = time.perf_counter()
        subprocess.run(
            line, shell=True, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
        )
        return time.perf_counter() - start


def resident_bytes(process: int) -> int:
    """Of a process and all below it. Pages that they share count once."""
    total = 0
    with contextlib.suppress(OSError, IndexError):
        total = 1024 * int(
            Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        )
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            total += sum(resident_bytes(int(child)) for child in children.read_text().split())
    return total


def peak_bytes(line: str, folder: Path) -> int:
    peak = 0
    with subprocess.Popen(line, shell=True, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.002)
    return peak


def race(
    races: list[Race], provide: Provider, reach: Callable[[Path], AbstractContextManager[Path]]
) -> Iterator[str]:
    def turn(line: str, folder: Path) -> float:
        with reach(folder) as place:
            return seconds(line, place)

    yield "| Series | opmd | ms | Peer | ms | Ratio |\n|---|---|--:|---|--:|--:|"
    for name, command, peer in races:
        folder = provide(name, SERIES[name])
        turns = [(turn(f"opmd {command}", folder), turn(peer, folder)) for _ in range(TURNS)]
        ours, theirs = (1e3 * statistics.median(times) for times in zip(*turns, strict=True))
        label = "Python" if peer in JOBS else f"`{peer}`"
        times = f"{ours:.0f} | {label} | {theirs:.0f} | {theirs / ours:.1f}"
        yield f"| {name} | `{command}` | {times} |"


def warm(provide: Provider) -> Iterator[str]:
    return race(WARM, provide, contextlib.nullcontext)


def slow(provide: Provider) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        program, mount = Path(scratch, "slowfs"), Path(scratch, "mount")
        mount.mkdir()
        flags = (
            "$(pkg-config --cflags --libs fuse3) -Wl,-rpath,$(pkg-config --variable=libdir fuse3)"
        )
        subprocess.run(f"cc -O2 slowfs.c -o {program} {flags}", shell=True, cwd=HERE, check=True)

        @contextlib.contextmanager
        def mounted(folder: Path) -> Iterator[Path]:
            """A new mount for each run, so that none finds anything cached."""
            subprocess.run([program, folder, mount, str(LATENCY_MICROSECONDS)], check=True)
            try:
                yield mount
            finally:
                subprocess.run(["fusermount3", "-uz", mount], check=True)

        yield from race(SLOW, provide, mounted)


def scale(provide: Provider) -> Iterator[str]:
    yield "| Series | opmd | ms | MB | At a tenth: ms | MB |\n|---|---|--:|--:|--:|--:|"
    for (name, write, commands), (small, write_small, _) in zip(scales(10), scales(1), strict=True):
        folders = [provide(name, write), provide(small, write_small)]
        for command in commands:
            cells = []
            for folder in folders:
                peak = peak_bytes(f"opmd {command}", folder)
                cells += [f"{1e3 * seconds(f'opmd {command}', folder):.0f}", f"{peak / 1e6:.0f}"]
            yield f"| {name} | `{command}` | {' | '.join(cells)} |"


TABLES = {table.__name__: table for table in (warm, slow, scale)}


def replace_table(name: str, lines: list[str]) -> None:
    """Replaces the table that follows the comment with that name."""
    old = re.compile(rf"(?<=<!-- {name} -->\n\n)(\|.*\n)+")
    PAGE.write_text(old.sub(lambda _: "\n".join(lines) + "\n", PAGE.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument("--update", action="store_true", help="put the tables into the page")
    target = HERE.parent / "target"
    parser.add_argument("--folder", type=Path, default=target / "bench", help="for 7 GB of inputs")
    parser.add_argument("--opmd", type=Path, default=target / "release/opmd")
    arguments = parser.parse_args()

    def provide(name: str, write: Writer) -> Path:
        return inputs.provide(arguments.folder.resolve() / name.replace(" ", "-"), write)

    with tempfile.TemporaryDirectory() as programs:
        Path(programs, "opmd").symlink_to(arguments.opmd.resolve(strict=True))
        os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
        for name in arguments.tables or TABLES:
            lines = []
            for line in TABLES[name](provide):
                print(line, flush=True)
                lines.append(line)
            print()
            if arguments.update:
                replace_table(name, lines)


if __name__ == "__main__":
    main()
