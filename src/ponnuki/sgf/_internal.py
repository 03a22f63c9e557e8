"""What the data sets, the GTP server and the commands may use of this package beyond its public interface."""

from ponnuki.sgf._game import breaches_of, warnings_of
from ponnuki.sgf._reader import read_file
from ponnuki.sgf._values import write_rules

__all__ = ["breaches_of", "read_file", "warnings_of", "write_rules"]
