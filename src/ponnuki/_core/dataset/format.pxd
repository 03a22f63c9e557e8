# The stored games of a packed data set. docs/datasets.md has the format, and _game/packed.py writes it.
#
# The words come from a file, so nothing in them is believed. The checksums find damage, but they are not
# what keeps a read within bounds: each count and offset is checked too. Nothing here writes to the words.

from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.game cimport KO_SITUATIONAL, TAX_ALL, MoveRules, ScoreRules

cdef extern from "kernels/words.h" nogil:
    uint32_t little "pn_little"(uint32_t word)
    uint64_t checksum_of "pn_checksum"(const uint32_t* words, size_t count)

cdef extern from "limits.h":
    const long long LLONG_MAX

# The places of the words that open a record.
cdef enum:
    CHECKSUM_WORDS = 2
    HEAD_EVENTS = 2
    HEAD_MOVES = 3
    HEAD_FLAGS = 4
    HEAD_HANDICAP = 5
    HEAD_KOMI = 6
    HEAD_SCORE = 8
    HEAD_WORDS = 9

# In the flags. The ko rule is lowest, and it, the tax and the winner have two bits each.
cdef enum:
    TAX_SHIFT = 2
    WINNER_SHIFT = 4
    ALLOWS_SUICIDE = 1 << 6
    HAS_BUTTON = 1 << 7
    COUNTS_AREA = 1 << 8
    HAS_FRIENDLY_PASS = 1 << 9
    HAS_POLICIES = 1 << 10

cdef enum:
    NO_RESULT = STONE  # as a winner; a draw is 0
    ENTRY_WORDS = 4  # in the index: the positions, and then the words, of the games before

cdef struct Store:
    const uint32_t* index  # `games + 1` entries
    const uint32_t* words
    uint64_t games, length

# Where a position is. Its words are within the store.
cdef struct Place:
    uint64_t start, length  # in words
    uint64_t move, moves

cdef struct Record:
    const uint32_t* events
    const uint32_t* policy_ends  # NULL if there are none
    const uint32_t* policies
    uint64_t event_count, policy_words
    MoveRules rules
    ScoreRules scoring
    int winner, handicap, bonus
    double komi
    float score


cdef inline uint64_t wide(const uint32_t* pair) noexcept nogil:
    return little(pair[0]) | (<uint64_t>little(pair[1]) << 32)


cdef inline float float_in(const uint32_t* word) noexcept nogil:
    cdef uint32_t bits = little(word[0])
    cdef float number
    memcpy(&number, &bits, sizeof(float))
    return number


cdef inline bint is_intact(const uint32_t* sealed, uint64_t length) noexcept nogil:
    """Tell whether these words begin with the checksum of the rest."""
    return wide(sealed) == checksum_of(sealed + CHECKSUM_WORDS, length - CHECKSUM_WORDS)


cdef inline bint locate(const Store* store, uint64_t position, Place* place) noexcept nogil:
    """Return False if the index is damaged."""
    cdef const uint32_t* entry = store.index
    cdef uint64_t half, count = store.games
    while count > 1:
        half = count // 2
        entry += (half * ENTRY_WORDS) * (wide(entry + (half * ENTRY_WORDS)) <= position)
        count -= half
    cdef uint64_t first = wide(entry), after = wide(entry + ENTRY_WORDS)
    cdef uint64_t start = wide(entry + 2), end = wide(entry + ENTRY_WORDS + 2)
    place[0] = Place(start, end - start, position - first, after - first)
    return first <= position < after and start <= end <= store.length and place.length >= HEAD_WORDS


cdef inline bint open_record(const Store* store, const Place* place, Record* record) noexcept nogil:
    """Return False if it is damaged. Its events are still to be checked."""
    cdef const uint32_t* head = store.words + place.start
    cdef uint32_t flags = little(head[HEAD_FLAGS]), handicap = little(head[HEAD_HANDICAP])
    cdef uint64_t events = little(head[HEAD_EVENTS]), moves = little(head[HEAD_MOVES])
    cdef uint64_t komi = wide(head + HEAD_KOMI)
    cdef uint64_t sealed = HEAD_WORDS + events + (moves if flags & HAS_POLICIES else 0)
    if moves != place.moves or moves > events or sealed > place.length or not is_intact(head, sealed):
        return False
    record.events, record.event_count = head + HEAD_WORDS, events
    record.policy_ends = record.events + events if flags & HAS_POLICIES else NULL
    record.policies, record.policy_words = head + sealed, place.length - sealed
    # An index that points at the wrong game gives it the wrong length.
    if record.policy_words != (little(record.policy_ends[moves - 1]) if flags & HAS_POLICIES else 0):
        return False
    record.rules = MoveRules(flags & 3, (flags & ALLOWS_SUICIDE) != 0, (flags & HAS_BUTTON) != 0, LLONG_MAX)
    record.scoring = ScoreRules(
        (flags & COUNTS_AREA) != 0, (flags >> TAX_SHIFT) & 3, (flags & HAS_FRIENDLY_PASS) != 0, False
    )
    record.winner, record.score = (flags >> WINNER_SHIFT) & STONE, float_in(head + HEAD_SCORE)
    record.handicap, record.bonus = handicap & 0xFFFF, handicap >> 16
    memcpy(&record.komi, &komi, sizeof(double))
    return record.rules.ko <= KO_SITUATIONAL and record.scoring.tax <= TAX_ALL


cdef inline bint write_policy(
    const Record* record, uint64_t move, int area, const uint16_t* images, float* policy
) noexcept nogil:
    """Write a move's weights into zeros, each at its action's image. Return False if they are damaged."""
    cdef uint64_t start = little(record.policy_ends[move - 1]) if move else 0
    cdef uint64_t end = little(record.policy_ends[move])
    if not (start + CHECKSUM_WORDS <= end <= record.policy_words):
        return False
    if not is_intact(record.policies + start, end - start):
        return False
    cdef const uint32_t* weights = record.policies + start + CHECKSUM_WORDS
    cdef uint64_t entry, count = (2 * ((end - start) - CHECKSUM_WORDS)) // 3  # each takes a word and a half
    cdef const uint32_t* action_pairs = weights + count
    cdef int action
    for entry in range(count):
        action = (little(action_pairs[entry // 2]) >> (16 * (entry % 2))) & 0xFFFF
        if action > area:
            return False
        policy[images[action]] = float_in(weights + entry)
    return True
