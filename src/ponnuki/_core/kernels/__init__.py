"""The loops that use vector instructions."""
