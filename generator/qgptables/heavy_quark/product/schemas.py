"""The tables of the heavy-quark model."""

from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS
from qgptables.heavy_quark.product.settings import JOINT, HeavyQuarkSettings
from qgptables.store.contents.schema import TableSchema, Variable, coordinate, status_variable

MEDIAN = 0.5
QUANTILES = (0.025, 0.16, MEDIAN, 0.84, 0.975)
HPD_SHARE = 0.6827
MEASURED_SHARE = 0.5  # a band that is wider than this share of the prior's is not a measurement
PROBED_UP_TO_FM = 1.0
EXTRAS = {  # each with its unit
    "sigma_abs": ("cross section for absorption in the nuclei, at RHIC", "mb"),
    "regeneration": ("equilibrium number of 2S states at the reference, over that in pp", "1"),
    "shadowing_rhic": ("shift of the shadowing at RHIC, in units of its error", "1"),
    "shadowing_lhc": ("the same at the LHC", "1"),
}

_CITE = "arXiv:2604.09198"
_FIT = coordinate("fit", "which data and which assumptions", None, dtype="str", default=JOINT)
_QUANTILE = coordinate(
    "quantile", "posterior quantile", "1", default=MEDIAN, discrete=True, is_quantile=True
)
_MEANINGS = {
    "a0": "power of T in V_I",
    "a1": "coefficient of r in V_I",
    "a2": "coefficient of r^a3 in V_I",
    "a3": "second power of r in V_I",
    "a4": "Debye mass over its leading-order value",
    "t_switch": "temperature below which the potential is that of the vacuum",
}

_FITS = (
    "Take the fit `joint`, to R_AA in all systems and to the lattice's Wilson lines. `raa_only` "
    "leaves out the Wilson lines, and has a screening that they contradict. `paper` leaves out "
    "those, transitions between states and the nuclei's effects, and has the paper's prior. Each "
    "of the others fits one collision system as `joint` does."
)
_SCREENING = (
    "R_AA measures V_I at small r. The Wilson lines decide the screening, and so a4, V_R and the "
    "binding energies. Their V_R assumes a cut-off Lorentzian peak, and other assumptions have "
    "found screening."
)
_NET_LOSS = (
    "V_I and the widths are an effective net loss of colour singlets, far below the gross rates "
    "of the lattice or the T-matrix. A code that recombines pairs would count that twice."
)
_MODEL = (
    "The posterior holds no error of the model itself: a colour-singlet Schroedinger equation in a "
    "smooth medium, with $ingredients."
)
_HALVED = (
    "0 in a fit that leaves out no known effect, where the data shrink the 68% band to under "
    f"{MEASURED_SHARE:.0%} of the prior's"
)


def facts(settings: HeavyQuarkSettings) -> dict[str, str]:
    """Return the values of the placeholders in the schemas' texts."""
    acceptances = {name: system.acceptance for name, system in settings.systems.items()}
    pt = (f"{cut.pt_max_gev:g} GeV for {name}" for name, cut in acceptances.items())
    centrality = (
        f"{cut.centrality_max_percent:g}% for {name}" for name, cut in acceptances.items()
    )
    joint = settings.assumptions.joint
    has_each = {
        "nuclear absorption": joint.absorption,
        "regeneration": joint.most_regeneration,
        "time dilation": settings.dipoles.timing.time_dilation,
    }
    return {
        "pt_acceptances": ", ".join(pt),
        "centrality_acceptances": ", ".join(centrality),
        "ingredients": ", ".join(f"{'' if has else 'no '}{name}" for name, has in has_each.items()),
    }


def _per_parameter(pattern: str, dims: tuple[str, ...], long_name: str) -> dict[str, Variable]:
    return {
        pattern.format(name): Variable(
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
        "Draws of the six parameters, fitted to Upsilon R_AA and to the lattice's Wilson lines. "
        "V_I = -T^a0 (a1 r + a2 r^a3) in GeV, with T in GeV and r in fm."
    ),
    limits=(
        _SCREENING,
        _NET_LOSS,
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
        **_per_parameter("{}", _DRAWS, "{meaning}"),
        **{
            name: Variable(
                dims=_DRAWS,
                long_name=f"{meaning}; 0 in a fit without it",
                units=units,
            )
            for name, (meaning, units) in EXTRAS.items()
        },
        "log_likelihood": Variable(
            dims=_DRAWS, long_name="log-likelihood, up to a constant per fit", units="1"
        ),
        **_per_parameter("map_{}", ("fit",), "{name} at the maximum of the posterior"),
        **_per_parameter("hpd_low_{}", ("fit",), "least {name} in " + _HPD_SET),
        **_per_parameter("hpd_high_{}", ("fit",), "greatest {name} in " + _HPD_SET),
        "chi2_per_point": Variable(
            dims=("fit",), long_name="chi-squared per point of R_AA at the maximum", units="1"
        ),
    },
    notes={"recommended_fit": JOINT},
)

