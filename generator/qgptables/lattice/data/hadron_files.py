"""From a file of particles to the states of a gas: what is added, dropped and refused."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.lattice.data.hadron_formats import Format, Particle, read_chosen, read_particles
from qgptables.lattice.hadrons.gas import Hadrons

_LIGHTEST_GEV = 0.1
_HEAVIEST_GEV = 20
_LARGEST_CHARGES = (1, 2, 3)  # |B|, |Q| and |S| of three quarks
_KAON_MIXTURES = (130, 310)
NEEDED = {
    "pions": {111: (0, 0, 0), 211: (0, 1, 0)},
    "nucleons": {2112: (1, 0, 0), 2212: (1, 1, 0)},
}


def read_hadrons(
    path: Path,
    chosen: Path | None = None,
    stated: Format | None = None,
    *,
    without: Collection[int] = (),
) -> tuple[Hadrons, list[str]]:
    """Return a file's light and strange hadrons, and an account of what was read and dropped."""
    layout, listed = read_particles(path, stated)
    particles = _by_code([each for each in listed if each.code not in without])
    particles = _implied_antiparticles(particles) | particles
    if chosen:
        particles = _only_chosen(particles, chosen)
    kept = {code: each for code, each in particles.items() if not each.dropped_as}
    for particle in kept.values():
        _check_state(particle)
    _require_pions_and_nucleons(kept, chosen or path)
    _require_antiparticles(kept)

    hadrons = Hadrons(
        mass_gev=np.array([each.mass_gev for each in kept.values()]),
        degeneracy=np.array([each.degeneracy for each in kept.values()], dtype=float),
        charges=np.array([each.charges for each in kept.values()], dtype=float),
    )
    dropped = Counter(each.dropped_as for each in particles.values() if each.dropped_as)
    return hadrons, _account(f"{path} in {layout}'s format", hadrons, dropped)


def _by_code(listed: list[Particle]) -> dict[int, Particle]:
    particles: dict[int, Particle] = {}
    for each in listed:
        if each.code in particles:
            earlier = particles[each.code].line.number
            raise each.line.fault(f"{each.code} is a duplicate of line {earlier}. Remove one")
        particles[each.code] = each
    return particles


def _implied_antiparticles(particles: dict[int, Particle]) -> dict[int, Particle]:
    return {
        -code: each.antiparticle() for code, each in particles.items() if each.implies_antiparticle
    }


def _only_chosen(particles: dict[int, Particle], path: Path) -> dict[int, Particle]:
    chosen = read_chosen(path)
    for code, line in chosen.items():
        if code not in particles:
            raise line.fault(f"{code} is not in the hadron list. Give the two files of one list")
    return {
        code: each if code in chosen or each.dropped_as else replace(each, dropped_as="not chosen")
        for code, each in particles.items()
    }


def _check_state(particle: Particle) -> None:
    if particle.code in _KAON_MIXTURES:
        raise particle.line.fault(
            "K0_S and K0_L have no definite strangeness. List K0 (311) once in place of both"
        )
    if cause := state_fault(particle.mass_gev, particle.degeneracy, particle.charges):
        raise particle.line.fault(cause)


def state_fault(mass_gev: float, degeneracy: int, charges: tuple[int, ...]) -> str | None:
    """Return why these numbers are no light or strange hadron's, if they are not."""
    if mass_gev > _HEAVIEST_GEV:
        return f"a mass of {mass_gev:g} is too large. Give masses in GeV, not MeV"
    if not mass_gev >= _LIGHTEST_GEV:
        return f"a mass of {mass_gev:g} GeV is below any hadron's"
    if degeneracy < 1:
        return f"the degeneracy should be at least 1, not {degeneracy}"
    if np.any(np.abs(charges) > _LARGEST_CHARGES):
        return f"no hadron has (B, Q, S) = {charges}"
    return None


def _require_pions_and_nucleons(kept: dict[int, Particle], path: Path) -> None:
    for family, members in NEEDED.items():
        if missing := [str(code) for code in members if code not in kept]:
            raise QgpTablesError(
                f"{path} has no {family} with PDG code {' or '.join(missing)}. "
                "A hadron gas needs them: give the whole list."
            )
        for code, charges in members.items():
            if kept[code].charges != charges:
                raise kept[code].line.fault(
                    f"{code} should have (B, Q, S) = {charges}, not {kept[code].charges}. "
                    "Check the order of the columns"
                )


def _require_antiparticles(kept: dict[int, Particle]) -> None:
    """The gas is even in mu, so it cannot stand for a list that is not."""
    for code, particle in kept.items():
        if not any(particle.charges):
            if code < 0 and -code in kept:
                raise particle.line.fault(f"{code} has no charges, so it is a duplicate of {-code}")
            continue
        if -code not in kept:
            raise particle.line.fault(
                f"the antiparticle of {code} is not listed, or not chosen. Add {-code}"
            )
        if _numbers(kept[-code]) != _numbers(particle.antiparticle()):
            raise particle.line.fault(
                f"{code} and {-code}, on line {kept[-code].line.number}, should have "
                "the same mass and degeneracy, and opposite charges"
            )


def _numbers(particle: Particle) -> tuple[float, ...]:
    return particle.mass_gev, particle.degeneracy, *particle.charges


def _account(source: str, hadrons: Hadrons, dropped: Counter[str]) -> list[str]:
    baryons = np.count_nonzero(hadrons.charges[:, 0])
    states = len(hadrons.mass_gev)
    lines = [
        f"Read {source}: {states} states, of {hadrons.mass_gev.min():g} to "
        f"{hadrons.mass_gev.max():g} GeV",
        f"  {states - baryons} mesons and {baryons} baryons, antiparticles included, "
        "at their pole masses and with quantum statistics",
    ]
    if dropped:
        lines.append(f"  Dropped: {'; '.join(f'{n} {why}' for why, n in dropped.items())}")
    return lines
