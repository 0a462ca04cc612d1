"""Writes the first inputs of a fuzz target, from the fixtures: seed.py TARGET FOLDER"""

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import h5py

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
FILTERS = {
    "szip": 4,
    "blosc": 32001,
    "lz4": 32004,
    "bitshuffle": 32008,
    "zfp": 32013,
    "blosc2": 32026,
}


def bp() -> Iterator[bytes]:
    for dataset in FIXTURES.glob("*bp/**/*.bp"):
        if dataset.is_file():
            yield dataset.read_bytes()
        else:
            names = ["md.idx", "md.0", "mmd.0"] + ["data.0"] * ("zfp" in dataset.name)
            parts = (dataset / name for name in names)
            yield b"-NEXT-FILE-".join(part.read_bytes() if part.exists() else b"" for part in parts)


def datasets(*paths: Path) -> Iterator[h5py.Dataset]:
    for path in paths:
        with h5py.File(path) as file:
            names: list[str] = []
            file.visit(names.append)
            yield from (file[name] for name in names if isinstance(file[name], h5py.Dataset))


def headers() -> Iterator[bytes]:
    for dataset in datasets(*FIXTURES.glob("h5ls/*.h5"), FIXTURES / "storage/filters.h5"):
        address = h5py.h5o.get_info(dataset.id).addr
        if address < 12_000:
            yield Path(dataset.file.filename).read_bytes()[:16_000] + struct.pack("<H", address)


def chunks(number: int) -> Iterator[bytes]:
    for dataset in datasets(FIXTURES / "storage/filters.h5", FIXTURES / "series/storage.h5"):
        if found := dataset.id.get_create_plist().get_filter_by_id(number):
            head = struct.pack(f"<B{len(found[1])}I", len(found[1]), *found[1])
            for index in range(min(dataset.id.get_num_chunks(), 2)):
                start = dataset.id.get_chunk_info(index).chunk_offset
                yield head + dataset.id.read_direct_chunk(start)[1][:16_000]


def expressions() -> Iterator[bytes]:
    yield b"rho*(x > 1.5um and not y < 0) - mean(rho, x)^2/std(rho)"
    yield b'integral(abs("rho"), y) + max(envelope(rho, x), y)*c*t'
    yield b"spectrum(atan2(rho, sqrt(exp(rho))), x) in cm"


def main(target: str, folder: str) -> None:
    others = {"bp": bp, "expression": expressions, "header": headers}
    seeds = others[target]() if target in others else chunks(FILTERS[target])
    for number, seed in enumerate(seeds):
        Path(folder, f"seed{number}").write_bytes(seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
