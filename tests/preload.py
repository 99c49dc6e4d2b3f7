"""What the fork server of warm.py does once, so that each command that is forked from it need not."""

import functools
import gc
import importlib

from arena.sandbox import toolchains
from arena.site.pages import environment
from tests.shortcuts import hash_passwords_lightly, shorten_reviews

MODULES = """
    arena.cli.console arena.cli.scheduling arena.course.feedback arena.course.grades arena.intake.remote
    arena.intake.submit arena.practice.compare arena.render.games arena.render.terminal arena.sandbox.confinement
    arena.server.background.checker arena.server.background.publisher arena.server.serve
    arena.tournament.backup arena.tournament.jury arena.tournament.lookup arena.tournament.verify
    django.core.management.commands.migrate django.forms multiprocessing.popen_fork multiprocessing.synchronize
    numpy.ma numpy.random platformdirs pyseccomp requests tests.warm
"""

for name in MODULES.split():
    importlib.import_module(name)
for name in environment().list_templates():
    environment().get_template(name)
# Where Python's packages and a version manager's toolchains are is asked of those programs only once.
toolchains._output_of = functools.cache(toolchains._output_of)
toolchains.all_toolchains(None)
toolchains.python_packages()
hash_passwords_lightly()
shorten_reviews()
gc.freeze()
