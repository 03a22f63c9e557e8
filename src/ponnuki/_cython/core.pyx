"""The compiled core. Each included file has one job, and uses only those above it."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport calloc, realloc

import numpy as np

from ponnuki import coordinates, errors
from ponnuki._support import attributes, checks, constants, grids
from ponnuki.rules import KO_RULES, bonus_for

cnp.import_array()

include "flood.pxi"
include "arguments.pxi"
include "arrays.pxi"
include "chains.pxi"
include "undo.pxi"
include "consistency.pxi"
include "history.pxi"
include "game.pxi"
include "legality.pxi"
include "pass_alive.pxi"
include "ladders.pxi"
include "playouts.pxi"
include "board.pxi"
include "planes.pxi"
include "pool.pxi"
include "batch.pxi"


def use_avx2(wanted):
    """Switch the vector kernels, so that tests reach the portable ones; return whether they are on."""
    return pn_enable_avx2(wanted)
