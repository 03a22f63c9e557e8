"""Rule sets."""

from __future__ import annotations

import dataclasses
import functools
import re
from typing import Any, Literal, cast

import numpy as np

from ponnuki._support import checks, pickles

__all__ = ["Rules"]

KO_RULES = ("simple", "positional", "situational")
TAXES = ("none", "seki", "all")
BUTTON_POINTS = 0.5
_HANDICAP_KOMI = 0.5
_USUAL_TAXES = {"area": "none", "territory": "seki"}
_PICKLE_FORMAT = 2  # 1 had no number, and in place of `handicap_komi` a komi that any handicap lowered to 0.5

_KATAGO_SPELLING = re.compile(
    r"ko(?P<ko>simple|positional|situational)score(?P<scoring>area|territory)(?:tax(?P<tax>none|seki|all))?"
    r"sui(?P<suicide>[01])(?:button(?P<button>[01]))?(?:whb(?P<bonus>n1|n|0))?(?:fpok(?P<friendly>[01]))?"
    r"(?:komi(?P<komi>-?[0-9]{1,9}(?:\.[0-9]+)?))?"
)
_SEPARATORS = re.compile(r"[\s_]|(?<!komi)-")


@dataclasses.dataclass(frozen=True)
class Rules:
    """The rules of a game. Wherever rules are taken, a name for `Rules.named` will do.

    `suicide` allows the suicide of two or more stones. `handicap_bonus` is what White gets for N handicap
    stones. With `button`, the first pass earns half a point and does not count toward the end.

    `tax` takes away the territory of groups in "seki", or that and two points from "all" others. None stands
    for the usual tax, which is "none" under area scoring and "seki" under territory scoring.

    Dead stones come off at the end under territory scoring, and with `friendly_pass`. With `cleanup`, the
    game is counted as KataGo counts its own. Otherwise every stone counts.

    A handicap game gets `handicap_komi`, or `komi` if that is None. With no `komi`, they are 0.5 and 7.5.
    """

    ko: Literal["simple", "positional", "situational"] = "positional"
    suicide: bool = False
    scoring: Literal["area", "territory"] = "area"
    komi: float = cast(float, None)
    handicap_bonus: Literal["none", "n", "n-1"] = "none"
    tax: Literal["none", "seki", "all"] | None = None
    button: bool = False
    friendly_pass: bool = False
    cleanup: bool = False
    _stored_komi: dataclasses.InitVar[float | None] = None  # only pickles of format 1 give it
    handicap_komi: float | None = dataclasses.field(default=None, kw_only=True)

    def __post_init__(self, _stored_komi: float | None) -> None:
        # KO_RULES is tested first, because NAMED does not exist while its own rules are being made.
        if isinstance(self.ko, str) and self.ko.lower() not in KO_RULES and self.ko.lower() in NAMED:
            raise ValueError(f"ko must be a ko rule; for that rule set, use Rules.named({self.ko!r})")
        self._set("ko", str(checks.choice("ko", self.ko, KO_RULES)))
        self._set("scoring", str(checks.choice("scoring", self.scoring, ("area", "territory"))))
        bonus = checks.choice("handicap_bonus", self.handicap_bonus, ("none", "n", "n-1"))
        self._set("handicap_bonus", str(bonus))
        for name in ("suicide", "button", "friendly_pass", "cleanup"):
            if not isinstance(flag := getattr(self, name), bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {checks.show(flag)}")
            self._set(name, bool(flag))
        if self.button and self.scoring != "area":
            raise ValueError("button must be False under territory scoring")
        if self.tax is not None:
            tax = str(checks.choice("tax", self.tax, TAXES))
            self._set("tax", None if tax == _USUAL_TAXES[self.scoring] else tax)
        if self.handicap_komi is not None:
            self._set("handicap_komi", checks.komi(self.handicap_komi))
        elif self.komi is None or self.komi == _stored_komi:
            self._set("handicap_komi", _HANDICAP_KOMI)
        self._set("komi", checks.komi(7.5 if self.komi is None else self.komi))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    @property
    def effective_tax(self) -> str:
        """The tax that is charged: "none", "seki" or "all"."""
        return self.tax or _USUAL_TAXES[self.scoring]

    @property
    def removes_dead_stones(self) -> bool:
        """Whether any dead stones come off at the end of a game. If not, every stone counts."""
        return self.scoring == "territory" or self.friendly_pass or self.cleanup

    @functools.cached_property
    def _for_core(self) -> bytes:
        """The fields of the core's `MoveRules` and `ScoreRules`.

        Reading each takes longer than a new game.
        """
        moves = [ko_number(self), self.suicide, self.button]
        scoring = [self.scoring == "area", tax_number(self), self.friendly_pass, self.removes_dead_stones]
        return bytes(moves + scoring)

    @staticmethod
    def named(name: str) -> Rules:
        """Return a named rule set, or one that is spelled as by `to_katago` or in KataGo's JSON.

        The names are tromp-taylor, chinese, chinese-ogs, chinese-kgs, japanese, korean, aga, bga, french,
        aga-button, new-zealand, ing, stone-scoring and ancient-territory, and KataGo's other names for
        those. Letter case, spaces and hyphens do not matter.
        """
        if isinstance(name, str):
            if name.lstrip().startswith("{"):
                return _from_json(name)
            spelling = _SEPARATORS.sub("", name.lower())
            if spelled := _KATAGO_SPELLING.fullmatch(spelling):
                return _from_katago(**spelled.groupdict())
            name = _NAMES_BY_SPELLING.get(spelling, name)
        return NAMED[checks.choice("rules", name, NAMED)]

    def to_katago(self) -> str:
        """Return all but the komi as KataGo spells it, such as "koSIMPLEscoreAREAtaxNONEsui0whbN".

        Its `kata-set-rules` command takes this.
        """
        parts = [
            f"ko{self.ko.upper()}score{self.scoring.upper()}tax{self.effective_tax.upper()}sui{self.suicide:d}",
            "button1" if self.button else "",
            "" if self.handicap_bonus == "none" else f"whb{self.handicap_bonus.upper()}",
            "fpok1" if self.friendly_pass else "",
        ]
        return "".join(parts)

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _PICKLE_FORMAT, **dataclasses.asdict(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened({"format": 1, **state}, "Rules", _PICKLE_FORMAT) as fields:
            del fields["format"]
            Rules.__init__(self, **fields)


DEFAULT = Rules()
_CHINESE_WITH_SUPERKO = Rules("positional", handicap_bonus="n", friendly_pass=True)
_JAPANESE = Rules("simple", scoring="territory", komi=6.5, handicap_komi=0.5)
_AGA = Rules("situational", handicap_bonus="n-1", friendly_pass=True)

NAMED = {
    "tromp-taylor": Rules("positional", suicide=True),
    "chinese": Rules("simple", handicap_bonus="n", friendly_pass=True),
    "chinese-ogs": _CHINESE_WITH_SUPERKO,
    "chinese-kgs": _CHINESE_WITH_SUPERKO,
    "japanese": _JAPANESE,
    "korean": _JAPANESE,
    "aga": _AGA,
    "bga": _AGA,
    "french": _AGA,
    "aga-button": dataclasses.replace(_AGA, button=True, komi=7),
    "new-zealand": Rules("situational", suicide=True, friendly_pass=True, komi=7, handicap_komi=0.5),
    "ing": Rules("situational", suicide=True, handicap_bonus="n", friendly_pass=True),
    "stone-scoring": Rules("simple", tax="all", friendly_pass=True),
    "ancient-territory": dataclasses.replace(_JAPANESE, tax="all"),
}
_NAMES_BY_SPELLING = {
    **{name.replace("-", ""): name for name in NAMED},
    **{"nz": "new-zealand", "goe": "ing", "ancientarea": "stone-scoring"},
}
# For each key of KataGo's JSON, its part of the spelling and its value when it is left out.
_JSON_KEYS = {
    "ko": ("ko", "positional"),
    "scoring": ("score", "area"),
    "tax": ("tax", None),
    "suicide": ("sui", True),
    "hasButton": ("button", False),
    "whiteHandicapBonus": ("whb", "0"),
    "friendlyPassOk": ("fpok", False),
    "komi": ("komi", None),
}


def _from_katago(**parts: Any) -> Rules:
    by_area = parts["scoring"] == "area"
    has_button = by_area and parts["button"] == "1"
    usual_komi = 7 if has_button else 7.5 if by_area else 6.5
    bonuses: dict[str | None, Any] = {"n": "n", "n1": "n-1"}
    return Rules(
        ko=parts["ko"],
        suicide=parts["suicide"] == "1",
        scoring=parts["scoring"],
        komi=float(parts["komi"] or usual_komi),
        handicap_bonus=bonuses.get(parts["bonus"], "none"),
        tax=parts["tax"],
        button=has_button,
        friendly_pass=parts["friendly"] == "1",
        handicap_komi=None if parts["komi"] else _HANDICAP_KOMI,
    )


def _from_json(text: str) -> Rules:
    import json

    refusal = ValueError(f"rules must be KataGo's JSON if they start with a brace, not {checks.show(text)}")
    try:
        given = json.loads(text)
    except (RecursionError, ValueError):
        raise refusal from None
    spelling = ""
    for key, (prefix, default) in _JSON_KEYS.items():
        value = given.pop(key, default)
        if value is not None:
            spelling += f"{prefix}{int(value) if isinstance(value, bool) else value}"
    spelled = _KATAGO_SPELLING.fullmatch(_SEPARATORS.sub("", spelling.lower()))
    if given or spelled is None:
        raise refusal
    return _from_katago(**spelled.groupdict())


def to_json(rules: Rules) -> str:
    """Return all but the komi in KataGo's JSON."""
    import json

    fields = {
        "friendlyPassOk": rules.friendly_pass,
        "hasButton": rules.button,
        "ko": rules.ko.upper(),
        "scoring": rules.scoring.upper(),
        "suicide": rules.suicide,
        "tax": rules.effective_tax.upper(),
        "whiteHandicapBonus": "0" if rules.handicap_bonus == "none" else rules.handicap_bonus.upper(),
    }
    return json.dumps(fields, separators=(",", ":"))


def as_rules(rules: Rules | str) -> Rules:
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str):
        return Rules.named(rules)
    raise TypeError(f"rules must be a Rules or the name of a rule set, not {checks.show(rules)}")


def ko_number(rules: Rules) -> int:
    """Return the compiled core's number for the ko rule."""
    return KO_RULES.index(rules.ko)


def tax_number(rules: Rules) -> int:
    """Return the compiled core's number for the tax."""
    return TAXES.index(rules.effective_tax)


def bonus_for(rules: Rules, handicap: int) -> int:
    """Return White's compensation for this many handicap stones."""
    return 0 if rules.handicap_bonus == "none" else max(handicap - (rules.handicap_bonus == "n-1"), 0)


def default_komi(rules: Rules, handicap: int) -> float:
    """Return the komi of a game that was not given one of its own."""
    return rules.handicap_komi if handicap and rules.handicap_komi is not None else rules.komi
