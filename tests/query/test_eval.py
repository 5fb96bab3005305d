import io

import numpy as np
import pandas as pd
import pytest
from support.command import run

from qgptables import QgpTablesError, open_table
from qgptables.eos.product.results import model_from
from qgptables.export.matter import Matter
from qgptables.inputs import user_table
from qgptables.query.interpolation import Stencil, gather, interpolate

NAMES = {"temperature": "temperature", "t": "temperature", "mub": "mu_b"}


@pytest.fixture
def evaluate(default_release, capsys):
    return lambda *arguments: run(capsys, "eval", default_release, *arguments)


def read(tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return {
        name: c.numbers("GeV").tolist()
        for name, c in user_table.read_user_table(tmp_path / "points.csv", NAMES).items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "temperature,mu_b\n0.155,0.2\n0.3,-0.05\n",
        "\ufeffT,muB\r\n0.155,0.2\r\n\r\n,\r\n0.3,-0.05",
        "Scan of temperature, run 3\n\nTemperature;MU_B;\n0,155;0,2;\n0,3;-0,05;\n",
        "# T [MeV]  mu_B (MeV)\n 155   200\n 3e2  \N{MINUS SIGN}50  # the last\n",
        "T_MeV\t\N{GREEK SMALL LETTER MU}B\n155\t200 MeV\n0.3GeV\t-.05\n",
        "temperature mu_b\n155 MeV 0.2\n300MeV -5.0D-2\n",
        ',"mu_b","temperature"\n0,"0.2","0.155"\n1,"-0.05","0.3"\n',
        'temperature,mu_b\n"0,155","0,2"\ntemperature,mu_b\n"0,3","-0,05"\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {"temperature": [0.155, 0.3], "mu_b": [0.2, -0.05]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("temperature,mu_baryon\n0.2,0.1\n", "unknown heading 'mu_baryon'"),
        ("Temperature\ntemperature,mu_x\n0.2,0.1\n", "unknown heading 'mu_x'"),
        ("0.2,0.1\n", "needs a header line"),
        ("", "needs a header line"),
        ("temperature,T\n0.2,0.3\n", "stands twice"),
        ("temperature,mu_b\n", "no rows"),
        ("temperature,mu_b\n0.2\n", "line 2: 1 values stand under 2"),
        ("temperature,mu_b\n0,2,0,1\n", "line 2: 4 values"),
        ("temperature,mu_b\n0.2,0\n,0.1\n", "line 3: temperature = '' is not a finite number"),
        ("temperature,mu_b\n0.2,nan\n", "not a finite number"),
        ("temperature,mu_b\n0.2,1e999\n", "not a finite number"),
        ("temperature,mu_b\n#DIV/0!,0\n0.2,0\n", "line 2: temperature = '#DIV/0!'"),
        ("temperature,mu_b\n0.2 fm,0\n", "cannot be in fm"),
        ("temperature;mu_b\n1,234;0.1\n", "one decimal mark"),
        ("temperature,mu_b\n0.2,0\n".encode("utf-16"), "not text in UTF-8"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(QgpTablesError, match=message):
        read(tmp_path, text)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(user_table, "MAX_BYTES", 10)
    with pytest.raises(QgpTablesError, match="past the limit"):
        read(tmp_path, "temperature\n0.2\n")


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


def test_a_file_of_points_gives_the_model(evaluate, shipped, tmp_path):
    model = model_from(shipped)
    exact = Matter.of(model, model.domain.box.sample(6000, (0.03, 0.8), seed=5))
    np.savetxt(
        tmp_path / "points.txt", exact.points * 1000, header="T[MeV] mu_b[MeV] mu_q[MeV] mu_s[MeV]"
    )
    status, printed = evaluate(
        "eos", "--points", tmp_path / "points.txt", "--variables", "pressure,energy_density"
    )
    found, warm = pd.read_csv(io.StringIO(printed)), exact.t_gev > 0.12
    assert status == 0
    for heading, values in [
        ("pressure [GeV fm^-3]", exact.pressure),
        ("energy_density [GeV fm^-3]", exact.energy),
    ]:
        np.testing.assert_allclose(found[heading][warm], values[warm], rtol=2e-3)
        assert np.quantile(np.abs(found[heading] / values - 1)[~warm], 0.9) < 0.02


def test_one_point_with_units_and_defaults(evaluate, default_release):
    node = open_table("transport", release="v1", source=default_release.parent).sel(
        setup="A", temperature=0.2
    )
    printed = dict(
        line.split(maxsplit=1) for line in evaluate("transport", "T=200MeV")[1].splitlines()
    )
    assert (printed["setup"], printed["temperature"], printed["status"]) == (
        "A",
        "0.2 GeV",
        "0 constrained",
    )
    assert float(printed["eta_over_s"]) == pytest.approx(node["eta_over_s"].item(), rel=1e-8)
    assert "1 extrapolated" in evaluate("eos_neutral", "member=2", "temperature=0.511")[1]
    assert "2 unphysical" in evaluate("eos_inverse", "t_tilde=0.06", "mu_b_tilde=3")[1]
    assert "nan" in evaluate("eos", "temperature=2", "--nan")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "eos temperature=155",
            "temperature = 155 GeV is outside the table, which runs from 0.03 to 0.8 GeV",
        ),
        ("eos mu_b=0.1", "needs a value of temperature"),
        ("eos temperature=0.2 mu_x=0", "Cannot use 'mu_x=0'"),
        ("eos T=0.2 temperature=0.3", "once"),
        ("eos temperature=0.2 --variables presure", "no variable 'presure'"),
        ("eos_neutral temperature=0.2 member=1.5", "is not one of 0, 1"),
        ("transport temperature=0.2 setup=C", "is not one of dqpm"),
        ("diffusion T=200MeV noise=5e-4", "noise = '5e-4' is not one of 1e-06"),
        ("hq_potential T=0.3 r=0.5 quantile=0.3", "is not one of 0.025"),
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
    assert "v_imag_map" in evaluate("hq_potential", "T=0.3", "r=0.5fm")[1]
    assert "map_a4" in evaluate("hq_posterior", "fit=paper")[1]
