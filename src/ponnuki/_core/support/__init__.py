"""Plumbing for the core: arguments, random numbers, prefetching and threads."""
