"""Names as people type them into editors, where stray spaces and the form of an accent cannot be seen."""

import unicodedata


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def folded(name: str) -> str:
    """For comparing in any letter case."""
    return tidy(name.casefold())
