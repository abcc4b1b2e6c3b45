"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import re
from collections import Counter
from pathlib import Path

import waymind as wm

SOURCE = Path(wm.__file__).parent
TREES = {path.relative_to(SOURCE).as_posix(): ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")}

# A file may write the rows that it defines, and besides those only the ones, or the fields, given here.
MAY_WRITE = {
    "motion/": ["BodyRow", "HalfPlaneRow", "NeighbourRow"],
    "world/behaviours/": ["BehaviourRow"],
    "world/formations/": ["GuideRow", "MemberRow", "SectionRow"],
    "world/handles/roster.py": ["_last_team"],  # of a handle, not of a table
    "world/lifecycle.py": ["LifeRow"],
    "world/navigation/path_queue.py": ["RequestRow"],
    "world/perception/": ["ContactRow", "RunRow", "SensorRow", "SightingRow", "EyeRow", "RankRow"],
    "world/traffic/rerouting.py": ["RequestRow"],
    "world/store/arena.py": ["first"],
    "world/store/state.py": ["alive", "id"],
}
NOT_TABLES = {"self", "state", "feed", "claim", "formation", "self._beliefs.stacks"}


def rows_in(tree):
    classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
    return {
        node.name: {line.target.id for line in node.body if isinstance(line, ast.AnnAssign)}
        for node in classes
        if [ast.unparse(base) for base in node.bases] == ["Record"]
    }


def written_fields(tree):
    """The names in `row.name = `, `table["name"][...] = ` and `(setitem, table["name"], ...)`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Tuple) and node.elts and ast.unparse(node.elts[0]) == "setitem":
            yield from re.findall(r"\['(\w+)'\]", ast.unparse(node.elts[1]))
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in NOT_TABLES:
                yield node.attr
            while isinstance(node, ast.Subscript):
                if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
                    yield node.slice.value
                node = node.value


def test_each_table_is_written_by_its_owner_alone():
    rows = {name: fields for tree in TREES.values() for name, fields in rows_in(tree).items()}
    trespasses, writers = {}, 0
    for path, tree in TREES.items():
        if path.startswith(("world/", "motion/")):
            granted = [name for place, names in MAY_WRITE.items() if path.startswith(place) for name in names]
            allowed = set().union(*rows_in(tree).values(), *(rows.get(name, {name}) for name in granted))
            written = set(written_fields(tree))
            writers += bool(written)
            if written - allowed:
                trespasses[path] = written - allowed
    assert writers > 15
    assert trespasses == {}


def test_the_architecture_page_has_every_transition():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page.partition("| Transition |")[2].partition("\n\n")[0]
    listed = {name for line in table.splitlines() for name in re.findall(r"`(\w+)`", line.split("|")[1])}
    functions = {node.name for node in TREES["world/lifecycle.py"].body if isinstance(node, ast.FunctionDef)}
    assert listed == {name for name in functions if not name.startswith("_")}


def imports_of(tree):
    """The files that a file imports, even for annotations alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "waymind":
            base = "/".join([*node.module.split(".")[1:], ""])
            for alias in node.names:
                choices = f"{base}{alias.name}.py", f"{base}{alias.name}/__init__.py", f"{base[:-1]}.py"
                yield next((choice for choice in choices if choice in TREES), f"{base}__init__.py")


def test_no_import_circle_has_more_than_ten_files():
    reach = {path: set(imports_of(tree)) for path, tree in TREES.items()}
    for middle in reach:  # Warshall's transitive closure
        for reached in reach.values():
            if middle in reached:
                reached |= reach[middle]
    circles = [{other for other in reach[path] if path in reach[other]} for path in reach]
    assert 0 < len(max(circles, key=len)) <= 10


def test_no_folder_has_more_than_twenty_files():
    assert max(Counter(path.rpartition("/")[0] for path in TREES).values()) <= 20
