"""How a scheduler keeps from undoing what the jury does while it plays."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.store import Store


class OverruledError(Exception):
    """The jury has acted since the scheduler made its plan, so the plan must be made again."""


class Rulings:
    """Notices whether the jury has acted since this object was made. Make it before reading what a plan depends on."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen = store.facts.rulings.get()

    @property
    def have_changed(self) -> bool:
        """Whether the plan is out of date."""
        return self._store.facts.rulings.get() != self._seen

    def require_unchanged(self) -> None:
        """Raise OverruledError if the plan is out of date."""
        if self.have_changed:
            raise OverruledError

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A transaction that begins only if the plan is up to date. Raises OverruledError."""
        with self._store.transaction():
            self.require_unchanged()
            yield
