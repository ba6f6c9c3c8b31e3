PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.demo
	scripts/demo $(BIN)

test: lint
	scripts/with-display $(BIN)/pytest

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

.venv/.dev: pyproject.toml napari.yaml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.demo
