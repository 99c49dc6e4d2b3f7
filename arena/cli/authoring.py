"""The commands that start a contest or a bot: `init` and `new`."""

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path()) -> None:
    """Write a contest that runs as it is."""
    import shlex

    from arena import scaffold

    scaffold.init(folder)
    print(f"Wrote tournaments.yaml, five example bots and an empty submissions folder in {folder.absolute()}.")
    print(f"Next: arena run {shlex.quote(str(folder / 'tournaments.yaml'))}")


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new bot's folder.")],
    lang: Annotated[
        str,
        typer.Option(
            metavar="LANG", help="python, javascript, typescript, java, kotlin, csharp, c, cpp, rust, go or shell."
        ),
    ] = "python",
    template: Annotated[
        str, typer.Option(metavar="NAME", help="starter, or search: a bot that looks ahead, in python or c.")
    ] = "starter",
) -> None:
    """Write a starter bot."""
    import shlex

    from arena import scaffold

    files = scaffold.new(folder, lang, template)
    print(f"Wrote a {template.lower()} bot. Edit the function `choose` in {files[0]}.")
    print(f"Next: arena check {shlex.quote(str(folder))}")
