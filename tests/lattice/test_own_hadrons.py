"""A user's hadron list in a recipe."""

import numpy as np
import pytest
from support.plain_eos import exact_gas_pressure

from qgptables.core.errors import QgpTablesError
from qgptables.lattice.product.results import GAS_STAGE, gas_from
from qgptables.lattice.product.stages import gas_stage
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.stage import Job
from qgptables.products import PRODUCTS

# Code, mass, degeneracy, B, Q, S.
LIGHT = [
    (111, 0.14, 1, 0, 0, 0),
    (211, 0.14, 1, 0, 1, 0),
    (311, 0.5, 1, 0, 0, 1),
    (321, 0.5, 1, 0, 1, 1),
    (2112, 0.94, 2, 1, 0, 0),
    (2212, 0.94, 2, 1, 1, 0),
    (333, 1.02, 3, 0, 0, 0),
    (3312, 1.32, 2, 1, -1, -2),
    (19922219, 2.2, 10, 1, 1, 0),
]
OTHERS = [(22, 0, 2, 0, 0, 0), (443, 3.1, 3, 0, 0, 0), (1000010020, 1.88, 3, 2, 1, 0)]
STATES = tuple(" ".join(map(str, row[1:])) for row in LIGHT)


def smash(rows):
    return "".join(f"π⁺ {mass} 0.1 - {code}# remark\n" for code, mass, *_ in rows)


def iss(rows):
    antimesons = [(-c, m, g, 0, -q, -s) for c, m, g, b, q, s in rows if not b and (q or s)]
    return "".join(
        f"{code} x {mass} 0 {g} {b} {s} 0 0 1 {q} 1\n{code} 1 1.0 {code} 0 0 0 0\n"
        for code, mass, g, b, q, s in [*rows, *antimesons]
    )


def thermal_fist(rows):
    return "".join(
        f"{code} x 1 {mass} {g} 1 {b} {q} {s} 0 {abs(s)} 0 0 0\n" for code, mass, g, b, q, s in rows
    )


WRITERS = {"SMASH": smash, "iSS": iss, "Thermal-FIST": thermal_fist}


@pytest.fixture
def load(tmp_path):
    def load(content, entry='"list.txt"', chosen=None):
        (tmp_path / "list.txt").write_text(content, encoding="utf-8")
        if chosen:
            (tmp_path / "chosen.txt").write_text("\n".join(map(str, chosen)))
            entry = '{ file = "list.txt", chosen_particles = "chosen.txt" }'
        (tmp_path / "recipe.toml").write_text(f"[lattice]\nhadron_list = {entry}")
        return load_recipe(tmp_path / "recipe.toml", PRODUCTS)

    return load


def states(recipe):
    return recipe.settings.lattice.hadron_list.states


@pytest.mark.parametrize("layout", WRITERS)
def test_each_format_gives_the_same_states_and_says_what_it_dropped(load, layout):
    recipe = load("# A title\n\n" + WRITERS[layout](OTHERS + LIGHT[::-1]))
    assert states(recipe) == STATES
    account = "\n".join(recipe.readings)
    for part in (f"{layout}'s format: 16 states", "1 leptons", "1 with charm", " nuclei"):
        assert part in account


@pytest.mark.parametrize("layout", WRITERS)
@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_list_may_come_from_a_spreadsheet(load, layout, separator):
    content = WRITERS[layout](LIGHT).replace(" ", separator).replace("\n", "\r\n")
    assert states(load("\ufeff" + content)) == STATES


def test_a_stored_recipe_needs_no_file_and_keeps_its_key(load, tmp_path):
    recipe = load(smash(LIGHT))
    assert load(iss(LIGHT[::-1])).stages[0].key == recipe.stages[0].key
    assert load(smash(LIGHT[:-1])).stages[0].key != recipe.stages[0].key
    (tmp_path / "list.txt").unlink()
    (tmp_path / "stored.toml").write_text(recipe.to_toml())
    assert load_recipe(tmp_path / "stored.toml", PRODUCTS).stages[0].key == recipe.stages[0].key


