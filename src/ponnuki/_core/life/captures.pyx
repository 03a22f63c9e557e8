"""A small tactical reader: can a run of ataris capture one of these stones?

Moves are tried in the same order as in the fallback, so that both run out of budget at the same place.
"""

from libc.stdint cimport int8_t, uint16_t
from libc.stdlib cimport free, malloc

from ponnuki._core.board.core cimport BoardCore, game_of, reserve_or_raise
from ponnuki._core.rules.cells cimport STONE, WALL, color_of, opponent, player_of
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, make_move, undo_move
from ponnuki._core.rules.legality cimport check_move
from ponnuki._core.rules.liberties cimport insert_sorted, list_few_liberties
from ponnuki._core.rules.sides cimport step_to
from ponnuki._core.rules.status cimport LEGAL
from ponnuki._core.rules.union_find cimport Change, action_at, list_stones, point_at

cdef enum:
    MAX_ATTACKS = 5  # in one line; more found nothing in professional games
    MAX_LISTED = 64  # targets or moves
    MANY = 4  # liberties; no more are counted

# Points in the order of their adding, each once.
cdef struct PointList:
    int count
    uint16_t items[MAX_LISTED]


cdef inline void add_point(PointList* points, int point) noexcept nogil:
    cdef int index
    for index in range(points.count):
        if points.items[index] == point:
            return
    if points.count < MAX_LISTED:
        points.items[points.count] = point
        points.count += 1


cdef inline void add_points(PointList* points, const uint16_t* added, int count) noexcept nogil:
    cdef int index
    for index in range(count):
        add_point(points, added[index])


