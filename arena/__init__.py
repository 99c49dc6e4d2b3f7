"""UNO Arena: tournaments between UNO bots.

The public Python API is what `arena.uno` exports. Every other module is internal and may change.
"""

__version__ = "0.1.0"
