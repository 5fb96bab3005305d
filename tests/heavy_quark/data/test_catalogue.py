import numpy as np
import pandas as pd

from qgptables.heavy_quark.data import catalogue


def test_the_published_points_are_read_whole(settings, files, crosscheck):
    tidy = pd.read_csv(crosscheck / "upsilon_raa.csv")
    sets = catalogue.read_raa(files)
    assert sum(len(data.raa) for data in sets) == len(tidy) == 69
    for data in sets:
        rows = tidy[
            (tidy["sqrt_s_GeV"] == settings.systems[data.system].energy_gev)
            & (tidy["state"] == data.state)
            & ((tidy["axis"] == "pt") == (data.axis == "pt"))
        ]
        assert data.raa == tuple(rows["raa"])
        systematic = (rows["syst_low"] + rows["syst_high"]) / 2
        np.testing.assert_allclose(data.error, np.hypot(rows["stat"], systematic))
        global_error = (rows["global_low"] + rows["global_high"]) / 2
        np.testing.assert_allclose(global_error, data.global_error, atol=1e-4)
