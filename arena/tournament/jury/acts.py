"""What every act of the jury has: a transaction, and a reason."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.errors import UsageError
from arena.store import Store
from arena.text import one_line

MAX_REASON = 1000


@contextmanager
def ruling(store: Store) -> Iterator[None]:
    """Open the transaction of one act of the jury. Committing it tells a scheduler that its plan is out of date."""
    with store.transaction():
        yield
        store.facts.rulings.add_one()


def checked_reason(reason: str, needed: bool = False) -> str:
    """Return a reason as one line for the log. Raises UsageError if it is too long, or is `needed` and blank."""
    if needed and not reason.strip():
        raise UsageError("The jury's log needs a reason, which is shown on the site. Pass --reason TEXT.")
    if len(reason) > MAX_REASON:
        raise UsageError(f"The reason is over {MAX_REASON:,} characters long. Shorten it.")
    return one_line(reason)
