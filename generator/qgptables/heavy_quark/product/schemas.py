"""The three tables of the heavy-quark model."""

from qgptables.heavy_quark.forward.potential import PARAMETERS
from qgptables.heavy_quark.product.settings import JOINT, HeavyQuarkSettings
from qgptables.store.schema import TableSchema, Variable, coordinate, status_variable

MEDIAN = 0.5
QUANTILES = (0.025, 0.16, MEDIAN, 0.84, 0.975)
HPD_SHARE = 0.6827

_CITE = "arXiv:2604.09198"
_FIT = coordinate("fit", "which data and which assumptions", None, dtype="str", default=JOINT)
_QUANTILE = coordinate("quantile", "posterior quantile", "1", default=MEDIAN, discrete=True)
_MEANINGS = {
    "a0": "power of T in V_I",
    "a1": "coefficient of r in V_I",
    "a2": "coefficient of r^a3 in V_I",
    "a3": "second power of r in V_I",
    "a4": "Debye mass over its leading-order value",
    "t_switch": "temperature below which the potential is that of the vacuum",
}

_FITS = (
    "Take the fit `joint`: it counts transitions between states, correlated errors and shadowing. "
    "`paper` follows the paper's simpler assumptions, and each of the others fits one collision "
    "system as `joint` does."
)
_SCREENING = (
    "Take the fit `joint`. The data barely fix the screening: a4, and with it V_R and the size of "
    "V_I, depend on the model's assumptions, and best fits lie on edges of the prior."
)
_MODEL = (
    "The posterior holds no error of the model itself: a colour-singlet Schroedinger equation with "
    "no regeneration and no time dilation, in a smooth medium."
)


def facts(settings: HeavyQuarkSettings) -> dict[str, str]:
    """Return the values of the placeholders in the schemas' texts."""
    acceptances = {name: system.acceptance for name, system in settings.systems.items()}
    pt = (f"{cut.pt_max_gev:g} GeV for {name}" for name, cut in acceptances.items())
    centrality = (
        f"{cut.centrality_max_percent:g}% for {name}" for name, cut in acceptances.items()
    )
    hottest_gev = max(
        settings.systems[name].central_temperature_gev for name in settings.measured_systems
    )
    return {
        "pt_acceptances": ", ".join(pt),
        "centrality_acceptances": ", ".join(centrality),
        "hottest_gev": f"{hottest_gev:.1f}",
    }


def _per_parameter(prefix: str, dims: tuple[str, ...], long_name: str) -> dict[str, Variable]:
    return {
        prefix + name: Variable(
            dims=dims,
            long_name=long_name.format(name=name, meaning=_MEANINGS[name]),
            units="GeV" if name == "t_switch" else "1",
        )
        for name in PARAMETERS
    }


_DRAWS = ("chain", "draw", "fit")
_HPD_SET = "the joint 68% highest-density set"
POSTERIOR = TableSchema(
    name="hq_posterior",
    title="Posterior of the heavy-quark potential",
    summary=(
        "Draws of the six parameters, fitted to Upsilon R_AA. V_I = -T^a0 (a1 r + a2 r^a3) in GeV, "
        "with T in GeV and r in fm."
    ),
    limits=(
        _SCREENING,
        _FITS,
        "hpd_low and hpd_high bound the 68% of draws with the highest likelihood, as in the "
        "paper's Table 4. These projections of a six-dimensional region are much wider than "
        "marginal 68% intervals.",
        _MODEL,
    ),
    cite=_CITE,
    coordinates={
        **coordinate("chain", "Markov chain", "1", dtype="int32"),
        **coordinate("draw", "draw", "1", dtype="int32"),
        **_FIT,
    },
    variables={
        **_per_parameter("", _DRAWS, "{meaning}"),
        "log_likelihood": Variable(
            dims=_DRAWS, long_name="log-likelihood, up to a constant per fit", units="1"
        ),
        **_per_parameter("map_", ("fit",), "{name} at the maximum of the posterior"),
        **_per_parameter("hpd_low_", ("fit",), "least {name} in " + _HPD_SET),
        **_per_parameter("hpd_high_", ("fit",), "greatest {name} in " + _HPD_SET),
        "chi2_per_point": Variable(
            dims=("fit",), long_name="chi-squared per data point at the maximum", units="1"
        ),
    },
    notes={"recommended_fit": JOINT},
)

