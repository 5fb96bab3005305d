import shutil

import pytest
from support.eos import NARROW, redefined, settings_with
from support.exports import export_to

from qgptables.store.access.models import save_models
from qgptables.store.contents import registry


@pytest.fixture
def exported(tmp_path, capsys):
    def exported(name, *more):
        export_to(tmp_path / "out", capsys, name, *more)
        return tmp_path / "out"

    return exported


@pytest.fixture(scope="session")
def narrow_release(coarse_release, shipped, tmp_path_factory):
    """The default weights on a smaller domain with no band, and no matched model."""
    release = shutil.copytree(coarse_release, tmp_path_factory.mktemp("narrow") / "v1")
    (release / "models/eos_matching.npz").unlink()
    save_models(release, {"eos_central": redefined(shipped["eos_central"], settings_with(NARROW))})
    registry.write_registry(release, registry.hash_files(release))
    return release
