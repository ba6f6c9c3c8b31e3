PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test pytest lint screen

demo: .venv/.demo
	scripts/demo $(BIN)

# Installing and type checking each use one core, so other steps run beside them.
test:
	@$(MAKE) --no-print-directory --jobs=3 lint pytest

pytest: .venv/.compiled screen
	OMP_NUM_THREADS=1 scripts/with-display $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

screen:
	scripts/with-display true

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# An editable install holds a copy of the manifest, so it is redone when that changes.
.venv/.demo: pyproject.toml napari.yaml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable . "napari[pyqt6]"
	touch $@

.venv/.dev: pyproject.toml napari.yaml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	touch $@ .venv/.demo

# Compiling on every core, and not what nothing here imports, is quicker than pip's way.
.venv/.compiled: .venv/.dev
	$(BIN)/python -m compileall -qq -j 0 .venv/lib src \
		-x '/tests/|-packages/(debugpy|jedi|mypyc?|pip|setuptools|virtualenv)/' || true
	touch $@
