# The Python face of a game. Each method reads its arguments first, since that can run Python code, and
# then does its work in a critical section, which keeps it atomic where there is no GIL.

from cpython.object cimport Py_TYPE, PyObject, PyTypeObject

cdef tuple NO_ARGUMENTS = ()


cdef inline Game* copy_or_raise(const Game* source) except NULL:
    cdef Game* game = game_copy(source)
    if game == NULL:
        raise MemoryError
    return game


cdef Game* new_game(object shape, object rules, int handicap, long long cap) except NULL:
    cdef int rows = read_integer("rows", shape[0], LONGEST_SIDE)
    cdef int cols = read_integer("cols", shape[1], LONGEST_SIDE)
    cdef int ko_rule = KO_RULES.index(rules.ko)
    cdef bint allows_suicide = rules.suicide
    cdef int bonus = bonus_for(rules, handicap) if handicap else 0
    cdef Game* game = game_new(rows, cols)
    if game == NULL:
        raise MemoryError
    game.ko_rule, game.allows_suicide, game.cap = ko_rule, allows_suicide, cap
    game.handicap, game.bonus = handicap, bonus
    return game


cdef list sorted_actions(const Chains* chains, int first, int end):
    cdef int index
    cdef list actions = [action_at(chains, chains.queue[index]) for index in range(first, end)]
    actions.sort()
    return actions


