# The stored games of a packed data set. docs/formats.md has the format, and dataset/_format.py writes it.
#
# The words come from a file, so none of them is trusted. The checksums find damage, but it is the checks of
# each count and offset that keep a read within bounds.

from libc.limits cimport LLONG_MAX
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.game cimport KO_SITUATIONAL, TAX_ALL, MoveRules, ScoreRules

cdef extern from "support/compiler.h" nogil:
    uint32_t little_endian "pn_little_endian_32"(uint32_t word)

# The index of each word in the head of a stored game.
cdef enum:
    CHECKSUM_WORDS = 2
    HEAD_EVENTS = 2
    HEAD_MOVES = 3
    HEAD_FLAGS = 4
    HEAD_HANDICAP = 5
    HEAD_KOMI = 6
    HEAD_SCORE = 8
    HEAD_WORDS = 9

# The fields of the flags. The ko rule is lowest. It, the tax and the winner have two bits each.
cdef enum:
    TAX_SHIFT = 2
    WINNER_SHIFT = 4
    ALLOWS_SUICIDE = 1 << 6
    HAS_BUTTON = 1 << 7
    COUNTS_AREA = 1 << 8
    HAS_FRIENDLY_PASS = 1 << 9
    HAS_POLICIES = 1 << 10
    HAS_OWNERSHIP = 1 << 12
    HAS_TARGETS = 1 << 13

cdef enum:
    NO_RESULT = STONE  # as a winner; a draw is 0
    ENTRY_WORDS = 4  # an entry of the index counts the positions, and then the words, of the games before

cdef struct Store:
    const uint32_t* index  # `games + 1` entries
    const uint32_t* words
    uint64_t games, length

# Where a position's game is in the store, and which of its moves the position comes before.
cdef struct PositionRef:
    uint64_t start, length  # in words
    uint64_t game, move, moves

cdef struct StoredGame:
    const uint32_t* events
    const uint32_t* policy_ends  # NULL if there are none
    const uint32_t* policies
    const uint32_t* ownership  # NULL if there is none
    const uint32_t* targets  # a row for each move, or NULL
    uint64_t event_count, policy_words, ownership_words, target_words
    MoveRules rules
    ScoreRules scoring
    int winner, handicap, bonus
    double komi
    float score


cdef inline uint64_t read_uint64(const uint32_t* pair) noexcept nogil:
    return little_endian(pair[0]) | (<uint64_t>little_endian(pair[1]) << 32)


cdef inline float float_in(const uint32_t* word) noexcept nogil:
    cdef uint32_t bits = little_endian(word[0])
    cdef float number
    memcpy(&number, &bits, sizeof(float))
    return number


cdef inline bint is_intact(const uint32_t* checked, uint64_t length) noexcept nogil:
    """Tell whether these words begin with the checksum of the rest."""
    return read_uint64(checked) == kernels.checksum(checked + CHECKSUM_WORDS, length - CHECKSUM_WORDS)


cdef inline bint locate(const Store* store, uint64_t position, PositionRef* ref) noexcept nogil:
    """Find a position's game by binary search. Return False if the index is damaged."""
    cdef const uint32_t* entry = store.index
    cdef uint64_t half, count = store.games
    while count > 1:
        half = count // 2
        entry += (half * ENTRY_WORDS) * (read_uint64(entry + (half * ENTRY_WORDS)) <= position)
        count -= half
    cdef uint64_t first = read_uint64(entry), after = read_uint64(entry + ENTRY_WORDS)
    cdef uint64_t start = read_uint64(entry + 2), end = read_uint64(entry + ENTRY_WORDS + 2)
    cdef uint64_t game = (entry - store.index) // ENTRY_WORDS
    ref[0] = PositionRef(start, end - start, game, position - first, after - first)
    return first <= position < after and start <= end <= store.length and ref.length >= HEAD_WORDS


