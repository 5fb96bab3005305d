import pytest
from support.fluid import answers, built

from qgptables import Release


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The default export."""
    folder = tmp_path_factory.mktemp("fluid") / "export"
    Release().export("fluid", folder)
    return folder


@pytest.fixture(scope="session")
def program(folder, tmp_path_factory):
    return built(folder, tmp_path_factory.mktemp("built") / "answer", "-O2")


@pytest.fixture(scope="session")
def in_c(program, folder):
    return lambda cells: answers(program, folder / "fluid.nc", cells)
