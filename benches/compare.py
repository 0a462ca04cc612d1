#!/usr/bin/env python3
"""Times opmd beside the tools it replaces, or at scale, and prints a Markdown table.

It needs `pip install openpmd-api h5py` and a release build. h5ls, bpls and openpmd-ls come from
the PATH, and a row without its peer has only opmd's time.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import inputs

ROOT = Path(__file__).resolve().parent.parent
Writer = Callable[[Path], None]

# Python is timed from after its imports.
PYTHON = """import time, numpy as np, openpmd_api as io, glob
start = time.perf_counter()
series = io.Series(glob.glob("sim_0.*")[0], io.Access.read_only)
iteration = series.iterations[0]
def load(component, box=()):
    data = component[box] if box else component.load_chunk()
    series.flush()
    return data
{}
print(time.perf_counter() - start)"""
STATS = "a = load(iteration.meshes['E']['x']); a.min(), a.max(), a.std(), np.isnan(a).sum()"
PLANE = "load(iteration.meshes['E']['x'], np.s_[:, 200, :])"
HIST = """e = iteration.particles['electrons']
z, p, w = (load(c) for c in (e['position']['z'], e['momentum']['z'], e['weighting']))
np.histogram2d(z, p, 100, weights=w)"""

COMPRESSED = {"adios2": {"dataset": {"operators": [inputs.BLOSC]}}}
STEPS = {"iteration_encoding": "variable_based"}
SERIES: dict[str, Writer] = {
    "800 HDF5 files": lambda at: inputs.run(at / "sim_%T.h5", 800),
    "800 BP5 steps": lambda at: inputs.run(at / "sim.bp5", 800, STEPS),
    "360 MB HDF5": lambda at: inputs.cube(at / "sim_%T.h5", 448),
    "360 MB BP5 Blosc": lambda at: inputs.cube(at / "sim_%T.bp5", 448, COMPRESSED),
    "BP5 beam, 20 million": lambda at: inputs.beam(at / "sim_%T.bp5", 20_000_000),
}
RACES = [
    ("800 HDF5 files", "info", "openpmd-ls sim_%T.h5"),
    ("800 HDF5 files", "ls", "h5ls -r *.h5"),
    ("800 HDF5 files", "h5ls -r *.h5", "h5ls -r *.h5"),
    ("800 BP5 steps", "info", "openpmd-ls sim.bp5"),
    ("800 BP5 steps", "bpls -la sim.bp5", "bpls -la sim.bp5"),
    ("360 MB HDF5", "stats", STATS),
    ("360 MB HDF5", "dump . E/x --slice :,200 --format npy", PLANE),
    ("360 MB BP5 Blosc", "stats", STATS),
    ("360 MB BP5 Blosc", "dump . E/x --slice :,200 --format npy", PLANE),
    ("BP5 beam, 20 million", "hist . electrons z momentum/z", HIST),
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
        lambda at: inputs.beam(at / "sim_%T.h5", 20_000_000 * tenths),
        ["stats", "hist . electrons z momentum/z"],
    )


def seconds(line: str, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(line, shell=True, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peer_seconds(peer: str, folder: Path) -> float | None:
    if peer in (STATS, PLANE, HIST):
        script = [sys.executable, "-c", PYTHON.format(peer)]
        return float(subprocess.check_output(script, cwd=folder))
    return seconds(peer, folder) if shutil.which(peer.split()[0]) else None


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


def race(provide: Callable[[str, Writer], Path]) -> None:
    print("| Series | opmd | ms | Peer | ms | Ratio |\n|---|---|--:|---|--:|--:|")
    for name, command, peer in RACES:
        folder = provide(name, SERIES[name])
        turns = [(seconds(f"opmd {command}", folder), peer_seconds(peer, folder)) for _ in range(3)]
        ours = statistics.median(turn[0] for turn in turns)
        theirs = statistics.median(turn[1] or float("nan") for turn in turns)
        label = "Python" if peer in (STATS, PLANE, HIST) else f"`{peer}`"
        times = f"{1e3 * ours:.0f} | {label} | {1e3 * theirs:.0f} | {theirs / ours:.1f}"
        print(f"| {name} | `{command}` | {times} |", flush=True)


def scale(provide: Callable[[str, Writer], Path]) -> None:
    print("| Series | opmd | ms | MB | At a tenth: ms | MB |\n|---|---|--:|--:|--:|--:|")
    for (name, write, commands), (small, write_small, _) in zip(scales(10), scales(1), strict=True):
        folders = [provide(name, write), provide(small, write_small)]
        for command in commands:
            cells = []
            for folder in folders:
                peak = peak_bytes(f"opmd {command}", folder)
                cells += [f"{1e3 * seconds(f'opmd {command}', folder):.0f}", f"{peak / 1e6:.0f}"]
            print(f"| {name} | `{command}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="store_true", help="large inputs (5 GB) and no peers")
    parser.add_argument("--folder", type=Path, default=ROOT / "target/bench", help="for the inputs")
    parser.add_argument("--opmd", type=Path, default=ROOT / "target/release/opmd")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.opmd.resolve().parent}:{os.environ['PATH']}"

    def provide(name: str, write: Writer) -> Path:
        return inputs.provide(arguments.folder / name.replace(" ", "-"), write)

    (scale if arguments.scale else race)(provide)


if __name__ == "__main__":
    main()
