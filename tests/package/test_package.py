"""The import, the choice of backend, and the public surface."""

import ast
import doctest
import inspect
import os
import pydoc
import re
import sys
import sysconfig
from pathlib import Path

import pytest
from helpers import ROOT, run_python

HIDE_THE_CORE = "import sys; sys.modules['ponnuki._core'] = None; "


@pytest.mark.parametrize(("choice", "warnings"), [("", 1), ("0", 1), ("1", 0)])
def test_only_a_fallback_that_was_not_asked_for_warns(choice, warnings):
    script = HIDE_THE_CORE + "import ponnuki, ponnuki.sgf; print(ponnuki.BACKEND, ponnuki.Board(3).play(0))"
    result = run_python("-W", "always", "-c", script, env={**os.environ, "PONNUKI_PURE_PYTHON": choice})
    assert (result.stdout, result.stderr.count("RuntimeWarning")) == ("python 0\n", warnings)
    assert result.stderr.count("--force-reinstall --no-cache-dir") == warnings


def test_the_import_loads_nothing_heavy(go):
    script = "import sys, numpy; before = set(sys.modules); import ponnuki; print(*set(sys.modules) - before)"
    loaded = run_python("-c", script).stdout.split()
    assert "ponnuki.board" in loaded
    heavy = ("numpy.random", "ponnuki.sgf", "ponnuki.gtp", "ponnuki.envs", "numba", "tqdm", "subprocess")
    assert [name for name in loaded if name.startswith(heavy)] == []


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python")
def test_the_gil_stays_off(compiled):
    script = "import sys, ponnuki, ponnuki.capi; print(sys._is_gil_enabled())"
    assert run_python("-c", script).stdout == "False\n"


def test_a_missing_extra_is_named(go, monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "ponnuki.envs._gymnasium", raising=False)
    with pytest.raises(ImportError, match="pip install gymnasium"):
        go.envs.gymnasium_env()


def public_names(go):
    from ponnuki import search

    for module in (go, go.symmetry, go.sgf, go.gtp, go.dataset, go.envs, search):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", (value := getattr(module, name))
            for base in reversed(value.__mro__) if inspect.isclass(value) else ():
                members = vars(base).items() if base.__module__.startswith("ponnuki") else ()
                yield from ((f"{name}.{key}", getattr(value, key)) for key, _ in members if key[0] != "_")


def test_every_public_name_is_documented(go):
    """A name counts only where it is code: at the start of a code span or a line, or after a dot."""
    code = re.compile(r"(?m)(?:(?:^|(?<=[ (]))`|(?<=\w)\.)(\w+)(?=[`(])|^(\w+)\(")
    pages = [{*map("".join, code.findall(page.read_text("utf-8")))} for page in (ROOT / "docs").glob("*.md")]
    for name, value in public_names(go):
        owner, _, member = name.rpartition(".")
        is_in_module = owner.startswith("ponnuki")
        assert any(member in page and (is_in_module or owner in page) for page in pages), name
        if callable(value) or inspect.isdatadescriptor(value):
            assert inspect.getdoc(value), name


def test_the_backends_have_the_same_signatures(use_backend):
    signatures = []
    for backend in ("cython", "python"):
        with use_backend(backend) as go:
            functions = {name: value for name, value in public_names(go) if inspect.isroutine(value)}
            signatures.append(
                {
                    name: [
                        (p.name, p.kind, repr(p.default))
                        for p in inspect.signature(value).parameters.values()
                    ]
                    for name, value in functions.items()
                    if callable(value)
                }
            )
    assert {"ponnuki.legal_mask", "Board.legal_mask", "Board.from_array"} <= signatures[0].keys()
    assert signatures[0] == signatures[1]


@pytest.mark.parametrize("module", ["arrays.functions", "board.core"])
def test_an_editor_finds_the_core_s_docstrings_in_its_stubs(compiled, module):
    path = Path(compiled.__file__).parent / "_core" / f"{module.replace('.', '/')}.pyi"
    owner, checked = (compiled.Board if module == "board.core" else compiled), set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.FunctionDef) and node.name[0] != "_" and hasattr(owner, node.name):
            expected, found = inspect.getdoc(getattr(owner, node.name)), ast.get_docstring(node)
            # A later overload has the first paragraph, and a setter has nothing.
            allowed = [expected, expected.split("\n\n")[0], None] if node.name in checked else [expected]
            assert found in allowed, node.name
            checked.add(node.name)
    assert checked & {"step", "play"}


def test_help_starts_with_an_example_and_lists_play_as_the_board_s_own(go):
    text = pydoc.render_doc(go.Board, renderer=pydoc.plaintext)
    assert text.index(">>> board.play") < text.index(" play(self") < text.index("inherited from")


def test_the_examples_in_docstrings(go):
    names = {name: getattr(go, name) for name in (*go.__all__, "sgf")}
    methods = go.Board.play, go.Board.undo, go.Board.outcome
    for call in (go.step, go.legal_mask, go.Board, *methods, go.Batch, go.sgf.loads):
        example = doctest.DocTestParser().get_doctest(call.__doc__, names, call.__name__, None, 0)
        failed, tried = doctest.DocTestRunner().run(example)
        assert (failed, tried > 0) == (0, True), call.__name__
