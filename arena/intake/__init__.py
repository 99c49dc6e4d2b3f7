"""Taking in the bots that entrants hand in: a class's download, the check, and the submissions folder."""
