"""The list of commands, and how they fail."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from waymind import WaymindError
from waymind.cli.demo import demo
from waymind.cli.inspection import inspect
from waymind.cli.options import in_options
from waymind.cli.queries import path, sight
from waymind.cli.run import run
from waymind.core.release import VERSION

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

# With unknown options left for the arguments, -5,3 is a point.
_TAKES_POINTS = {"ignore_unknown_options": True}
app.command()(demo)
app.command()(run)
app.command(context_settings=_TAKES_POINTS)(path)
app.command(context_settings=_TAKES_POINTS)(sight)
app.command()(inspect)


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Game characters that see, plan and move. Try `waymind demo`."""
    if version:
        typer.echo(f"waymind {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. Any fault of the user's is one line on standard error."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # any other encodes nothing
            stream.reconfigure(errors="backslashreplace")
    try:
        return app(arguments, prog_name="waymind", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), error.exit_code)
    except (WaymindError, OSError) as error:
        return _fail(in_options(str(error)), 1)


def _fail(message: str, code: int) -> int:
    print("waymind:", *message.splitlines(), file=sys.stderr)
    return code
