"""Reading what a failed build or bot printed: the line that explains it, and the causes that have known advice."""

import re

from arena.text import clip, one_line

SANDBOX = "The sandbox is the likely cause:"
BRING_PYTHON = "put it in the bot's folder with `pip install --target . NAME`"

_LINE_CHARS = 200
_EXCEPTION_LINE = re.compile(
    r"(?m)^(?:Caused by: |Exception in thread \S+ )?[\w.$]{0,200}(?:Error|Exception)(?:[: ].*)?$"
)
_COMPILER_ERROR = re.compile(
    r"(?m)^.{0,300}?(?:\b(?:error|ERROR|panic)\b[:\[]|undefined reference|\.go:\d+:\d+: |: not found).*"
    r"|^(?:CMake Error|thread .{0,99} panicked).*\n.*"
)
_NO_NETWORK = (
    f"{SANDBOX} it has no network. Hand in every library and file with the bot. For a Python package, {BRING_PYTHON} "
    "before you hand it in."
)
_DOWNLOADERS = re.compile(r"\b(pip3? install|npm (install|i|ci)|go get|mvnw?|gradlew?)\b")
_ADVICE = {
    r"name resolution|Name or service not known|Could not resolve|[Nn]etwork is unreachable|EAI_AGAIN|ENOTFOUND"
    r"|UnknownHost|GOPROXY=off|offline mode|NewConnectionError|urlopen error": _NO_NETWORK,
    r"unrecognized (?:arguments|option)|flag provided but not defined|(?i:unknown option|unexpected argument)": (
        "It rejects one of its arguments. Each of the `parameters` in bot.yaml is passed as `--name=value`: "
        "make it read them all, or take the spare ones out."
    ),
    r"SemLock|sem_open|shm_open": (
        f"{SANDBOX} it has no shared memory or named semaphores, which `multiprocessing` needs. "
        "A bot has one core, so do the work in one process."
    ),
    r"(?i:Read-only file system|Permission denied)|\bEROFS\b|\bEACCES\b|AccessDenied": (
        f"{SANDBOX} a bot can read only its own files, and write only under $TMPDIR. Send a log to stderr."
    ),
    r"(?i:Function not implemented|Operation not permitted)|\bENOSYS\b|\bEPERM\b": (
        f"{SANDBOX} it refused a system call. A bot can use files, pipes, threads and child processes, and little else."
    ),
    r"(?:No such file or directory|FileNotFoundException|NoSuchFileException|ENOENT).{0,40}/(?:home|Users|root|mnt)/": (
        f"{SANDBOX} a bot can read only its own files. Put the file in its folder, and open it by a relative path."
    ),
    r"ModuleNotFoundError|No module named": (
        f"It imports a module that the contest does not have. If it is a package, {BRING_PYTHON}."
    ),
    r"Cannot find (?:module|package) '": (
        "It imports a module that is not among its files. If it is a package, hand in `node_modules` too."
    ),
    r"error: package \S+ does not exist|NoClassDefFoundError": (
        "It uses a class that is not among its files. If it is from a library, put that .jar in the bot's folder."
    ),
}


def advice_for(output: str) -> str | None:
    """Return advice if the output shows a known cause. The advice never quotes the output, so it may be published."""
    for pattern, advice in _ADVICE.items():
        if re.search(pattern, output):
            return advice
    return None


def advice_for_build(command: str, output: str) -> str | None:
    """Return advice for a failed build. If the command downloads packages, the cause is taken to be the network."""
    return _NO_NETWORK if _DOWNLOADERS.search(command) else advice_for(output)


def explaining_line(output: str) -> str:
    """Return the last exception in the output, or else a compiler's first error, or else the last line."""
    exceptions = [line for line in _EXCEPTION_LINE.findall(output) if not line.startswith("CMake")]
    if exceptions:
        line = exceptions[-1]
    elif compiler_error := _COMPILER_ERROR.search(output):
        line = compiler_error[0]
    else:
        lines = output.strip().splitlines()
        line = lines[-1] if lines else ""
    return clip(one_line(line), _LINE_CHARS)
