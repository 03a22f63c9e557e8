"""The order of imports, in Python and in Cython, and who may touch private members."""

import ast
import re

import pytest
from helpers import ROOT

SOURCE = ROOT / "src"
pytestmark = pytest.mark.skipif(not SOURCE.is_dir(), reason="needs the source")

ENGINE = """verdicts caches random sides cells flood chains liberties barred undo history game legality mask
    consistency symmetry flat_flood flat_move flat_mask area tax territory
    footprints ladder_board ladders ladder_memo
    pass_alive quick_board tactics tactical playouts planes
    katago_history katago observer pool table
    tree puct halving grove forest packed hints replayer"""
# A module may import only from its own entry and those before it.
ORDER = [
    *["_version", "_support", "coordinates", "errors", "rules", "symmetry", "_game"],
    *[f"_cython.engine.{name}" for name in ENGINE.split()],
    *["_cython.engine", "capi"],
    *[
        f"_cython.{name}"
        for name in (
            "arguments",
            "grids",
            "stacks",
            "arrays",
            "board",
            "planes",
            "analysis",
            "batch",
            "search",
            "scanner",
            "packed",
            "core",
        )
    ],
    *["_cython", "_python", "_backend"],
    *["arrays", "planes", "text", "outcome", "svg", "_endgame", "board", "_internal", "batch", "__init__"],
    *["numba", "search", "sgf", "gtp", "dataset", "envs", "cli", "__main__"],
]


def sources(*suffixes):
    paths = sorted(path for path in (SOURCE / "ponnuki").rglob("*") if path.suffix in suffixes)
    assert paths
    return {
        ".".join(path.relative_to(SOURCE / "ponnuki").with_suffix("").parts) + path.suffix: path
        for path in paths
    }


def place_of(module):
    """Return the place of the most specific entry that holds a module."""
    entries = [entry for entry in ORDER if f"{module}.".startswith(f"{entry}.")]
    return ORDER.index(max(entries, key=len)) if entries else None


def imports_in(text):
    """Yield what a module loads of the package when it runs, each as a dotted name below `ponnuki`."""
    text = re.sub(r"(?m)^if _?TYPE_CHECKING:\n(?:(?:    .*)?\n)*", "", text)
    for module, names in re.findall(r"(?m)^ *from ponnuki(\S*) c?import (\([^)]*\)|.*)", text):
        yield from (f"{module}.{name}".strip(".") for name in re.findall(r"(?<!as )\b(?!as )\w+", names))
    yield from (module or "__init__" for module in re.findall(r"(?m)^ *c?import ponnuki\.?(\S*)", text))


def test_imports_run_one_way():
    edges = 0
    for module, path in sources(".py", ".pyx", ".pxd").items():
        assert place_of(module) is not None, f"give {module} a place in ORDER"
        for name in imports_in(path.read_text("utf-8")):
            place = ORDER.index("__init__") if place_of(name) is None else place_of(name)
            assert place <= place_of(module), f"{module} imports {name}"
            assert not (module.startswith("_python") and name.startswith("_cython")), module
            edges += 1
    assert edges > 500


def test_the_engine_holds_no_python_objects_and_states_its_contracts():
    engine = {name: path for name, path in sources(".pxd").items() if name.startswith("_cython.engine.")}
    assert len(engine) == len(ENGINE.split()) + 1
    for name, path in engine.items():
        text = path.read_text("utf-8")
        assert text.startswith("# "), name
        assert len(re.findall(r"(?m)^cdef inline ", text)) == text.count(") noexcept nogil:"), name
        assert not re.search(r"with gil|cpython|numpy|\bobject\b", text), name
        assert all(module.startswith("_cython.engine.") for module in imports_in(text)), name


def test_no_file_is_pasted_into_another():
    assert [
        name for name, path in sources(".pyx", ".pxd").items() if "\ninclude " in path.read_text("utf-8")
    ] == []


def test_the_layers_above_touch_no_other_module_s_private_members():
    for module, path in sources(".py").items():
        if place_of(module) <= ORDER.index("_internal"):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        members = [
            node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)
        ]
        own = {node.attr for node in members if getattr(node.value, "id", None) == "self"}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        of_the_standard_library = {"_asdict", "_exit", "_replace"}
        assert {node.attr for node in members} <= own | of_the_standard_library, module


def test_the_core_s_refusals_are_in_the_order_of_their_names(go):
    text = (SOURCE / "ponnuki" / "_cython" / "engine" / "verdicts.pxd").read_text("utf-8")
    numbers = {
        name.lower().replace("_", "-"): int(number) for name, number in re.findall(r"IS_(\w+) = (\d+)", text)
    }
    assert numbers.pop("off-the-board") > len(numbers)
    assert numbers == {reason: number for number, reason in enumerate(go.errors.REASONS, 1)}
