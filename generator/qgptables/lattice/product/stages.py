"""The lattice stages. They publish no table; other products build on them."""

from functools import partial
from typing import Literal

from pydantic import Field

from qgptables.lattice.data import catalogue, readers
from qgptables.lattice.data.selection import TRAINING_REFERENCES, training_set
from qgptables.lattice.fit.curves import LatticeFit
from qgptables.lattice.fit.least_squares import PRIOR_TEMPERATURES_GEV, fit_curves
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.pipeline.product import Product
from qgptables.pipeline.settings import Settings
from qgptables.pipeline.stage import Job, Result, Results, Stage

GAS_STAGE, FIT_STAGE = "hadron_gas", "lattice_fit"
HADRON_LISTS = {
    "QMHRG2020": (catalogue.QMHRG2020, readers.read_qmhrg),
    "PDG2025": (catalogue.PDG2025, readers.read_thermal_fist),
}


class LatticeSettings(Settings):
    hadron_list: Literal["QMHRG2020", "PDG2025"] = Field(
        description="The states of the hadron gas."
    )


def gas_from(results: Results) -> HadronGas:
    return HadronGas(**results[GAS_STAGE].arrays)


def fit_from(results: Results) -> LatticeFit:
    return LatticeFit(**results[FIT_STAGE].arrays)


def _stages(settings: LatticeSettings) -> list[Stage]:
    hadron_list = HADRON_LISTS[settings.hadron_list][0]
    return [
        Stage(
            GAS_STAGE,
            1,
            settings.model_dump(),
            partial(_gas, settings.hadron_list),
            references=[hadron_list],
        ),
        Stage(
            FIT_STAGE, 1, {}, _fit, [GAS_STAGE], [*TRAINING_REFERENCES, catalogue.PARAMETRISATION]
        ),
    ]


def _gas(name: str, job: Job) -> Result:
    reference, read = HADRON_LISTS[name]
    return Result(vars(HadronGas.from_hadrons(read(job.files[reference]))), {"hadron_list": name})


def _fit(job: Job) -> Result:
    prior = readers.read_parametrisation(
        job.files[catalogue.PARAMETRISATION], PRIOR_TEMPERATURES_GEV
    )
    return Result(vars(fit_curves(training_set(job.files), prior, gas_from(job.results))))


LATTICE = Product("lattice", "Lattice fits", LatticeSettings, _stages, references=catalogue.ALL)
