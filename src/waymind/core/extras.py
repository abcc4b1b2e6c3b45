"""Optional packages, imported only when a feature needs them."""

import importlib
from types import ModuleType

from waymind.core.errors import MissingExtraError


def import_extra(module: str, purpose: str, packages: str) -> ModuleType:
    """Import `module`, or say that `purpose` needs it, and that `pip install <packages>` brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        message = f"{purpose} needs {package}, which cannot be imported: pip install {packages}"
        raise MissingExtraError(message, name=module) from error
