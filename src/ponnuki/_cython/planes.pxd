# What the other bindings may use of the planes.

from ponnuki._cython.engine.planes cimport Format

# Fills in a Format from an `encodings.Encoding`, which must outlive it.
cdef int read_format(Format* form, object encoding, size_t area) except -1
