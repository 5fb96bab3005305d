"""The transport coefficients themselves, at any T and mu. They need no table."""

from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qgptables.core.arguments import stacked_point
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError, require_choice
from qgptables.quasiparticles.physics.causality import charge_matrix, diffusion_front
from qgptables.quasiparticles.physics.dense.plasma import WITHOUT_STRANGENESS, Plasma
from qgptables.quasiparticles.physics.ensemble import is_physical, local_values
from qgptables.quasiparticles.physics.spec import ModelKeys
from qgptables.quasiparticles.product import dense_table
from qgptables.quasiparticles.product.choice import Fits, dense_fits
from qgptables.quasiparticles.product.results import setups_in
from qgptables.quasiparticles.product.settings import PLAIN, SECTION
from qgptables.store.access.release import ReleaseLike, StoredRelease
from qgptables.store.result import Results

# `Transport` is for users. The others are all that exports and queries may take.
__all__ = [
    "WITHOUT_STRANGENESS",
    "ExactTable",
    "Fits",
    "ModelKeys",
    "Plasma",
    "Transport",
    "Viscosities",
    "charge_matrix",
    "dense_fits_of",
    "diffusion_front",
    "required_fits",
]

Outside = Literal["raise", "nan"]


class Coefficients(NamedTuple):
    """Named and measured as in the table `transport_dense`.

    Temperatures, chemical potentials, masses and widths are in GeV, the relaxation times in fm,
    and each `kappa` is over T^2.
    """

    temperature: Array
    mu_b: Array
    mu_q: Array
    mu_s: Array
    eta_over_s: Array
    zeta_over_s: Array
    eta_t_over_enthalpy: Array
    zeta_t_over_enthalpy: Array
    sigma_over_t: Array
    kappa_bb: Array
    kappa_bq: Array
    kappa_bs: Array
    kappa_qq: Array
    kappa_qs: Array
    kappa_ss: Array
    tau_shear: Array
    tau_bulk: Array
    tau_diffusion: Array
    g2: Array
    mass_gluon: Array
    mass_light: Array
    mass_up: Array
    mass_down: Array
    mass_strange: Array
    width_gluon: Array
    width_light: Array
    width_strange: Array
    entropy_over_t3: Array
    baryon_density_over_t3: Array
    t_c: Array
    status: NDArray[np.int8]  # of eta
    status_zeta: NDArray[np.int8]
    status_predictions: NDArray[np.int8]  # of all else


class Transport:
    """Viscosities, conductivity, diffusion and relaxation times, from the quasi-particle model.

    It needs no table, and evaluates the recommended setup, which by default is `collisions`. The
    paper's setups have no finite density, so if a release recommends one, this is `collisions` too.

    Args:
        release: A `Release`, or its name or folder. Without it, the model is the package's own.
        source: The folder or URL that holds the named release, as for `Release`.
        registry_sha256: The hash that the release must have, as for `Release`.
        member: 0 is the central fit. The others span its uncertainty, and member K goes with
            member K of `EquationOfState`.
        variation: The uncertainty as up to 9 independent unit normals, in place of a member. The
            first four move the size of eta, its slope in T, the size of zeta, and that of the
            conductivity and diffusion. Those left out are 0. A relaxation time moves with its
            coefficient, so every variation is causal. Masses and widths stay the central ones.
    """

    def __init__(
        self,
        release: ReleaseLike | None = None,
        source: str | Path | None = None,
        registry_sha256: str | None = None,
        member: int = 0,
        variation: ArrayLike | None = None,
    ) -> None:
        found = StoredRelease(release, source, registry_sha256)
        fits = required_fits(found, found.models())
        self._setup = fits.setup
        self._plasma = fits.plasma(member, variation)
        self._tested = fits.tested
        found.warn_of(dense_table.SCHEMA.name)

    @property
    def setup(self) -> str:
        """The name of the setup, which is the way in which the model was fitted."""
        return self._setup

    @property
    def domain(self) -> str:
        """Where the coefficients are defined, in words."""
        return str(self._plasma.reach)

    def at(
        self,
        temperature: ArrayLike,
        mu_b: ArrayLike = 0,
        mu_q: ArrayLike = 0,
        mu_s: ArrayLike = 0,
        *,
        outside: Outside = "raise",
    ) -> Coefficients:
        """Return all transport coefficients at a temperature and three chemical potentials.

        The arguments broadcast against each other. The result is a named tuple with the variables
        of the table `transport_dense`:

        - `eta_over_s` and `zeta_over_s`, the shear and bulk viscosities over the entropy density;
        - `eta_t_over_enthalpy` and `zeta_t_over_enthalpy`, the same times T over e + p, which a
          hydro code should take;
        - `sigma_over_t`, the electric conductivity over T;
        - `kappa_bb` to `kappa_ss`, the diffusion matrix of the three charges, over T^2;
        - `tau_shear`, `tau_bulk` and `tau_diffusion`, the relaxation times in fm;
        - the quasi-particles' coupling `g2`, and in GeV `mass_gluon`, `width_gluon` and so on;
        - `t_c`, the crossover in GeV. Below it the coefficients are only a smooth continuation;
        - `status` for eta, `status_zeta` for zeta and `status_predictions` for the rest. Each is 0
          where collisions test the value, and 1 for a prediction.

        Args:
            temperature: T in GeV.
            mu_b: The baryon chemical potential in GeV.
            mu_q: That of electric charge, in GeV.
            mu_s: That of strangeness, in GeV.
            outside: A point outside the `domain` raises `OutOfRangeError`. With "nan" it gives
                NaN and status 2.

        Example:
            >>> cell = qgptables.Transport().at(0.2, mu_b=0.2)
            >>> print(f"eta/s = {cell.eta_over_s:.2f}, tau_shear = {cell.tau_shear:.1f} fm")
            eta/s = 0.15, tau_shear = 0.9 fm
        """
        require_choice("outside", outside, get_args(Outside))
        given = stacked_point(temperature, mu_b, mu_q, mu_s)
        points = given.reshape(len(given), -1).T
        values: dict[str, Any] = self._plasma(points)
        is_sound = np.isfinite(values["zeta_over_s"])
        if outside == "raise" and not is_sound.all():
            raise OutOfRangeError(
                f"There are no transport coefficients at (T, mu_b, mu_q, mu_s) in GeV = "
                f"{points[is_sound.argmin()].tolist()} ({np.sum(~is_sound)} of {len(points)} "
                f"points fail). The domain is {self.domain}. Check the units, or pass "
                'outside="nan".'
            )
        values |= self._tested.flags(points, is_sound)
        shaped = {name: array.reshape(given.shape[1:])[()] for name, array in values.items()}
        return Coefficients(*given, **shaped)


