"""`waymind demo`."""

from pathlib import Path
from typing import Annotated

import typer

import waymind as wm
from waymind.cli import display, options, output
from waymind.cli.demos import DEMOS, GAME
from waymind.cli.options import check_output, check_seconds
from waymind.cli.recording import record


def demo(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Which one: see --list.")] = GAME,
    listing: Annotated[bool, typer.Option("--list", help="Name the demos.")] = False,
    out: options.Film = None,
    seconds: Annotated[
        float | None,
        typer.Option(help="For how long.", show_default="one showing, or until the window is closed"),
    ] = None,
) -> None:
    """Play a small stealth game, or try another demo. With no display it is saved as a GIF."""
    if listing:
        output.print_facts({each: scene.summary for each, scene in DEMOS.items()})
        return
    if name not in DEMOS:
        raise typer.BadParameter(f"expected one of {', '.join(DEMOS)}, got {name!r}", param_hint="NAME")
    check_seconds(seconds)
    if out is None and (reason := display.why_no_window()):
        out = Path(f"waymind-{name}.gif")
        output.say(f"{reason}, so the demo goes into a GIF.")
    check_output(out, ".gif", ".png")
    wm.warm_up()
    scene = DEMOS[name]()
    if out is None:
        from waymind.cli.window import play

        play(scene, seconds)
    else:
        record(scene, seconds or scene.seconds, out)
        output.say_saved(out)
