"""Showing results: in the terminal, as CSV, JSON or Markdown, and as a game's narration. Nothing is decided here."""
