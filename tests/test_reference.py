"""The manual's site has every page, and its reference has the public names and no others."""

import html
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import waymind as wm
from tests.test_docs import PUBLIC_MODULES

ROOT = Path(__file__).parents[1]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name) for module in PUBLIC_MODULES for name in module.__all__
}


def pages_in(entry):
    if isinstance(entry, str):
        return [entry]
    children = entry.values() if isinstance(entry, dict) else entry
    return [page for child in children for page in pages_in(child)]


def members_of(cls):
    """Its own and inherited public names, the fields of dataclasses and named tuples included."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("waymind")]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    return {name for name in names if not name.startswith("_")}


def test_the_nav_has_every_page_once():
    nav = yaml.safe_load((ROOT / "mkdocs.yml").read_text(encoding="utf-8"))["nav"]
    written = [page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md")]
    assert sorted(pages_in(nav)) == sorted([*written, "index.md", "examples/index.md"])


def test_the_reference_asks_for_each_public_module_and_each_name_of_the_root_once():
    pages = (page.read_text(encoding="utf-8") for page in (ROOT / "docs" / "reference").glob("*.md"))
    asked = re.findall(r"^::: (\S+)", "\n".join(pages), re.MULTILINE)
    modules = {path for path, thing in PUBLIC.items() if inspect.ismodule(thing)}
    assert modules <= {module.__name__ for module in PUBLIC_MODULES}
    assert sorted(asked) == sorted({*modules, "waymind.envs", *(f"waymind.{name}" for name in wm.__all__)})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("mkdocs", reason="the site needs the extra `docs`")
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    subprocess.run(command, cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="module")
def entries(site):
    """The text under each heading of the reference, by the path that is its anchor."""
    found = {}
    for page in (site / "reference").glob("*.html"):
        article = page.read_text(encoding="utf-8").partition("<article")[2].partition("</article>")[0]
        _, *parts = re.split(r'<h\d id="(waymind[\w.]*)"[^>]*>', article)
        for path, markup in zip(parts[::2], parts[1::2], strict=True):
            found[path] = html.unescape(re.sub(r"<[^>]*>", "", markup))
    return found


def test_the_built_reference_has_every_public_name(entries):
    assert [path for path in PUBLIC if path not in entries] == []


def test_each_member_of_a_class_has_an_entry_or_is_named_in_that_of_the_class(entries):
    missing = [
        f"{path}.{name}"
        for path, thing in PUBLIC.items()
        if inspect.isclass(thing)
        for name in members_of(thing)
        if f"{path}.{name}" not in entries and not re.search(rf"\b{name}\b", entries[path])
    ]
    assert missing == []


def test_the_built_reference_has_no_entry_for_a_private_name(entries):
    def is_member(path):
        owner, _, name = path.rpartition(".")
        return inspect.isclass(PUBLIC.get(owner)) and not name.startswith("_")

    assert [path for path in entries if path not in PUBLIC and not is_member(path)] == ["waymind.envs"]


def test_no_entry_names_a_private_class_or_constant(entries):
    defined = {
        name
        for path in Path(wm.__file__).parent.rglob("*.py")
        for name in re.findall(
            r"^(?:class )?(_?[A-Z]\w+)[(: ]", path.read_text(encoding="utf-8"), re.MULTILINE
        )
    }
    private = defined - {path.rpartition(".")[2] for path in PUBLIC} - {"PointLike"}
    # A signature begins a line with the entry's own name, and ends at a blank line.
    signatures = {
        path: match[0]
        for path, text in entries.items()
        if (
            match := re.search(
                rf"^\s*{path.rpartition('.')[2]}[(:].*?\n\s*\n", text, re.DOTALL | re.MULTILINE
            )
        )
    }
    assert len(signatures) > 300
    leaks = {path: private & set(re.findall(r"\w+", text)) for path, text in signatures.items()}
    assert {path: names for path, names in leaks.items() if names} == {}


def test_the_home_page_is_the_readme(site):
    heading = re.search(r"^## (.+)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)[1]
    assert heading in html.unescape((site / "index.html").read_text(encoding="utf-8"))


def test_no_page_loads_anything_from_the_network(site):
    tags = [
        tag
        for page in site.rglob("*.html")
        for tag in re.findall(r"<(?:script|link|img)\b[^>]*>", page.read_text(encoding="utf-8"))
    ]
    assert tags
    assert [tag for tag in tags if re.search(r'(src|href)="(https?:)?//', tag)] == []
