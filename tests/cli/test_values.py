"""The rows that `eval` prints, against Python's own formatting."""

import numpy as np

from qgptables.cli.values import print_csv
from qgptables.store.contents.schema import TableSchema, coordinate


def test_every_number_has_its_first_nine_digits(capsys):
    rng = np.random.default_rng(0)
    odd = [0, -0.0, 1, 10, 1e8, 1e9, 0.9999999999, 1e-14, 5e-324, 1e308, np.nan, np.inf, -np.inf]
    numbers = np.r_[odd, rng.normal(size=9000) * 10 ** rng.uniform(-30, 15, 9000)]
    values = {
        "x": numbers,
        "label": rng.choice(["null", "a.0", "50%"], len(numbers)),
        "count": np.arange(len(numbers)),
    }
    texts = dict.fromkeys(["name", "title", "summary", "cite"], "")
    axes = {name: coordinate(name, name, "1")[name] for name in values}
    print_csv([], values, TableSchema(**texts, limits=(), coordinates=axes, variables={}))
    _, *lines = capsys.readouterr().out.splitlines()
    x, labels, counts = zip(*(line.split(",") for line in lines), strict=True)
    np.testing.assert_array_equal(np.array(x, float), [float(f"{each:.9g}") for each in numbers])
    assert x[:4] == ("0", "0", "1", "10")
    assert list(labels) == values["label"].tolist()
    assert list(counts) == list(map(str, values["count"]))
