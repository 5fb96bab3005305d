"""A record of what each stage gives on the `tiny` recipe, to catch code that changes a result.

The shipped and cached results are found by their keys. If the code changes a result and the key
stays, they would go on standing for code that no longer gives them.
"""

import json
from pathlib import Path

from qgptables.pipeline.fingerprint import agree, fingerprint
from qgptables.products import PRODUCTS
from qgptables.store.recipe_file import read_toml
from support.recipes import FOLDER, recipe_from_parts
from support.stages import compute_all

RECORD = Path(__file__).parents[1] / "data" / "stage_fingerprints.json"
# Wider than rounding: processors differ in their last digits, and training makes that grow.
BETWEEN_MACHINES = {"float64": 1e-4, "float32": 1e-3, "uint16": 1e-4}
# Importance weights exponentiate an emulator's single-precision rounding, to about 7e-4.
AFTER_SINGLE_PRECISION = dict.fromkeys(BETWEEN_MACHINES, 3e-3)


def run_tiny_stages(files):
    """Return every stage with its result, by name: of our methods, and then of the papers'."""
    ours = recipe_from_parts("tiny", PRODUCTS).stages
    results = compute_all(ours, files)
    runs = {stage.name: (stage, results[stage.name]) for stage in ours}

    papers = recipe_from_parts("tiny", PRODUCTS, read_toml(FOLDER / "papers_methods.toml")).stages
    keys = {stage.key for stage in ours}
    changed = [stage for stage in papers if stage.key not in keys]
    results = compute_all(changed, files, results)
    return runs | {f"paper/{stage.name}": (stage, results[stage.name]) for stage in changed}


def entry_of(stage, result):
    return {"key": stage.key, "inputs": result.origin["inputs"], "result": fingerprint(result)}


def read_record():
    return json.loads(RECORD.read_text()) if RECORD.exists() else {}


def write_record(entries):
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def is_same_job(recorded, entry):
    """Return whether the recorded stage had the same key and the same inputs."""
    if recorded is None or recorded["key"] != entry["key"]:
        return False
    then, now = recorded["inputs"], entry["inputs"]
    return then.keys() == now.keys() and all(
        agree(then[name], now[name], AFTER_SINGLE_PRECISION) for name in now
    )


def silent_changes(record, entries):
    """Return the stages whose result has changed, though neither their key nor an input has."""
    return [
        name
        for name, entry in entries.items()
        if is_same_job(record.get(name), entry)
        and not agree(record[name]["result"], entry["result"], tolerances_of(entry))
    ]


def tolerances_of(entry):
    inputs = [array for each in entry["inputs"].values() for array in each["floats"].values()]
    is_rounded = any(array["type"] == "float32" for array in inputs)
    return AFTER_SINGLE_PRECISION if is_rounded else BETWEEN_MACHINES
