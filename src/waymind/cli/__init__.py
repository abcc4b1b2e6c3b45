"""The `waymind` command."""

from waymind.cli.app import app, main

__all__ = ["app", "main"]
