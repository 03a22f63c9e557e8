"""The hot part of `Board`."""
