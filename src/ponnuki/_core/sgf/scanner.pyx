"""Scans well-formed SGF. It knows the grammar, and nothing of Go.

At anything else it gives up, so that repairs and messages exist only in sgf/_scanner.py, which also defines
the items. No character is read without a check against `Cursor.end`.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, PyUnicode_Substring
from libc.stdint cimport uint8_t
from libc.string cimport memchr

import string

cdef enum:
    END = -1  # in place of a character
    NO_BRIEF = -1
    LETTER_BITS = 6  # of a packed value, as in `_scanner.pack_move`
    NAME_BITS = 5  # for each letter of a name's place
    RUN_LENGTH = 1024

cdef struct Cursor:
    void* data
    int width  # of a character, in bytes
    Py_ssize_t at, end

cdef struct Span:
    Py_ssize_t start, end

# The properties that were left out of the items, one for each node.
cdef struct Run:
    int length
    Py_ssize_t briefs[RUN_LENGTH]


cdef inline int character(const Cursor* cursor, Py_ssize_t place) noexcept:
    return <int>PyUnicode_READ(cursor.width, cursor.data, place) if place < cursor.end else END


cdef inline int next_mark(Cursor* cursor) noexcept:
    """Move past white space, and return the character there."""
    cdef int found = character(cursor, cursor.at)
    while found == c" " or found == c"\n" or found == c"\r" or found == c"\t":
        cursor.at += 1
        found = character(cursor, cursor.at)
    return found


cdef inline bint is_capital(int found) noexcept:
    return c"A" <= found <= c"Z"


cdef inline bint is_letter(int found) noexcept:
    return is_capital(found) or c"a" <= found <= c"z"


cdef inline Py_ssize_t next_bracket(const Cursor* cursor, Py_ssize_t place) noexcept:
    """Return the place of the next "]", or the end."""
    cdef const char* found
    cdef Py_ssize_t near
    for near in range(place, place + 3):  # most values are points, too short to pay for a call
        if character(cursor, near) == c"]":
            return near
    if cursor.width == 1:
        found = <const char*>memchr(<char*>cursor.data + place, c"]", cursor.end - place)
        return cursor.end if found == NULL else found - <const char*>cursor.data
    while place < cursor.end and character(cursor, place) != c"]":
        place += 1
    return place


cdef inline bint read_value(Cursor* cursor, Span* value) noexcept:
    """Move from a "[" to just past its "]". Return False if it has none."""
    cdef Py_ssize_t before
    value.start = cursor.at = cursor.at + 1
    while True:
        before = value.end = next_bracket(cursor, cursor.at)
        if value.end == cursor.end:
            return False
        cursor.at = value.end + 1
        while before > value.start and character(cursor, before - 1) == c"\\":
            before -= 1
        if (value.end - before) % 2 == 0:  # so the backslashes escape only each other
            return True


cdef inline bint is_plain(const Cursor* cursor, Span value) noexcept:
    """Tell whether a value has no escape, line break or tab."""
    cdef Py_ssize_t place
    cdef int found
    for place in range(value.start, value.end):
        found = character(cursor, place)
        if found < c" " or found == c"\\":
            return False
    return True


cdef inline int packed(const Cursor* cursor, int number, Span value) noexcept:
    """Return a value of two letters or none as a number, or else NO_BRIEF."""
    cdef int first = character(cursor, value.start), second = character(cursor, value.start + 1)
    cdef int bits = (1 << LETTER_BITS) - 1, name = number << (2 * LETTER_BITS)
    if value.end - value.start == 2 and is_letter(first) and is_letter(second):
        return name | ((first & bits) << LETTER_BITS) | (second & bits)
    return name if value.end == value.start else NO_BRIEF


cdef inline int place_of(int first, int second) noexcept:
    """Number a name of one or two capitals. The second is 0 if there is none."""
    cdef int bits = (1 << NAME_BITS) - 1
    return ((first & bits) << NAME_BITS) | (second & bits)


cdef int flush(Run* run, list items) except -1:
    if run.length:
        items.append(PyBytes_FromStringAndSize(<char*>run.briefs, run.length * sizeof(Py_ssize_t)))
        run.length = 0
    return 0


@cython.final
cdef class Scanner:
    """`resolve(name, spelling)` gives the meaning of a value that is not plain. `most` limits a game's nodes.

    With `wanted`, it skims: it returns only the nodes of the main line, with only those properties. A node
    whose only one is among the one-letter names in `brief`, with two letters or none, is then packed.
    """

    cdef object resolve
    cdef Py_ssize_t most
    cdef bint skims
    cdef list names  # by `place_of`; None for one that is not wanted
    cdef uint8_t brief_numbers[1 << (2 * NAME_BITS)]  # counted from 1

    def __cinit__(self, resolve, Py_ssize_t most, wanted=None, str brief not None=""):
        self.resolve, self.most, self.skims = resolve, most, wanted is not None
        self.names = [None] * (1 << (2 * NAME_BITS))
        for first in string.ascii_uppercase:
            for name in [first, *[first + second for second in string.ascii_uppercase]]:
                place = place_of(ord(first), ord(name[1]) if len(name) > 1 else 0)
                self.names[place] = name if wanted is None or name in wanted else None
                self.brief_numbers[place] = brief.find(name) + 1 if len(name) == 1 else 0

    cdef int add_value(self, dict node, str name, str text, const Cursor* cursor, Span value) except -1:
        spelling = PyUnicode_Substring(text, value.start, value.end)
        meaning = spelling if is_plain(cursor, value) else self.resolve(name, spelling)
        node.setdefault(name, []).append(meaning)
        return 0

    cdef Py_ssize_t scan_node(self, str text, Cursor* cursor, list items, Run* run, bint is_kept) except -2:
        """Read the properties after a ";". Return how many values they have, or -1 if they are not sound."""
        cdef Span word, value, brief_value = Span(0, 0)
        cdef Py_ssize_t count = 0
        cdef int place, brief = NO_BRIEF
        cdef str name, brief_name = None
        cdef dict node = None if self.skims else {}
        while is_capital(next_mark(cursor)):
            word.start = cursor.at
            while is_capital(character(cursor, cursor.at)):
                cursor.at += 1
            word.end, place, name = cursor.at, 0, None
            if word.end - word.start <= 2:
                second = character(cursor, word.start + 1) if word.end - word.start == 2 else 0
                place = place_of(character(cursor, word.start), second)
                name = <str>self.names[place] if is_kept else None
            elif not self.skims:
                name = PyUnicode_Substring(text, word.start, word.end)
            if next_mark(cursor) != c"[":
                return -1
            while next_mark(cursor) == c"[":
                if not read_value(cursor, &value):
                    return -1
                count += 1
                if count > self.most:
                    raise OverflowError
                if name is None:
                    continue
                if node is None and brief == NO_BRIEF and self.brief_numbers[place]:
                    brief = packed(cursor, self.brief_numbers[place] - 1, value)
                    brief_name, brief_value = name, value
                    if brief != NO_BRIEF:
                        continue
                if node is None:
                    node = {}
                    if brief != NO_BRIEF:
                        self.add_value(node, brief_name, text, cursor, brief_value)
                self.add_value(node, name, text, cursor, value)

        if node is not None:
            flush(run, items)
            items.append(node)
        elif brief != NO_BRIEF:
            if run.length == RUN_LENGTH:
                flush(run, items)
            run.briefs[run.length] = brief
            run.length += 1
        return count

    def scan(self, str text not None, Py_ssize_t start, Py_ssize_t limit):
        """Return the items of the game whose "(" is at `start`, and its end; or None if it is not sound.

        No text from `limit` on is read. Raises OverflowError for too many nodes or values.
        """
        cdef Py_ssize_t end = min(limit, len(text))
        cdef Cursor cursor = Cursor(PyUnicode_DATA(text), PyUnicode_KIND(text), max(start, 0), end)
        cdef Py_ssize_t added, depth = 0, marks = 0, values = 0
        cdef int mark, previous = END
        cdef bint is_kept = True
        cdef list items = []
        cdef Run run
        run.length = 0
        while True:
            mark = next_mark(&cursor)
            cursor.at, marks = cursor.at + 1, marks + 1
            if marks > self.most or values > self.most:
                raise OverflowError
            if mark == c";" and (previous == c"(" or previous == c";"):
                added = self.scan_node(text, &cursor, items, &run, is_kept)
                if added < 0:
                    return None
                values += added
            elif (mark == c"(" and previous != c"(") or (mark == c")" and previous != c"(" and depth):
                depth += 1 if mark == c"(" else -1
                if not self.skims:
                    items.append("(" if mark == c"(" else ")")
                elif mark == c")":
                    is_kept = False  # the main line ends at the first
                if depth == 0:
                    flush(&run, items)
                    return items, cursor.at
            else:
                return None
            previous = mark
