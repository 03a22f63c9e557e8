"""Counting a board: by area, by territory, and what is pass-alive."""
