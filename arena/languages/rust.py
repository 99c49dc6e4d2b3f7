"""Rust. A bot with a Cargo.toml is built as a project instead."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena.languages.language import Install, Language, Recipe, output_name

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


def _recipes(entry: Source, sources: Sources) -> list[Recipe]:
    output = output_name(entry)
    build = ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "-o", output, entry.argument)
    return [Recipe("rust", (build,), (f"./{output}",))]


DEFINED = (
    Language(
        "rust",
        "Rust",
        (".rs",),
        aliases=("rs",),
        main=r"\bfn main\s{0,9}\(",
        recipes=_recipes,
        is_compiled=True,
        is_native=True,
        installs=(Install("rustc", "lib/rustlib", ("--print", "sysroot")),),
        environment=lambda _: {"CARGO_NET_OFFLINE": "true"},
        version=("rustc", "--version"),
    ),
)
