"""What the fork server of warm.py does once, so that each command that is forked from it need not."""

import gc
import importlib

from arena.site.pages import environment
from tests.shortcuts import examine_the_host_once, hash_passwords_lightly, shorten_reviews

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
examine_the_host_once()
hash_passwords_lightly()
shorten_reviews()
gc.freeze()
