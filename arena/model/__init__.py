"""What the packages pass to each other."""
