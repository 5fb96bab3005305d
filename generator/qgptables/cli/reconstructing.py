"""The command that reconstructs a user's spectrum."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from qgptables.cli.output import console
from qgptables.core.errors import QgpTablesError

Method = Literal["default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov", "mem"]


def reconstruct(
    file: Annotated[
        Path, typer.Argument(help="Text or CSV, with columns of tau, G and its error.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="The NetCDF file; the plot goes beside it. Default: NAME_spectrum.nc."),
    ] = None,
    kernel: Annotated[
        Literal["zero", "thermal", "periodic"],
        typer.Option(help="Zero or finite T, or a periodic lattice."),
    ] = "zero",
    period: Annotated[
        float | None, typer.Option(help="1/T or the lattice's extent, in the unit of tau.")
    ] = None,
    measure: Annotated[
        Literal["dw/2pi", "dw/pi", "dw"], typer.Option(help="G = Int measure K rho.")
    ] = "dw/2pi",
    covariance: Annotated[
        Path | None, typer.Option(help="A file with the covariance matrix, in place of errors.")
    ] = None,
    samples: Annotated[
        Literal["raw", "jackknife", "bootstrap"] | None,
        typer.Option(help="FILE holds samples: in each row a tau, then its samples."),
    ] = None,
    tau_start: Annotated[
        float | None, typer.Option(help="With --samples: each row is one sample, from this tau on.")
    ] = None,
    tau_step: Annotated[float, typer.Option(help="With --tau-start: the step in tau.")] = 1.0,
    tau_min: Annotated[float | None, typer.Option(help="Leave out earlier times.")] = None,
    method: Method = "default",
    sign: Annotated[
        Literal["auto", "positive", "signed"],
        typer.Option(help="What the default method assumes of rho."),
    ] = "auto",
    omega_max: Annotated[
        float | None, typer.Option(help="Where the spectrum is known to end.")
    ] = None,
    smearing: Annotated[
        float | None,
        typer.Option(help="The Gaussian's standard deviation. Default: 5% of the window."),
    ] = None,
    shape: Annotated[
        float | None, typer.Option(help="The RBF network's a. Default: 4% of the window.")
    ] = None,
    cutoff: Annotated[
        int,
        typer.Option(
            min=0, help="Singular values that RBF and TSVD keep; 0 is the Picard criterion."
        ),
    ] = 10,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite earlier results.")] = False,
) -> None:
    """Reconstruct the spectral function of a Euclidean correlator."""
    from qgptables.spectra import api, reading
    from qgptables.spectra.drawing import summary_figure
    from qgptables.spectra.kernel import Kernel
    from qgptables.store.files import replacing

    table = out or Path(f"{file.stem}_spectrum.nc")
    plot = table.with_suffix(".png")
    if table.suffix != ".nc":
        raise QgpTablesError(f"--out must name a file that ends in .nc, not {table}.")
    if not replace and (taken := next((path for path in (table, plot) if path.exists()), None)):
        raise QgpTablesError(f"{taken} exists. Choose another --out, or pass --replace.")
    if (
        (samples and covariance)
        or (tau_start is not None and not samples)
        or (tau_step != 1 and tau_start is None)
    ):
        raise QgpTablesError(
            "--tau-step needs --tau-start, which needs --samples, which excludes --covariance."
        )
    if samples:
        correlator = reading.read_samples(file, samples, tau_start=tau_start, tau_step=tau_step)
    else:
        correlator = reading.read_correlator(file, covariance=covariance)
    result = api.reconstruct(
        correlator,
        Kernel(kernel, period, measure),
        method=method,
        sign=sign,
        tau_min=tau_min,
        omega_max=omega_max,
        smearing=smearing,
        shape=shape,
        cutoff=cutoff,
    )
    with replacing(table) as partial_table, replacing(plot) as partial_plot:
        result.to_netcdf(partial_table)
        summary_figure(result).savefig(partial_plot, format="png")

    facts, height = result.attrs, float(abs(result["rho_smeared"]).max())
    band, spread = (
        float(curve.mean()) / height
        for curve in (
            result["rho_smeared_high"] - result["rho_smeared"],
            result["rho_smeared_spread"],
        )
    )
    console.print(
        f"Method {facts['method']}, kernel {kernel}, measure {measure}, omega up to {float(result['omega'][-1]):.4g}."
    )
    console.print(f"Chi-squared {facts['chi2']:.1f} for {result.sizes['tau']} points.")
    if not math.isnan(facts["lowest_peak"]):
        console.print(f"Lowest peak at omega = {facts['lowest_peak']:.4g}.")
    console.print(
        f"Smeared by {facts['smearing']:.3g}, the band is on average +-{band:.1%} of the peak, "
        f"and methods differ by {spread:.1%}."
    )
    for note in facts["notes"].splitlines():
        console.print(note, style="yellow")
    console.print(f"Wrote {table} and {plot}.")
