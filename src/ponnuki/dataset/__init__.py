"""Training data from game records and self-play: packed games to shuffle, or compressed `.npz` shards."""

from ponnuki.dataset._export import build, read
from ponnuki.dataset._pack import pack
from ponnuki.dataset._positions import Positions
from ponnuki.dataset._positions import open as open
from ponnuki.dataset._writer import Writer

# `open` is left out, so that `import *` does not hide the built-in.
__all__ = ["Positions", "Writer", "build", "pack", "read"]
