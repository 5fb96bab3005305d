"""Record what each stage gives on the tests' `tiny` recipe, after a change of a key."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import fingerprints

from qgptables.pipeline.product import references_of
from qgptables.products import PRODUCTS
from qgptables.store.references import References

if __name__ == "__main__":
    runs = fingerprints.run_tiny_stages(References().paths(references_of(PRODUCTS)))
    entries = {name: fingerprints.entry_of(*run) for name, run in runs.items()}
    record = fingerprints.read_record()
    if changed := fingerprints.silent_changes(record, entries):
        sys.exit(f"The results of {', '.join(changed)} have changed. Raise their versions first.")
    # What still holds stays as it is, so that small changes cannot add up unseen.
    for name, entry in entries.items():
        if fingerprints.is_same_job(record.get(name), entry):
            entries[name] = record[name]
    fingerprints.write_record(entries)
