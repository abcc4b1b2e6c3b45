import pytest

import waymind as wm
from tests.formats.editors import write


@pytest.fixture
def load(tmp_path):
    """Save a file and load it. Text is a TMX map and a dictionary a JSON one, unless it is given a name."""

    def load(content, *arguments, name=None, **options):
        name = name or ("level.tmx" if isinstance(content, str) else "level.json")
        return wm.load_level(write(tmp_path / name, content), *arguments, **options)

    return load
