"""Points, chains, handicap stones and events: the parts of a game that every layer shares."""
