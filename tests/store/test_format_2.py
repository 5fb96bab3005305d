"""A release that version 0.2.0 built. Never rebuild it: it stands for what users have on disk.

It has every table, mostly from small models that are not the default ones, and no plots.
`answers.npz` holds what that version made of it.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support.answers import format_2_answers

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_2")
    shutil.unpack_archive(DATA / "format_2_whole.tar.xz", folder)
    return folder


def test_it_gives_the_answers_that_it_gave(archive, tmp_path):
    now = format_2_answers(archive / "whole", tmp_path)
    for name, then in np.load(archive / "answers.npz").items():
        # R_AA and the text exports are in single precision. Neutral matter's n_S is all rounding.
        precision = 2e-5 if name.startswith(("upsilon_raa", "export music-neos")) else 1e-7
        np.testing.assert_allclose(now[name], then, rtol=precision, atol=1e-12, err_msg=name)
