"""Telling from its header which system and processor an executable was built for."""

import platform
import sys

_ELF_MACHINES = {3: "x86", 40: "32-bit ARM", 62: "x86-64", 183: "ARM64", 21: "PowerPC", 22: "s390", 243: "RISC-V"}
_MACH_O_MACHINES = {0x01000007: "x86-64", 0x0100000C: "ARM64"}
_HOST_MACHINES = {
    "x86_64": "x86-64",
    "aarch64": "ARM64",
    "arm64": "ARM64",
    "i686": "x86",
    "armv7l": "32-bit ARM",
    "ppc64le": "PowerPC",
    "s390x": "s390",
    "riscv64": "RISC-V",
}
_MAX_SLICES = 20  # Java's class files share the magic of macOS's universal binaries, and have a version of 45 or more


def built_for(head: bytes) -> str | None:
    """`Linux on x86-64`, `Windows` and the like, or None if these bytes do not start an executable."""
    if head.startswith(b"\x7fELF"):
        machine = int.from_bytes(head[18:20], "big" if head[5:6] == b"\x02" else "little")
        return f"Linux on {_ELF_MACHINES.get(machine, 'an unknown processor')}"
    if head.startswith(b"\xcf\xfa\xed\xfe"):
        return f"macOS on {_MACH_O_MACHINES.get(int.from_bytes(head[4:8], 'little'), 'an unknown processor')}"
    if head.startswith(b"\xca\xfe\xba\xbe") and int.from_bytes(head[4:8]) < _MAX_SLICES:
        return "macOS"
    return "Windows" if head.startswith(b"MZ") and b"\0" in head[:64] else None


def host() -> str:
    """This machine, in the words of `built_for`."""
    system = "macOS" if sys.platform == "darwin" else "Linux"
    return f"{system} on {_HOST_MACHINES.get(platform.machine(), 'an unknown processor')}"


def runs_here(target: str) -> bool:
    """Whether this machine can run what was built for `target`."""
    return host() == target or host().startswith(f"{target} on ")
