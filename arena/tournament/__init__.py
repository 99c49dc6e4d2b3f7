"""Tournaments: the file that describes them, their formats, playing them, their standings, and verifying them."""
