# Quick acceptance of the usual arguments. Anything else goes to the shared checks, which word the errors.

from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact

cdef extern from *:
    """
    #define pn_is_numpy_integer(value) (PyArray_IsScalar(value, Integer) && PyIndex_Check(value))
    #if PY_VERSION_HEX >= 0x030C0000
    #define pn_is_compact(value) PyUnstable_Long_IsCompact((PyLongObject *)(value))
    #define pn_compact_value(value) PyUnstable_Long_CompactValue((PyLongObject *)(value))
    #else
    #define pn_is_compact(value) ((size_t)(Py_SIZE(value) + 1) < 3)
    #define pn_compact_value(value) (Py_SIZE(value) * (Py_ssize_t)((PyLongObject *)(value))->ob_digit[0])
    #endif
    #define pn_small_integer(value) \
        (PyLong_CheckExact(value) && pn_is_compact(value) ? pn_compact_value(value) : -2)
    """
    bint pn_is_numpy_integer(object value)
    Py_ssize_t pn_small_integer(object value)  # a Python integer of one digit, or else -2

cdef long long MAX_COUNT = constants.MAX_COUNT
cdef long long NO_CAP = constants.NO_CAP


cdef long long wider_integer(object value) except? -2:
    cdef int overflow = 0
    cdef long long number
    if not (PyLong_CheckExact(value) or pn_is_numpy_integer(value)):
        return -2
    number = PyLong_AsLongLongAndOverflow(value, &overflow)
    return -2 if overflow else number


cdef inline long long plain_integer(object value) except? -2:
    """Return a Python or NumPy integer's value, or -2 (which no argument accepts) for all else."""
    cdef long long number = pn_small_integer(value)
    return number if number != -2 else wider_integer(value)


cdef long long check_integer(str name, object value, long long high) except -1:
    cdef long long number = wider_integer(value)
    return number if 0 <= number <= high else checks.integer(name, value, 0, high)


cdef inline long long read_integer(str name, object value, long long high) except -1:
    cdef long long number = pn_small_integer(value)
    return number if 0 <= number <= high else check_integer(name, value, high)


cdef int check_player(object value) except 0:
    cdef long long number = wider_integer(value)
    return <int>number if number == 1 or number == -1 else checks.player(value)


cdef inline int read_player(object value) except 0:
    cdef long long number = pn_small_integer(value)
    return <int>number if number * number == 1 else check_player(value)


cdef inline long long read_cap(object max_moves, int area) except -1:
    cdef long long number
    if max_moves is "auto":  # noqa: F632
        return 2 * area
    if max_moves is None:
        return NO_CAP
    number = plain_integer(max_moves)
    return number if 0 <= number <= MAX_COUNT else checks.move_cap(max_moves, area)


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
    return checks.output(out, (length,), bool)


cdef inline object new_grid(int rows, int cols, int type_number):
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = rows, cols
    return cnp.PyArray_SimpleNew(2, shape, type_number)


cdef inline void* data_of(object array) noexcept:
    return cnp.PyArray_DATA(<cnp.ndarray>array)


cdef object refusal(int verdict, int player, int action, int rows, int cols, object row=None):
    if verdict == LACKS_MEMORY:
        return MemoryError()
    return errors.illegal_move(player, action, (rows, cols), errors.REASONS[verdict - 1], row)
