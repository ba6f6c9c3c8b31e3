name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: Every check, on Linux with PyQt6
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: .ci/run

  pip:
    name: ${{ matrix.os }}, ${{ matrix.qt }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, qt: pyside6, python: "3.13", workers: 2 }
          # On a real desktop, two workers' windows would take each other's focus.
          - { os: windows-latest, qt: pyqt6, python: "3.12", workers: 0 }
          - { os: macos-latest, qt: pyqt6, python: "3.12", workers: 0 }
    env:
      OMP_NUM_THREADS: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Get OpenGL, which Windows runners lack
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
      - run: pip install -e ".[test]" "napari[${{ matrix.qt }}]"
      - run: scripts/with-display pytest --numprocesses ${{ matrix.workers }}

  install:
    name: A wheel and a git URL, outside the checkout
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: benchmarks/install
