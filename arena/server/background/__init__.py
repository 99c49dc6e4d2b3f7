"""The processes that the web process keeps running: the `runner`, the `checker` and the `publisher`.

Each has a connection to the web process, and ends when that closes.
The web process's end is a `BackgroundProcess`, and the other end is a `Parent`.
"""
