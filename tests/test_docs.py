"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import ast
import inspect
import re
import shlex
import shutil
import sys
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import manual
import pytest
from manual import PAGES, ROOT, blocks, text_of
from typer.main import get_command

import napari_ceph as ceph
from napari_ceph.cli import app
from napari_ceph.landmarks import training

READERS = {
    "json": ceph.read_tracing,
    "csv": ceph.read_study,
    "toml": ceph.load_analysis,
}
RUNNABLE = {"sh", "python", *READERS}
JOBS = "one-image", "study", "own-landmarks", "imported-labels"
COMMANDS = get_command(app).commands
OPTION = r"(?<![\w-])--[a-z][a-z-]*"


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def options_of(command):
    return {name for each in command.params for name in each.opts if name[:2] == "--"}


@pytest.fixture(scope="session")
def files(tmp_path_factory, sample, sample_points):
    folder = tmp_path_factory.mktemp("manual")
    manual.write_files(folder, sample, sample_points)
    return folder


@pytest.fixture
def desk(files, tmp_path, monkeypatch):
    """A reader's folder, where training is short and `view` opens no window."""
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "desk"))
    fit = training.fit
    monkeypatch.setattr(
        training,
        "fit",
        lambda data, how, *rest: fit(data, replace(how, steps=1), *rest),
    )
    window = SimpleNamespace(launch=lambda path: path and path.stat())
    monkeypatch.setitem(sys.modules, "napari_ceph.plugin.launch", window)
    monkeypatch.setenv("DISPLAY", "unused")
    return Path.cwd()


@for_each([page for page in PAGES if RUNNABLE & dict(blocks(page)).keys()])
def test_the_examples_run(page, desk, run):
    if page.stem == "own-landmarks":  # Its first steps are a person's.
        shutil.copytree("first", "images", dirs_exist_ok=True)
    session = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, session)
        elif language == "sh":
            for program, *arguments in map(shlex.split, text.splitlines()):
                if program not in ("make", "pip"):
                    assert program == "napari-ceph"
                    result = run(*arguments)
                    assert result.exit_code == 0, (arguments, result.output)
        elif language in READERS:
            Path(f"example.{language}").write_text(text, encoding="utf-8")
            READERS[language](f"example.{language}")

    reference = text_of("docs/command-line.md") + text_of("docs/measurements.md")
    for table in desk.glob("*.csv"):
        columns = table.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
        assert not [name for name in columns if f"`{name}`" not in reference]


def test_the_make_targets_and_extras_exist():
    text = "".join(map(text_of, PAGES))
    targets = re.findall(r"^(\w+):", text_of("Makefile"), re.MULTILINE)
    assert {*re.findall(r"(?:`|^)make (\w+)(?:`|$)", text, re.M)} <= {*targets}
    extras = tomllib.loads(text_of("pyproject.toml"))["project"][
        "optional-dependencies"
    ]
    assert {*",".join(re.findall(r'"\.\[(.*?)]"', text)).split(",")} <= {*extras}


@for_each(PAGES)
def test_the_links_and_paths_lead_somewhere(page):
    for link in manual.links(page):
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), link
            assert not anchor or anchor in manual.anchors(target), link
    for path in re.findall(r"\b(?:benchmarks|scripts)/[\w.-]*\w", text_of(page)):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in manual.links("README.md")}
    assert set(PAGES[1:]) <= listed


def test_each_command_has_a_synopsis_with_exactly_its_options():
    synopses = {
        text.split()[1]: set(re.findall(OPTION, text))
        for _, text in blocks("docs/command-line.md")
    }
    assert synopses == {name: options_of(each) for name, each in COMMANDS.items()}


def test_every_public_name_is_documented_with_its_real_parameters():
    text = text_of("docs/python.md")
    assert not [name for name in ceph.__all__ if not re.search(rf"`{name}[`(]", text)]
    for on_model, name, listed in re.findall(r"`(model\.)?(\w+)\((.+?)\)`", text):
        real = inspect.signature(getattr(ceph.Model if on_model else ceph, name))
        assert not {*listed.split(", ")} - {*real.parameters}, name


@for_each(PAGES)
def test_only_public_names_are_used(page):
    text = text_of(page)
    assert not re.search(r"(from|import) napari_ceph\.", text)
    assert {*re.findall(r"(?<![\w./-])ceph\.(\w+)\(", text)} <= {*ceph.__all__}


def test_the_jobs_name_real_controls():
    sources = (ROOT / "src" / "napari_ceph" / "plugin").rglob("*.py")
    labels = {
        node.value.rstrip("\u2026")
        for file in sources
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    for job in JOBS:
        # What is bold at the start of a step is its title.
        text = re.sub(r"(?m)^\d\. \*\*.*?\*\*", "", text_of(f"docs/{job}.md"))
        bold = {each.rstrip("\u2026") for each in re.findall(r"\*\*(.+?)\*\*", text)}
        assert bold
        assert not bold - labels, job
