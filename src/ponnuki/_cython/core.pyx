"""The compiled core. Each included file has one job, and uses only those above it."""

cimport cython
cimport numpy as cnp

from ponnuki import _checks, _constants, _grids, errors

cnp.import_array()

include "flood.pxi"
include "arguments.pxi"
include "arrays.pxi"


def use_avx2(wanted):
    """Switch the vector kernels, so that tests reach the portable ones; return whether they are on."""
    return pn_enable_avx2(wanted)
