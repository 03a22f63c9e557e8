"""Reads one of KataGo's convolutional networks, of versions 8 to 16, from a `.bin.gz` into torch.

The file is a stream of words and arrays. Each layer reads its own part as it is made.
"""

import gzip
import importlib.util
import io
import math
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from ponnuki.search import Leaves

Tensor = Any
_WORD = re.compile(rb"\s*(\S+)")
_ARRAY_START = re.compile(rb"\s*@BIN@")
_ACTIVATIONS = {"ACTIVATION_RELU": nn.ReLU, "ACTIVATION_MISH": nn.Mish, "ACTIVATION_IDENTITY": nn.Identity}
# The share of the second, optimistic policy, as in KataGo's GTP engine.
ROOT_OPTIMISM, TREE_OPTIMISM = 0.2, 1.0


class Source:
    """The words and arrays of a file, in order."""

    def __init__(self, path: str | Path) -> None:
        try:
            self._data, self._place = gzip.decompress(Path(path).read_bytes()), 0
        except (EOFError, gzip.BadGzipFile) as error:
            raise ValueError(f"{path} is not a whole .bin.gz file: {error}") from None
        self.word()  # the network's name
        self.version = self.integer()
        if not 8 <= self.version <= 16:
            raise ValueError(f"{path} has version {self.version}, and only 8 to 16 can be read")

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        if not (match := pattern.match(self._data, self._place)):
            raise ValueError(f"the network is damaged, or is not binary, at byte {self._place}")
        self._place = match.end()
        return match

    def word(self) -> str:
        return self._take(_WORD)[1].decode("latin-1")

    def integer(self) -> int:
        return int(self.word())

    def header(self, count: int) -> list[int]:
        """Pass over a part's name, and return the integers after it."""
        self.word()
        return [self.integer() for _ in range(count)]

    def array(self, *shape: int) -> Tensor:
        self._take(_ARRAY_START)
        values = np.frombuffer(self._data, "<f4", math.prod(shape), self._place)
        self._place += values.nbytes
        return torch.from_numpy(values.astype(np.float32).reshape(shape))


