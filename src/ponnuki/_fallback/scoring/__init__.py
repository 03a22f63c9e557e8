"""Counting a board: by territory, and what is pass-alive."""
