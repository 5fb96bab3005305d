"""The default release on a flat host: each command downloads only what it needs."""

import pytest
from support.command import run
from support.hosts import MOST_ZENODO_FILES, Releases, recording
from support.serving import serving

from qgptables.pipeline.product import invariants_by_table
from qgptables.products import PRODUCTS
from qgptables.store.writing.publishing import publish

ALWAYS = {"flat.txt", "registry.txt", "manifest.json", "report-checks.json"}
EOS_MODELS = {"recipe.toml", "models-eos.zip", "models-hadron.zip"}


@pytest.fixture(scope="module")
def flat(default_release, files, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    publish(default_release, str(site), invariants_by_table(PRODUCTS), is_flat=True)
    return site / "v1"


def test_it_fits_a_record_of_zenodo(flat):
    assert len(list(flat.iterdir())) < MOST_ZENODO_FILES


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("eval {} transport T=0.2", {"transport.nc"}),
        ("eval {} eos T=0.2 mu_b=0.3", EOS_MODELS),
        ("eval {} eos e=1", EOS_MODELS),
        ("export music-1d {}", EOS_MODELS),
        ("export music-viscosity {}", {"recipe.toml", "models-quasiparticles.zip"}),
        ("export csv {} --table diffusion", {"recipe.toml", "diffusion.nc"}),
    ],
)
def test_a_command_fetches_what_it_needs(
    flat, default_release, cache, capsys, tmp_path, command, needed
):
    def printed(release, *more, to):
        target = ["--to", tmp_path / to] if command.startswith("export") else []
        status, text = run(capsys, *command.format(release).split(), *more, *target)
        assert status == 0, text
        return text.replace(str(tmp_path / to), "")

    served = []
    with serving(flat, recording(Releases, served)) as url:
        remote = printed("v1", "--source", f"{url}/download", to="remote")
    assert sorted(served) == sorted(ALWAYS | needed)
    assert remote == printed(default_release, to="local")