cdef class BoardCore:
    cdef Game* game  # set once, so a method that has seen it can rely on it
    cdef readonly object _rules
    cdef public double _komi

    def __dealloc__(self):
        game_free(self.game)

    @cython.final
    cdef inline Game* ready(self) except NULL:
        if self.game == NULL:
            raise errors.not_initialized(self)
        return self.game

    @cython.final
    cdef Game* snapshot(self) except NULL:
        with cython.critical_section(self):
            return copy_or_raise(self.ready())

    @cython.final
    cdef inline BoardCore twin(self, Game* game):
        """Return a board like this one that holds `game`, or free that."""
        cdef BoardCore board
        try:
            board = <BoardCore>(<PyTypeObject*>BoardCore).tp_new(type(self), <PyObject*>NO_ARGUMENTS, NULL)
        except BaseException:
            game_free(game)
            raise
        board.game, board._rules, board._komi = game, self._rules, self._komi
        return board

    @cython.final
    cdef inline BoardCore bare_copy(self):
        """Return a copy of the game and komi as they are at one moment, without a subclass's attributes."""
        cdef Game* game
        cdef double komi
        with cython.critical_section(self):
            game, komi = copy_or_raise(self.ready()), self._komi
        board = self.twin(game)
        board._komi = komi
        return board

    @cython.final
    cdef inline int read_move(self, object move) except -1:
        cdef Chains* chains = &self.ready().chains
        cdef long long action = plain_integer(move)
        if 0 <= action <= chains.area:
            return action
        return coordinates.to_action(move, (chains.rows, chains.cols))

    def _start(self, shape, rules, double komi, int handicap, long long cap):
        cdef Game* game = new_game(shape, rules, handicap, cap)
        with cython.critical_section(self):
            if self.game == NULL:
                self._rules, self._komi, self.game = rules, komi, game
                return
        game_free(game)
        raise errors.already_initialized(self)

    def _apply(self, const int32_t[::1] packed):
        cdef Game* game = self.ready()
        cdef Py_ssize_t index
        for index in range(packed.shape[0]):
            if not is_valid_event(game, packed[index]):
                raise errors.bad_event(packed[index])
        with cython.critical_section(self):
            for index in range(packed.shape[0]):
                if not reserve(&game.history):
                    raise MemoryError
                apply_event(game, packed[index])
                if index & 1023 == 1023:
                    PyErr_CheckSignals()

    def _events(self):
        cdef Cursor cursor
        cdef Py_ssize_t index
        cdef int32_t[::1] view
        cdef Game* game = self.snapshot()
        try:
            view = events = np.empty(game.history.length, np.int32)
            rewind_from_now(&cursor, &game.history)
            for index in reversed(range(game.history.length)):
                view[index] = event_of(game, earlier(&cursor))
            return events
        finally:
            game_free(game)

    def play(self, action, player=None):
        cdef int number = self.read_move(action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        cdef Game* game = self.game
        cdef int verdict, point = point_or_pass(game, number), removed = 0
        with cython.critical_section(self):
            color = color or game.color
            verdict = judge(game, point, color)
            if verdict == LEGAL:
                if not reserve(&game.history):
                    raise MemoryError
                removed = advance(game, point, color)
        if verdict != LEGAL:
            raise refusal(verdict, player_of(color), number, game.chains.rows, game.chains.cols)
        return max(removed, 0)

    def undo(self):
        cdef Game* game = self.ready()
        with cython.critical_section(self):
            if game.move_count:
                return action_or_pass(game, retreat(game))
        raise errors.nothing_to_undo()

    def copy(self):
        board = self.bare_copy()
        if Py_TYPE(self).tp_dictoffset or Py_TYPE(self).tp_basicsize != (<PyTypeObject*>BoardCore).tp_basicsize:
            attributes.restore(board, self._added_attributes())
        return board

    def _added_attributes(self):
        return attributes.added_to(self)

    def resume(self):
        cdef Game* game = self.ready()
        with cython.critical_section(self):
            if game.move_count >= game.cap:
                raise errors.cannot_resume(game.cap)
            if game_is_over(game):
                if not reserve(&game.history):
                    raise MemoryError
                apply_event(game, EVENT_RESUME << KIND_SHIFT)

    def is_legal(self, action, player=None):
        cdef int number = self.read_move(action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        with cython.critical_section(self):
            return judge(self.game, point_or_pass(self.game, number), color or self.game.color) == LEGAL

    def legal_mask(self, *, eyes=True, out=None):
        cdef bint keeps_eyes = eyes
        mask = mask_output(out, self.ready().chains.area)
        with cython.critical_section(self):
            write_mask(self.game, keeps_eyes, <uint8_t*>data_of(mask))
        return mask

    def captures(self, player):
        return self.ready().captures[color_of(read_player(player)) - 1]

    @property
    def shape(self):
        """`(rows, cols)`."""
        return self.ready().chains.rows, self.game.chains.cols

    @property
    def pass_action(self):
        """The action that passes: `rows * cols`."""
        return self.ready().chains.area

    @property
    def handicap(self):
        """The number of handicap stones."""
        return self.ready().handicap

    @property
    def _cap(self):
        return self.ready().cap

    @property
    def player(self):
        """BLACK or WHITE: who is to move."""
        return player_of(self.ready().color)

    @property
    def move_count(self):
        """The number of moves so far, passes included."""
        return self.ready().move_count

    @property
    def consecutive_passes(self):
        """The passes since the last stone or `resume`: 0, 1 or 2."""
        with cython.critical_section(self):
            return self.ready().passes

    @property
    def is_over(self):
        """Whether two passes or `max_moves` have ended the game."""
        with cython.critical_section(self):
            return game_is_over(self.ready())

    @property
    def ko_point(self):
        """The action that would retake a ko at once, or None."""
        with cython.critical_section(self):
            return action_at(&self.game.chains, self.game.ko) if self.ready().ko else None

    @property
    def last_move(self):
        """The last action, or None."""
        cdef const Entry* entry
        with cython.critical_section(self):
            entry = last_move_entry(self.ready())
            return None if entry == NULL else action_or_pass(self.game, entry.point)

    @property
    def last_captured(self):
        """The points that the last move emptied, in order."""
        cdef Cursor cursor
        cdef const Entry* entry
        cdef int count
        with cython.critical_section(self):
            entry = last_move_entry(self.ready())
            if entry == NULL or entry.outcome == 0:
                return []
        cdef Game* game = self.snapshot()
        try:
            rewind_from_now(&cursor, &game.history)
            while game.move_count:
                entry = earlier(&cursor)
                count = reverse_cells(&game.chains, entry)
                if is_move(entry):
                    return sorted_actions(&game.chains, 0, count)
            return []
        finally:
            game_free(game)

    @property
    def stones(self):
        """A new `int8[rows, cols]` array of BLACK, WHITE and EMPTY."""
        cdef Chains* chains = &self.ready().chains
        stones = new_grid(chains.rows, chains.cols, cnp.NPY_INT8)
        with cython.critical_section(self):
            write_stones(chains, chains.cells, <int8_t*>data_of(stones))
        return stones

    @property
    def hash(self):
        """A 64-bit Zobrist hash of the stones, the same on every backend, platform and release."""
        with cython.critical_section(self):
            return self.ready().chains.hash

    @property
    def key(self):
        """A 64-bit hash of the stones, the player, the ko point and the passes."""
        cdef Game* game = self.ready()
        with cython.critical_section(self):
            return game.chains.hash ^ mix(1 << 20 | game.ko << 4 | game.passes << 2 | game.color)

    def _chain(self, action):
        cdef int stones, liberties, number = self.read_move(action)
        cdef Game* game = self.snapshot()
        cdef Chains* chains = &game.chains
        cdef int point = point_or_pass(game, number), player = player_of(chains.cells[point])
        try:
            if player == 0:
                return 0, [], []
            liberties = list_liberties(chains, point, &stones)
            members = sorted_actions(chains, 0, stones)
            return player, members, sorted_actions(chains, stones, stones + liberties)
        finally:
            game_free(game)

    def liberty_counts(self):
        cdef Chains* chains = &self.ready().chains
        cdef int point, index, stones, liberties
        result = np.zeros((chains.rows, chains.cols), np.int32)
        cdef int32_t* counts = <int32_t*>data_of(result)
        with cython.critical_section(self):
            for point in range(chains.points):
                if chains.cells[point] & STONE and chains.root[point] == point:
                    liberties = list_liberties(chains, point, &stones)
                    for index in range(stones):
                        counts[action_at(chains, chains.queue[index])] = liberties
        return result

    def pass_alive(self):
        cdef Game* game = self.ready()
        result = new_grid(game.chains.rows, game.chains.cols, cnp.NPY_INT8)
        with cython.critical_section(self):
            if not write_pass_alive(&game.chains, game.allows_suicide, <int8_t*>data_of(result)):
                raise MemoryError
        return result

    def _ladders(self, int budget):
        caught = np.zeros(self.shape, bool)
        cdef Game* game = self.snapshot()
        try:
            write_ladders(game, max(budget, 1), <uint8_t*>data_of(caught))
        finally:
            game_free(game)
        return caught

    def _playouts(self, count, uint64_t key):
        areas, lengths = np.empty(count), np.empty(count, np.int32)
        ownership = np.zeros(self.pass_action, np.int64)
        cdef Game* game = self.snapshot()
        try:
            run_playouts(game, key, areas, lengths, ownership)
        finally:
            game_free(game)
        return areas, lengths, ownership

    def _is_consistent(self):
        with cython.critical_section(self):
            return is_consistent(&self.ready().chains)
