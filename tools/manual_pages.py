"""MkDocs hooks that bring the README and the examples into the site, from where they lie in the checkout."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]

# Links are written to work in the checkout. For the pages in each folder, these lead them through the site.
REDIRECTS = {
    "": [(r"docs/", ""), (r"examples/?(README\.md)?(?=[)#])", "examples/index.md")],
    "docs": [
        (r"\.\./README\.md", "index.md"),
        (r"\.\./examples/?(README\.md)?(?=[)#])", "examples/index.md"),
        (r"\.\./examples/", "examples/"),
    ],
    "examples": [(r"\.\./docs/", "../")],
}
BORROWED = {"index.md": "README.md", "examples/index.md": "examples/README.md"}


def on_files(files, config):
    def add(uri, **source):
        files.append(File.generated(config, uri, **source))

    for uri, path in BORROWED.items():
        add(uri, abs_src_path=str(ROOT / path))
    for path in sorted((ROOT / "examples").glob("*.*")):
        if path.suffix == ".py":
            code = path.read_text(encoding="utf-8")
            add(f"examples/{path.stem}.md", content=f"# `{path.name}`\n\n````python\n{code}````\n")
        elif path.is_file() and path.suffix != ".md":
            add(f"examples/{path.name}", abs_src_path=str(path))
    return files


def on_page_markdown(markdown, page, **_):
    uri = page.file.src_uri
    folder = BORROWED.get(uri, f"docs/{uri}").rpartition("/")[0]
    for target, replacement in REDIRECTS.get(folder, []):
        markdown = re.sub(rf"\]\({target}", f"]({replacement}", markdown)
    return re.sub(r"\]\(((?:examples/)?\w+)\.py\)", r"](\1.md)", markdown)
