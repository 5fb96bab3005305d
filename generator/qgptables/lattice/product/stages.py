"""The hadron gas, and the fit of the lattice curves that joins it."""

from dataclasses import replace

from qgptables.core.spec import Spec
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hadron_lists import HADRON_LISTS, read_built_in
from qgptables.lattice.data.readers import read_parametrisation
from qgptables.lattice.data.selection import TRAINING_REFERENCES, training_set
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.least_squares import fit_curves
from qgptables.lattice.fit.rows import prior_temperatures
from qgptables.lattice.fit.spec import FitSpec
from qgptables.lattice.hadrons.gas import GasTable, HadronGas
from qgptables.lattice.product import results
from qgptables.lattice.product.own_hadrons import HadronStates
from qgptables.lattice.product.settings import HadronList, LatticeSettings
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.references import Reference
from qgptables.store.result import Result


class GasStage(Spec):
    hadron_list: HadronList
    gas_table: GasTable


class FitStage(Spec):
    basis: Basis
    fit: FitSpec


def gas_stage(name: str, hadron_list: HadronList, table: GasTable) -> Stage:
    """Return a stage that tabulates a list's gas. `results.gas_from` reads its result."""
    return Stage(
        name=name,
        version=1,
        spec=GasStage(hadron_list=hadron_list, gas_table=table),
        compute=_tabulate_gas,
        seconds=1,
        references=hadron_references(hadron_list),
    )


def hadron_references(hadron_list: HadronList) -> tuple[Reference, ...]:
    """Return the files that a list is read from. A user's own is in the recipe, and needs none."""
    return () if isinstance(hadron_list, HadronStates) else HADRON_LISTS[hadron_list]


def stages(settings: LatticeSettings) -> list[Stage]:
    def gas_and_fit(hadron_list: HadronList, gas_name: str, fit_name: str) -> list[Stage]:
        fit = Stage(
            name=fit_name,
            version=1,
            spec=FitStage(basis=settings.basis, fit=settings.fit),
            compute=_fit_curves,
            seconds=2,
            inputs=[replace(results.GAS, stage=gas_name)],
            references=[*TRAINING_REFERENCES, catalogue.PARAMETRISATION],
        )
        return [gas_stage(gas_name, hadron_list, settings.gas_table), fit]

    return [
        *gas_and_fit(settings.hadron_list, results.GAS_STAGE, results.FIT_STAGE),
        *gas_and_fit(settings.other_hadron_list, results.OTHER_GAS_STAGE, results.OTHER_FIT_STAGE),
    ]


def _tabulate_gas(spec: GasStage, job: Job) -> Result:
    if isinstance(spec.hadron_list, HadronStates):
        hadrons = spec.hadron_list.hadrons()
    else:
        hadrons = read_built_in(spec.hadron_list, job.files)
    return results.gas_result(HadronGas.from_hadrons(hadrons, spec.gas_table))


def _fit_curves(spec: FitStage, job: Job) -> Result:
    t_gev = prior_temperatures(spec.fit.fourth_order_prior)
    prior = read_parametrisation(job.files[catalogue.PARAMETRISATION], t_gev)
    measurements = training_set(job.files, spec.fit.data)
    (gas_name,) = job.results
    gas = results.gas_from(job.results, gas_name)
    return results.fit_result(fit_curves(spec.basis, spec.fit, measurements, prior, gas))
