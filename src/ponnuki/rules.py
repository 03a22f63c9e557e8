"""Rule sets."""

from __future__ import annotations

import dataclasses
import re
from typing import Any, Literal

import numpy as np

from ponnuki._support import checks

KO_RULES = ("simple", "positional", "situational")
TAXES = ("none", "seki", "all")
BUTTON_POINTS = 0.5

_KATAGO_SPELLING = re.compile(
    r"ko(?P<ko>simple|positional|situational)score(?P<scoring>area|territory)(?:tax(?P<tax>none|seki|all))?"
    r"sui(?P<suicide>[01])(?:button(?P<button>[01]))?(?:whb(?P<bonus>n-?1|n|0))?(?:fpok(?P<friendly>[01]))?"
    r"(?:komi(?P<komi>-?[0-9]{1,9}(?:\.[0-9]+)?))?"
)


class _UsualTax(str):
    """A tax that was not chosen. Each Rules has its own, so it can tell that from one that it is given."""


@dataclasses.dataclass(frozen=True)
class Rules:
    """The rules of a game. Wherever rules are taken, a name for `Rules.named` will do.

    `suicide` allows the suicide of two or more stones. `handicap_bonus` is what White gets for N handicap
    stones. `tax` takes away the territory of groups in "seki", or that and two points from "all" others; by
    default it is "none" for area and "seki" for territory. With `button`, the first pass earns half a point
    and does not count toward the end. `friendly_pass` changes only what KataGo's networks are shown.
    """

    ko: Literal["simple", "positional", "situational"] = "positional"
    suicide: bool = False
    scoring: Literal["area", "territory"] = "area"
    komi: float = 7.5
    handicap_bonus: Literal["none", "n", "n-1"] = "none"
    tax: Literal["none", "seki", "all"] | None = None
    button: bool = False
    friendly_pass: bool = False
    # `dataclasses.replace` hands this back beside the tax, which then follows the new scoring.
    _usual_tax: dataclasses.InitVar[str | None] = dataclasses.field(default=None, kw_only=True)

    def __post_init__(self, _usual_tax: str | None) -> None:
        # KO_RULES is tested first, because NAMED does not exist while its own rules are being made.
        if isinstance(self.ko, str) and self.ko.lower() not in KO_RULES and self.ko.lower() in NAMED:
            raise ValueError(f"ko must be a ko rule; for that rule set, use Rules.named({self.ko!r})")
        checks.choice("ko", self.ko, KO_RULES)
        checks.choice("scoring", self.scoring, ("area", "territory"))
        checks.choice("handicap_bonus", self.handicap_bonus, ("none", "n", "n-1"))
        if self.tax is None or self.tax is _usual_tax:
            tax: str = _UsualTax("none" if self.scoring == "area" else "seki")
            object.__setattr__(self, "_usual_tax", tax)
        else:
            tax = str(checks.choice("tax", self.tax, TAXES))
        object.__setattr__(self, "tax", tax)
        for name in ("suicide", "button", "friendly_pass"):
            if not isinstance(flag := getattr(self, name), bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {checks.show(flag)}")
            object.__setattr__(self, name, bool(flag))
        if self.button and self.scoring != "area":
            raise ValueError("button must be False under territory scoring")
        object.__setattr__(self, "komi", checks.komi(self.komi))

    @staticmethod
    def named(name: str) -> Rules:
        """Return a named rule set, in any letter case, or one spelled as by `to_katago`.

        The names are tromp-taylor, chinese, chinese-ogs, chinese-kgs, japanese, korean, aga, bga, french,
        aga-button, new-zealand, ing and stone-scoring.
        """
        if isinstance(name, str):
            spelling = name.strip().lower().replace("_", "-").replace(" ", "-")
            if spelled := _KATAGO_SPELLING.fullmatch(spelling):
                return _from_katago(spelled)
            name = spelling if spelling in NAMED else name
        return NAMED[checks.choice("rules", name, NAMED)]

    def to_katago(self) -> str:
        """Return all but the komi as KataGo spells it, such as "koSIMPLEscoreAREAtaxNONEsui0whbN".

        Its `kata-set-rules` command takes this.
        """
        parts = [
            f"ko{self.ko.upper()}score{self.scoring.upper()}tax{str(self.tax).upper()}sui{self.suicide:d}",
            "button1" if self.button else "",
            "" if self.handicap_bonus == "none" else f"whb{self.handicap_bonus.upper()}",
            "fpok1" if self.friendly_pass else "",
        ]
        return "".join(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), fields_of(self)


DEFAULT = Rules()
NAMED = {
    "tromp-taylor": Rules("positional", suicide=True),
    "chinese": Rules("simple", handicap_bonus="n"),
    **dict.fromkeys(["chinese-ogs", "chinese-kgs"], Rules("positional", handicap_bonus="n")),
    **dict.fromkeys(["japanese", "korean"], Rules("simple", scoring="territory", komi=6.5)),
    **dict.fromkeys(["aga", "bga", "french"], Rules("situational", handicap_bonus="n-1")),
    "new-zealand": Rules("situational", suicide=True, komi=7),
    "aga-button": Rules("situational", komi=7, handicap_bonus="n-1", button=True, friendly_pass=True),
    "ing": Rules("situational", suicide=True, handicap_bonus="n"),
    "stone-scoring": Rules("simple", tax="all", friendly_pass=True),
}


def _from_katago(spelled: re.Match[str]) -> Rules:
    parts: dict[str, Any] = spelled.groupdict()
    by_area = parts["scoring"] == "area"
    bonuses: dict[str | None, Any] = {"n": "n", "n-1": "n-1", "n1": "n-1"}
    return Rules(
        ko=parts["ko"],
        suicide=parts["suicide"] == "1",
        scoring=parts["scoring"],
        komi=float(parts["komi"] or (7.5 if by_area else 6.5)),
        handicap_bonus=bonuses.get(parts["bonus"], "none"),
        tax=None if parts["tax"] == ("none" if by_area else "seki") else parts["tax"],
        button=by_area and parts["button"] == "1",
        friendly_pass=parts["friendly"] == "1",
    )


def fields_of(rules: Rules) -> tuple[Any, ...]:
    """Return the arguments that make these rules again, as plain values."""
    first = rules.ko, rules.suicide, rules.scoring, rules.komi, rules.handicap_bonus
    return *first, None if isinstance(rules.tax, _UsualTax) else rules.tax, rules.button, rules.friendly_pass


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
    return TAXES.index(rules.tax)


def bonus_for(rules: Rules, handicap: int) -> int:
    """Return White's compensation for this many handicap stones."""
    return 0 if rules.handicap_bonus == "none" else max(handicap - (rules.handicap_bonus == "n-1"), 0)


def default_komi(rules: Rules, handicap: int) -> float:
    return 0.5 if handicap else rules.komi
