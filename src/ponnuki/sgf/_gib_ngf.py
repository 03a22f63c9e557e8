"""Tygem's GIB and WBaduk's NGF, as the items of an SGF game. Neither has a specification."""

import re

from ponnuki._common import handicap
from ponnuki._support import checks
from ponnuki.coordinates import SGF_LETTERS
from ponnuki.errors import SgfError
from ponnuki.sgf import _values
from ponnuki.sgf._scanner import MAX_ITEMS, TOO_MANY, Item, Properties

_HEAD = 10_000  # characters
_GIB = re.compile(r"[\s\ufeff]*\\(?:HS|\[GAME)")
_GIB_FIELD = re.compile(r"(?m)^\s?\\\[(\w+)=(.*?)\\?\]\s*$")
# Codes 5 and 6 are wins because the opponent disconnected.
_GIB_RESULTS = {"0": "B+", "1": "W+", "3": "B+R", "4": "W+R", "5": "B+F", "6": "W+F", "7": "B+T", "8": "W+T"}
_GIB_NAME = re.compile(r"(.*?)\s?\(([^()]*)\)")
_NGF_MOVE = re.compile(r"(?m)^PM[A-Za-z]{2}([BW])([A-Za-z])([A-Za-z])")
_NGF_NO_MOVES = re.compile(r".*\n[0-9]{1,2}\s*\n(?:.*\n){3}(?:-?[0-9.]+\s*\n){3}(?:.*\n){3}0\s*\Z")
_NGF_NUMBERS = 26 * 26
_NGF_LINES = ["title", "size", "W", "B", "site", "handicap", "", "komi", "date", "", "result", "moves"]
_OLD_NGF_LINES = ["title", "first", "second", "", "", "date", "size", "handicap", "", "komi", "moves"]
_DATE = re.compile(r"([0-9]{4})\D{0,2}?([0-9]{1,2})\D{0,2}?([0-9]{1,2})(?![0-9])")


def read_gib_or_ngf(text: str, warnings: list[str]) -> list[Item] | None:
    """Return None for text that is in neither."""
    head = text[:_HEAD].replace("\r\n", "\n").replace("\r", "\n")
    if _GIB.match(head):
        return _read_gib(_lines_of(text), warnings)
    move = _NGF_MOVE.search(head)
    has_sgf = re.search(r"\(\s*+;", head[: move.start() if move else None])
    if not has_sgf and (move or _NGF_NO_MOVES.match(head)):
        return _read_ngf(_lines_of(text), warnings)
    return None


def _lines_of(text: str) -> list[str]:
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"), maxsplit=MAX_ITEMS)
    if len(lines) > MAX_ITEMS:
        raise SgfError(TOO_MANY)
    return [line[:_HEAD].strip() for line in lines]


def _number(name: str, text: str) -> float:
    if not re.fullmatch(r"-?[0-9]{1,6}(?:\.[0-9]{1,6})?", text):
        raise SgfError(f"the {name} must be a number, not {checks.show(text)}")
    return float(text)


def _date(text: str) -> str:
    match = _DATE.search(text)
    return "" if match is None else f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}"


def _root(size: int, stones: int, information: dict[str, str]) -> Properties:
    shape = (size, size)
    root = {**_values.fixed_properties(shape), "AP": [_values.APPLICATION]}
    root |= {name: [text] for name, text in information.items() if text}
    if stones > max(handicap.most_fixed(shape), 1) or stones < 0:
        raise SgfError(f"a handicap of {stones} has no fixed places on {size}x{size}")
    if stones >= 2:
        points = sorted(handicap.fixed_points(shape, stones))
        root |= {"HA": [str(stones)], "AB": [_values.write_point(point, shape) for point in points]}
    return root


def _move(color: str, col: int, row: int, size: int, line_number: int) -> Properties:
    if not (0 <= col < size and 0 <= row < size):
        raise SgfError(f"line {line_number}: the move is not a point of the {size}x{size} board")
    return {color: [SGF_LETTERS[col] + SGF_LETTERS[row]]}


def _read_gib(lines: list[str], warnings: list[str]) -> list[Item]:
    if lines.count("\\GS") > 1:
        raise SgfError("this file holds several GIB records, end to end; split it")
    fields = {match[1]: match[2].strip() for match in map(_GIB_FIELD.match, lines) if match}
    size = int(_number("board size", _pairs(fields.get("GAMEINFOMAIN", "")).get("LINE") or "19"))
    _values.checked_shape((size, size))
    moves: list[Properties] = []
    stones, serial = 0, None
    for line_number, line in enumerate(lines, 1):
        kind, *words = line.split() or [""]
        if kind in ("STO", "SKI") and len(words) >= 2:
            before, serial = serial, _number(f"count in line {line_number}", words[1])
            if before is not None and serial > before + 1:
                warnings.append(f"line {line_number}: the moves' numbers jump, so some may be missing")
        if kind == "INI" and len(words) >= 3:
            stones = int(_number("handicap", words[2]))
        elif kind == "STO":
            if len(words) < 5 or words[2] not in ("1", "2"):
                raise SgfError(f"line {line_number}: expected a colour and a point, not {checks.show(line)}")
            col, row = (int(_number(f"point in line {line_number}", word)) for word in words[3:5])
            moves.append(_move("B" if words[2] == "1" else "W", col, row, size, line_number))
        elif kind == "SKI":
            is_whites = "B" in moves[-1] if moves else stones >= 2
            moves.append({"W" if is_whites else "B": [""]})
    if "\\GE" not in lines:
        warnings.append("the file ends without its \\GE, so it may be cut off")
    return ["(", _root(size, stones, _gib_information(fields)), *moves, ")"]


