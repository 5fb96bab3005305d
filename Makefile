# Each target first makes .venv, with the pinned versions of requirements-dev.txt.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: release test setup

release: setup
	$(BIN)/qgptables build --release v1

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/write_schemas.py --check
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

setup: .venv/installed

.venv/installed: requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt -e ".[dev]"
	touch $@
