"""The languages that bots are written in. Each has one definition, and may have a starter in bots/starters/NAME."""

from arena.languages import c, csharp, go, java, javascript, kotlin, python, rust, scripts, typescript
from arena.languages.language import Language

LANGUAGES: dict[str, Language] = {
    language.name: language
    for module in (python, javascript, typescript, java, kotlin, csharp, c, rust, go, scripts)
    for language in module.DEFINED
}
"""Each language by its name, which is also the `kind` of its files."""

UNSUPPORTED = {
    ".clj": "Clojure",
    ".dart": "Dart",
    ".ex": "Elixir",
    ".exs": "Elixir",
    ".erl": "Erlang",
    ".fs": "F#",
    ".f90": "Fortran",
    ".hs": "Haskell",
    ".jl": "Julia",
    ".m": "MATLAB or Objective-C",
    ".ml": "OCaml",
    ".nim": "Nim",
    ".pas": "Pascal",
    ".ps1": "PowerShell",
    ".r": "R",
    ".rkt": "Racket",
    ".scala": "Scala",
    ".swift": "Swift",
    ".vb": "Visual Basic",
    ".zig": "Zig",
}
"""Languages that have no definition, by extension, so that a refusal can name them."""
