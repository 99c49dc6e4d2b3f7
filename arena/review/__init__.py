"""Reviews: what a bot's choices cost, beside those of the reference player."""
