"""The manual's code runs, its links lead somewhere, and every public name says what it is."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import waymind as wm
from waymind import envs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC_MODULES = [wm, wm.steering, wm.events, wm.brains, wm.brains.tree, wm.draw, envs, envs.hide_and_seek_v0]


def code_blocks(page):
    """Each is padded to its own line numbers, so that a failure points into the page."""
    text = page.read_text(encoding="utf-8")
    for match in re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        yield "\n" * text.count("\n", 0, match.start(1)) + match[1]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(code_blocks(page))], ids=lambda page: page.name
)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in code_blocks(page):
        exec(compile(block, page, "exec"), names)


RECIPES = ROOT / "docs" / "recipes.md"
RECIPE_TITLES = re.findall(r"^## (.+)", RECIPES.read_text(encoding="utf-8"), re.MULTILINE)


@pytest.mark.parametrize("block", list(code_blocks(RECIPES)), ids=RECIPE_TITLES)
def test_a_recipe_stands_alone_and_asserts_its_outcome(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree = ast.parse(block)
    assert isinstance(tree.body[-1], ast.Assert)
    exec(compile(tree, RECIPES, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_on_a_page_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def public_things():
    for module in PUBLIC_MODULES:
        for name in module.__all__:
            thing = getattr(module, name)
            yield name, thing
            if inspect.isclass(thing):
                ours = (base for base in thing.__mro__ if base.__module__.startswith("waymind"))
                members = {
                    key: getattr(thing, key, None) for base in ours for key in vars(base) if key[0] != "_"
                }
                yield from ((f"{name}.{key}", member) for key, member in members.items())


def test_every_public_name_has_a_docstring():
    def lacks_one(name, thing):
        documentable = inspect.isclass(thing) or inspect.isroutine(thing) or isinstance(thing, property)
        text = inspect.getdoc(thing)
        return documentable and (not text or text.startswith(f"{name}("))  # as a dataclass makes up

    assert [name for name, thing in public_things() if lacks_one(name, thing)] == []
