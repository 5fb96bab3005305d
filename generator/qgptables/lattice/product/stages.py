"""The hadron gas, and the fit of the lattice curves that joins it."""

from qgptables.core.spec import Spec
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hadron_lists import HADRON_LISTS, HadronListName
from qgptables.lattice.data.readers import read_parametrisation
from qgptables.lattice.data.selection import TRAINING_REFERENCES, training_set
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.least_squares import fit_curves
from qgptables.lattice.fit.rows import prior_temperatures
from qgptables.lattice.fit.spec import FitSpec
from qgptables.lattice.hadrons.gas import GasTable, HadronGas
from qgptables.lattice.product import results
from qgptables.lattice.product.settings import LatticeSettings
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.result import Result


class GasStage(Spec):
    hadron_list: HadronListName
    gas_table: GasTable


class FitStage(Spec):
    basis: Basis
    fit: FitSpec


def stages(settings: LatticeSettings) -> list[Stage]:
    gas = Stage(
        name=results.GAS_STAGE,
        version=1,
        spec=GasStage(hadron_list=settings.hadron_list, gas_table=settings.gas_table),
        compute=_tabulate_gas,
        seconds=1,
        references=[HADRON_LISTS[settings.hadron_list].reference],
    )
    fit = Stage(
        name=results.FIT_STAGE,
        version=1,
        spec=FitStage(basis=settings.basis, fit=settings.fit),
        compute=_fit_curves,
        seconds=5,
        inputs=[results.GAS],
        references=[*TRAINING_REFERENCES, catalogue.PARAMETRISATION],
    )
    return [gas, fit]


def _tabulate_gas(spec: GasStage, job: Job) -> Result:
    reference, read = HADRON_LISTS[spec.hadron_list]
    return results.gas_result(HadronGas.from_hadrons(read(job.files[reference]), spec.gas_table))


def _fit_curves(spec: FitStage, job: Job) -> Result:
    t_gev = prior_temperatures(spec.fit.fourth_order_prior)
    prior = read_parametrisation(job.files[catalogue.PARAMETRISATION], t_gev)
    measurements = training_set(job.files, spec.fit.data)
    gas = results.gas_from(job.results)
    return results.fit_result(fit_curves(spec.basis, spec.fit, measurements, prior, gas))
