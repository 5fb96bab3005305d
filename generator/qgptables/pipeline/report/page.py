"""The validation report and the data sheet of a release."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from matplotlib.backends.backend_agg import FigureCanvasAgg

from qgptables.pipeline.product import Plot
from qgptables.store.contents.checks import EVIDENCE, Check, select
from qgptables.store.contents.manifest import Manifest

_DPI = 100
TEMPLATES = Environment(
    loader=PackageLoader("qgptables.pipeline.report"),
    autoescape=select_autoescape(["html.jinja"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    png_base64: str


@dataclass(frozen=True)
class Chapter:
    title: str
    checks: Sequence[Check]
    pictures: Sequence[Picture]


def to_picture(plot: Plot) -> Picture:
    png = io.BytesIO()
    plot.figure.set_dpi(_DPI)
    # `savefig` would draw every figure twice.
    FigureCanvasAgg(plot.figure).print_png(png, metadata={"Software": None})
    return Picture(plot.name, plot.title, plot.caption, base64.b64encode(png.getvalue()).decode())


def render_page(manifest: Manifest, chapters: Sequence[Chapter]) -> str:
    checks = [check for chapter in chapters for check in chapter.checks]
    blocking = [check for check in checks if check.kind != "finding"]
    misses = select(checks, "finding", "failed")
    return TEMPLATES.get_template("report.html.jinja").render(
        manifest=manifest,
        chapters=chapters,
        counts=_by_status(blocking),
        by_evidence={
            (evidence, meaning): _by_status(each for each in blocking if each.evidence == evidence)
            for evidence, meaning in EVIDENCE.items()
        },
        misses=misses,
        with_misses={table for check in misses for table in check.tables},
        table_counts={
            name: _by_status(check for check in blocking if name in check.tables)
            for name in manifest.tables
        },
    )


def _by_status(checks: Iterable[Check]) -> Counter[str]:
    return Counter(check.status for check in checks)


def render_data_sheet(manifest: Manifest) -> str:
    return TEMPLATES.get_template("data_sheet.md.jinja").render(manifest=manifest)