class ExactTable:
    """`transport_dense` at any points, from a release's models alone."""

    def __init__(self, release: StoredRelease, names: list[str]) -> None:
        self._fits = required_fits(release, release.models())
        self._names = names

    def axes(self) -> dict[str, NDArray[Any]]:
        """Return the ends of each axis. The flags tell which chemical potentials go with a T."""
        any_mu = np.array([-1, 1]) * np.finfo(np.float32).max
        return {
            "temperature": np.array(self._fits.plasmas[0].reach.t_range_gev),
            "member": np.arange(1 + self._fits.members.size),
            **dict.fromkeys(dense_table.POINT[1:], any_mu),
        }

    def __call__(self, given: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        mu_gev = np.column_stack([given[name] for name in dense_table.POINT[1:]])
        crossover: dict[str, NDArray[Any]] = {"t_c": self._fits.plasmas[0].crossover_gev(mu_gev)}
        if "temperature" not in given:
            return crossover
        points = np.column_stack([given["temperature"], mu_gev])
        members = given.get("member", np.zeros(len(points), int))
        if set(self._names) & set(dense_table.BOUNDS):
            by_member, values = dense_table.with_members(self._fits.plasmas, points)
            values |= {name: x[members, np.arange(len(points))] for name, x in by_member.items()}
            is_sound = np.isfinite(by_member["zeta_over_s"].sum(axis=0))
        else:
            values = {}
            for member in np.unique(members):
                rows = members == member
                for name, found in self._fits.plasmas[member](points[rows]).items():
                    values.setdefault(name, np.empty(len(points)))[rows] = found
            is_sound = np.isfinite(values["zeta_over_s"])
        return values | self._fits.tested.flags(points, is_sound) | crossover


class Viscosities:
    """eta/s and zeta/s of one fit of any setup, at zero density and in closed form."""

    def __init__(
        self,
        release: StoredRelease,
        results: Results,
        setup: str | None,
        member: int,
        variation: ArrayLike | None = None,
    ) -> None:
        if setups_in(results) == [PLAIN]:
            raise QgpTablesError(f"{release} holds no viscosities. Build it without --only.")
        self._keys = ModelKeys.picked_from(release.section(SECTION))
        self.fits = Fits(self._keys, results, setup or self._keys.recommended)
        require_choice("setup", self.fits.setup, setups_in(results))
        self._partons = self.fits.partons(member, variation)
        self.hadronic = self._keys.hadronic
        seeds = self.fits.seeds
        self.t_c_gev = seeds.domain.t_c_gev
        self.highest_gev = min(seeds.data_end_gev, seeds.domain.highest_gev)

    def __call__(self, t_gev: Array) -> dict[str, Array]:
        """Return them by their names in the table `transport`, continued below Tc."""
        eased_gev = self.hadronic.eased_gev(t_gev, self.t_c_gev)
        values = local_values(self._partons, eased_gev)
        if not is_physical(values, eased_gev, self._keys.physical).all():
            raise QgpTablesError(
                f"This fit of setup {self.fits.setup} is unphysical at some temperatures. "
                f"Use another member, or setup {self._keys.recommended}."
            )
        return {
            "eta_over_s": values["eta_over_s"],
            "zeta_over_s": values["zeta_over_s"] * self.hadronic.bulk_share(t_gev, self.t_c_gev),
        }


def dense_fits_of(release: StoredRelease, results: Results) -> Fits | None:
    """Return the fits behind `Transport`, if the release has any."""
    if setups_in(results) == [PLAIN]:
        return None
    return dense_fits(ModelKeys.picked_from(release.section(SECTION)), results)


def required_fits(release: StoredRelease, results: Results) -> Fits:
    if fits := dense_fits_of(release, results):
        return fits
    raise QgpTablesError(
        f"{release} has no transport at finite density. Build one with the table transport_dense."
    )