def _pairs(field: str) -> dict[str, str]:
    """Return the parts of a field such as "GRLT:3,ZIPSU:0"."""
    return dict(re.findall(r"(?:^|,)([A-Z]+):([^,]*)", field))


def _gib_rank(level: str) -> str:
    """Tygem counts levels from 0, which is 18 kyu. Professional ranks follow 9 dan."""
    if not (level.isdecimal() and len(level) <= 2 and int(level) < 36):
        return ""
    number = int(level)
    return f"{18 - number}K" if number < 18 else f"{number - 17}D" if number < 27 else f"{number - 26}P"


def _gib_information(fields: dict[str, str]) -> dict[str, str]:
    main, more = _pairs(fields.get("GAMEINFOMAIN", "")), _pairs(fields.get("GAMEINFOSUB", ""))
    tag = dict(re.findall(r"(?:^|,)\s*([CDGWZ])(-?[0-9][^,]*)", fields.get("GAMETAG", "")))
    komi, margin = main.get("GONGJE", tag.get("G")), main.get("ZIPSU", tag.get("Z", "0"))
    result = _GIB_RESULTS.get(main.get("GRLT", tag.get("W", "")), "")
    if result.endswith("+") and (tenths := _number("margin", margin)):
        result += _values.write_number(tenths / 10)
    # The komi is in tenths, and the reverse komi, which Black gets, in points.
    reverse_komi = _number("reverse komi", main.get("DUM", tag.get("D")) or "0")
    net_komi = (_number("komi", komi or "0") / 10) - reverse_komi
    information = {
        "KM": _values.write_number(net_komi) if komi or reverse_komi else "",
        "RE": result,
        "DT": _date(tag.get("C") or fields.get("GAMEDATE") or more.get("GDATE", "")),
        "GN": fields.get("GAMENAME") or more.get("GNAME", ""),
        "PC": fields.get("GAMEPLACE") or more.get("GPLC", ""),
        "GC": fields.get("GAMECONDITION", ""),
    }
    for color, key in [("B", "GAMEBLACKNAME"), ("W", "GAMEWHITENAME")]:
        ranked = _GIB_NAME.fullmatch(fields.get(key, ""))
        name, rank = ranked.groups() if ranked else (fields.get(key, ""), "")
        if not name:  # files from 2025 on name the players only here
            user = _pairs(fields.get(f"{color}USERINFO", ""))
            name = user.get(f"{color}NICK") or user.get(f"{color}ID", "")
            rank = _gib_rank(user.get(f"{color}LV", ""))
        information[f"P{color}"], information[f"{color}R"] = name, rank
    return information


def _read_ngf(lines: list[str], warnings: list[str]) -> list[Item]:
    is_old = all(line.startswith("GI") for line in lines[:3])
    names = _OLD_NGF_LINES if is_old else _NGF_LINES
    if len(lines) < len(names) or any(map(_NGF_MOVE.match, lines[: len(names)])):
        raise SgfError(f"this NGF record must have {len(names)} lines before its moves")
    # Moves are numbered in two letters, which come round again only in a very long game.
    if sum(line.startswith("PMAB") for line in lines) > 1 + (len(lines) // _NGF_NUMBERS):
        raise SgfError("this file holds several NGF records, end to end; split it")
    header = {name: line[2 * is_old :] for name, line in zip(names, lines, strict=False)}
    size, stones, komi = (
        _number(f"{name} of this NGF record", header[name]) for name in ("size", "handicap", "komi")
    )
    if stones == 0 and komi.is_integer():
        komi += 0.5  # an even game's is written without it
    information = {"KM": _values.write_number(komi), "GN": header["title"], "DT": _date(header["date"])}
    if is_old:
        # Which of the two had Black is not known.
        information["GC"] = f"{header['first']}, {header['second']}"
        notes = (re.match(r"IDB\[[0-9]+\](.*?)\[EndTxt\]", line) for line in reversed(lines))
        information["RE"] = _ngf_result(next((note[1] for note in notes if note), ""))
    else:
        information |= {"PC": header["site"], "RE": _ngf_result(header["result"])}
        for color in "BW":
            information[f"P{color}"], information[f"{color}R"], *_ = *header[color].rsplit(maxsplit=1), "", ""
    root, moves = _root(int(size), int(stones), information), []
    for line_number, match in enumerate(map(_NGF_MOVE.match, lines), 1):
        if match:
            col, row = (ord(letter.upper()) - ord("B") for letter in match.group(2, 3))
            is_pass = col == row == -1
            moves.append({match[1]: [""]} if is_pass else _move(match[1], col, row, int(size), line_number))
    if header["moves"].isdecimal() and len(moves) < _number("number of moves", header["moves"]):
        warnings.append(f"the file has {len(moves)} of its {header['moves']} moves, so it may be cut off")
    return ["(", root, *moves, ")"]


def _ngf_result(words: str) -> str:
    """Spell a result as SGF does. Only a margin in English is sure to be in points."""
    text = words.strip().lower()[:100]
    loser = re.match(r"(black|white) lose", text)
    winner = _values.read_winner(text) if loser is None else 1 if loser[1] == "white" else -1
    if not winner:
        return "" if winner is None else "0"
    margin = re.search(r"by\s+([0-9]+(?:\.[0-9]+)?)", text)
    ways = {"R": "resign|中盘|中押|불계", "T": "time|时间|超时|時間|시간"}
    letters = (letter for letter, pattern in ways.items() if re.search(pattern, text))
    how = next(letters, margin[1] if margin else "")
    return f"{_values.PLAYER_LETTERS[winner]}+{how}"
