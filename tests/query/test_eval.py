import io

import numpy as np
import pandas as pd
import pytest
from support.command import run

from qgptables import EquationOfState, Potential, Release, open_table
from qgptables.eos.api import Matter
from qgptables.eos.physics.variables import POINT
from qgptables.eos.product.results import model_from
from qgptables.heavy_quark.forward.quarkonium.potential import Cornell
from qgptables.heavy_quark.product.schemas import QUANTILES
from qgptables.query.interpolation import Stencil, gather, interpolate


@pytest.fixture
def evaluate(coarse_release, capsys):
    return lambda *arguments: run(capsys, "eval", coarse_release, *arguments)


@pytest.fixture
def evaluate_at(evaluate, tmp_path):
    """Evaluate a table at the rows of a frame, and return the printed CSV as another."""

    def evaluate_at(table, points, *options):
        pd.DataFrame(points).to_csv(tmp_path / "points.csv")
        status, printed = evaluate(table, "--points", tmp_path / "points.csv", *options)
        assert status == 0, printed
        values = pd.read_csv(io.StringIO(printed.partition("Read ")[0]))
        return values.rename(columns=lambda heading: heading.partition(" [")[0])

    return evaluate_at


def test_cubics_and_exponentials_are_interpolated_exactly():
    rng = np.random.default_rng(0)
    x_axis, y_axis, (x, y) = (
        np.sort(rng.uniform(-1, 1, 9)),
        np.linspace(0, 1, 5),
        rng.uniform(0, 0.5, (2, 50)),
    )
    stencils = [Stencil.around(x_axis, x), Stencil.around(y_axis, y)]
    block = gather(np.outer(x_axis**2 - x_axis, np.exp(30 * y_axis)), stencils)
    np.testing.assert_allclose(
        interpolate(block, stencils, np.ones(50, dtype=bool)),
        (x**2 - x) * np.exp(30 * y),
        rtol=1e-9,
    )


@pytest.mark.parametrize("seed", range(10))
def test_interpolation_never_overshoots_a_jump(seed):
    rng = np.random.default_rng(seed)
    axis = np.arange(12.0)
    values = -np.where(axis > rng.integers(1, 10), 1 + 0.1 * axis ** rng.uniform(0, 2), 0)
    x = np.linspace(0, 11, 500)
    stencils = [Stencil.around(axis, x)]
    found = interpolate(gather(values, stencils), stencils, np.ones(len(x), dtype=bool))
    assert np.all(found <= values[np.floor(x).astype(int)])
    assert np.all(found >= values[np.ceil(x).astype(int)])


def test_a_file_of_points_gives_the_model_and_keeps_its_identities(evaluate_at, shipped):
    model = model_from(shipped)
    exact = Matter.of(model, model.domain.box.sample(6000, (0.03, 0.8), seed=5))
    found = evaluate_at("eos", dict(zip(POINT, exact.points.T, strict=True)))
    np.testing.assert_allclose(found["pressure"], exact.pressure, rtol=1e-8)
    np.testing.assert_allclose(found["energy_density"], exact.energy, rtol=1e-8)

    found = evaluate_at("eos_neutral", {"member": [3, 0, 3], "T": 0.1517, "mu_b": 0.33})
    np.testing.assert_allclose(found["charge_density"], 0.4 * found["baryon_density"], rtol=1e-8)
    assert found["pressure"][0] == found["pressure"][2] != found["pressure"][1]


def test_between_nodes_the_potential_absorbs_and_its_quantiles_are_in_order(evaluate_at):
    rng = np.random.default_rng(0)
    places = {
        "fit": rng.choice(["joint", "paper", "auau_200"], 1000),
        "T": rng.uniform(0.2, 0.5, 1000),
        "r": rng.uniform(0.25, 1.5, 1000),
    }
    points = pd.DataFrame(places).merge(pd.DataFrame({"quantile": QUANTILES}), how="cross")
    found = evaluate_at("hq_potential", points)
    assert np.all(found[["v_imag", "v_imag_central"]] <= 0)
    for name in ("v_real", "v_imag"):
        assert np.all(np.diff(found[name].values.reshape(-1, len(QUANTILES))) >= 0)


@pytest.mark.parametrize("fit", ["joint", "paper"])
def test_the_central_draw_jumps_at_its_switch_and_not_before(default_release, fit):
    release = Release(default_release)
    stored = release.table("hq_potential").sel(fit=fit)
    potential = Potential(*(stored[f"{name}_central"].item() for name in Potential._fields))
    t_gev = potential.t_switch + np.array([-3e-3, -1e-6, 1e-6, 3e-3])
    found = release.evaluate("hq_potential", fit=fit, temperature=t_gev, radius=0.53)
    vacuum = Cornell(alpha=stored["alpha"].item(), sigma_gev2=stored["string_tension"].item())
    real, imaginary = potential.with_vacuum(vacuum)(t_gev, 0.53)
    np.testing.assert_allclose(found["v_real_central"], real, rtol=1e-12)
    np.testing.assert_allclose(found["v_imag_central"], imaginary, rtol=1e-12)
    assert imaginary[1] == 0 > imaginary[2]


