"""A game as one piece of HTML. A record's text reaches the page only as escaped SVG or as `textContent`."""

import html
import itertools
import json
from typing import Any

import numpy as np

from ponnuki._diagrams.svg import CELL, STONE_RADIUS, Canvas
from ponnuki._support.types import Shape, Stones
from ponnuki.errors import SgfError
from ponnuki.sgf._drawing import letters_for, move_name, svg_options
from ponnuki.sgf._tree import Node, next_moves, properties_of

_MAX_NODES = 10_000

# A notebook may run the script again, or hold several viewers, so each run starts those that still wait.
_SCRIPT = """
for (const viewer of document.querySelectorAll(".ponnuki-viewer[data-game]")) {
  const {nodes, cols, margin, cell, radius, fills} = JSON.parse(viewer.dataset.game);
  delete viewer.dataset.game;
  const part = name => viewer.querySelector("." + name), slider = part("slider");
  nodes.forEach(node => { node.next = []; node.before = nodes[node.parent]; node.before?.next.push(node); });
  let line = [], depth = 0;
  function follow(node) {
    for (line = []; node; node = node.before) line.push(node);
    depth = line.reverse().length - 1;
    for (node = line[depth].next[0]; node; node = node.next[0]) line.push(node);
    show(depth);
  }
  function show(wanted) {
    depth = Math.max(0, Math.min(wanted, line.length - 1));
    const node = line[depth], colors = new Map();
    for (const {changes} of line.slice(0, depth + 1)) for (const change of changes) colors.set(...change);
    part("position").innerHTML = [...colors].filter(([, color]) => color).map(([point, color]) =>
      `<circle class="stone" cx="${margin + cell * (point % cols)}" r="${radius}" fill="${fills[color]}"
       cy="${margin + cell * Math.floor(point / cols)}" stroke="${fills[1]}" stroke-width="0.8"/>`
    ).join("") + (node.markup ?? "");
    slider.max = line.length - 1;
    slider.value = depth;
    part("move").textContent = node.name;
    part("comment").textContent = node.comment ?? "";
    part("variations").replaceChildren(...(node.next.length > 1 ? node.next : []).map(child => {
      const button = document.createElement("button");
      button.textContent = child.letter ? `${child.name} (${child.letter})` : child.name;
      button.onclick = () => { follow(child); viewer.focus({preventScroll: true}); };
      return button;
    }));
  }
  function sibling(step) {
    const all = line[depth].before?.next ?? [];
    follow(all[all.indexOf(line[depth]) + step] ?? line[depth]);
  }
  const keys = {
    ArrowLeft: () => show(depth - 1), ArrowRight: () => show(depth + 1),
    ArrowUp: () => sibling(-1), ArrowDown: () => sibling(1), Home: () => show(0), End: () => show(Infinity),
  };
  viewer.onkeydown = event => {
    if (!Object.hasOwn(keys, event.key)) return;
    keys[event.key]();
    event.preventDefault();
    event.stopPropagation();
  };
  slider.oninput = () => show(Number(slider.value));
  part("back").onclick = keys.ArrowLeft;
  part("forward").onclick = keys.ArrowRight;
  follow(nodes[0]);
}
"""


class Html(str):
    """The text of a viewer, which a notebook displays."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(self)


def viewer(root: Node, end: Stones, title: str) -> Html:
    """Return a viewer of the tree below `root`. Where scripts do not run, it shows the stones of `end`."""
    canvas, walk = Canvas(end.shape), root.walk()
    nodes = _described(list(itertools.islice(walk, _MAX_NODES)), canvas, end.shape)
    if next(walk, None):
        title += f" (only the first {_MAX_NODES:,} nodes)"
    game = {
        "nodes": nodes,
        "cols": end.shape[1],
        "margin": canvas.margin,
        "cell": CELL,
        "radius": STONE_RADIUS,
        "fills": canvas.fills,
    }
    # The attribute is in single quotes, so that JSON's double ones need no entities.
    data = html.escape(json.dumps(game, separators=(",", ":")), quote=False).replace("'", "&#39;")
    board = canvas.finished([*canvas.grid(), '<g class="position">', *canvas.stones(end, ()), "</g>"], [])
    page = f"""<div class="ponnuki-viewer tex2jax_ignore mathjax_ignore" tabindex="0" data-game='{data}'
 style="display:flex;flex-wrap:wrap;gap:1em;font-family:sans-serif">
<div style="max-width:100%">{board.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)}
<div style="display:flex;gap:.4em"><button class="back" aria-label="Back">&lt;</button>
<input class="slider" type="range" min="0" aria-label="Move" style="flex:1;min-width:0">
<button class="forward" aria-label="Forward">&gt;</button></div></div>
<div style="flex:1;min-width:12em;overflow-wrap:anywhere"><b>{html.escape(title)}</b><p class="move"></p>
<p class="variations" style="display:flex;flex-wrap:wrap;gap:.4em"></p>
<p class="comment" style="white-space:pre-wrap;max-height:24em;overflow:auto"></p></div></div>
<script>{_SCRIPT}</script>"""
    return Html(page.encode("ascii", "xmlcharrefreplace").decode())


def _described(nodes: list[Node], canvas: Canvas, shape: Shape) -> list[dict[str, Any]]:
    """Return what the script needs of each node. A variation ends at a node that cannot be played."""
    described: list[dict[str, Any]] = []
    # For each node: its place in `described`, its stones and its labels.
    reached: dict[Node | None, tuple[int, Stones, dict[int, str]]] = {
        None: (-1, np.zeros(shape, np.int8), {})
    }
    for node in nodes:
        if node.parent not in reached:
            continue
        parent, before, letters = reached[node.parent]
        try:
            board, move = node.board(), node.move
        except SgfError as error:
            described.append({"parent": parent, "changes": [], "name": "Not readable", "comment": str(error)})
            continue
        stones, options = board.stones, svg_options(properties_of(node), shape)
        changes = [(point, stones.item(point)) for point in np.flatnonzero(stones != before).tolist()]
        labels = letters_for(next_moves(node) if len(node.children) > 1 else [], options["labels"], shape)
        markup = [
            *canvas.ownership(options["ownership"].ravel(), stones, labels),
            *canvas.markup(stones, move[1] if move else None, labels, options["marks"]),
        ]
        entry = {"parent": parent, "changes": changes, "name": "No move" if node.parent else "Start"}
        if move:
            entry["name"] = f"{board.move_count}. {move_name(move, shape)}"
        texts = {"comment": node.comment, "markup": "".join(markup), "letter": move and letters.get(move[1])}
        reached[node] = len(described), stones, labels
        described.append(entry | {name: text for name, text in texts.items() if text})
    return described
