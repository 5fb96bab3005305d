#!/usr/bin/env bash
# Run `make release` away from the checkout, from a git URL, and use all that needs no training.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export QGPTABLES_CACHE="$folder/cache"

# A repository of its own, so that changes which are not yet committed are tried too.
git init --quiet repository
tar -c -C "$checkout" .gitignore pyproject.toml README.md LICENSE generator | tar -x -C repository
git -C repository add --all
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message test

make -f "$checkout/Makefile" release PACKAGE="git+file://$folder/repository"
export PATH="$folder/.venv/bin:$PATH"

qgptables check tables/v1
qgptables validate tables/v1
qgptables publish tables/v1 --to site --flat
test "$(find site/v1 -type f | wc -l)" -lt 100
qgptables eval v1 eos T=0.2 --variables pressure --source site
for format in music-1d music-generic music-neos music-4d music-viscosity vhlle ccake csv; do
    qgptables export $format v1 --source site --to exported
done

python - <<'PYTHON'
from importlib.util import find_spec

import numpy as np

import qgptables

assert not find_spec("torch") and not find_spec("sklearn")
assert 0 < qgptables.upsilon_raa("joint", system="pbpb_5020", draws=10)["raa_pt"].min() < 1
tau = np.arange(1, 13)
np.savetxt("correlator.txt", np.column_stack([tau, 0.6**tau, 1e-3 * 0.6**tau]))
PYTHON
qgptables reconstruct correlator.txt --measure dw

if qgptables build --release again --retrain 2>refusal; then exit 1; fi
grep --fixed-strings '[train]' refusal
test ! -e tables/again