cdef class CaptureReader:
    """Reads on a private board, and takes each move back. Once `moves_left` is 0, it finds no threats.

    `living` has, by action, the colour of each stone whose loss would matter. The caller keeps it current.
    """

    cdef BoardCore board
    cdef Game* game
    cdef const int8_t[::1] living
    cdef readonly int moves_left
    cdef Change last_change
    cdef uint16_t* room  # for a flood
    cdef uint16_t* chain  # for the stones of one chain
    cdef uint16_t* found  # for the liberties of its enemies

    def __cinit__(self, BoardCore board not None, const int8_t[::1] living, int moves_left):
        self.board, self.game, self.living, self.moves_left = board, game_of(board), living, moves_left
        self.room = <uint16_t*>malloc(3 * self.game.chains.points * sizeof(uint16_t))
        if self.room == NULL:
            raise MemoryError
        self.chain = self.room + self.game.chains.points
        self.found = self.chain + self.game.chains.points

    def __dealloc__(self):
        free(self.room)

    def play(self, int point, int player):
        """Try a move, and tell whether it was made."""
        return self.try_move(point_at(&self.game.chains, point), color_of(player))

    def living_near(self, int point, int player):
        """Return the player's living stones on a point and beside it."""
        cdef PointList stones = self.points_of([])
        self.add_living_near(&stones, point_at(&self.game.chains, point), color_of(player))
        return self.actions_of(&stones)

    def threat(self, list targets, int owner):
        """Return a move by which the opponent wins one of these stones, or another of the owner's nearby."""
        cdef PointList stones = self.points_of(targets)
        cdef int move = self.attack(&stones, color_of(owner), MAX_ATTACKS, 3)
        return action_at(&self.game.chains, move) if move else None

    def rescues(self, list targets, int owner, int most_liberties):
        """Return moves that may save the targets that are short of liberties.

        For each target, they are the liberties of its weak neighbours, and then its own.
        """
        cdef PointList stones = self.points_of(targets), moves = self.points_of([])
        cdef int index
        for index in range(stones.count):
            self.add_rescues(&moves, stones.items[index], color_of(owner), most_liberties)
        return self.actions_of(&moves)

    cdef PointList points_of(self, list actions) except *:
        cdef PointList points
        points.count = 0
        for action in actions:
            add_point(&points, point_at(&self.game.chains, action))
        return points

    cdef list actions_of(self, const PointList* points):
        return [action_at(&self.game.chains, points.items[index]) for index in range(points.count)]

    cdef bint try_move(self, int point, int color) except -1:
        if self.moves_left <= 0 or check_move(self.game, point, color) != LEGAL:
            return False
        reserve_or_raise(self.game)
        self.moves_left -= 1
        self.last_change = make_move(self.game, point, color, self.game.chains.scratch)
        return True

    cdef int liberties(self, int stone, uint16_t* found) noexcept:
        """List a chain's liberties in order, or return MANY. An empty point has none."""
        if not (self.game.chains.cells[stone] & STONE):
            return 0
        return list_few_liberties(&self.game.chains, stone, MANY - 1, found, self.room)

    cdef void add_living_near(self, PointList* stones, int point, int color) noexcept:
        cdef int side, other
        for side in range(-1, 4):
            other = point if side < 0 else point + step_to(self.game.chains.stride, side)
            if not (self.game.chains.cells[other] & WALL):
                if self.living[action_at(&self.game.chains, other)] == player_of(color):
                    add_point(stones, other)

    cdef void add_rescues(self, PointList* moves, int target, int owner, int most_liberties) noexcept:
        cdef uint16_t own[MANY]
        cdef uint16_t theirs[MANY]
        cdef Points stones = Points(self.chain, 0)
        cdef int index, side, other, count, which, found = 0, own_count = self.liberties(target, own)
        if not 0 < own_count <= most_liberties:
            return
        list_stones(&self.game.chains, target, &stones)
        for index in range(stones.count):
            for side in range(4):
                other = stones.items[index] + step_to(self.game.chains.stride, side)
                if self.game.chains.cells[other] & opponent(owner):
                    count = self.liberties(other, theirs)
                    if count <= min(most_liberties, 2):
                        for which in range(count):
                            found += insert_sorted(self.found, found, theirs[which])
        add_points(moves, self.found, found)
        add_points(moves, own, own_count)

    cdef int attack(self, const PointList* targets, int owner, int attacks, int most_liberties) except -1:
        """Return a move that wins one of the targets, or 0."""
        cdef uint16_t found[MANY]
        cdef PointList moves, threatened
        cdef int index, count
        cdef bint is_held
        moves.count = 0
        for index in range(targets.count):
            count = self.liberties(targets.items[index], found)
            if count == 1:
                if self.capture_pays(found[0], opponent(owner)):
                    return found[0]
            elif attacks and count <= most_liberties:
                add_points(&moves, found, count)
        for index in range(moves.count):
            if self.try_move(moves.items[index], opponent(owner)):
                threatened = targets[0]
                self.add_living_near(&threatened, moves.items[index], owner)
                is_held = self.defend(&threatened, owner, attacks - 1)
                undo_move(self.game)
                if not is_held:
                    return moves.items[index]
        return 0

    cdef bint capture_pays(self, int point, int color) except -1:
        """Tell whether a capture gains anything. A ko does, and a snapback does not."""
        cdef uint16_t found[MANY]
        cdef Points stones = Points(self.chain, 0)
        cdef bint pays = True
        if not self.try_move(point, color):
            return False
        if not self.game.ko and self.liberties(point, found) == 1:
            list_stones(&self.game.chains, point, &stones)
            pays = stones.count < self.last_change.removed
        undo_move(self.game)
        return pays

    cdef bint defend(self, const PointList* targets, int owner, int attacks) except -1:
        cdef uint16_t found[MANY]
        cdef PointList moves, threatened
        cdef int index, attack
        moves.count = 0
        for index in range(targets.count):
            if self.liberties(targets.items[index], found) == 1:
                self.add_rescues(&moves, targets.items[index], owner, 1)
                break
        else:
            if not self.attack(targets, owner, attacks, 2):
                return True
            for index in range(targets.count):
                self.add_rescues(&moves, targets.items[index], owner, 2)
        for index in range(moves.count):
            if self.try_move(moves.items[index], owner):
                threatened = targets[0]
                self.add_living_near(&threatened, moves.items[index], owner)
                attack = self.attack(&threatened, owner, attacks, 2)
                undo_move(self.game)
                if not attack:
                    return True
        return self.moves_left <= 0
