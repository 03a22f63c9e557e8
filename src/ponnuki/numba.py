"""`step`, `legal_mask`, `ko_point` and `area_score` for `@njit` code, on one int8 board.

Compiled code calls the C-level interface through named symbols, so it can be cached. From Python they
are the package's own functions.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import get_cython_function_address, overload, register_jitable

import ponnuki
from ponnuki._support.constants import MAX_COUNT, MAX_SIDE, NO_CAP
from ponnuki.errors import ko_forgotten

try:
    from ponnuki import capi
except ImportError as error:
    raise ImportError(
        "ponnuki.numba needs the compiled core: install a C compiler, "
        "and run pip install again with --force-reinstall --no-cache-dir"
    ) from error

__all__ = ["area_score", "ko_point", "legal_mask", "step"]

_POINTER, _SIZE, _INT = types.voidptr, types.intp, types.intc


def _external(name: str, *parameters: Any) -> Any:
    """Return a function of the C-level interface, under a symbol that has the version of its signature.

    Numba's cache outlives an upgrade, and a symbol that it lacks aborts the process. So a changed signature
    takes a new version, and the old version stays.
    """
    # Imported here so that a missing extra is reported as "numba", and not as this dependency of it.
    from llvmlite import binding

    symbol = f"ponnuki_{name}_v1"
    binding.add_symbol(symbol, get_cython_function_address(capi.__name__, name))
    return types.ExternalFunction(symbol, _INT(_POINTER, _SIZE, _SIZE, *parameters))


_c_step = _external("step", _INT, _SIZE, _INT)
_c_legal_mask = _external("legal_mask", _INT, _POINTER, _SIZE, _INT, _POINTER)
_c_ko_point = _external("ko_point", _SIZE, _SIZE, _POINTER)
_c_area_score = _external("area_score", types.float64, _POINTER)


def step(
    board: Any,
    player: Any,
    action: Any,
    consecutive_passes: Any = 0,
    move_count: Any = 0,
    max_moves: Any = "auto",
    suicide: Any = False,
    out: Any = None,
    ko_point: Any = None,
) -> Any:
    """`ponnuki.step`. Numba has no keyword-only arguments, so here all may be positional."""
    options = {"max_moves": max_moves, "suicide": suicide, "out": out, "ko_point": ko_point}
    return ponnuki.step(board, player, action, consecutive_passes, move_count, **options)


def legal_mask(
    board: Any, player: Any, history: Any = ..., suicide: Any = False, out: Any = None, ko_point: Any = ...
) -> Any:
    """`ponnuki.legal_mask`. In compiled code `history` is None, a board, a 3-D array or a list of boards."""
    return ponnuki.legal_mask(board, player, history=history, ko_point=ko_point, suicide=suicide, out=out)


def ko_point(board: Any, action: Any, captured: Any) -> Any:
    """`ponnuki.ko_point`."""
    return ponnuki.ko_point(board, action, captured)


def area_score(board: Any, komi: Any = 0.0) -> Any:
    """`ponnuki.area_score`."""
    return ponnuki.area_score(board, komi)


class _Refusal(Exception):
    """Raised by compiled code with a call's arguments. It turns into that call's error from Python."""

    def __new__(cls, name: str | Exception, *arguments: Any) -> Any:
        if isinstance(name, Exception):  # under a debugger, Python passes that error through here again
            return name
        try:
            globals()[name](*arguments)
        except Exception as error:
            return error
        return MemoryError()  # the one cause that need not happen again


def _is_absent(argument: Any) -> bool:
    return argument is None or isinstance(argument, types.NoneType) or _is_omitted(argument)


def _is_omitted(argument: Any) -> bool:
    return argument is ... or isinstance(argument, types.Omitted | types.EllipsisType)


def _expect_array(name: str, argument: Any, ndim: int, dtype: Any, is_output: bool = False) -> None:
    fits = isinstance(argument, types.Array) and (argument.ndim, argument.dtype) == (ndim, dtype)
    if not fits or (is_output and not (argument.mutable and argument.layout == "C")):
        kind = "writable, C-contiguous " * is_output
        raise TypingError(f"{name} must be a {kind}{ndim}-D {dtype} array, not {argument}")


def _expect_integers(**arguments: Any) -> None:
    for name, argument in arguments.items():
        if not isinstance(argument, int | types.Integer | types.Omitted):
            raise TypingError(f"{name} must be an integer, not {argument}")


def _compiled(function: Callable[..., Any]) -> Any:
    return register_jitable(forceinline=True)(function)


@_compiled
def _is_oversized(board: Any) -> Any:
    return max(board.shape) > MAX_SIDE


# How to read each form of an argument. Numba compiles only the form that a call uses.
_CAPS = {
    "auto": _compiled(lambda max_moves, area: 2 * area),
    "text": _compiled(lambda max_moves, area: 2 * area if max_moves == "auto" else -1),
    "none": _compiled(lambda max_moves, area: NO_CAP),
    "number": _compiled(lambda max_moves, area: np.int64(max_moves) if max_moves <= MAX_COUNT else -1),
}
_KO_POINTS = {
    "none": _compiled(lambda ko_point: -1),
    "number": _compiled(lambda ko_point: np.int64(min(ko_point, MAX_COUNT))),
    "either": _compiled(lambda ko_point: -1 if ko_point is None else np.int64(ko_point + 0)),
}


def _ko_reader(ko_point: Any) -> Any:
    if _is_absent(ko_point):
        return _KO_POINTS["none"]
    is_optional = isinstance(ko_point, types.Optional)
    _expect_integers(ko_point=ko_point.type if is_optional else ko_point)
    return _KO_POINTS["either" if is_optional else "number"]


@_compiled
def _step_to_new(board: Any, player: Any, action: Any, suicide: Any, out: Any) -> Any:
    after = board.copy()
    return after, _c_step(after.ctypes, *after.shape, player, action, bool(suicide))


@_compiled
def _step_to_out(board: Any, player: Any, action: Any, suicide: Any, out: Any) -> Any:
    if out.shape != board.shape:
        return out, np.intc(-1)
    if out.ctypes.data == board.ctypes.data and out.strides == board.strides:
        return out, _c_step(out.ctypes, *out.shape, player, action, bool(suicide))
    after, status = _step_to_new(board, player, action, suicide, None)
    if status >= 0:
        out[:] = after
    return out, status


@overload(step, strict=False)  # type: ignore[untyped-decorator]
def _step(
    board: Any,
    player: Any,
    action: Any,
    consecutive_passes: Any = 0,
    move_count: Any = 0,
    max_moves: Any = "auto",
    suicide: Any = False,
    out: Any = None,
    ko_point: Any = None,
) -> Any:
    _expect_array("board", board, 2, types.int8)
    _expect_integers(player=player, action=action)
    _expect_integers(consecutive_passes=consecutive_passes, move_count=move_count)
    if not _is_absent(out):
        _expect_array("out", out, 2, types.int8, is_output=True)
    play, read_ko = _step_to_new if _is_absent(out) else _step_to_out, _ko_reader(ko_point)
    if isinstance(max_moves, str | types.Omitted):
        read_cap = _CAPS["auto"]
    elif isinstance(max_moves, types.UnicodeType | types.StringLiteral | types.NoneType):
        read_cap = _CAPS["none" if _is_absent(max_moves) else "text"]
    else:
        _expect_integers(max_moves=max_moves)
        read_cap = _CAPS["number"]

    def implementation(
        board: Any,
        player: Any,
        action: Any,
        consecutive_passes: Any = 0,
        move_count: Any = 0,
        max_moves: Any = "auto",
        suicide: Any = False,
        out: Any = None,
        ko_point: Any = None,
    ) -> Any:
        cap, ko = read_cap(max_moves, board.size), read_ko(ko_point)
        passes, count = np.int64(consecutive_passes), np.int64(move_count)
        counters_fit = min(cap, passes, count) >= 0 and max(passes, count) <= MAX_COUNT
        ko_allows = -1 <= ko < board.size and ko != action
        if counters_fit and ko_allows and (player == 1 or player == -1) and not _is_oversized(board):
            after, captured = play(board, np.intc(player), np.intp(action), suicide, out)
            if captured >= 0:
                passes = np.int64(passes + 1 if action == board.size else 0)
                is_terminal = passes >= 2 or count + 1 >= cap
                return after, -np.int64(player), np.int64(captured), passes, count + 1, is_terminal
        raise _Refusal(
            "step", board, player, action, consecutive_passes, move_count, max_moves, suicide, out, ko
        )

    return implementation


@_compiled
def _stack(history: Any, board: Any) -> Any:
    stacked = np.empty((len(history), *board.shape), np.int8)
    for index in range(len(history)):
        if history[index].shape != board.shape:
            return stacked, False
        stacked[index] = history[index]
    return stacked, True


_HISTORIES = {
    "none": _compiled(lambda history, board: (np.empty((0, 1, 1), np.int8), True)),
    "board": _compiled(lambda history, board: _stack((history,), board)),
    "boards": _stack,
}
_MASKS = {
    "new": _compiled(lambda out, length: np.empty(length, np.bool_)),
    "given": _compiled(lambda out, length: out),
}


@overload(legal_mask, strict=False)  # type: ignore[untyped-decorator]
def _legal_mask(
    board: Any, player: Any, history: Any = ..., suicide: Any = False, out: Any = None, ko_point: Any = ...
) -> Any:
    if _is_omitted(history) and _is_omitted(ko_point):
        raise TypingError(str(ko_forgotten("legal_mask() needs history= or ko_point=")))
    read_ko = _ko_reader(ko_point)
    _expect_array("board", board, 2, types.int8)
    _expect_integers(player=player)
    if not _is_absent(out):
        _expect_array("out", out, 1, types.boolean, is_output=True)
    form = "none" if _is_absent(history) else "board" if getattr(history, "ndim", 3) != 3 else "boards"
    if isinstance(history, types.Array):
        _expect_array("history", history, 2 if form == "board" else 3, types.int8)
    elif form == "boards":
        _expect_array("each board in history", getattr(history, "dtype", history), 2, types.int8)
    given = _compiled(lambda history: None) if form == "none" else _compiled(lambda history: history)
    read_history, mask_for = _HISTORIES[form], _MASKS["new" if _is_absent(out) else "given"]

    def implementation(
        board: Any,
        player: Any,
        history: Any = ...,
        suicide: Any = False,
        out: Any = None,
        ko_point: Any = ...,
    ) -> Any:
        ko = read_ko(ko_point)
        if (player == 1 or player == -1) and -1 <= ko < board.size and not _is_oversized(board):
            cells, mask = np.ascontiguousarray(board), mask_for(out, board.size + 1)
            earlier, fits = read_history(history, board)
            if fits and len(mask) == board.size + 1:
                rest = np.intc(player), earlier.ctypes, len(earlier), bool(suicide), mask.ctypes
                if _c_legal_mask(cells.ctypes, *cells.shape, *rest) >= 0:
                    if ko >= 0:
                        mask[ko] = False
                    return mask
        raise _Refusal("legal_mask", board, player, given(history), suicide, out, ko)

    return implementation


@overload(ko_point, strict=False)  # type: ignore[untyped-decorator]
def _ko_point(board: Any, action: Any, captured: Any) -> Any:
    _expect_array("board", board, 2, types.int8)
    _expect_integers(action=action, captured=captured)

    def implementation(board: Any, action: Any, captured: Any) -> Any:
        if not _is_oversized(board):
            cells, point = np.ascontiguousarray(board), np.empty(1, np.intp)
            if _c_ko_point(cells.ctypes, *cells.shape, np.intp(action), np.intp(captured), point.ctypes) >= 0:
                return point[0] if point[0] >= 0 else None
        raise _Refusal("ko_point", board, action, captured)

    return implementation


@overload(area_score, strict=False)  # type: ignore[untyped-decorator]
def _area_score(board: Any, komi: Any = 0.0) -> Any:
    _expect_array("board", board, 2, types.int8)

    def implementation(board: Any, komi: Any = 0.0) -> Any:
        if math.isfinite(komi) and not _is_oversized(board):
            cells, score = np.ascontiguousarray(board), np.empty(1)
            if _c_area_score(cells.ctypes, *cells.shape, float(komi), score.ctypes) >= 0:
                return score[0]
        raise _Refusal("area_score", board, komi)

    return implementation
