"""Standings, replays and verification, read from the store."""
