# What the other bindings may use of the planes.

from ponnuki._core.features.stone_history cimport Format

# Fills in a Format from an `encodings.Encoding`, which must outlive it. `format_measure` comes next.
cdef int read_format(Format* form, object encoding) except -1