_REAL = "real part of the potential"
_IMAGINARY = "imaginary part of the potential, negative"
_BAND_DIMS = ("fit", "quantile", "temperature", "radius")
_BEST_DIMS = ("fit", "temperature", "radius")
POTENTIAL = TableSchema(
    name="hq_potential",
    title="In-medium heavy-quark potential",
    summary=(
        "Posterior quantiles of the complex potential between a bottom quark and its antiquark."
    ),
    limits=(
        _SCREENING,
        _FITS,
        "Quantiles are taken node by node, so a curve of one quantile is not itself a potential. "
        "Evolve draws of `hq_posterior`, or the `_map` curves. Below a draw's t_switch it is the "
        "vacuum's, so V jumps in T.",
        "Bottomonium probes r up to about 1 fm and T up to $hottest_gev GeV. Beyond, only the "
        "functional form speaks.",
        _MODEL,
    ),
    cite=_CITE,
    coordinates={
        **_FIT,
        **_QUANTILE,
        **coordinate("temperature", "temperature", "GeV"),
        **coordinate("radius", "distance between the quarks", "fm"),
    },
    variables={
        "v_real": Variable(dims=_BAND_DIMS, long_name=_REAL, units="GeV"),
        "v_imag": Variable(dims=_BAND_DIMS, long_name=_IMAGINARY, units="GeV"),
        "v_real_map": Variable(dims=_BEST_DIMS, long_name=f"{_REAL}, at the best fit", units="GeV"),
        "v_imag_map": Variable(
            dims=_BEST_DIMS, long_name=f"{_IMAGINARY}, at the best fit", units="GeV"
        ),
    },
    notes={"recommended_fit": JOINT},
)

RAA = TableSchema(
    name="hq_raa",
    title="Upsilon suppression from the fitted potential",
    summary=(
        "R_AA of prompt Upsilon states: draws of the `joint` posterior, put through the "
        "Schroedinger equation."
    ),
    limits=(
        "The bands hold the potential's uncertainty only, not the global and shadowing errors by "
        "which the fit shifts each data set. With the published data the 1S band at 200 GeV lies "
        "about twice as high as STAR's points.",
        "raa_n_part is integrated over pT up to $pt_acceptances. raa_pt is for centrality from 0 "
        "to $centrality_acceptances. N_part is on the experiments' scale: that of their Monte "
        "Carlo Glauber models at the same centrality.",
        _MODEL,
    ),
    cite=_CITE,
    coordinates={
        **coordinate("system", "collision system", None, dtype="str"),
        **coordinate("state", "Upsilon state", None, dtype="str"),
        **_QUANTILE,
        **coordinate("n_part", "number of participants", "1"),
        **coordinate("pt", "transverse momentum", "GeV"),
    },
    variables={
        "raa_n_part": Variable(
            dims=("system", "state", "quantile", "n_part"),
            long_name="R_AA against N_part",
            units="1",
        ),
        "raa_pt": Variable(
            dims=("system", "state", "quantile", "pt"),
            long_name="R_AA against pT",
            units="1",
        ),
        "status": status_variable(
            ("system", "state", "n_part"),
            "Of raa_n_part: 0 where fitted data cover the node, else 1; "
            "2 past the N_part of a head-on collision.",
        ),
        "status_pt": status_variable(
            ("system", "state", "pt"), "Of raa_pt: 0 where fitted data cover the node, else 1."
        ),
    },
)
