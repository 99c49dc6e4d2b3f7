"""The processes that the web process keeps running: the `runner`, the `checker` and the `publisher`.

Each has a connection to the web process, and ends when that closes. `supervised` has one end, and `parent` the other.
"""
