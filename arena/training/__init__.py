"""Learning to play: environments, and the encoding that they share with a bot. The names exported here are public.

Only the environments need the extra `training`, so they are imported when one is made. With Gymnasium installed,
importing this package registers `UnoArena-v0`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from typing import TYPE_CHECKING, Any, SupportsIndex

from arena.training.encoder import Encoder
from arena.uno import Rules

if TYPE_CHECKING:
    from arena.training.aec import UnoAECEnv
    from arena.training.gym import UnoEnv

__all__ = ["Encoder", "aec_env", "gym_env"]

Opponent = str | PathLike[str] | Callable[[dict[str, Any]], dict[str, Any]]


def aec_env(seats: SupportsIndex = 2, rules: Rules | Mapping[str, Any] | None = None) -> "UnoAECEnv":
    """A PettingZoo AEC environment in which every seat is an agent: `player_0`, `player_1` and so on."""
    with _needing_the_extra():
        from arena.training.aec import UnoAECEnv
    return UnoAECEnv(seats, rules)


def gym_env(
    opponents: Opponent | Sequence[Opponent] = ("tactician",),
    rules: Rules | Mapping[str, Any] | None = None,
    *,
    sandbox: bool = True,
) -> "UnoEnv":
    """A Gymnasium environment for one seat, which is chosen at random for each game.

    An opponent is an example bot's name, a function like a bot's `choose`, or the path of any bot. A path runs in the
    sandbox, unless `sandbox` is false, until the environment is closed.
    """
    with _needing_the_extra():
        from arena.training.gym import UnoEnv
    if isinstance(opponents, str | PathLike) or callable(opponents):
        opponents = [opponents]
    return UnoEnv(opponents, rules, sandbox)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    """Turn a failed import in the block into advice to install the extra `training`."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "Install UNO Arena with the extra `training`: in a clone, run pip install '.[training]'"
        raise ModuleNotFoundError(f"The environments need {error.name}. {advice}", name=error.name) from None


with suppress(ModuleNotFoundError):
    import arena.training.gym  # noqa: F401  importing it registers the environment
