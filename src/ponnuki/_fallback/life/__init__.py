"""Reads out life and death, and short captures."""
