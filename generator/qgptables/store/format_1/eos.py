"""Gives format 1's results of `eos` their specs and their axes' labels."""

from collections.abc import Mapping
from typing import Any

from qgptables.store.result import Result, weights_dataset


def upgrade(
    stage: str, arrays: Mapping[str, Any], info: Mapping[str, Any], recipe: Mapping[str, Any]
) -> Result:
    return Result(weights_dataset(arrays), info)
