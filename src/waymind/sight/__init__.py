"""The sight layer."""

__all__: list[str] = []
