"""The slow half of arguments.pxd: unusual arguments, and errors. There is nothing here for Python."""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact

from ponnuki._core.rules.status cimport OUT_OF_MEMORY

from ponnuki import errors
from ponnuki._support import checks

cdef extern from "support/integers.h":
    bint pn_is_numpy_integer(object value)

cnp.import_array()


cdef long long wider_integer(object value) except? -2:
    cdef int overflow = 0
    if not (PyLong_CheckExact(value) or pn_is_numpy_integer(value)):
        return NOT_PLAIN
    cdef long long number = PyLong_AsLongLongAndOverflow(value, &overflow)
    return NOT_PLAIN if overflow else number


cdef long long check_integer(str name, object value, long long high) except -1:
    cdef long long number = wider_integer(value)
    return number if 0 <= number <= high else checks.integer(name, value, 0, high)


cdef int check_player(object value) except 0:
    cdef long long number = wider_integer(value)
    return <int>number if number == 1 or number == -1 else checks.player(value)


cdef long long check_cap(object max_moves, int area) except -1:
    cdef long long number = wider_integer(max_moves)
    return number if 0 <= number <= MAX_COUNT else checks.move_cap(max_moves, area)


cdef object check_mask_output(object out, Py_ssize_t length):
    return checks.output(out, (length,), bool)


cdef bint read_column(Column* column, object argument, Py_ssize_t count) except -1:
    """Read one integer, or an array of signed integers with `count` rows. Return False for anything else."""
    if not cnp.PyArray_CheckExact(argument):
        column.data, column.value = NULL, plain_integer(argument)
        return column.value != NOT_PLAIN and count > 0
    cdef cnp.ndarray array = <cnp.ndarray>argument
    if not (array.ndim == 1 and cnp.PyArray_ISSIGNED(array) and cnp.PyArray_ISBEHAVED_RO(array)):
        return False
    column[0] = Column(<const char*>data_of(array), array.strides[0], cnp.PyArray_ITEMSIZE(array), 0)
    return array.shape[0] == count


cdef object refusal(int legality, int player, int action, int rows, int cols, object row):
    """Return the error for a Legality. `row` is the game's place among several, or None."""
    if legality == OUT_OF_MEMORY:
        return MemoryError()
    return errors.illegal_move(player, action, (rows, cols), errors.reason_for(legality), row)
