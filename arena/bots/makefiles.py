"""Reading which program a plain Makefile makes, without running it."""

import re

_MAX_TEXT = 2**16
_MAX_HOPS = 5


def product(makefile: str) -> str | None:
    """The path of what `make` builds by default, or None if it takes more than simple variables to tell."""
    text = re.sub(r"#.*", "", makefile[:_MAX_TEXT].replace("\\\n", " "))
    variables = dict(re.findall(r"(?m)^([\w.]+) *[:?]{0,2}=(.*)", text))

    def expanded(words: str) -> list[str]:
        for _ in range(_MAX_HOPS):
            words = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], "").strip()[:200], words)[:2000]
        return words.split()

    rules: dict[str, tuple[str, str]] = {}
    for targets, needs, commands in re.findall(r"(?m)^([^\s.%:=][^\n:=%]*):(?![:=])(.*)((?:\n+\t.*)*)", text)[:200]:
        for target in expanded(targets):
            rules.setdefault(target, (needs, commands))
    goals = expanded(variables.get(".DEFAULT_GOAL", "")) or list(rules)[:1]
    for _ in range(_MAX_HOPS):
        if not goals:
            break
        goal = goals[-1]
        needs, commands = rules.get(goal, ("", ""))
        words = expanded(commands.replace("$@", goal))
        if "-o" in words[:-1]:
            goal = [words[index + 1] for index, word in enumerate(words[:-1]) if word == "-o"][-1]
        elif goal in ("all", "default", "build", "release"):
            goals = expanded(needs.partition("|")[0])
            continue
        return goal if re.fullmatch(r"\w[\w./-]*", goal := goal.removeprefix("./")) else None
    return None
