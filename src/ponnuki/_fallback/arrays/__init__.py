"""The rules on a plain array."""
