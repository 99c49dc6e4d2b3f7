"""The steps that make the database of accounts. Never change one that has been released: add another."""
