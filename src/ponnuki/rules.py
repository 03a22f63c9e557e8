"""Rule sets."""

from __future__ import annotations

import dataclasses
from typing import Any, Literal

import numpy as np

from ponnuki._support import checks

KO_RULES = ("simple", "positional", "situational")


@dataclasses.dataclass(frozen=True)
class Rules:
    """The rules of a game. Wherever rules are taken, a name for `Rules.named` will do.

    `suicide` allows the suicide of two or more stones. `handicap_bonus` is what White gets for N handicap
    stones.
    """

    ko: Literal["simple", "positional", "situational"] = "positional"
    suicide: bool = False
    scoring: Literal["area", "territory"] = "area"
    komi: float = 7.5
    handicap_bonus: Literal["none", "n", "n-1"] = "none"

    def __post_init__(self) -> None:
        # KO_RULES is tested first, because NAMED does not exist while its own rules are being made.
        if isinstance(self.ko, str) and self.ko.lower() not in KO_RULES and self.ko.lower() in NAMED:
            raise ValueError(f"ko must be a ko rule; for that rule set, use Rules.named({self.ko!r})")
        checks.choice("ko", self.ko, KO_RULES)
        checks.choice("scoring", self.scoring, ("area", "territory"))
        checks.choice("handicap_bonus", self.handicap_bonus, ("none", "n", "n-1"))
        if not isinstance(self.suicide, bool | np.bool_):
            raise TypeError(f"suicide must be True or False, not {checks.show(self.suicide)}")
        object.__setattr__(self, "suicide", bool(self.suicide))
        object.__setattr__(self, "komi", checks.komi(self.komi))

    @staticmethod
    def named(name: str) -> Rules:
        """Return a named rule set, in any letter case.

        The names are tromp-taylor, chinese, chinese-ogs, chinese-kgs, japanese, korean, aga, bga, french
        and new-zealand.
        """
        if isinstance(name, str):
            spelling = name.strip().lower().replace("_", "-").replace(" ", "-")
            name = spelling if spelling in NAMED else name
        return NAMED[checks.choice("rules", name, NAMED)]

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
}


def fields_of(rules: Rules) -> tuple[Any, ...]:
    return rules.ko, rules.suicide, rules.scoring, rules.komi, rules.handicap_bonus


def as_rules(rules: Rules | str) -> Rules:
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str):
        return Rules.named(rules)
    raise TypeError(f"rules must be a Rules or the name of a rule set, not {checks.show(rules)}")


def ko_number(rules: Rules) -> int:
    """Return the compiled core's number for the ko rule."""
    return KO_RULES.index(rules.ko)


def bonus_for(rules: Rules, handicap: int) -> int:
    """Return White's compensation for this many handicap stones."""
    return 0 if rules.handicap_bonus == "none" else max(handicap - (rules.handicap_bonus == "n-1"), 0)


def default_komi(rules: Rules, handicap: int) -> float:
    return 0.5 if handicap else rules.komi
