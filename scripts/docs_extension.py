"""Helps the site's generator, which reads the source without running it."""

import re
from typing import Any

import griffe


class Reference(griffe.Extension):
    def on_module_members(self, *, mod: griffe.Module, **_: Any) -> None:
        """Take `step = core.step` for the fallback's function, which has the same docstring."""
        for name, member in list(mod.members.items()):
            if isinstance(member, griffe.Attribute) and str(member.value) == f"core.{name}":
                mod.set_member(name, griffe.Alias(name, f"ponnuki._fallback.{name}"))

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        """Show the examples in a docstring as code."""
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", obj.docstring.value)
