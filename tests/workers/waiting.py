"""Waiting for something that must happen within about two seconds."""

import time


def promptly(condition):
    """Whether the condition comes true in 200 looks. Counting looks, not seconds, gives a busy machine more time."""
    for _ in range(200):
        if condition():
            return True
        time.sleep(0.01)
    return False
