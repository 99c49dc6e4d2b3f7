"""The shell, and other languages whose scripts are only given to their interpreter."""

from arena.languages.language import Language

DEFINED = (
    Language(
        "shell",
        "Shell",
        (".sh", ".bash"),
        aliases=("sh", "bash"),
        shebang=r"(ba|da|z|k)?sh",
        commands=("sh", "bash"),
        version=("sh", "-c", "env echo sh"),  # `env` tries the core utilities too
        editor_mode="sh",
    ),
    Language("ruby", "Ruby", (".rb",)),
    Language("perl", "Perl", (".pl",)),
    Language("lua", "Lua", (".lua",)),
    Language("php", "PHP", (".php",)),
)
