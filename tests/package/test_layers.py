"""The order of imports, in Python and in Cython, and who may touch private members."""

import ast
import graphlib
import importlib.util
import re

import pytest
from helpers import ROOT, run_python

PACKAGE = ROOT / "src" / "ponnuki"
pytestmark = pytest.mark.skipif(not PACKAGE.is_dir(), reason="needs the source")

CORE = """kernels rules.status support rules arrays scoring.area arrays.stacks arrays.functions
    scoring board playouts ladders life features batch search dataset sgf"""
# A module may import only from its own entry and those before it.
ORDER = [
    *["_support", "coordinates", "errors", "rules", "symmetry", "outcome", "_common"],
    *[f"_core.{name}" for name in CORE.split()],
    *[
        "_core",
        "capi",
        "_fallback",
        "_backend",
        "arrays",
        "planes",
        "_diagrams",
        "_analysis",
        "board",
        "batch",
    ],
    *["__init__", "numba", "search", "sgf", "gtp", "dataset", "envs", "cli", "__main__"],
]


def sources(*suffixes):
    """Return each module's dotted name below `ponnuki`, and its text. A .pxd is one with its .pyx."""
    texts = {}
    for path in sorted(path for path in PACKAGE.rglob("*") if path.suffix in suffixes):
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")
        texts[name] = texts.get(name, "") + path.read_text("utf-8")
    assert texts
    return texts


def longest_prefix(name, entries):
    return max(
        (entry for entry in entries if f"{name}.".startswith(f"{entry}.")), key=len, default="__init__"
    )


def place_of(module):
    return ORDER.index(longest_prefix(module, ORDER))


def imports_in(text):
    """Yield what a module imports of the package, for its types too, each as a name below `ponnuki`.

    Any module may name the backend's classes as types, since both backends hand it their boards. A result
    loads the code that draws it on first use.
    """
    text = text.replace("\n    from ponnuki._backend import core\n", "\n")
    text = text.replace("\n        from ponnuki._diagrams import svg\n", "\n")
    for module, names in re.findall(r"(?m)^ *from ponnuki(\S*) c?import (\([^)]*\)|[^#\n]*)", text):
        yield from (f"{module}.{name}".strip(".") for name in re.findall(r"(?<!as )\b(?!as )\w+", names))
    yield from (module or "__init__" for module in re.findall(r"(?m)^ *c?import ponnuki\.?(\S*)", text))


@pytest.fixture(scope="module")
def imports():
    """The modules that each module imports. The package's own `__init__` may name any."""
    texts = sources(".py", ".pyx", ".pxd")
    found = {
        module: {longest_prefix(name, texts) for name in imports_in(text)} - {module}
        for module, text in texts.items()
    }
    assert sum(map(len, found.values())) > 500
    return {**found, "__init__": set()}


def test_imports_run_one_way(imports):
    for module, names in imports.items():
        assert longest_prefix(module, ORDER) != "__init__" or module == "__init__", f"put {module} in ORDER"
        for name in names:
            assert place_of(name) <= place_of(module), f"{module} imports {name}"
            assert not (module.startswith("_fallback") and name.startswith("_core")), module


def test_the_modules_up_to_board_have_no_import_circle(imports):
    lower = {module: names for module, names in imports.items() if place_of(module) <= place_of("board")}
    assert len(list(graphlib.TopologicalSorter(lower).static_order())) == len(lower)


def test_the_layers_above_board_touch_no_other_module_s_private_members():
    for module, text in sources(".py").items():
        if place_of(module) <= place_of("board"):
            continue
        nodes = list(ast.walk(ast.parse(text)))
        members = [
            node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)
        ]
        own = {node.attr for node in members if getattr(node.value, "id", None) == "self"}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        if module == "sgf._tree":  # a node asks its game for the rules, and tells it of each edit
            own |= {"_cache"}
        of_the_standard_library = {"_asdict", "_exit", "_replace"}
        assert {node.attr for node in members} <= own | of_the_standard_library, module


def test_the_core_s_refusals_are_in_the_order_of_their_names(go):
    text = sources(".pxd")["_core.rules.status"]
    numbers = {
        name.lower().replace("_", "-"): int(number) for name, number in re.findall(r"IS_(\w+) = (\d+)", text)
    }
    assert numbers.pop("off-the-board") > len(numbers)
    assert numbers == {reason: number for number, reason in enumerate(go.errors.REASONS, 1)}


def test_the_top_level_shows_the_design():
    private = {path.stem for path in PACKAGE.glob("_[a-z]*")}
    assert private == {"_analysis", "_backend", "_common", "_core", "_diagrams", "_fallback", "_support"}


def test_every_public_module_lists_its_names(compiled):
    for name in {path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix in ("", ".py")}:
        if name != "numba" or importlib.util.find_spec("numba"):
            module = importlib.import_module(f"ponnuki.{name}")
            assert module.__all__
            assert set(module.__all__) <= set(dir(module)), name


def test_data_sets_do_not_load_the_search():
    loaded = run_python("-c", "import sys, ponnuki.dataset; print(*sys.modules)").stdout.split()
    assert ("ponnuki.dataset" in loaded, "ponnuki.search" in loaded) == (True, False)


def test_the_import_loads_only_the_rules(compiled):
    program = "import sys, ponnuki; ponnuki.Board(9).play('E5'); print(*sys.modules)"
    loaded = {name.removeprefix("ponnuki.") for name in run_python("-c", program).stdout.split()}
    assert "_core.board.core" in loaded
    others = ("_analysis.", "_diagrams", "_fallback", "batch", "sgf", "_core.features", "_core.search")
    assert not [name for name in loaded if name.startswith(others)]
