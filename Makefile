# Each target first makes .venv, with the pinned versions of requirements-dev.txt.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: release test lowest setup

release: setup
	$(BIN)/qgptables build --release v1

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/write_schemas.py --check
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

# Use the package on the lowest versions that it declares. Only training needs torch, which is huge.
lowest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	echo torch | $(BIN)/uv pip install --quiet --python .venv-lowest --excludes - \
		--resolution lowest-direct --only-binary :all: --no-binary qgptables --editable ".[s3]"
	PATH="$(CURDIR)/.venv-lowest/bin:$$PATH" scripts/try_installation.sh

setup: .venv/installed

.venv/installed: requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt -e ".[dev]"
	touch $@
