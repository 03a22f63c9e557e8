"""Ladder reading."""