_REAL = "real part of the potential"
_IMAGINARY = "imaginary part of the potential, negative: an effective net loss"
_CENTRAL = "in one typical draw"
_BAND_DIMS = ("fit", "quantile", "temperature", "radius")
_CURVE_DIMS = ("fit", "temperature", "radius")
POTENTIAL = TableSchema(
    name="hq_potential",
    title="In-medium heavy-quark potential",
    summary=(
        "Posterior quantiles of the complex potential between a bottom quark and its antiquark. "
        "V_I = -T^a0 (a1 r + a2 r^a3) in GeV, with T in GeV and r in fm. V_R is the vacuum's, "
        "screened by a4 times the leading-order Debye mass."
    ),
    limits=(
        _SCREENING,
        _NET_LOSS,
        _FITS,
        "Quantiles are taken node by node, so a curve of one quantile is not itself a potential. "
        "Evolve the `_central` draw, or draws of `hq_posterior`. Below a draw's t_switch it is "
        "the vacuum's, so V jumps in T: take v_vacuum there, and interpolate only above.",
        "Evolving the potential gives the pairs that survive. R_AA also has feed-down, shadowing, "
        "absorption and regeneration. In central collisions, most of the 3S is regenerated.",
        "Bottomonium probes r up to about 1 fm and T up to the hottest in the fitted collisions. "
        "Beyond, only the functional form speaks.",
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
        "v_real": Variable(dims=_BAND_DIMS, long_name=_REAL, units="GeV", own_flag="status_real"),
        "v_imag": Variable(dims=_BAND_DIMS, long_name=_IMAGINARY, units="GeV"),
        "v_real_central": Variable(
            dims=_CURVE_DIMS, long_name=f"{_REAL}, {_CENTRAL}", units="GeV", own_flag="status_real"
        ),
        "v_imag_central": Variable(
            dims=_CURVE_DIMS, long_name=f"{_IMAGINARY}, {_CENTRAL}", units="GeV"
        ),
        **_per_parameter("{}_central", ("fit",), "{meaning}, " + _CENTRAL),
        "sigma_abs_rhic_central": Variable(
            dims=("fit",),
            long_name=f"cross section for absorption at RHIC, {_CENTRAL}; it is 0 at the LHC",
            units="mb",
        ),
        "regeneration_central": Variable(
            dims=("fit",), long_name=f"`regeneration` of `upsilon_raa`, {_CENTRAL}", units="1"
        ),
        "v_vacuum": Variable(
            dims=("fit", "radius"),
            long_name="potential in the vacuum, -alpha/r + string_tension r, in natural units",
            units="GeV",
        ),
        "alpha": Variable(dims=("fit",), long_name="its Coulomb coefficient", units="1"),
        "string_tension": Variable(dims=("fit",), long_name="its slope", units="GeV^2"),
        "quark_mass": Variable(
            dims=("fit",), long_name="mass of the quark, twice the reduced mass", units="GeV"
        ),
        "v_real_over_prior": Variable(
            dims=_CURVE_DIMS,
            long_name="breadth of V_R's 68% band over the prior's; near 1, the data say nothing",
            units="1",
            own_flag="status_real",
        ),
        "status": status_variable(
            _CURVE_DIMS,
            f"Of V_I: {_HALVED}, in the logarithm, and within the r and T that they probe. "
            "1 where the band is mostly the prior's, or only the functional form speaks.",
        ),
        "status_real": status_variable(
            _CURVE_DIMS,
            "Of V_R: 1 everywhere. The Wilson lines test its change with T, not its slope in r.",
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
        "Each draw has its own potential, absorption, regeneration and shift of the shadowing. The "
        "bands leave out the experiments' global errors.",
        "A system without data is a prediction. In one as small as O+O, a smooth medium and an "
        "optical Glauber model are rough, and the band does not allow for that.",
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
        **{
            f"double_ratio_{axis}": Variable(
                dims=("system", "state", "quantile", axis),
                long_name=f"R_AA over that of the 1S, draw by draw, against {label}",
                units="1",
            )
            for axis, label in [("n_part", "N_part"), ("pt", "pT")]
        },
        "is_prediction": Variable(
            dims=("system",),
            long_name="1 if no data of this system were fitted",
            units="1",
            dtype="int8",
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

_STATE_DIMS = ("fit", "quantile", "state", "temperature")
_STATE_FLAG_DIMS = ("fit", "state", "temperature")
STATES = TableSchema(
    name="hq_states",
    title="Bottomonium states in a static medium",
    summary="Posterior quantiles of the eigenstates of the Hamiltonian with the complex potential.",
    limits=(
        _SCREENING,
        _NET_LOSS,
        "The binding energy counts from V_R at infinity, or from two B mesons if that is lower. It "
        "is negative for a state that has dissolved, which only V_I then holds together.",
        "Below a draw's t_switch its states are the vacuum's, so all three quantities jump in T.",
        _FITS,
        _MODEL,
    ),
    cite=_CITE,
    coordinates={
        **_FIT,
        **_QUANTILE,
        **coordinate("state", "bottomonium state", None, dtype="str"),
        **coordinate("temperature", "temperature", "GeV"),
    },
    variables={
        "binding_energy": Variable(
            dims=_STATE_DIMS, long_name="binding energy", units="GeV", own_flag="status_binding"
        ),
        "width": Variable(
            dims=_STATE_DIMS, long_name="effective net rate of loss, -2 Im E", units="GeV"
        ),
        "radius": Variable(
            dims=_STATE_DIMS,
            long_name="rms distance between the quarks",
            units="fm",
            own_flag="status_binding",
        ),
        "status": status_variable(
            _STATE_FLAG_DIMS,
            f"Of the width: {_HALVED}, in the logarithm, up to the hottest T in the fitted "
            "collisions; else 1. 2 where the state has dissolved in most draws.",
        ),
        "status_binding": status_variable(
            _STATE_FLAG_DIMS,
            "Of the binding energy and the radius, which no data test: 1, or 2 as in status.",
        ),
    },
    notes={"recommended_fit": JOINT},
)
