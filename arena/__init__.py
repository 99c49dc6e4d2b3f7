"""UNO Arena: tournaments between UNO bots.

The public Python API is what `arena.uno` and `arena.training` export. Every other module is internal and may change.
"""

__version__ = "0.1.0"

DEFAULT_TITLE = "UNO Arena"  # on the pages of a contest that has no title of its own
