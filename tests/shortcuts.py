"""Shortcuts through slow steps of the product, for the tests. A command that starts cold takes none of them."""

import contextlib
import functools
import sys
from dataclasses import replace

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from arena.errors import HostError
from arena.review import bot, marks
from arena.sandbox import confinement, probe, toolchains
from arena.sandbox.policy import SandboxConfig
from arena.server import review_queue

_SHORT_REVIEW_PROCESS = """
import arena.review.process, tests.shortcuts
tests.shortcuts.shorten_reviews()
arena.review.process.main()
"""


def hash_passwords_lightly():
    """Django's own number of iterations takes a third of a second for each password."""
    PBKDF2PasswordHasher.iterations = 1000


def shorten_reviews(assign=setattr):
    """Most of a small review's time goes on choosing its examples, and on pricing them closely."""
    assign(bot, "_CANDIDATES_PER_KIND", 3)
    assign(marks, "_WORLDS_FOR_OPTIONS", 40)
    assign(review_queue, "_COMMAND", [sys.executable, "-c", _SHORT_REVIEW_PROCESS])


def examine_the_host_once():
    """Ask where the toolchains are, and try the best level of the sandbox, now and not in each command."""
    run_trial = confinement._after_a_trial
    gaps = {}

    def after_a_trial(policy):
        key = policy.level, policy.python
        if key not in gaps:
            gaps[key] = run_trial(policy).gaps
        return replace(policy, gaps=gaps[key])

    confinement._after_a_trial = after_a_trial
    toolchains._output_of = functools.cache(toolchains._output_of)
    toolchains.python_packages()
    with contextlib.suppress(HostError):  # which each command then meets for itself
        probe.strongest_policy(SandboxConfig(), sandboxed=True)
