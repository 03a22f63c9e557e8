"""The quick path for reading SGF."""
