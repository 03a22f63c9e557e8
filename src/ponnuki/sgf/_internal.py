"""What the data sets, the GTP server and the commands may use of this package beyond its public interface."""

from ponnuki.sgf._containers import NoRecordsError
from ponnuki.sgf._game import breaches_of, main_line_of, warnings_of
from ponnuki.sgf._history import write_number
from ponnuki.sgf._reader import entries
from ponnuki.sgf._values import name_of_rules, read_score

__all__ = [
    "NoRecordsError",
    "breaches_of",
    "entries",
    "main_line_of",
    "name_of_rules",
    "read_score",
    "warnings_of",
    "write_number",
]
