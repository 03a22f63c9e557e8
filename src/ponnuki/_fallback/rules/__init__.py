"""The rules of a game, by flood fill."""
