"""What the fork server of warm.py does once, so that each command that is forked from it need not."""

import gc
import importlib

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from arena.site.pages import environment

MODULES = """
    arena.cli.console arena.cli.scheduling arena.course.feedback arena.course.grades arena.intake.remote
    arena.intake.submit arena.practice.compare arena.render.terminal arena.sandbox.confinement arena.server.serve
    arena.tournament.backup arena.tournament.jury arena.tournament.lookup arena.tournament.verify
    django.core.management.commands.migrate django.forms numpy.ma numpy.random requests tests.warm
"""

for name in MODULES.split():
    importlib.import_module(name)
for name in environment().list_templates():
    environment().get_template(name)
PBKDF2PasswordHasher.iterations = 1000  # Django's own number takes a third of a second for each password
gc.freeze()
