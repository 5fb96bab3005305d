# `make docs` gathers the pages into docs_dir, and builds this.
site_name: qgptables
docs_dir: build/pages
site_dir: build/site
use_directory_urls: false  # so that it can be read from a folder
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
  omitted_files: warn
nav:
  - README.md
  - docs/choosing.md
  - Tutorials:
      - docs/tutorials/hydro.md
      - docs/tutorials/own-code.md
      - docs/tutorials/thermodynamics.md
      - docs/tutorials/lattice-spectra.md
      - docs/tutorials/quarkonium.md
  - Using the tables:
      - docs/comparison.md
      - docs/reading.md
      - docs/files.md
      - docs/hydro.md
      - docs/fluid.md
      - docs/spectra.md
  - The models:
      - docs/eos.md
      - docs/quasiparticles.md
      - docs/heavy-quark.md
      - docs/spectra-methods.md
      - docs/validation.md
      - validation/README.md
  - Making releases:
      - docs/building.md
      - docs/recipes.md
      - docs/publishing.md
      - docs/performance.md
  - Reference:
      - docs/tables.md
      - docs/python.md
      - docs/recipe-keys.md
      - CHANGELOG.md
      - docs/contributing.md
