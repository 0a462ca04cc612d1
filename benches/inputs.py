"""Writes the series that the benchmarks read. One that exists is kept."""

import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import openpmd_api as io

RANDOM = np.random.default_rng(1)
BLOSC = {"type": "blosc", "parameters": {"compressor": "zstd", "doshuffle": "BLOSC_SHUFFLE"}}


def provide(folder: Path, write: Callable[[Path], None]) -> Path:
    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}.unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        write(unfinished)
        unfinished.rename(folder)
    return folder


def put(
    component: io.Record_Component,
    shape: list[int],
    slabs: Iterable[np.ndarray],
    series: io.Series | None,
) -> None:
    """Stores slabs one below the other, as that many ranks would."""
    start = 0
    for slab in slabs:
        if start == 0:
            component.reset_dataset(io.Dataset(slab.dtype, shape))
        component.store_chunk(slab, [start] + [0] * (len(shape) - 1), list(slab.shape))
        if series:
            series.flush('{"adios2": {"engine": {"preferred_flush_target": "disk"}}}')
        start += len(slab)


def field(iteration: io.Iteration, name: str) -> io.Mesh:
    mesh = iteration.meshes[name]
    mesh.axis_labels, mesh.grid_spacing = ["z", "y", "x"], [1e-7] * 3
    mesh.grid_global_offset = [0.0] * 3
    return mesh


def run(path: Path, iterations: int, config: dict[str, Any] | None = None) -> None:
    """Many small iterations, each with 9 field components and 14 of particles."""
    series = io.Series(str(path), io.Access.create, json.dumps(config or {}))
    cells, particles = RANDOM.random((12, 12, 12), "f4"), RANDOM.random(500)
    for number in range(iterations):
        iteration = series.write_iterations()[50 * number]
        for name in "EBj":
            for axis in "xyz":
                put(field(iteration, name)[axis], [12] * 3, [cells], None)
        for species in (iteration.particles[name] for name in ("electrons", "ions")):
            for axis in "xyz":
                put(species["position"][axis], [500], [particles], None)
                put(species["momentum"][axis], [500], [particles], None)
            put(species["weighting"], [500], [particles], None)
        iteration.close()
    series.close()


def cube(path: Path, edge: int, config: dict[str, Any] | None = None) -> None:
    """E/x, a noisy wave in float32 with 12 significant bits."""
    series = io.Series(str(path), io.Access.create, json.dumps(config or {}))
    slabs = (
        np.round(4096 * np.sin(z / 9) + 8 * RANDOM.standard_normal((16, edge, edge), "f4"))
        for z in np.arange(edge, dtype="f4").reshape(-1, 16, 1, 1)
    )
    put(field(series.iterations[0], "E")["x"], [edge] * 3, slabs, series)
    series.close()


def gzip_cube(folder: Path, edge: int) -> None:
    """The same cube in HDF5 chunks of 64³ cells, with shuffle and gzip."""
    cube(folder / "plain_%T.h5", edge)
    with h5py.File(folder / "plain_0.h5") as plain, h5py.File(folder / "sim_0.h5", "w") as packed:
        packed.attrs.update(plain.attrs)
        storage = {"chunks": (64,) * 3, "shuffle": True, "compression": 1}

        def copy(path: str, node: h5py.HLObject) -> None:
            if isinstance(node, h5py.Dataset):
                packed.create_dataset(path, data=node[()], **storage)
            else:
                packed.create_group(path)
            packed[path].attrs.update(node.attrs)

        plain.visititems(copy)
    (folder / "plain_0.h5").unlink()


def beam(path: Path, count: int, axes: str = "xyz") -> None:
    series = io.Series(str(path), io.Access.create)
    electrons, slab = series.iterations[0].particles["electrons"], 1_000_000
    for name, value in (("mass", 9.1093837139e-31), ("charge", -1.602176634e-19)):
        electrons[name].reset_dataset(io.Dataset(np.dtype("f8"), [count]))
        electrons[name].make_constant(value)
    for record, spread in (("position", 1e-5), ("momentum", 1e-21)):
        for axis in axes:
            slabs = (spread * RANDOM.standard_normal(slab, "f4") for _ in range(count // slab))
            put(electrons[record][axis], [count], slabs, series)
    put(electrons["weighting"], [count], [np.ones(slab, "f4")] * (count // slab), series)
    series.close()


def bare_series(path: Path, encoding: str) -> h5py.File:
    """The root of a series, for sizes at which openPMD-api would take hours."""
    file = h5py.File(path, "w")
    for name, text in {
        "openPMD": "1.1.0",
        "basePath": "/data/%T/",
        "meshesPath": "meshes/",
        "iterationEncoding": encoding,
    }.items():
        file.attrs[name] = np.bytes_(text)
    return file


def many_files(folder: Path, count: int) -> None:
    """One iteration, whose number is replaced in each copy of its file."""
    with bare_series(folder / "model", "fileBased") as file:
        file["data/987654321/meshes/rho"] = RANDOM.random((8, 8))
    model = (folder / "model").read_bytes()
    (folder / "model").unlink()
    for number in range(count):
        (folder / f"sim_{number}.h5").write_bytes(model.replace(b"987654321", b"%09d" % number))


def many_groups(folder: Path, count: int) -> None:
    with bare_series(folder / "sim.h5", "groupBased") as file:
        for number in range(count):
            file[f"data/{number}/meshes/rho"] = np.full((8, 8), float(number))


def sparse(folder: Path, edge: int, chunks: int) -> None:
    with bare_series(folder / "sim.h5", "groupBased") as file:
        rho = file.create_dataset("data/0/meshes/rho", (edge,) * 3, "f4", chunks=(16,) * 3)
        cells = RANDOM.random((16,) * 3, "f4").tobytes()
        for corner in RANDOM.integers(edge // 16, size=(chunks, 3)):
            rho.id.write_direct_chunk(tuple(16 * corner), cells)
