# Reads the usual arguments quickly, and has small helpers for NumPy arrays. The inline functions here only
# accept arguments. Anything else goes to arguments.pyx, and from there to the checks in Python, which word
# the errors. A module that uses these must call `cnp.import_array()`.

cimport numpy as cnp
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

cdef extern from "support/integers.h":
    const long long NOT_PLAIN "PN_NOT_PLAIN"  # a value that no argument accepts
    long long python_integer "pn_python_integer"(object value)  # or NOT_PLAIN

cdef extern from *:
    # As in _support/constants.py.
    const long long MAX_COUNT "(1LL << 62)"
    const long long NO_CAP "LLONG_MAX"

# An argument with an integer for each row.
cdef struct Column:
    const char* data  # NULL if every row has the same `value`
    Py_ssize_t stride, width
    int64_t value

# `except?` takes only a literal: -2 is NOT_PLAIN.
cdef long long wider_integer(object value) except? -2
cdef long long check_integer(str name, object value, long long high) except -1
cdef int check_player(object value) except 0
cdef long long check_cap(object max_moves, int area) except -1
cdef object check_mask_output(object out, Py_ssize_t length)
cdef bint read_column(Column* column, object argument, Py_ssize_t count) except -1
cdef object refusal(int legality, int player, int action, int rows, int cols, object row)


cdef inline long long plain_integer(object value) except? -2:
    """Return a Python or NumPy integer's value, or NOT_PLAIN for all else."""
    cdef long long number = python_integer(value)
    return number if number != NOT_PLAIN else wider_integer(value)


cdef inline long long read_integer(str name, object value, long long high) except -1:
    cdef long long number = python_integer(value)
    return number if 0 <= number <= high else check_integer(name, value, high)


cdef inline int read_player(object value) except 0:
    cdef long long number = python_integer(value)
    return <int>number if (number == 1) | (number == -1) else check_player(value)


cdef inline long long read_cap(object max_moves, int area) except -1:
    if max_moves is "auto":  # noqa: F632  (literals are interned; any other "auto" takes the slow way)
        return 2 * area
    return NO_CAP if max_moves is None else check_cap(max_moves, area)


cdef inline object mask_output(object out, int area):
    """Return a new array for a legal mask, or `out` if it can take one."""
    cdef cnp.npy_intp length = area + 1
    if out is None:
        return cnp.PyArray_EMPTY(1, &length, cnp.NPY_BOOL, False)
    if (
        cnp.PyArray_CheckExact(out)
        and cnp.PyArray_NDIM(<cnp.ndarray>out) == 1
        and cnp.PyArray_DIM(<cnp.ndarray>out, 0) == length
        and cnp.PyArray_TYPE(<cnp.ndarray>out) == cnp.NPY_BOOL
        and cnp.PyArray_ISCARRAY(<cnp.ndarray>out)
    ):
        return out
    return check_mask_output(out, length)


cdef inline object new_grid(int rows, int cols, int type_number):
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = rows, cols
    return cnp.PyArray_SimpleNew(2, shape, type_number)


cdef inline void* data_of(object array) noexcept:
    """Return a contiguous array's memory, for calls that are too short to afford a memoryview."""
    return cnp.PyArray_DATA(<cnp.ndarray>array)


cdef inline int64_t value_at(const Column* column, Py_ssize_t row) noexcept nogil:
    if column.data == NULL:
        return column.value
    cdef const char* item = column.data + (row * column.stride)
    if column.width == 8:
        return (<const int64_t*>item)[0]
    if column.width == 1:
        return (<const int8_t*>item)[0]
    return (<const int32_t*>item)[0] if column.width == 4 else (<const int16_t*>item)[0]
