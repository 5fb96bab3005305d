# Each target first installs what it needs into .venv, in the versions of requirements-dev.txt.
PYTHON ?= python3
HERE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))
PACKAGE ?= --editable $(HERE)
BIN := .venv/bin
LINKED := schemas validation tests/support/toy.py generator/qgptables/data/recipes

.PHONY: release test docs lowest setup

release: .venv/light
	$(BIN)/qgptables build --release v1

test: setup docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/write_schemas.py --check
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

# The site is build/site. Its pages keep their places, so that the same links serve as Markdown.
docs: setup
	rm -rf build/pages && mkdir -p build/pages
	tar -c README.md CHANGELOG.md docs $(LINKED) | tar -x -C build/pages
	$(BIN)/mkdocs build --strict

# Use the package on the lowest versions that it declares, but for torch, which is huge.
lowest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	echo torch | $(BIN)/uv pip install --quiet --python .venv-lowest --excludes - \
		--resolution lowest-direct --only-binary :all: --no-binary qgptables --editable ".[s3,train]"
	PATH="$(CURDIR)/.venv-lowest/bin:$$PATH" scripts/try_installation.sh

setup: .venv/installed

.venv/light: $(HERE)requirements-dev.txt $(HERE)pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint $(HERE)requirements-dev.txt $(PACKAGE)
	touch $@

.venv/installed: requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt -e ".[dev]"
	touch $@ .venv/light
