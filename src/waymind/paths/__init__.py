"""The paths layer."""

__all__: list[str] = []