cdef inline bint open_stored_game(
    const Store* store, const PositionRef* ref, size_t area, size_t target_bytes, StoredGame* stored
) noexcept nogil:
    """Read the head of a game, and return False if it is damaged. Its events are not checked here."""
    cdef const uint32_t* head = store.words + ref.start
    cdef uint32_t flags = little_endian(head[HEAD_FLAGS]), handicap = little_endian(head[HEAD_HANDICAP])
    cdef uint64_t events = little_endian(head[HEAD_EVENTS]), moves = little_endian(head[HEAD_MOVES])
    cdef uint64_t komi = read_uint64(head + HEAD_KOMI)
    cdef uint64_t checked = HEAD_WORDS + events + (moves if flags & HAS_POLICIES else 0)
    if moves != ref.moves or moves > events or checked > ref.length or not is_intact(head, checked):
        return False
    stored.events, stored.event_count = head + HEAD_WORDS, events
    stored.policy_ends = stored.events + events if flags & HAS_POLICIES else NULL
    stored.policy_words = little_endian(stored.policy_ends[moves - 1]) if flags & HAS_POLICIES else 0
    stored.ownership_words = CHECKSUM_WORDS + ((area + 3) // 4) if flags & HAS_OWNERSHIP else 0
    stored.target_words = CHECKSUM_WORDS + (target_bytes // 4) if flags & HAS_TARGETS else 0
    # An index that points at the wrong game gives it the wrong length.
    if checked + stored.policy_words + stored.ownership_words + (moves * stored.target_words) != ref.length:
        return False
    stored.policies = head + checked
    cdef const uint32_t* rest = stored.policies + stored.policy_words
    stored.ownership = rest if flags & HAS_OWNERSHIP else NULL
    stored.targets = rest + stored.ownership_words if flags & HAS_TARGETS else NULL
    stored.rules = MoveRules(flags & 3, (flags & ALLOWS_SUICIDE) != 0, (flags & HAS_BUTTON) != 0, LLONG_MAX)
    stored.scoring = ScoreRules(
        (flags & COUNTS_AREA) != 0, (flags >> TAX_SHIFT) & 3, (flags & HAS_FRIENDLY_PASS) != 0, False
    )
    stored.winner, stored.score = (flags >> WINNER_SHIFT) & STONE, float_in(head + HEAD_SCORE)
    stored.handicap, stored.bonus = handicap & 0xFFFF, handicap >> 16
    memcpy(&stored.komi, &komi, sizeof(double))
    return stored.rules.ko <= KO_SITUATIONAL and stored.scoring.tax <= TAX_ALL


cdef inline bint write_policy(
    const StoredGame* stored, uint64_t move, int area, const uint16_t* images, float* policy
) noexcept nogil:
    """Write a move's policy into zeros, each weight at `images[action]`. Return False if it is damaged."""
    cdef uint64_t start = little_endian(stored.policy_ends[move - 1]) if move else 0
    cdef uint64_t end = little_endian(stored.policy_ends[move])
    if not (start + CHECKSUM_WORDS <= end <= stored.policy_words):
        return False
    if not is_intact(stored.policies + start, end - start):
        return False
    cdef const uint32_t* weights = stored.policies + start + CHECKSUM_WORDS
    cdef uint64_t entry, count = (2 * ((end - start) - CHECKSUM_WORDS)) // 3  # each takes a word and a half
    cdef const uint32_t* action_pairs = weights + count
    cdef int action
    for entry in range(count):
        action = (little_endian(action_pairs[entry // 2]) >> (16 * (entry % 2))) & 0xFFFF
        if action > area:
            return False
        policy[images[action]] = float_in(weights + entry)
    return True


cdef inline bint write_ownership(
    const StoredGame* stored, int player, size_t area, const uint16_t* images, int8_t* out
) noexcept nogil:
    """Write the final owners as a player sees them, each at `images[action]`. Return False for damage."""
    cdef const int8_t* owners = <const int8_t*>(stored.ownership + CHECKSUM_WORDS)
    cdef size_t action
    for action in range(area):
        out[images[action]] = owners[action]
    for action in range(area):
        out[action] *= player
    return is_intact(stored.ownership, stored.ownership_words)


cdef inline bint write_targets(const StoredGame* stored, uint64_t move, uint8_t* out) noexcept nogil:
    """Copy a move's row of the user's targets. Return False if it is damaged."""
    cdef const uint32_t* row = stored.targets + (move * stored.target_words)
    memcpy(out, row + CHECKSUM_WORDS, 4 * (stored.target_words - CHECKSUM_WORDS))
    return is_intact(row, stored.target_words)
