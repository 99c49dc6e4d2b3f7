"""An author's standing consent to run their own bots with no sandbox, on a system that has none."""

from pathlib import Path

from arena.system import IS_LINUX


def is_trusted() -> bool:
    """Whether the consent has been given. It never counts on Linux, where a missing sandbox is a fault to mend."""
    return not IS_LINUX and _file().exists()


def set_trusted(is_given: bool) -> None:
    """Give the consent, or take it back."""
    if is_given:
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().touch()
    else:
        _file().unlink(missing_ok=True)


def _file() -> Path:
    from platformdirs import user_config_path  # here, so that commands on Linux start sooner

    return user_config_path("uno-arena") / "trusted"
