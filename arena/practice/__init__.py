"""Bots outside a tournament: checking one, comparing two, and playing a single game."""
