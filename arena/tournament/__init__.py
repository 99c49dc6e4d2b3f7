"""What is left to play, and playing it."""
