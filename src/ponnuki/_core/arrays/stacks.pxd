# The functions on plain arrays, for a stack of boards. stacks.pyx says what each returns.

cimport numpy as cnp

from ponnuki._core.arrays.grids cimport is_float
from ponnuki._core.rules.status cimport MAX_SIDE

cpdef object step_stack(boards, players, actions, passes, move_counts, max_moves, bint allows_suicide, out)
cpdef object mask_stack(boards, players, history, ko_points, bint allows_suicide)
cpdef object ko_stack(boards, actions, captured)
cpdef object area_stack(boards, double komi)


cdef inline bint is_stack(object boards) noexcept:
    """Tell whether the core can read a stack as it is: it is contiguous, and has one of the six types."""
    if not cnp.PyArray_CheckExact(boards) or cnp.PyArray_NDIM(<cnp.ndarray>boards) != 3:
        return False
    cdef cnp.npy_intp* shape = cnp.PyArray_DIMS(<cnp.ndarray>boards)
    return (
        (cnp.PyTypeNum_ISSIGNED(cnp.PyArray_TYPE(<cnp.ndarray>boards)) or is_float(<cnp.ndarray>boards))
        and 1 <= shape[1] <= MAX_SIDE
        and 1 <= shape[2] <= MAX_SIDE
        and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>boards)
    )