def conv(source: Source) -> Any:
    height, width, inputs, outputs, *dilation = source.header(6)
    weights = source.array(height, width, inputs, outputs).permute(3, 2, 0, 1)
    padding = (height // 2) * dilation[0], (width // 2) * dilation[1]
    layer = nn.Conv2d(inputs, outputs, (height, width), padding=padding, dilation=dilation, bias=False)
    layer.weight = nn.Parameter(weights.contiguous())
    return layer


def dense(source: Source, has_bias: bool = False) -> Any:
    inputs, outputs = source.header(2)
    weights = source.array(inputs, outputs)
    layer = nn.Linear(inputs, outputs, bias=False)
    layer.weight = nn.Parameter(weights.T.contiguous())
    if has_bias:
        layer.bias = nn.Parameter(source.array(*source.header(1)))
    return layer


def activation(source: Source) -> Any:
    source.word()
    kind = source.word() if source.version >= 11 else "ACTIVATION_RELU"
    if kind not in _ACTIVATIONS:
        raise ValueError(f"the network has an unknown activation, {kind!r}")
    return _ACTIVATIONS[kind]()


def norm(source: Source) -> Any:
    """Read a batch norm and the activation that always follows it."""
    (channels,) = source.header(1)
    epsilon, has_scale, has_bias = float(source.word()), source.integer(), source.integer()
    mean, variance = source.array(channels), source.array(channels)
    layer = nn.BatchNorm2d(channels, epsilon)
    layer.running_mean, layer.running_var = mean, variance
    if has_scale:
        layer.weight = nn.Parameter(source.array(channels))
    if has_bias:
        layer.bias = nn.Parameter(source.array(channels))
    return nn.Sequential(layer, activation(source))


def pool(features: Tensor, for_value: bool = False) -> Tensor:
    means, size = features.mean((2, 3)), (math.sqrt(features.shape[2] * features.shape[3]) - 14) / 10
    third = means * ((size * size) - 0.1) if for_value else features.amax((2, 3))
    return torch.cat([means, means * size, third], 1)


class Pooled(nn.Module):  # type: ignore[misc]
    """A convolution, with a summary of the whole board added at every point."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.local = conv(source)
        self.to_pool = nn.Sequential(conv(source), norm(source))
        self.to_bias = dense(source)
        self.after = nn.Sequential(norm(source), conv(source))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        summary = pool(self.to_pool(features))
        return self.after(self.local(features) + self.to_bias(summary)[:, :, None, None]), summary


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.kind = source.word()
        source.word()
        if self.kind == "gpool_block":
            layers = [norm(source), Pooled(source)]
        elif self.kind in ("ordinary_block", "nested_bottleneck_block"):
            inner = 0 if self.kind == "ordinary_block" else source.integer()
            layers = [
                norm(source),
                conv(source),
                *(Block(source) for _ in range(inner)),
                norm(source),
                conv(source),
            ]
        else:
            raise ValueError(f"the network has an unknown kind of block, {self.kind!r}")
        self.layers = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        change = self.layers(features)
        return features + (change[0] if self.kind == "gpool_block" else change)


class Outputs(NamedTuple):
    """All are for the player to move. `logits` are not masked, and end with the pass."""

    logits: Tensor
    win: Tensor
    loss: Tensor
    lead: Tensor
    ownership: Tensor
    score_stdev: Tensor


class Network(nn.Module):  # type: ignore[misc]
    """Call it with float32 planes, globals and optimism, for boards of any one size."""

    def __init__(self, path: str | Path) -> None:
        super().__init__()
        source = Source(path)
        version, inputs = source.version, (source.integer(), source.integer())
        scales = [float(source.word()) if version >= 13 else 20 for _ in range(7)]
        self.mean_scale, self.stdev_scale, self.lead_scale = scales[1:4]
        if inputs != (22, 19) or any(source.integer() for _ in range(8 * (version >= 15))):
            raise ValueError(f"{path} needs other inputs than KataGo's usual 22 planes and 19 globals")
        blocks = source.header(12 if version >= 15 else 6)[0]
        self.from_planes, self.from_globals = conv(source), dense(source)
        self.trunk = nn.Sequential(*(Block(source) for _ in range(blocks)), norm(source))

        source.word()
        self.to_points, self.to_pass = Pooled(source), dense(source, has_bias=version >= 15)
        if version >= 15:
            self.to_pass = nn.Sequential(self.to_pass, activation(source), dense(source))

        source.word()
        self.for_value = nn.Sequential(conv(source), norm(source))
        self.to_hidden = nn.Sequential(dense(source, has_bias=True), activation(source))
        self.to_results, self.to_scores = dense(source, has_bias=True), dense(source, has_bias=True)
        self.to_ownership = conv(source)
        self.eval().requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, planes: Tensor, globals_: Tensor, optimism: Tensor) -> Outputs:
        features = self.trunk(self.from_planes(planes) + self.from_globals(globals_)[:, :, None, None])
        points, summary = self.to_points(features)
        policies = torch.cat([points.flatten(2), self.to_pass(summary)[:, :, None]], 2)
        logits = torch.lerp(policies[:, 0], policies[:, min(1, policies.shape[1] - 1)], optimism[:, None])

        features = self.for_value(features)
        hidden = self.to_hidden(pool(features, for_value=True))
        results = self.to_results(hidden)
        # Under area scoring with superko, every game has a result.
        must_end = (globals_[:, 6] == 1) & (globals_[:, 9] == 0)
        win, loss, no_result = results.unbind(1)
        no_result = no_result.masked_fill(must_end, -math.inf)
        win, loss, no_result = torch.stack([win, loss, no_result]).softmax(0).unbind(0)
        # A game with no result counts as a score of 0.
        mean, stdev, lead = self.to_scores(hidden)[:, :3].unbind(1)
        mean, stdev = mean * self.mean_scale, nn.functional.softplus(stdev) * self.stdev_scale
        variance = (1 - no_result) * ((stdev * stdev) + (no_result * mean * mean))
        lead, ownership = lead * self.lead_scale * (1 - no_result), self.to_ownership(features)[:, 0].tanh()
        return Outputs(logits, win, loss, lead, ownership, variance.sqrt())


class Evaluator:
    """A network as `Search` wants it. On a CPU it runs in ONNX Runtime, if that and `onnx` are installed."""

    def __init__(self, path: str | Path, device: str = "cpu") -> None:
        self._network, self._device = Network(path).to(device), device
        self._uses_onnx = device == "cpu" and all(map(importlib.util.find_spec, ("onnx", "onnxruntime")))
        self._exported: dict[tuple[int, ...], Callable[..., Any]] = {}  # by board shape

    def __call__(self, leaves: Leaves) -> tuple[Any, Any, Any, Any]:
        optimism = np.where(leaves.is_root, ROOT_OPTIMISM, TREE_OPTIMISM)
        outputs = self.run(leaves.planes, leaves.globals, optimism)
        return outputs.logits, outputs.win - outputs.loss, outputs.lead, outputs.ownership

    def run(self, planes: Any, globals_: Any, optimism: Any) -> Outputs:
        """Return the network's outputs as NumPy arrays."""
        arrays = {"planes": planes, "globals": globals_, "optimism": np.asarray(optimism, np.float32)}
        if not self._uses_onnx:
            inputs = [torch.from_numpy(array).to(self._device) for array in arrays.values()]
            return Outputs(*(output.cpu().numpy() for output in self._network(*inputs)))
        if planes.shape[2:] not in self._exported:
            self._exported[planes.shape[2:]] = self._export(arrays)
        return Outputs(*self._exported[planes.shape[2:]](None, arrays))

    def _export(self, arrays: dict[str, Any]) -> Any:
        import onnxruntime

        model, names, inputs = io.BytesIO(), list(arrays), tuple(map(torch.from_numpy, arrays.values()))
        any_batch = {name: {0: "batch"} for name in names}
        with warnings.catch_warnings(action="ignore"):  # that the board's size becomes a constant
            torch.onnx.export(
                self._network, inputs, model, input_names=names, dynamic_axes=any_batch, dynamo=False
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        return onnxruntime.InferenceSession(model.getvalue(), options, ["CPUExecutionProvider"]).run
