"""Writing and reading the games of a packed data set."""
