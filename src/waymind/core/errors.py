"""The exceptions that misuse raises. Outcomes that games expect are statuses instead."""

import reprlib


class WaymindError(Exception):
    """The base of every error that waymind raises. The failed call has changed nothing."""


class InputError(WaymindError, ValueError):
    """An argument has the wrong type, shape or value."""


class OffLevelError(InputError):
    """A point or a cell lies outside the level."""


class LimitError(InputError):
    """A size or a count is past one of the stated limits."""


class RemovedError(WaymindError, LookupError):
    """An agent or an obstacle was used after its removal."""


class LevelFileError(WaymindError):
    """A level file cannot be read. The message names the file and the cause."""


class MissingExtraError(WaymindError, ImportError):
    """An optional package is not installed. The message says what to install."""


class SaveFileError(WaymindError):
    """A world cannot be saved, or a save cannot be loaded. The message names the cause."""


def printable(text: object) -> str:
    """With escapes for control characters and the like, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def removed_agent(agent_id: int) -> RemovedError:
    return RemovedError(f"agent {agent_id} has been removed from the world")


def bad_input(name: str, expected: str, received: object, kind: type[InputError] = InputError) -> InputError:
    """Word an error the one way: what was expected, and what was received."""
    return kind(f"{name} must be {expected}, got {reprlib.repr(received)}")
