"""Writes the demo, a laser-wakefield accelerator: make_demo.py [FOLDER].

Needs numpy and openpmd-api. The wake is a quasi-static, axisymmetric particle solution for a
prescribed laser pulse, and the beam is a bunch of test particles in that wake. Lengths are in
plasma skin depths and fields in wave-breaking fields; each `unitSI` turns them into SI.
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpmd_api as io
from numpy.typing import NDArray

Array = NDArray[np.float64]
Unit = io.Unit_Dimension

C, CHARGE, MASS, EPSILON = 299792458.0, 1.602176634e-19, 9.1093837015e-31, 8.8541878123e-12
SKIN = 2e-6
DENSITY = EPSILON * MASS * (C / CHARGE / SKIN) ** 2
FIELD = MASS * C**2 / (CHARGE * SKIN)
LASER_K = 2 * np.pi * SKIN / 0.8e-6
UNITS = {
    "E": (FIELD, {Unit.L: 1, Unit.M: 1, Unit.T: -3, Unit.I: -1}),
    "B": (FIELD / C, {Unit.M: 1, Unit.T: -2, Unit.I: -1}),
    "rho": (DENSITY * CHARGE, {Unit.L: -3, Unit.T: 1, Unit.I: 1}),
}

LENGTH, RADIUS, NZ, NX, NY = 16.0, 6.5, 256, 97, 13
DZ, DX, DY = LENGTH / NZ, 2 * RADIUS / NX, 0.9
ITERATIONS = range(400, 3201, 400)
DR = 0.05
R = (np.arange(200) + 0.5) * DR
XI = LENGTH - np.arange(NZ) * DZ  # the distance behind the front of the moving window
RNG = np.random.default_rng(1979)


@dataclass
class Laser:
    """A Gaussian pulse polarised along x, which self-focuses and slips back in the window."""

    distance: float

    def envelope(self, xi: Array | float, r: Array) -> Array:
        a0 = 2.35 - 1.4 * np.exp(-self.distance / 70)
        waist, centre = 3.9 / np.sqrt(a0), 2.6 + self.distance / (2 * LASER_K**2)
        return np.asarray(a0 * np.exp(-((r / waist) ** 2) - ((xi - centre) / 1.25) ** 2))

    def field(self, xi: Array, r: Array) -> Array:
        return LASER_K * self.envelope(xi, r) * np.cos(LASER_K * xi + 0.12 * r**2)


@dataclass
class Wake:
    """Fields on (R, XI), and rings of plasma electrons as rows of xi, r, u_r, u_z and weight."""

    er: Array
    ez: Array
    bt: Array
    rho: Array
    rings: Array


def deposit(r: Array, charge: Array) -> Array:
    """The density on R of rings at radii r."""
    place = np.clip(r / DR - 0.5, 0, len(R) - 1.001)
    cell = place.astype(int)
    share = place - cell
    total = np.bincount(cell, charge * (1 - share), len(R)) + np.bincount(
        cell + 1, charge * share, len(R)
    )
    density = np.pad(total / (R * DR), 2, "edge")
    return np.convolve(density, np.array([1, 4, 6, 4, 1]) / 16, "valid")


def from_outside(slope: Array) -> Array:
    """The function with this radial slope that vanishes at the outer edge."""
    return -np.cumsum(slope[::-1])[::-1] * DR


def radial_laplacian() -> Array:
    """The matrix of d/dr (1/r) d/dr r."""
    inward, outward = 1 / DR**2 - 1 / (2 * R * DR), 1 / DR**2 + 1 / (2 * R * DR)
    return np.diag(-2 / DR**2 - 1 / R**2) + np.diag(inward[1:], -1) + np.diag(outward[:-1], 1)


def solve_wake(laser: Laser, substeps: int = 3) -> Wake:
    """Sends one slice of plasma through the pulse, from the front of the window to its back."""
    r = (np.arange(8 * len(R)) + 0.5) * DR / 8
    charge, ur = r * DR / 8, np.zeros_like(r)
    ions, laplacian, step = deposit(r, charge), radial_laplacian(), DZ / substeps
    columns, rings = [], []
    for count in range(1, NZ * substeps + 1):
        xi = count * step
        excess = (deposit(r, charge) - ions) * R * DR
        focusing = (np.cumsum(excess) - excess / 2) / R
        h = np.maximum(1 + np.interp(r, R, from_outside(focusing)), 0.1)  # gamma - u_z
        quiver = laser.envelope(xi, R) ** 2 / 2
        gamma = (1 + ur**2 + np.interp(r, R, quiver) + h**2) / (2 * h)
        gamma = np.minimum(
            gamma, 20 * h
        )  # the quasi-static model diverges where electrons are trapped
        speed, pull = ur / h, np.interp(r, R, focusing)
        ez = from_outside(-deposit(r, charge * speed))
        force = (gamma * pull - np.interp(r, R, np.gradient(quiver, DR)) / 2) / h
        source = (
            np.gradient(-deposit(r, charge * (gamma / h - 1)), DR)
            - deposit(r, charge * (force - speed * (np.interp(r, R, ez) + speed * pull)) / h)
            + np.gradient(R * deposit(r, charge * speed**2), DR) / R
        )
        bt = np.linalg.solve(laplacian - np.diag(deposit(r, charge / h)), source)
        if count % substeps == 0:
            columns.append([bt - focusing, ez, bt, 1 - deposit(r, charge * gamma / h) / ions])
            rings.append(np.stack([np.full_like(r, xi), r, ur, gamma - h, charge * gamma / h], 1))
        ur += step * (force - np.interp(r, R, bt))
        r = r + step * ur / h
        r, ur = np.abs(r), np.where(r < 0, -ur, ur)
    er, ez, bt, rho = np.array(columns[::-1]).transpose(1, 2, 0)
    return Wake(
        er, ez, bt, 1 - 4 * np.tanh((1 - rho) / 4), np.concatenate(rings)
    )  # a warm plasma has no cusps


class Beam:
    """A bunch near the back of the first bubble, with a tail that was trapped later."""

    def __init__(self, count: int = 4000) -> None:
        late = RNG.random(count) < 0.3
        self.xi = np.where(late, RNG.normal(7.2, 0.2, count), RNG.normal(6.9, 0.16, count))
        self.trapped = np.where(late, RNG.uniform(0, 160, count), 0)
        self.uz = RNG.normal(14, 2, count)
        self.amplitude = RNG.rayleigh(0.3, (2, count))
        self.phase = RNG.uniform(0, 2 * np.pi, (2, count))

    def advance(self, wake: Wake, start: float, end: float) -> None:
        path = np.clip(end - np.maximum(start, self.trapped), 0, None)
        self.xi += (end - start) / (2.5 * LASER_K**2)
        self.uz = np.maximum(self.uz - path * np.interp(self.xi, XI[::-1], wake.ez[0, ::-1]), 5)
        self.phase += path / np.sqrt(2 * self.uz)

    def density(self, distance: float) -> Array:
        """The charge density on (R, XI), as a Gaussian bunch."""
        xi = self.xi[self.trapped < distance]
        return -3 * np.exp(-((R[:, None] / 0.3) ** 2) - (XI - xi.mean()) ** 2 / (2 * xi.var()))

    def ids(self, distance: float) -> NDArray[np.uint64]:
        return np.flatnonzero(self.trapped < distance).astype(np.uint64) + 1

    def particles(self, distance: float) -> Array:
        """Rows of x, y, z in the window, u_x, u_y, u_z and weight."""
        size = self.amplitude * (14 / self.uz) ** 0.25
        across, momentum = (
            size * np.cos(self.phase),
            -size * np.sqrt(self.uz / 2) * np.sin(self.phase),
        )
        weight = np.full_like(self.uz, 3e-12 / CHARGE / len(self.uz))
        return np.array([*across, LENGTH - self.xi, *momentum, self.uz, weight])[
            :, self.trapped < distance
        ]


def plasma_particles(wake: Wake, count: int = 4000) -> Array:
    """A weighted sample of the electrons near the axis, in the rows of Beam.particles."""
    rings = wake.rings[wake.rings[:, 1] < 4]
    xi, r, ur, uz, charge = rings[np.sort(RNG.choice(len(rings), count, replace=False))].T
    angle = RNG.uniform(0, 2 * np.pi, count)
    weight = 2 * np.pi * charge * DZ * SKIN**3 * DENSITY * len(rings) / count
    cos, sin, z = np.cos(angle), np.sin(angle), LENGTH - xi + RNG.uniform(0, DZ, count)
    return np.array([r * cos, r * sin, z, ur * cos, ur * sin, uz, weight])


def rounded(values: Array, levels: int) -> NDArray[np.float32]:
    """Drops the digits that no picture shows, so that the files compress well."""
    step = 2.0 ** np.ceil(np.log2(max(np.abs(values).max(), 1e-30) / levels))
    return (np.round(values / step) * step + 0.0).astype(np.float32)


def store(
    component: io.Record_Component, values: NDArray[np.number], unit: float, chunks: list[int]
) -> None:
    filters = [{"id": "shuffle"}, {"type": "zlib", "aggression": 9}]
    options = {"hdf5": {"dataset": {"chunks": chunks, "permanent_filters": filters}}}
    component.reset_dataset(io.Dataset(values.dtype, values.shape, json.dumps(options)))
    component.unit_SI = unit
    for start in range(0, values.shape[-1], chunks[-1]):
        block = np.ascontiguousarray(values[..., start : start + chunks[-1]])
        component.store_chunk(block, [0] * (values.ndim - 1) + [start], block.shape)


def write_mesh(
    mesh: io.Mesh, kind: str, axes: dict[str, tuple[float, float]], parts: dict[str, Array]
) -> None:
    """Each axis is its first sample and its spacing; the part named "" makes a scalar mesh."""
    unit, mesh.unit_dimension = UNITS[kind]
    mesh.axis_labels, mesh.grid_unit_SI = list(axes), SKIN
    mesh.grid_global_offset = [first for first, _ in axes.values()]
    mesh.grid_spacing = [spacing for _, spacing in axes.values()]
    for name, values in parts.items():
        component = mesh[name] if name else mesh
        store(component, rounded(values, 400), unit, [*values.shape[:-1], NZ // 4])
        component.position = [0.0] * len(axes)


def write_species(
    species: io.ParticleSpecies, rows: Array, ids: NDArray[np.uint64], distance: float
) -> None:
    count = rows.shape[1]

    def constant(component: io.Record_Component, value: float, unit: float) -> None:
        component.reset_dataset(io.Dataset(np.dtype("f8"), [count]))
        component.make_constant(value)
        component.unit_SI = unit

    for axis, position, momentum in zip("xyz", rows[:3], rows[3:6], strict=True):
        store(species["position"][axis], rounded(position, 8000), SKIN, [count])
        store(species["momentum"][axis], rounded(momentum, 8000), MASS * C, [count])
        constant(species["positionOffset"][axis], distance if axis == "z" else 0.0, SKIN)
    store(species["weighting"], rounded(rows[6], 200), 1.0, [count])
    store(species["id"], ids, 1.0, [count])
    constant(species["charge"], -1.0, CHARGE)
    constant(species["mass"], 1.0, MASS)
    records = {
        "position": ({Unit.L: 1}, 0.0),
        "positionOffset": ({Unit.L: 1}, 0.0),
        "momentum": ({Unit.L: 1, Unit.M: 1, Unit.T: -1}, 1.0),
        "weighting": ({}, 1.0),
        "id": ({}, 0.0),
        "charge": ({Unit.T: 1, Unit.I: 1}, 1.0),
        "mass": ({Unit.M: 1}, 1.0),
    }
    for name, (dimension, power) in records.items():
        species[name].unit_dimension = dimension
        species[name].set_attribute("weightingPower", power)
        species[name].set_attribute("macroWeighted", np.uint32(name == "weighting"))


def at_radii(field: Array, r: Array) -> Array:
    return np.stack([np.interp(r, R, column) for column in field.T], -1)


def cartesian_fields(laser: Laser, wake: Wake) -> dict[str, dict[str, Array]]:
    """E, B and rho on (x, y, z)."""
    x, y = np.meshgrid(
        (np.arange(NX) - NX // 2) * DX, (np.arange(NY) - NY // 2) * DY, indexing="ij"
    )
    r = np.maximum(np.hypot(x, y), 1e-9)
    cos, sin, pulse = (x / r)[..., None], (y / r)[..., None], laser.field(XI, r[..., None])
    er, bt = at_radii(wake.er, r), at_radii(wake.bt, r)
    return {
        "E": {"x": er * cos + pulse, "y": er * sin, "z": at_radii(wake.ez, r)},
        "B": {"x": -bt * sin, "y": bt * cos + pulse, "z": np.zeros_like(bt)},
        "rho": {"": at_radii(wake.rho, r)},
    }


def write_modes(mesh: io.Mesh, laser: Laser, wake: Wake) -> None:
    """E again in azimuthal modes: the wake is mode 0, and the laser mode 1."""
    r = (np.arange(NX // 2) + 0.5) * DX
    pulse = laser.field(XI, r[:, None])
    zero = np.zeros_like(pulse)
    parts = {
        "r": np.array([at_radii(wake.er, r), pulse, zero]),
        "t": np.array([zero, zero, -pulse]),
        "z": np.array([at_radii(wake.ez, r), zero, zero]),
    }
    write_mesh(mesh, "E", {"r": (DX / 2, DX), "z": (laser.distance, DZ)}, parts)
    mesh.geometry, mesh.geometry_parameters = io.Geometry.thetaMode, "m=2;imag=+"


def write_patch(mesh: io.Mesh, laser: Laser, wake: Wake) -> None:
    """rho again, in cells of half the size around the back of the first bubble."""
    x, y, z = np.arange(-24, 25) * DX / 2, np.arange(-2, 3) * DY / 2, np.arange(224, 352) * DZ / 2
    columns = np.stack([np.interp(z, LENGTH - XI, row) for row in wake.rho])
    rho = at_radii(columns, np.hypot(x[:, None], y))
    axes = {"x": (x[0], DX / 2), "y": (y[0], DY / 2), "z": (laser.distance + z[0], DZ / 2)}
    write_mesh(mesh, "rho", axes, {"": rho})


def create(pattern: Path, comment: str) -> io.Series:
    series = io.Series(str(pattern), io.Access.create)
    series.set_software("opmd scripts/make_demo.py")
    series.comment = comment
    return series


def begin(series: io.Series, number: int) -> io.Iteration:
    iteration = series.write_iterations()[number]
    iteration.time, iteration.dt, iteration.time_unit_SI = number * DZ, DZ, SKIN / C
    return iteration


def main() -> None:
    folder = (
        Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "assets/demo"
    )
    shutil.rmtree(folder / "bp5", ignore_errors=True)
    full = create(
        folder / "lwfa_%06T.h5",
        "A 0.8 um pulse drives a bubble in a plasma of 7e18 per cubic centimetre",
    )
    slices = create(folder / "bp5/slice_%06T.bp5", "The accelerating field in the plane y = 0")
    beam = Beam()
    for number in ITERATIONS:
        laser = Laser(number * DZ)
        wake = solve_wake(laser)
        beam.advance(wake, laser.distance - ITERATIONS.step * DZ, laser.distance)
        wake.rho += beam.density(laser.distance)
        axes = {"x": (-(NX // 2) * DX, DX), "y": (-(NY // 2) * DY, DY), "z": (laser.distance, DZ)}
        fields = cartesian_fields(laser, wake)

        iteration = begin(full, number)
        for name, parts in fields.items():
            write_mesh(iteration.meshes[name], name, axes, parts)
        write_modes(iteration.meshes["E_rz"], laser, wake)
        write_patch(iteration.meshes["rho_lvl1"], laser, wake)
        rows, ids = beam.particles(laser.distance), beam.ids(laser.distance)
        write_species(iteration.particles["beam"], rows, ids, laser.distance)
        # The window moves on by more than its length, so no plasma electron is seen twice.
        rows = plasma_particles(wake)
        ids = np.arange(rows.shape[1], dtype=np.uint64) + 100 * number
        write_species(iteration.particles["electrons"], rows, ids, laser.distance)
        iteration.close()

        if number in ITERATIONS[1::3]:
            iteration = begin(slices, number)
            del axes["y"]
            write_mesh(iteration.meshes["E"], "E", axes, {"z": fields["E"]["z"][:, NY // 2]})
            iteration.close()
    full.close()
    slices.close()
    for timings in folder.glob("bp5/*/profiling.json"):
        timings.unlink()


if __name__ == "__main__":
    main()