def test_the_stage_gives_the_gas_of_the_states(load):
    settings = load(smash([*LIGHT, (221, 0.14, 1, 0, 0, 0)])).settings.lattice
    hadrons = settings.hadron_list.hadrons()
    assert hadrons.degeneracy.sum() == 43
    stage = gas_stage(GAS_STAGE, settings.hadron_list, settings.gas_table)
    assert not stage.references
    gas = gas_from({GAS_STAGE: stage.compute(stage.spec, Job({}, {}, print))})
    point = np.array([0.15, 0.3, 0.02, 0.1])
    assert gas.derivatives(point[None])[0] == pytest.approx(exact_gas_pressure(hadrons, point))


def test_only_chosen_particles_are_kept(load):
    chosen = [111, 211, -211, 2112, -2112, 2212, -2212]
    recipe = load(iss(LIGHT), chosen=chosen)
    assert states(recipe) == STATES[:2] + STATES[4:6]
    assert "9 not chosen" in recipe.readings[-1]
    for faulty, cause in [
        ([*chosen, 321], "antiparticle of 321"),
        ([*chosen, 113], "113 is not in the hadron list"),
        ([*chosen, 111], "duplicate"),
        (chosen[:3], "chosen.txt has no nucleons"),
    ]:
        with pytest.raises(QgpTablesError, match=cause):
            load(iss(LIGHT), chosen=faulty)


@pytest.mark.parametrize("write", WRITERS.values())
def test_an_antiparticle_that_is_spelt_out_counts_once(load, write):
    assert states(load(write([*LIGHT, (-2212, 0.94, 2, -1, -1, 0)]))) == STATES


@pytest.mark.parametrize("write", WRITERS.values())
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "lists no particles"),
        (LIGHT[2:], "no pions"),
        (LIGHT[:4], "no nucleons"),
        ([*LIGHT, LIGHT[1]], "211 is a duplicate of line"),
        ([*LIGHT, (-333, 1.02, 3, 0, 0, 0)], "duplicate of 333"),
        ([(code, 1000 * mass, *rest) for code, mass, *rest in LIGHT], "GeV, not MeV"),
        ([*LIGHT, (221, "nan", 1, 0, 0, 0)], "mass should be a number"),
        ([*LIGHT, (221, -0.5, 1, 0, 0, 0)], "below any hadron's"),
        ([*LIGHT, (310, 0.5, 1, 0, 0, 0)], "K0_S|not a PDG code"),
        ([*LIGHT, (-2212, 0.95, 2, -1, -1, 0)], "the same mass"),
    ],
)
def test_a_faulty_list_is_refused(load, write, rows, cause):
    with pytest.raises(QgpTablesError, match=cause):
        load(write(rows))


@pytest.mark.parametrize(
    ("content", "entry", "cause"),
    [
        ("name mass\n" + smash(LIGHT), '"list.txt"', "line 1: .*format ="),
        (smash(LIGHT), '{ file = "list.txt", format = "iSS" }', "has 12 columns"),
        (smash(LIGHT) + thermal_fist(LIGHT), '"list.txt"', "line 10: SMASH's lines"),
        (iss(LIGHT).rsplit("\n", 2)[0], '"list.txt"', "decay lines .* should follow, but 0 do"),
        (thermal_fist([(211, 0.14, 1, 0, 0, 1), LIGHT[0]]), '"list.txt"', "order of the columns"),
        ("", '"smash"', "one of QMHRG2020, PDG2025, SMASH, SMASH3.3, UrQMD"),
        ("", "3", "or the path of a file"),
        ("", '{ states = ["140 1 0 1 0"] }', "GeV, not MeV"),
        ("", '{ states = ["0.14 1"] }', "mass degeneracy B Q S"),
        ("", '{ states = ["0.14 1 0 1 0"] }', "no nucleons"),
        ("", '{ states = ["0.94 2 1 1 0", "0.94 2 -1 -1 0"] }', "duplicate"),
    ],
)
def test_a_faulty_layout_or_entry_is_refused(load, content, entry, cause):
    with pytest.raises(QgpTablesError, match=cause):
        load(content, entry)