def test_an_export_is_told_from_a_release(tmp_path, capsys):
    (tmp_path / "fluid.sha256").touch()
    (tmp_path / "fluid.nc").touch()
    status, printed = run(capsys, "eval", tmp_path, "fluid", "e=1")
    assert status == 1
    assert "holds an export" in printed
    assert f"its table {tmp_path / 'fluid.nc'}" in printed


def test_between_nodes_a_value_stays_in_its_envelope(evaluate_at):
    rng = np.random.default_rng(0)
    points = {"setup": rng.choice(["A", "B", "I"], 3000), "T": rng.uniform(0.158, 0.5, 3000)}
    found = evaluate_at("transport", points, "--nan").dropna()
    assert len(found) > 2000
    for name in ("eta_over_s", "zeta_over_s", "sigma_over_t"):
        assert np.all(found[f"{name}_min"] >= 0)
        assert np.all(found[name].between(found[f"{name}_min"], found[f"{name}_max"]))


def test_missing_points_single_precision_and_the_users_own_columns(evaluate_at):
    edge = float(np.float32(1.2))
    points = {"cell": ["007", "=1+1", "-2"], "T": [0.2, np.nan, edge]}
    found = evaluate_at("eos", points, "--nan", "--keep", "cell")
    assert found["cell"].tolist() == ["007", "'=1+1", "-2"]
    assert found["status"].tolist() == [0, 2, 1]
    assert found["pressure"].isna().tolist() == [False, True, False]


def test_one_point_with_units_and_defaults(evaluate, coarse_release):
    node = open_table("transport", release="v1", source=coarse_release.parent).sel(
        setup="collisions", temperature=0.194
    )
    printed = dict(
        line.split(maxsplit=1) for line in evaluate("transport", "T=194MeV")[1].splitlines()
    )
    assert (printed["setup"], printed["temperature"], printed["status"]) == (
        "collisions",
        "0.194 GeV",
        "0 constrained",
    )
    assert float(printed["eta_over_s"]) == pytest.approx(node["eta_over_s"].item(), rel=1e-8)
    assert "1 extrapolated" in evaluate("eos_neutral", "member=2", "temperature=0.511")[1]
    assert "nan" in evaluate("eos", "temperature=2", "--nan")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "eos temperature=155",
            "temperature = 155 GeV is outside the table, which runs from 0.03 to 1.2 GeV",
        ),
        ("eos temperature=1.200001", "temperature = 1.200001 GeV is outside"),
        ("eos mu_b=0.1", "needs a value of temperature"),
        ("eos", "needs a value of temperature"),
        ("hq_raa system=pbpb_5020 n_part=100", "needs a value of state"),
        ("hq_raa system=pbpb_5020 pt=5", "needs a value of state,"),
        ("hq_posterior chain=1", "needs a value of draw"),
        ("transport_dense T=0.2 --variables t_c", "t_c does not depend on temperature"),
        ("eos temperature=0.2 mu_x=0", "Cannot use 'mu_x'"),
        ("eos T=0.2 temperature=0.3", "once"),
        ("eos temperature=0.2 --variables presure", "no variable 'presure'"),
        ("eos_neutral temperature=0.2 member=1.5", "is not one of 0, 1"),
        ("transport_dense T=145MeV mu_b=2", "its status there is 2, outside T from"),
        ("transport T=0.2 member=3 --variables eta_over_s_low", "does not go with a member"),
        ("transport temperature=0.2 setup=C", "is not one of dqpm"),
        ("diffusion T=200MeV noise=5e-4", "noise = '5e-4' is not one of 1e-06"),
        ("hq_potential T=0.3 r=0.5 quantile=0.3", "is not one of 0.025"),
        ("eos T=0.2 --registry-sha256=", "'' is not a SHA-256"),
        ("viscosity temperature=0.2", "It holds diffusion, eos"),
    ],
)
def test_a_wrong_point_names_the_cause(evaluate, arguments, message):
    status, printed = evaluate(*arguments.split())
    assert status == 1
    assert message in printed


def test_tables_whose_variables_have_different_dimensions(evaluate):
    assert "raa_n_part" not in (
        printed := evaluate("hq_raa", "system=pbpb_5020", "state=2s", "pt=5.5")[1]
    )
    assert "raa_pt" in printed
    assert "0 constrained" in printed
    assert "v_imag_central" in evaluate("hq_potential", "T=0.3", "r=0.5fm")[1]
    assert "map_a4" in evaluate("hq_posterior", "fit=paper")[1]


