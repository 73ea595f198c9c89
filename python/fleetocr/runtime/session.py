"""A checked, thread-safe and fork-safe ONNX Runtime session."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.cores import thread_count
from fleetocr.errors import ModelError, OptionError, TensorError
from fleetocr.runtime.declared import declared_shapes
from fleetocr.runtime.devices import ORT_ERRORS, Device, choices, open_first
from fleetocr.runtime.elements import STRING
from fleetocr.runtime.extraction import to_numpy
from fleetocr.runtime.stubs import quiet_options
from fleetocr.runtime.tensors import Input, TensorSpec, element_of

OPTIMIZATIONS = {
    "none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL,
    "basic": ort.GraphOptimizationLevel.ORT_ENABLE_BASIC,
    "extended": ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL,
}


class Session:
    """Runs an ONNX model, given as a path or as bytes. Many threads may call it at once."""

    def __init__(
        self,
        model: str | os.PathLike[str] | bytes,
        *,
        device: Device = "cpu",
        threads: int | None = None,
        optimization: str = "all",
    ) -> None:
        if optimization not in OPTIMIZATIONS:
            raise OptionError(f"optimization must be one of {', '.join(OPTIMIZATIONS)}; got {optimization!r}")
        if isinstance(model, bytes | bytearray | memoryview):
            self._model: str | bytes = bytes(model)
            self._label = f"the model of {len(self._model)} bytes"
        elif isinstance(model, str | os.PathLike):
            self._model = self._label = str(Path(model).absolute())
        else:
            raise OptionError(f"model must be a path or bytes; got {type(model).__name__}")
        self.threads = thread_count(threads)
        self.optimization = optimization
        self._choices = choices(device)
        shapes = declared_shapes(self._model)
        # ORT keeps a plan for each shape it meets, for ever.
        self.memory_pattern = bool(shapes) and all(
            shape is not None and None not in shape for shape in shapes.values()
        )
        self._lock = threading.Lock()
        self._calls_in_flight: list[None] = []
        self._ort: ort.InferenceSession | None = None
        session = self._opened()

        self.inputs = tuple(map(TensorSpec.of, session.get_inputs()))
        self.outputs = tuple(map(TensorSpec.of, session.get_outputs()))
        self._output_names = [spec.name for spec in self.outputs]
        self._required = {spec.name for spec in self.inputs if not spec.optional}
        accepted = (*self.inputs, *map(TensorSpec.of, session.get_overridable_initializers()))
        self._checks = {spec.name: Input(spec, is_scalar=shapes.get(spec.name) == ()) for spec in accepted}
        elements = [element_of(spec.onnx_type) for spec in (*accepted, *self.outputs)]
        # For an input that is also an output, ORT 1.24's plain call gives memory that it does not hold.
        echoes = not self._checks.keys().isdisjoint(self._output_names)
        self._plain = not echoes and all(element is None or element.builtin for element in elements)
        _all_sessions.add(self)

    @property
    def provider(self) -> str:
        """The execution provider that runs the model, such as "CPUExecutionProvider"."""
        return self._choices[0].provider

    @property
    def device(self) -> str:
        """The device that runs the model, such as "cpu" or "cuda:1"."""
        return str(self._choices[0])

    def zero_inputs(
        self, dynamic: int = 1, *, shapes: Mapping[str, Sequence[int]] | None = None
    ) -> dict[str, Any]:
        """A feed of zeros and empty strings. Dynamic dimensions are `dynamic`, but for inputs in `shapes`."""
        if not isinstance(dynamic, int) or dynamic < 0:
            raise OptionError(f"dynamic must be a whole number of 0 or more; got {dynamic!r}")
        shapes = shapes or {}
        self._check_names(shapes)
        feed: dict[str, Any] = {}
        for spec in self.inputs:
            shape = shapes.get(spec.name, [dynamic if size is None else size for size in spec.shape])
            if spec.dtype is None:
                feed[spec.name] = {} if spec.onnx_type.startswith("map") else []
            elif spec.dtype == STRING.dtype:
                feed[spec.name] = np.full(shape, "", object)
            else:
                feed[spec.name] = np.zeros(shape, spec.dtype)
        return feed

    def run(self, *inputs: Any) -> tuple[NDArray[Any], ...]:
        """Run on arrays or OrtValues by position, or on one mapping by name. Gives the outputs in order."""
        if not self._plain:
            return tuple(
                to_numpy(value) if value.is_tensor() else value for value in self.run_values(*inputs)
            )
        return tuple(self._call(ort.InferenceSession.run, self._feed(inputs)))

    def run_values(self, *inputs: Any) -> tuple[ort.OrtValue, ...]:
        """As `run`, but gives OrtValues, to extract from or to feed to another Session."""
        feed = {}
        for name, value in self._feed(inputs).items():
            # ORT hands back an input that is also an output as it is, and keeps no hold on its memory.
            if name in self._output_names and isinstance(value, np.ndarray):
                value = value.copy()
            if value is not None:
                feed[name] = self._checks[name].to_ort_value(value)
        values = self._call(ort.InferenceSession.run_with_ort_values, feed)
        return tuple(map(feed.get, self._output_names, values, strict=True))

    def __reduce__(self) -> tuple[Callable[..., Session], tuple[str | bytes]]:
        options: dict[str, Any] = {
            "device": self.device,
            "threads": self.threads,
            "optimization": self.optimization,
        }
        return partial(Session, **options), (self._model,)

    def __repr__(self) -> str:
        return f"<Session of {self._label} on {self.device}>"

    def _feed(self, inputs: tuple[Any, ...]) -> dict[str, Any]:
        if len(inputs) == 1 and type(inputs[0]) is not np.ndarray and isinstance(named := inputs[0], Mapping):
            self._check_names(named)
            feed = {name: self._checks[name].check(value) for name, value in named.items()}
        elif len(inputs) > len(self.inputs):
            raise TensorError(f"got {len(inputs)} inputs; the model takes {self._signature()}")
        else:
            feed = {
                name: check.check(value)
                for (name, check), value in zip(self._checks.items(), inputs, strict=False)
            }
        if not self._required <= feed.keys():
            spec = next(spec for spec in self.inputs if spec.name in self._required - feed.keys())
            raise TensorError(f"input {spec.name!r} is missing: it expects {spec}; got only {list(feed)}")
        return feed

    def _check_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._checks:
                raise TensorError(f"unknown input {name!r}; the model takes {self._signature()}")

    def _signature(self) -> str:
        return ", ".join(f"{spec.name!r} ({spec})" for spec in self.inputs) or "none"

    def _call(self, method: Callable[..., Any], feed: dict[str, Any]) -> Any:
        session = self._ort or self._opened()
        self._calls_in_flight.append(None)
        try:
            # Even an idle `with` would be a third of what this class adds to a call.
            if (choice := self._choices[0]).name == "cpu":
                return method(session, self._output_names, feed)
            with choice.turn:
                return method(session, self._output_names, feed)
        except ORT_ERRORS as error:
            raise self._failure("failed to run", error) from error
        finally:
            self._calls_in_flight.pop()

    def _failure(self, what: str, error: Exception) -> Exception:
        out_of_memory = any(
            sign in str(error) for sign in ("bad_alloc", "bad allocation", "Failed to allocate memory")
        )
        return (MemoryError if out_of_memory else ModelError)(f"{self._label} {what}: {str(error).strip()}")

    def _opened(self) -> ort.InferenceSession:
        with self._lock:
            if self._ort is None:
                try:
                    session, choice = open_first(self._model, self._choices, self._options)
                except ORT_ERRORS as error:
                    raise self._failure("cannot be loaded", error) from error
                self._choices = [choice]
                self._ort = session
            return self._ort

    def _options(self) -> ort.SessionOptions:
        options = quiet_options()
        options.intra_op_num_threads = self.threads
        options.graph_optimization_level = OPTIMIZATIONS[self.optimization]
        options.enable_mem_pattern = self.memory_pattern
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return options

    def _after_fork(self) -> None:
        # The child has none of ORT's threads, and freeing the session would wait for them for ever. A call
        # that was in flight may have left one of ORT's locks held.
        if self.threads > 1 or self._calls_in_flight or self.device != "cpu":
            _native.never_free(self._ort)
            self._ort = None
        self._lock = threading.Lock()


_all_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


def _reset_in_child() -> None:
    for session in _all_sessions:
        session._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
