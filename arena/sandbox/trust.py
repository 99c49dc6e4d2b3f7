"""An author's standing consent to run their own bots with no sandbox, on a system that has none."""

from pathlib import Path

from arena.system import IS_LINUX


def is_trusted() -> bool:
    """Whether `arena trust` has been run. It never counts on Linux, where a missing sandbox is a fault to mend."""
    return not IS_LINUX and _consent_file().exists()


def set_trusted(is_given: bool) -> None:
    """Record the consent to run bots with no sandbox, or take it back."""
    if is_given:
        _consent_file().parent.mkdir(parents=True, exist_ok=True)
        _consent_file().touch()
    else:
        _consent_file().unlink(missing_ok=True)


def _consent_file() -> Path:
    from platformdirs import user_config_path  # here, so that commands on Linux start sooner

    return user_config_path("uno-arena") / "trusted"
