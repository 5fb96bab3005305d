"""The command that reconstructs a user's spectrum."""

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from qgptables.cli.options import ColumnsOption, SkipLinesOption, split_names
from qgptables.cli.output import console
from qgptables.core.errors import FitWarning, QgpTablesError
from qgptables.spectra.methods.names import (
    PAPER_CUTOFF,
    Algorithm,
    KernelName,
    Measure,
    Resampling,
    Sign,
)

if TYPE_CHECKING:
    import xarray as xr


def reconstruct(
    file: Annotated[
        Path, Argument(help="Text, CSV or .npy, with tau, G and its error; - reads stdin.")
    ],
    out: Annotated[
        Path | None,
        Option(help="The NetCDF file; the plot goes beside it. Default: NAME_spectrum.nc."),
    ] = None,
    kernel: Annotated[
        KernelName, Option(help="Zero or finite T, or a periodic or antiperiodic lattice.")
    ] = "zero",
    period: Annotated[
        float | None, Option(help="1/T or the lattice's extent, in the unit of tau.")
    ] = None,
    measure: Annotated[Measure, Option(help="G = Int measure K rho.")] = "dw/2pi",
    columns: ColumnsOption = "",
    skip_lines: SkipLinesOption = 0,
    relative_errors: Annotated[
        bool, Option("--relative-errors", help="The errors are fractions of G.")
    ] = False,
    covariance: Annotated[
        Path | None, Option(help="A file with the covariance matrix, in place of errors.")
    ] = None,
    samples: Annotated[
        Resampling | None,
        Option(help="FILE holds samples: a row for each tau, or for each number."),
    ] = None,
    bin: Annotated[
        int | None,
        Option(help="Raw samples in a bin. Default: by their measured autocorrelation."),
    ] = None,
    configurations: Annotated[
        int | None,
        Option(help="How many independent ones are behind a covariance or bootstrap samples."),
    ] = None,
    tau_start: Annotated[
        float | None, Option(help="With --samples: each row is one sample, from this tau on.")
    ] = None,
    tau_step: Annotated[float, Option(help="With --tau-start: the step in tau.")] = 1.0,
    tau_min: Annotated[float | None, Option(help="Leave out earlier times.")] = None,
    tau_max: Annotated[float | None, Option(help="Leave out later times, after folding.")] = None,
    oscillating: Annotated[
        bool, Option("--oscillating", help="Allow for a staggered correlator's partners.")
    ] = False,
    sharp: Annotated[
        bool, Option("--sharp", help="The lowest state has no width, as at zero temperature.")
    ] = False,
    method: Algorithm = "default",
    sign: Annotated[Sign, Option(help="What the default method assumes of rho.")] = "auto",
    omega_min: Annotated[
        float | None,
        Option(help="Where the spectrum is known to start; with the kernel zero, even below 0."),
    ] = None,
    omega_max: Annotated[float | None, Option(help="Where the spectrum is known to end.")] = None,
    omega_top: Annotated[
        float | None, Option(help="Where the reported window ends; the spectrum may go on.")
    ] = None,
    uv_power: Annotated[
        float | None, Option(help="The power of omega that rho is known to follow at the top.")
    ] = None,
    smearing: Annotated[
        float | None, Option(help="The Gaussian's standard deviation. Default: 5% of the window.")
    ] = None,
    transport_smearing: Annotated[
        float | None, Option(help="That of the transport coefficient. Default: 3 T.")
    ] = None,
    shape: Annotated[
        float | None, Option(help="The RBF network's a. Default: 4% of the window.")
    ] = None,
    cutoff: Annotated[
        int | None,
        Option(
            min=0,
            help="Singular values that RBF and TSVD keep; 0 is the Picard criterion. "
            f"Default: {PAPER_CUTOFF}.",
        ),
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite earlier results.")] = False,
) -> None:
    """Reconstruct the spectral function of a Euclidean correlator."""
    from qgptables.inputs.table import Layout
    from qgptables.spectra import api
    from qgptables.spectra.data.reading import read_correlator
    from qgptables.spectra.data.samples import read_samples
    from qgptables.spectra.methods.kernel import Kernel
    from qgptables.spectra.product.drawing import summary_figure
    from qgptables.store.files import replacing
    from qgptables.store.netcdf import writing_netcdf

    stem = Path(file.name.removesuffix(".gz")).stem.lstrip("-") or "stdin"
    table = out or Path(f"{stem}_spectrum.nc")
    if table.suffix != ".nc":
        raise QgpTablesError(f"--out must name a file that ends in .nc, not {table}.")
    plot = table.with_suffix(".png")
    for path in (table, plot):
        if path.is_dir():
            raise QgpTablesError(f"{path} is a folder. Choose another --out.")
        if path.exists() and not replace:
            raise QgpTablesError(f"{path} exists. Choose another --out, or pass --replace.")

    if samples and (covariance or relative_errors):
        raise QgpTablesError(
            "Samples give their own errors, so --samples excludes --covariance and "
            "--relative-errors."
        )
    if tau_start is not None and not samples:
        raise QgpTablesError("--tau-start needs --samples, with a row for each sample.")
    if tau_step != 1 and tau_start is None:
        raise QgpTablesError("--tau-step needs --tau-start.")
    if configurations is not None and not (covariance or samples == "bootstrap"):
        raise QgpTablesError("--configurations needs --covariance or --samples bootstrap.")
    if bin is not None and samples != "raw":
        raise QgpTablesError("--bin needs --samples raw.")
    layout = Layout(split_names(columns), skip_lines)
    if samples:
        correlator, account = read_samples(
            file, samples, layout, tau_start=tau_start, tau_step=tau_step, bin=bin
        )
    else:
        correlator, account = read_correlator(
            file, layout, covariance=covariance, relative_errors=relative_errors
        )
    console.print(account)
    if configurations is not None:
        correlator = correlator.with_configurations(configurations)

    with warnings.catch_warnings(action="ignore", category=FitWarning):  # an error, below
        spectrum = api.reconstruct(
            correlator,
            Kernel(kernel, period, measure),
            method=method,
            sign=sign,
            tau_min=tau_min,
            tau_max=tau_max,
            omega_min=omega_min,
            omega_max=omega_max,
            omega_top=omega_top,
            uv_power=uv_power,
            oscillating=oscillating,
            sharp=sharp,
            smearing=smearing,
            transport_smearing=transport_smearing,
            shape=shape,
            cutoff=cutoff,
        )
    with replacing(table) as partial_table, replacing(plot) as partial_plot:
        with writing_netcdf(partial_table):
            spectrum.to_netcdf(partial_table)
        summary_figure(spectrum).savefig(partial_plot, format="png")
    _print_summary(spectrum)
    console.print(f"Wrote {table} and {plot}.")
    if not spectrum.attrs["describes_data"]:
        raise QgpTablesError(f"The result misses the data, so do not use it. {plot} shows where.")


def _print_summary(spectrum: "xr.Dataset") -> None:
    facts = spectrum.attrs
    top = float(spectrum["omega"].max())
    console.print(
        f"Method {facts['method']}, kernel {facts['kernel']}, measure {facts['measure']}, "
        f"omega up to {top:.4g}."
    )
    console.print(f"Chi-squared {facts['chi2']:.1f} for {spectrum.sizes['tau']} points.")
    if facts["describes_data"]:
        _print_figures(spectrum)
    for note in facts["notes"].splitlines():
        console.print(note, style="yellow")


def _print_figures(spectrum: "xr.Dataset") -> None:
    facts = spectrum.attrs

    def measured(name: str) -> str:
        return f"{facts[name]:.6g} +- {facts[f'{name}_error']:.2g}"

    if facts["descriptions"]:
        console.print(f"The descriptions weigh: {facts['descriptions']}.")
    if math.isnan(facts["lowest_peak"]):
        console.print("No peak is named: the data need none inside the window, or rho is signed.")
        if not math.isnan(bound := facts["lowest_energy_bound"]):
            console.print(f"The spectrum starts below omega = {bound:.4g}, with 95% confidence.")
    else:
        above = " above the transport region" if facts["kernel"] == "thermal" else ""
        by = "" if facts["method"].startswith("default") else ", by the default method,"
        console.print(
            f"Lowest peak{above}{by} at omega = {measured('lowest_peak')}, "
            f"with weight {measured('lowest_peak_weight')} "
            f"and full width {measured('lowest_peak_width')}."
        )
        if facts["kernel"] == "zero" and facts["lowest_peak_width"] > 0:
            console.print(
                "That peak may hold several close states. At zero temperature, pass --sharp."
            )
    if not math.isnan(facts["partner_peak"]):
        console.print(f"Lowest oscillating peak at omega = {measured('partner_peak')}.")
    if not math.isnan(facts["transport"]):
        console.print(
            f"Transport coefficient {measured('transport')}: the mean of rho/omega under a half "
            f"Gaussian of width {facts['transport_smearing']:.4g}. "
            "Its value at omega = 0 itself is not in the data, and can differ from this by a "
            "large factor: in tests, by 5 and more."
        )
    if "sample" in spectrum.dims:
        kind = "bins" if facts["samples"] == "raw" else f"{facts['samples']} samples"
        console.print(f"The table also has results for each of {spectrum.sizes['sample']} {kind}.")
    height = float(abs(spectrum["rho_smeared"]).max())
    band = float((spectrum["rho_smeared_high"] - spectrum["rho_smeared"]).mean())
    spread = float(spectrum["rho_smeared_spread"].mean())
    rivals = f"methods differ by {spread / height:.1%}" if spread else "no other method fits"
    console.print(
        f"Smeared by {facts['smearing']:.3g}, and over the whole window, the band is on average "
        f"+-{band / height:.1%} of rho's height, and {rivals}."
    )
