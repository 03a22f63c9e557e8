# Shows a game to a network, in any encoding.
#
# An `Observer` is one thread's room for that, on boards of one shape. The chains' scratch is spoiled.

from libc.stdint cimport uint8_t
from libc.stdlib cimport calloc, free

from ponnuki._core.rules.union_find cimport Chains, action_at
from ponnuki._core.rules.game cimport PASS, Game
from ponnuki._core.features.planes cimport Survey, Surveyor, surveyor_close, surveyor_open
from ponnuki._core.features.katago cimport GLOBALS, Recent, recall, write_globals
from ponnuki._core.ladders.cache cimport Memo, set_bytes
from ponnuki._core.features.stone_history cimport Format, rebuild_trail, write_turned
from ponnuki._core.rules.symmetry cimport Symmetry, image_of, symmetry_for

cdef enum:
    FIRST_MOVE_PLANE = 9  # in KataGo's

# Where the results for one position go. `mask` and `globals` may be NULL.
cdef struct View:
    uint8_t* planes
    uint8_t* mask
    float* globals

cdef struct Observer:
    Format form
    uint8_t* trail  # for a game that has none
    uint8_t* spare  # a byte for each point of the walled board
    # These are only for KataGo's planes.
    Surveyor surveyor
    Memo memo


cdef inline bint observer_open(
    Observer* observer, const Format* form, const Chains* shape, size_t memo_bytes
) noexcept nogil:
    """Set up a zeroed one. Return False if there is no memory; `observer_close` must follow even so."""
    cdef size_t a_set = set_bytes(shape) if form.is_katago else 0
    observer.form, observer.memo.sets = form[0], max(memo_bytes // a_set, <size_t>1) if a_set else 1
    observer.memo.slots = <char*>calloc(1, (observer.memo.sets * a_set) + form.trail_bytes + shape.points)
    if observer.memo.slots == NULL:
        return False
    observer.trail = <uint8_t*>observer.memo.slots + (observer.memo.sets * a_set)
    observer.spare = observer.trail + form.trail_bytes
    return not form.is_katago or surveyor_open(&observer.surveyor, shape)


cdef inline void observer_close(Observer* observer) noexcept nogil:
    free(observer.memo.slots)
    if observer.form.is_katago:
        surveyor_close(&observer.surveyor)


cdef inline View view_at(const Format* form, View first, size_t index) noexcept nogil:
    """Return a later place in a batch of results."""
    first.planes += index * form.plane_bytes
    if first.mask != NULL:
        first.mask += index * (form.area + 1)
    if first.globals != NULL:
        first.globals += index * GLOBALS
    return first


cdef inline void set_point(const Format* form, uint8_t* planes, size_t channel, size_t action) noexcept nogil:
    cdef size_t place = (channel * form.area) + action
    if form.channels_last:
        place = (action * form.channels) + channel
    if form.is_float:
        (<float*>planes)[place] = 1
    else:
        planes[place] = 1


cdef inline void show_to_katago(
    Observer* observer, Memo memo, Game* game, double komi, int k, View view
) noexcept nogil:
    cdef const Format* form = &observer.form
    cdef const Chains* chains = &game.chains
    cdef Symmetry symmetry = symmetry_for(k, chains.rows, chains.cols, chains.cols)
    cdef Survey survey = <Survey>form.survey
    cdef Recent recent
    cdef int age, action
    recall(game, &recent)
    survey(&observer.surveyor, memo, game, &recent, observer.trail, observer.trail + form.pitch)
    write_turned(form, game, observer.trail, k, view.planes, view.mask, observer.spare)
    for age in range(recent.shown):
        if recent.moves[age].point != PASS:
            action = action_at(chains, recent.moves[age].point)
            action = image_of(symmetry, action // chains.cols, action % chains.cols)
            set_point(form, view.planes, FIRST_MOVE_PLANE + age, action)
    if view.globals != NULL:
        write_globals(game, &recent, komi, view.globals)


cdef inline void show(
    Observer* observer, Game* game, uint8_t* trail, double komi, int k, View view
) noexcept nogil:
    """Write a game under symmetry k. `trail` is the game's own, which is spoiled, or NULL."""
    if observer.form.is_katago:
        show_to_katago(observer, observer.memo, game, komi, k, view)
        return
    if trail == NULL:
        trail = observer.trail
        rebuild_trail(&observer.form, game, trail, observer.spare)
    write_turned(&observer.form, game, trail, k, view.planes, view.mask, observer.spare)
