"""Training data from game records: compressed `.npz` shards and a manifest."""

from ponnuki.dataset._build import build
from ponnuki.dataset._folder import read

__all__ = ["build", "read"]
