"""The data that the packages pass to each other: bots, settings, matches, batches and the records of games."""
