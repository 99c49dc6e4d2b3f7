"""Start, pause, measure and end one confined program. This package knows nothing of UNO.

The launcher's bare interpreter imports this file, so it must import nothing itself.
"""
