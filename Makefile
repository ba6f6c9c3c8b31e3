PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.demo
	scripts/demo $(BIN)

test: lint
	OMP_NUM_THREADS=1 scripts/with-display $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# An editable install holds a copy of the manifest, so it is redone when that changes.
.venv/.demo: pyproject.toml napari.yaml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable . "napari[pyqt6]"
	touch $@

# Compiling on every core, and not the libraries' own tests, is quicker than pip's way.
.venv/.dev: pyproject.toml napari.yaml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib src || true
	touch $@ .venv/.demo