def test_eos_is_evaluated_by_densities(evaluate, evaluate_at):
    there = evaluate_at("eos", {"T": [0.05, 0.16, 0.3], "mu_b": [0.5, 0.2, -0.1], "mu_s": 0.05})
    cells = {
        "e [MeV/fm^3]": [*1000 * there["energy_density"], -1],
        "nB": [*there["baryon_density"], 0],
        "n_q": [*there["charge_density"], 0],
        "strangeness_density": [*there["strangeness_density"], 0],
    }
    back = evaluate_at("eos", cells, "--nan")
    np.testing.assert_allclose(back[there.columns][:3], there, rtol=1e-5, atol=1e-8)
    assert back["status"][3] == 2
    assert np.isnan(back["temperature"][3])
    for point, message in [
        ("e=0.5 nB=5", "no physical state at energy_density=0.5 baryon_density=5"),
        ("e=0.5 mu_b=0.1", "not both"),
        ("nB=0.1", "need an energy_density"),
    ]:
        status, printed = evaluate("eos", *point.split())
        assert status == 1
        assert message in printed


@pytest.mark.parametrize(
    ("table", "content", "kept", "is_refused"),
    [
        ("eos", "T,muB\n0.2,0.4", "muB", True),
        ("eos", "e,nB\n1,0.1", "nB", True),
        ("transport", "T,setup\n0.2,A", "setup", True),
        ("eos", "T,nB\n0.2,0.1", "nB", False),
        ("eos", "e,mu_b\n1,0.1", "mu_b", False),
    ],
)
def test_a_kept_column_does_not_give_way_to_a_default(
    evaluate, tmp_path, table, content, kept, is_refused
):
    (tmp_path / "p.csv").write_text(content)
    status, printed = evaluate(table, "--points", tmp_path / "p.csv", "--keep", kept)
    assert status == is_refused
    assert ("Leave it out of --keep" in printed) == is_refused


def test_a_value_does_not_depend_on_what_is_asked_beside_it(evaluate_at):
    points = pd.DataFrame({"mu_b": np.linspace(0.01, 1.1, 20), "T": 0.1})
    alone = evaluate_at("transport_dense", points[["mu_b"]])
    beside_stand_ins = evaluate_at("transport_dense", points, "--nan")
    assert (beside_stand_ins["status"] == 2).any()
    np.testing.assert_array_equal(beside_stand_ins["t_c"], alone["t_c"])


def test_names_in_options_may_hold_spaces_as_headings_do(evaluate_at):
    options = ("--columns", "-, T [MeV], cell id", "--keep", "cell id")
    found = evaluate_at("transport", {"x": [200], "y": ["a"]}, *options)
    assert found[["cell id", "temperature"]].values.tolist() == [["a", 0.2]]


def test_a_figure_that_the_data_do_not_give_is_nan_and_not_zero(evaluate_at):
    found = evaluate_at("spectra_lattice", {"correlator": ["eta_s", "vector"]})
    assert found["lowest_peak"].isna().tolist() == [False, True]
    assert found["sigma_over_t"].isna().tolist() == [True, False]
    assert found["status_transport"].tolist() == [2, 0]
    assert found["chi2_per_point"].notna().all()


def test_nan_keeps_every_row_and_counts_them(evaluate, tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("T,setup\n,\n0.2,calibrated\n0.3,\n,calibrated\n\n0.25,calibrated\n")
    status, printed = evaluate("transport", "--points", path, "--nan", "--variables", "eta_over_s")
    rows = pd.read_csv(io.StringIO(printed.partition("Read ")[0]))
    assert rows["eta_over_s"].isna().tolist() == [True, False, True, True, False]
    assert (status, "NaN at 3 of 5 points" in printed) == (0, True)

    path.write_text(",0.1\n0.2,0\n")
    _, printed = evaluate("eos", "--points", path, "--nan", "--columns", "T,mu_b")
    assert "NaN at 1 of 2 points" in printed

    path.write_text("T\n155\n200\n")
    status, printed = evaluate("transport", "--points", path, "--nan")
    assert (status, "Every value is NaN" in printed) == (1, True)


def test_densities_take_a_member_and_an_afterburner():
    models = {"member": [0, 3, 3, 0], "afterburner": ["none", "none", "SMASH", ""]}
    found = Release().evaluate("eos", e=0.5, nB=0.1, outside="nan", **models)
    for row, (member, afterburner) in enumerate([(0, None), (3, None), (3, "smash")]):
        eos = EquationOfState(member=member, afterburner=afterburner)
        wanted = eos.inverse(0.5, baryon_density=0.1)
        for name in ("temperature", "mu_s", "cs2", "chi_bb", "status"):
            assert found[name].values[row] == pytest.approx(getattr(wanted, name), rel=1e-7)
    assert np.isnan(found["temperature"].values[3])


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ("eos e=0.5 member=99", "has no member 99"),
        ("eos e=0.5 member=0.5", "must be a whole number"),
        ("eos e=0.5 afterburner=jam", "no model for the afterburner 'jam'"),
        ("eos T=0.2 member=1", "only with densities"),
        ("eos_neutral e=0.5", "Only eos and fluid take densities"),
    ],
)
def test_a_model_that_is_not_there_is_refused(evaluate, point, message):
    status, printed = evaluate(*point.split())
    assert (status, message in printed) == (1, True)
