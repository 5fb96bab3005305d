#!/usr/bin/env bash
# Build a small release from the shipped models, and use it in ways that touch each dependency.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export QGPTABLES_CACHE="$folder/cache"

qgptables build --release v1 --workers 1 --only susceptibilities,transport,hq_raa,diffusion
qgptables check tables/v1
qgptables info tables/v1
qgptables eval tables/v1 susceptibilities T=0.2
qgptables publish tables/v1 --to "$folder/published"
python - <<'PYTHON'
import s3fs, sklearn.decomposition  # only S3 and training would load these

import qgptables

netcdf = qgptables.open_table("transport", release="v1", source="published")
zarr = qgptables.open_table("transport", release="v1", source="published", format="zarr")
assert netcdf.equals(zarr)
PYTHON
