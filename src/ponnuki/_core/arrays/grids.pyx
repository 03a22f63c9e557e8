"""Copies views, lists and letters into plain arrays. _common/grids.py takes all else, and words errors."""

cimport cython
cimport numpy as cnp
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.stdint cimport int16_t, int32_t, int64_t, int8_t
from libc.string cimport memcpy

from ponnuki._core.arrays.flood cimport cell_t
from ponnuki._core.arrays.move cimport IS_FLOAT, CellType
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.status cimport MAX_SIDE
from ponnuki._core.support.arguments cimport data_of, new_grid, python_integer


import numpy as np

from ponnuki._common import grids


cdef enum:
    NO_COLOR = 2

cdef object BLACK = 1, WHITE = -1, EMPTY = 0
cdef int LIST_TYPE = np.array([0]).dtype.num  # what NumPy makes of Python integers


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


cdef inline void gather(cnp.ndarray view, cell_t* cells) noexcept:
    """Copy by the strides themselves: acquiring a memoryview would take longer than the copy."""
    cdef Py_ssize_t row, col, cols = view.shape[1], col_step = view.strides[1]
    cdef const char* line
    for row in range(view.shape[0]):
        line = <const char*>data_of(view) + (row * view.strides[0])
        if col_step == sizeof(cell_t):
            memcpy(cells, line, cols * sizeof(cell_t))
        else:
            for col in range(cols):
                cells[col] = (<const cell_t*>(line + (col * col_step)))[0]
        cells += cols


cdef cnp.ndarray copy_of_view(cnp.ndarray view):
    cdef cnp.ndarray copy = new_grid(view.shape[0], view.shape[1], cnp.PyArray_TYPE(view))
    cdef int width = cnp.PyArray_ITEMSIZE(view)
    # Floats are copied as the integers of their width.
    if width == 1:
        gather(view, <int8_t*>data_of(copy))
    elif width == 2:
        gather(view, <int16_t*>data_of(copy))
    elif width == 4:
        gather(view, <int32_t*>data_of(copy))
    else:
        gather(view, <int64_t*>data_of(copy))
    return copy if holds_stones(copy) else None


cdef bint read_number_row(object row, int8_t* cells, Py_ssize_t cols) noexcept:
    cdef Py_ssize_t col
    cdef long long number
    cdef PyObject* item
    cdef PyObject* white = <PyObject*>WHITE
    cdef PyObject* black = <PyObject*>BLACK
    cdef PyObject* empty = <PyObject*>EMPTY
    if type(row) is not list:
        return False
    with cython.critical_section(row):
        if len(<list>row) != cols:
            return False
        for col in range(cols):
            # CPython has one object for each small integer, so nearly every cell is known by its address.
            item = PyList_GET_ITEM(row, col)
            number = <int>(item == black) - <int>(item == white)
            if (item != empty) & (number == 0):
                number = python_integer(<object>item)
                if not -1 <= number <= 1:
                    return False
            cells[col] = number
    return True


cdef inline int letter_color(Py_UCS4 letter) noexcept:
    return 0 if letter == "." else 1 if letter in "Bb" else -1 if letter in "Ww" else NO_COLOR


cdef bint read_letter_row(object row, int8_t* cells, Py_ssize_t cols) except -1:
    cdef Py_ssize_t col
    cdef int color = NO_COLOR
    cdef bint is_letter, is_text = type(row) is str
    if not (is_text or type(row) is list):
        return False
    previous = row
    with cython.critical_section(row):
        if len(row) != cols:
            return False
        for col in range(cols):
            if is_text:
                color = letter_color((<str>row)[col])
            else:
                # Equal letters are nearly always one object.
                letter = (<list>row)[col]
                if letter is not previous:
                    previous, is_letter = letter, type(letter) is str and len(letter) == 1
                    color = letter_color((<str>letter)[0]) if is_letter else NO_COLOR
            if color == NO_COLOR:
                return False
            cells[col] = color
    return True


cdef cnp.ndarray stones_in_lists(object board, bint are_letters):
    """Return int8 for a list of rows, or None if it is anything but the usual kind."""
    if not (type(board) is list and 1 <= len(<list>board) <= MAX_SIDE):
        return None
    cdef tuple lines = tuple(<list>board)
    # Measured once, and on the tuple, since another thread may be changing the lists.
    cdef Py_ssize_t cols = len(lines[0]) if lines and type(lines[0]) in (list, str) else 0
    if not (1 <= cols <= MAX_SIDE and len(lines) <= MAX_SIDE):
        return None
    cdef cnp.ndarray stones = new_grid(len(lines), cols, cnp.NPY_INT8)
    cdef int8_t* cells = <int8_t*>data_of(stones)
    for line in lines:
        if not (read_letter_row(line, cells, cols) if are_letters else read_number_row(line, cells, cols)):
            return None
        cells += cols
    return stones


cdef cnp.ndarray plain_copy(object board):
    if is_native_grid(board):
        return copy_of_view(<cnp.ndarray>board)
    stones = stones_in_lists(board, False)
    return None if stones is None else cnp.PyArray_Cast(stones, LIST_TYPE)


cdef cnp.ndarray narrow_quickly(object board):
    if not is_native_grid(board):
        return stones_in_lists(board, False)
    array = <cnp.ndarray>board if is_plain(board) else copy_of_view(<cnp.ndarray>board)
    if array is None or (array is not board and cnp.PyArray_ITEMSIZE(array) == 1):
        return array
    return cnp.PyArray_Cast(array, cnp.NPY_INT8)


cdef cnp.ndarray narrow_slowly(object board, str name):
    return grids.narrow(grids.as_array(board, name), name).copy()


cdef cnp.ndarray read_letters_or_numbers(object board):
    stones = stones_in_lists(board, True)
    if stones is None:
        stones = quick_stones(board)
    return grids.from_letters_or_numbers(board) if stones is None else stones


def read_stones(board, str name):
    return stones_of(board, name)
