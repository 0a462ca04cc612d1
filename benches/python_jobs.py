"""python_jobs.py JOB: does a job on the series in this folder, and prints its seconds.

Each job is the fastest way that we found with h5py, openPMD-api, NumPy and Arrow. It knows the
layout in advance, skips units and checks, and is timed from after the imports.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import h5py
import numpy as np
import openpmd_api as io
import pyarrow
import pyarrow.parquet

JOBS: dict[str, Callable[[], object]] = {}
# Cells that NumPy takes at a time, so that its temporaries stay in the cache.
BATCH = 1 << 16
COLUMNS = [f"{record}/{axis}" for record in ("position", "momentum") for axis in "xyz"]


def job(function: Callable[[], object]) -> Callable[[], object]:
    JOBS[function.__name__] = function
    return function


def read(paths: list[str], box: tuple[slice | int, ...] = ()) -> list[np.ndarray]:
    """Arrays of iteration 0, through h5py where it can, since that is faster."""
    if Path("sim_0.h5").exists():
        with h5py.File("sim_0.h5", locking=False) as file:
            return [file[f"data/0/{path}"][box] for path in paths]
    series = io.Series("sim_%T.bp5", io.Access.read_only)
    arrays = []
    for path in paths:
        group, *names = path.split("/")
        node = getattr(series.iterations[0], group)
        for name in names:
            node = node[name]
        arrays.append(node[box] if box else node.load_chunk())
    series.flush()
    return arrays


def particles(records: list[str]) -> list[np.ndarray]:
    return read([f"particles/electrons/{record}" for record in [*records, "weighting"]])


def batches(*arrays: np.ndarray) -> Iterator[list[np.ndarray]]:
    flat = [array.reshape(-1) for array in arrays]
    for first in range(0, len(flat[0]), BATCH):
        yield [array[first : first + BATCH] for array in flat]


@job
def summary() -> object:
    (cells,) = read(["meshes/E/x"])
    return [(part.min(), part.max(), part.sum(), part @ part) for (part,) in batches(cells)]


@job
def plane() -> object:
    return read(["meshes/E/x"], np.s_[:, 200, :])


@job
def plane_across() -> object:
    return read(["meshes/E/x"], np.s_[:, :, 200])


@job
def energy() -> object:
    return sum(float(part @ part) for (part,) in batches(*read(["meshes/E/x"])))


@job
def projection() -> object:
    (cells,) = read(["meshes/E/x"])
    return [np.abs(layer).max(0) for layer in cells]


@job
def hist(bins: int = 100) -> object:
    z, momentum, weights = particles(["position/z", "momentum/z"])
    ranges = [(values.min(), values.max()) for values in (z, momentum)]
    counts = np.zeros(bins * bins)
    for *axes, weight in batches(z, momentum, weights):
        row, column = (
            np.minimum(((values - low) * (bins / (high - low))).astype(np.intp), bins - 1)
            for values, (low, high) in zip(axes, ranges, strict=True)
        )
        counts += np.bincount(row * bins + column, weight, bins * bins)
    return counts


@job
def beam() -> object:
    moments = np.zeros((8, 8))
    for *columns, weight in batches(*particles(COLUMNS)):
        gamma = np.sqrt(1 + sum(momentum * momentum for momentum in columns[3:]))
        table = np.array([np.ones_like(weight), *columns, gamma], "f8")
        moments += (table * weight) @ table.T
    return moments


@job
def parquet() -> object:
    columns = [column.astype("f8", copy=False) for column in particles(COLUMNS)]
    table = pyarrow.table(columns, names=[*COLUMNS, "w"])
    with tempfile.NamedTemporaryFile() as file:
        return pyarrow.parquet.write_table(table, file.name, use_dictionary=False, compression=None)


def each_file() -> Iterator[h5py.Group]:
    for path in Path().glob("*.h5"):
        with h5py.File(path, locking=False) as file:
            yield next(iter(file["data"].values()))


@job
def all_stats() -> object:
    paths = [f"meshes/{mesh}/{axis}" for mesh in "EBj" for axis in "xyz"]
    for species in ("electrons", "ions"):
        paths += [f"particles/{species}/{record}" for record in [*COLUMNS, "weighting"]]
    arrays = (iteration[path][()].reshape(-1) for iteration in each_file() for path in paths)
    return [(cells.min(), cells.max(), cells.sum(), cells @ cells) for cells in arrays]


@job
def waterfall() -> object:
    return [iteration["meshes/E/z"][:, 6, 6] for iteration in each_file()]


if __name__ == "__main__":
    start = time.perf_counter()
    JOBS[sys.argv[1]]()
    print(time.perf_counter() - start)
