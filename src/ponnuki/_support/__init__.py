"""Plumbing for the whole package. Nothing here knows the rules."""
