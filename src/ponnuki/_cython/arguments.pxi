# Quick acceptance of the usual arguments. Anything else goes to the shared checks, which word the errors.

from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact

cdef extern from "numpy/arrayobject.h":
    bint is_numpy_integer "PN_IS_NUMPY_INTEGER"(object value)

cdef extern from *:
    """
    #define PN_IS_NUMPY_INTEGER(value) (PyArray_IsScalar(value, Integer) && PyIndex_Check(value))
    """

cdef long long MAX_COUNT = _constants.MAX_COUNT
cdef long long NO_CAP = _constants.NO_CAP


cdef inline long long plain_integer(object value) except? -2:
    """Return a Python or NumPy integer's value, or -2 (which no argument accepts) for all else."""
    cdef int overflow = 0
    cdef long long number
    if not (PyLong_CheckExact(value) or is_numpy_integer(value)):
        return -2
    number = PyLong_AsLongLongAndOverflow(value, &overflow)
    return -2 if overflow else number


cdef inline long long read_integer(str name, object value, long long high) except -1:
    cdef long long number = plain_integer(value)
    return number if 0 <= number <= high else _checks.integer(name, value, 0, high)


cdef inline int read_player(object value) except 0:
    cdef long long number = plain_integer(value)
    return <int>number if number == 1 or number == -1 else _checks.player(value)


cdef inline long long read_cap(object max_moves, int area) except -1:
    cdef long long number
    if max_moves is "auto":  # noqa: F632
        return 2 * area
    if max_moves is None:
        return NO_CAP
    number = plain_integer(max_moves)
    return number if 0 <= number <= MAX_COUNT else _checks.move_cap(max_moves, area)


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
    return _checks.output(out, (length,), bool)


cdef inline object new_grid(int rows, int cols, int type_number):
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = rows, cols
    return cnp.PyArray_SimpleNew(2, shape, type_number)


cdef inline void* data_of(object array) noexcept:
    return cnp.PyArray_DATA(<cnp.ndarray>array)


cdef object refusal(int verdict, int player, int action, int rows, int cols, object row=None):
    return errors.illegal_move(player, action, (rows, cols), errors.REASONS[verdict - 1], row)
