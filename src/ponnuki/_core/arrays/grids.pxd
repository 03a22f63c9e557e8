# Reads what users pass as one board. A *plain* board is an ndarray that the core can read as it is.

cimport numpy as cnp

from ponnuki._core.arrays.move cimport IS_FLOAT, CellType
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.status cimport MAX_SIDE

# These two take only the usual kinds of board, and return None for all else, valid or not.
cdef cnp.ndarray plain_copy(object board)  # a new plain array, of the dtype that NumPy would give it
cdef cnp.ndarray narrow_quickly(object board)  # a new plain int8 array
# These two take any kind, and raise for a bad one.
cdef cnp.ndarray narrow_slowly(object board, str name)
cdef cnp.ndarray read_letters_or_numbers(object board)


cdef inline bint is_float(cnp.ndarray array) noexcept:
    return cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT or cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE


cdef inline CellType cell_type_of(cnp.ndarray array) noexcept:
    return <CellType>(cnp.PyArray_ITEMSIZE(array) + (IS_FLOAT * is_float(array)))


cdef inline bint is_native_grid(object board) noexcept:
    """Tell whether a board has a fitting shape, and one of the core's six types, with any strides."""
    if not cnp.PyArray_CheckExact(board) or cnp.PyArray_NDIM(<cnp.ndarray>board) != 2:
        return False
    cdef cnp.npy_intp* shape = cnp.PyArray_DIMS(<cnp.ndarray>board)
    return (
        (cnp.PyTypeNum_ISSIGNED(cnp.PyArray_TYPE(<cnp.ndarray>board)) or is_float(<cnp.ndarray>board))
        and 1 <= shape[0] <= MAX_SIDE
        and 1 <= shape[1] <= MAX_SIDE
        and cnp.PyArray_ISBEHAVED_RO(<cnp.ndarray>board)
    )


cdef inline bint holds_stones(cnp.ndarray array) noexcept:
    """Tell whether a contiguous native grid holds only -1, 0 and 1."""
    cdef Py_ssize_t area = array.shape[0] * array.shape[1]
    return kernels.are_stones(cnp.PyArray_DATA(array), area, cnp.PyArray_ITEMSIZE(array), is_float(array))


cdef inline bint is_plain(object board) noexcept:
    return (
        is_native_grid(board)
        and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>board)
        and holds_stones(<cnp.ndarray>board)
    )


cdef inline cnp.ndarray quick_stones(object board):
    """Return a plain int8 array, which may be `board` itself, or None as for `narrow_quickly`."""
    if is_plain(board) and cnp.PyArray_ITEMSIZE(<cnp.ndarray>board) == 1:
        return <cnp.ndarray>board
    return narrow_quickly(board)


cdef inline cnp.ndarray stones_of(object board, str name):
    """Return a plain int8 array, which may be `board` itself."""
    stones = quick_stones(board)
    return narrow_slowly(board, name) if stones is None else stones
