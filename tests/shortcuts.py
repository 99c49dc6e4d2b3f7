"""Work that most tests do less of than the product does. A command that starts cold does it in full."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from arena.review import bot, marks


def hash_passwords_lightly():
    """Django's own number of iterations takes a third of a second for each password."""
    PBKDF2PasswordHasher.iterations = 1000


def shorten_reviews(assign=setattr):
    """Most of a small review's time goes on choosing its examples, and on pricing them closely."""
    assign(bot, "_CANDIDATES_PER_KIND", 3)
    assign(marks, "_WORLDS_FOR_OPTIONS", 40)
