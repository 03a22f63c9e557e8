"""Random games from a position to the end, uniform or tactical."""
