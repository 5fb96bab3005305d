"""The tables. Each takes its values from a stored result, by their labels and by its spec."""

from functools import partial

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import GEV_PER_MEV
from qgptables.pipeline.product import Arrays, Table
from qgptables.spectra.data import catalogue
from qgptables.spectra.data.families import Family
from qgptables.spectra.data.mocks import Benchmark, breit_wigner
from qgptables.spectra.methods.diffusion.estimators import ModelFit, is_on_edge
from qgptables.spectra.methods.diffusion.model import DiffusionModel
from qgptables.spectra.methods.figures.observables import smearing_matrix
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.product import results as stored
from qgptables.spectra.product import schemas
from qgptables.spectra.product.examples import Example
from qgptables.spectra.product.settings import Mocks, SpectraSettings
from qgptables.store.contents.schema import TableSchema
from qgptables.store.result import Results

_PAPER_CASES = {"para_i", "para_ii"}


def mocks_with_truth(results: Results) -> xr.Dataset:
    """Return the reconstructed mocks, and the true spectra by the stored spec."""
    result = results[stored.MOCKS]
    mocks = result.spec_of("mocks", Mocks)
    nodes = result.spec_of("nodes", int)
    width = result.spec_of("benchmark", Benchmark).smearing
    grid = Grid.even(mocks.omega_max, nodes)
    truths: dict[str, tuple[Array, Array]] = {}
    for name, peaks in mocks.cases.items():
        rho = breit_wigner(peaks, grid.labels)
        truths[name] = rho, smearing_matrix(grid, width) @ rho
    for name, family in result.spec_of("families", dict[str, Family]).items():
        example = Example.of(family, mocks, nodes, width)
        truths[name] = example.rho(), example.rho_smeared()
    rho, smeared = np.swapaxes(list(truths.values()), 0, 1)
    labels = {"case": list(truths), "omega": grid.labels}
    return result.data.assign(
        rho_true=xr.DataArray(rho, labels), rho_smeared_true=xr.DataArray(smeared, labels)
    )


def diffusion_with_status(settings: SpectraSettings, results: Results) -> xr.Dataset:
    """Return the recovered values of 2 pi T D, with the truth and how far to trust each fit."""
    result = results[stored.DIFFUSION]
    data = result.data
    model = result.spec_of("model", DiffusionModel)
    fit = result.spec_of("fit", ModelFit)

    value = data["two_pi_t_d"]
    # The worst draw decides: one that fluctuates to a wide peak claims too small an error.
    worst_error = (data["two_pi_t_d_error"] / value).max("draw", skipna=False)
    is_constrained = worst_error < settings.diffusion.constrained_within
    is_stuck = xr.apply_ufunc(partial(is_on_edge, model, fit), value, data["temperature"])
    status = xr.full_like(value, Status.CONSTRAINED, dtype=np.int8)
    status = status.where(is_constrained, Status.EXTRAPOLATED).where(~is_stuck, Status.UNPHYSICAL)

    paper_changes = data["two_pi_t_d_paper_noisy"] - data["two_pi_t_d_paper"]
    return data.assign(
        two_pi_t_d_true=xr.full_like(data["two_pi_t_d_paper"], model.two_pi_t_d),
        two_pi_t_d_paper_error=np.sqrt((paper_changes**2).mean("draw", skipna=False)),
        status=status,
    )


def _mock_values(_settings: SpectraSettings, results: Results, labels: Arrays) -> Arrays:
    return _select(mocks_with_truth(results), schemas.SPECTRA, labels)


def _lattice_values(_settings: SpectraSettings, results: Results, labels: Arrays) -> Arrays:
    data = results[stored.LATTICE].data
    # With the measure dw, one component of a current has sigma = pi rho/w at w = 0.
    periods = [catalogue.SOURCES[name].kernel.period or 0 for name in data["correlator"].values]
    to_sigma_over_t = np.pi * xr.DataArray(periods, dims="correlator")
    data = data.assign(
        chi2_per_point=data["chi2"] / data["times"],
        sigma_over_t=data["transport"] * to_sigma_over_t,
        sigma_over_t_error=data["transport_error"] * to_sigma_over_t,
        status_peak=_presence(data["lowest_peak"]),
        status_wilson=_presence(data["wilson_peak"]),
        status_transport=_presence(data["transport"]),
    )
    return _select(data.fillna(0), schemas.SPECTRA_LATTICE, labels)


def _diffusion_values(settings: SpectraSettings, results: Results, labels: Arrays) -> Arrays:
    data = diffusion_with_status(settings, results)
    flagged = data.assign(status_smeared=_presence(data["two_pi_t_d_smeared"]))
    smeared = ["two_pi_t_d_smeared", "two_pi_t_d_smeared_error", "two_pi_t_d_smeared_true"]
    return _select(flagged.fillna(dict.fromkeys(smeared, 0)), schemas.DIFFUSION, labels)


def _presence(figure: xr.DataArray) -> xr.DataArray:
    """Return the flag of a figure that is NaN where there is none. Tables hold no NaN."""
    return figure.copy(data=np.where(figure.isnull(), Status.UNPHYSICAL, Status.CONSTRAINED))


def _select(data: xr.Dataset, schema: TableSchema, labels: Arrays) -> Arrays:
    chosen = data.sel(labels)
    return {
        name: chosen[name].transpose(*variable.dims).values
        for name, variable in schema.variables.items()
    }


def _mock_facts(settings: SpectraSettings) -> dict[str, object]:
    cases = settings.mocks.cases
    are_papers = set(cases) == _PAPER_CASES
    mocks = settings.mocks
    spacing = mocks.family_window / mocks.omega_max
    families = (
        f" Each of the cases {', '.join(mocks.families)} is one spectrum of that family, with its "
        f"own times and kernel. Its omega in lattice units is {spacing:g} times the table's."
    )
    return {
        "cases": "The paper's two mock spectra" if are_papers else f"{len(cases)} mock spectra",
        "families": families if mocks.families else "",
        "times": settings.benchmark.times,
        "tau_max": f"{settings.benchmark.tau_max:g}",
        "smearing": f"{settings.benchmark.smearing:g}",
    }


def _diffusion_facts(settings: SpectraSettings) -> dict[str, object]:
    section = settings.diffusion
    return {
        "mass_noise": f"{section.paper.mass_noise_gev / GEV_PER_MEV:g} MeV",
        "constrained_within": f"{100 * section.constrained_within:g}%",
        "smeared_noise": f"{section.smeared_noise:g}",
        "search_factor": f"{section.fit.search_factor:g}",
    }


TABLES = (
    Table(
        schema=schemas.SPECTRA,
        coordinates=lambda settings: stored.mock_labels(settings.mocks, settings.method.nodes),
        evaluate=_mock_values,
        slab_nodes=None,
        facts=_mock_facts,
    ),
    Table(
        schema=schemas.SPECTRA_LATTICE,
        coordinates=lambda settings: stored.lattice_labels(settings.lattice, settings.method.nodes),
        evaluate=_lattice_values,
        slab_nodes=None,
    ),
    Table(
        schema=schemas.DIFFUSION,
        coordinates=lambda settings: stored.diffusion_labels(settings.diffusion),
        evaluate=_diffusion_values,
        slab_nodes=None,
        facts=_diffusion_facts,
    ),
)
