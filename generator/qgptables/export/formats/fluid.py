"""One model of the table `fluid`, with the C header and the Fortran module that read it."""

import shutil
from pathlib import Path

from qgptables import __version__
from qgptables.core.afterburner import USUAL_AFTERBURNER
from qgptables.eos.api import Chosen, axes_for
from qgptables.export.format import MODEL_OPTIONS, Format
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.export.transport_keys.fitting import described
from qgptables.fluid.accuracy import PERCENTILE, accuracies, whole_domain, wild_faults
from qgptables.fluid.reader import Fluid
from qgptables.fluid.schema import RESOLVED_GEV_FM3, SCHEMA
from qgptables.fluid.tabulation import coordinates_of, tabulate
from qgptables.pipeline.writing import write_alone
from qgptables.quasiparticles.api import Fits, Plasma, required_fits
from qgptables.store.access.reading import open_path
from qgptables.store.contents.verdict import ATTRIBUTE, Verdict

_FILE = "fluid.nc"
_READERS = Path(__file__).parents[2] / "data" / "reader"
_OWN_LIST = "own"  # the label of a model that is matched to a file
_LIMIT = 0.01


def _fits(source: Source) -> Fits:
    return required_fits(source.release, source.results)


def _plasma(source: Source) -> Plasma:
    return _fits(source).plasma(source.member, source.transport_variation)


def _label(chosen: Chosen) -> str:
    return _OWN_LIST if chosen.reading else chosen.afterburner


def _contents(source: Source) -> str:
    chosen = source.chosen(USUAL_AFTERBURNER)
    return f"member {source.member} of {chosen.description}, and {described(source, _fits(source))}"


def _write(source: Source, folder: Path) -> None:
    plasma = _plasma(source)
    chosen = source.chosen(USUAL_AFTERBURNER)
    axes = axes_for(chosen.switch_gev_fm3)
    arrays = coordinates_of(axes, [_label(chosen)]) | tabulate(chosen.model, plasma, axes)
    schema = SCHEMA.filled({"usual": _label(chosen), "models": _contents(source)})
    attributes = {"source": f"qgptables {__version__}", ATTRIBUTE: str(_verdict(source))}
    write_alone(folder / _FILE, schema, arrays, attributes)
    for name in ("qgptables.h", "qgptables.f90"):
        shutil.copyfile(_READERS / name, folder / name)


def _verdict(source: Source) -> Verdict:
    """A file that fails its reading back is never delivered."""
    if source.release.is_package:
        return Verdict("passed", "its reading back against the package's models.")
    return source.release.verdict()


def _read(source: Source, folder: Path) -> Reading:
    chosen = source.chosen(USUAL_AFTERBURNER)
    plasma = _plasma(source)
    with open_path(folder / _FILE) as table:
        fluid = Fluid(table, _label(chosen))
        found = list(accuracies(fluid, chosen.model, plasma))
        everywhere = whole_domain(fluid, chosen.model, plasma)
        faults = wild_faults(fluid)
    heavy_ions = found[0].largest
    remarks = [
        line
        for each in [*found, everywhere]
        for line in (
            f"In {each.matter}:",
            f"  {PERCENTILE}th percentile: {each.usual}",
            f"  largest: {each.largest}",
        )
    ]
    errors = {"p": heavy_ions.pressure, "T": heavy_ions.temperature}
    return Reading(errors, faults, tuple(remarks), "Errors of random states:")


def _explain(source: Source) -> str:
    domain = source.chosen(USUAL_AFTERBURNER).model.domain
    return (
        f"For any hydro code. {_FILE} holds {_contents(source)}. In C or C++, include qgptables.h, "
        "whose first lines show its use, and link with -lnetcdf -lm. For Fortran:\n\n"
        "  cc -O2 -c -x c qgptables.h -o qgptables_c.o\n"
        "  gfortran qgptables.f90 yours.f90 qgptables_c.o -lnetcdf\n\n"
        f"Every finite cell with e >= 0 gets an answer. The model's domain is "
        f"{domain.description}. Cells outside it have status 2, but for a few near its edge. So "
        f"have charged ones below {RESOLVED_GEV_FM3:g} GeV/fm^3. Outside, the values keep a code "
        "running, but are not QCD. So count the cells with status 2 above your switch."
    )


FLUID = Format(
    write=_write,
    read_back=_read,
    limit=_LIMIT,
    instructions=_explain,
    afterburners=(USUAL_AFTERBURNER,),
    options=(*MODEL_OPTIONS, "transport_variation"),
    member_count=lambda source: 1 + _fits(source).members.size,
)
