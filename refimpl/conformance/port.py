"""A *port* is anything that answers requests: here, Python functions, and the loop round them."""

import time
from collections.abc import Callable, Iterable
from typing import IO, Any, NamedTuple, Protocol

from . import SPEC, Values, wire
from .compare import Mismatch
from .operations import OPERATIONS
from .steps import WHOLE


class Unsupported(Exception):
    """The port says that it does not do this."""


class Fault(Mismatch):
    """The port crashed or broke the protocol, and has been stopped."""


class Timeout(Fault):
    """The port did not reply in time, and has been stopped."""


class Time(NamedTuple):
    """How long a port took over a request."""

    seconds: float
    with_json: bool = False
    """The port gave no time of its own, so this includes its reading and writing."""


class Port(Protocol):
    operations: list[str]
    time: Time
    """Of the last request."""
    slack: float
    """What its author adds to the tolerance of real-valued results."""

    def __call__(self, op: str, args: Values) -> Values: ...


class Functions:
    """A port made of Python functions, by operation, with the reference's signatures."""

    def __init__(self, functions: dict[str, Callable[..., Any]], slack: float = 0) -> None:
        self.functions, self.operations = functions, list(functions)
        self.time, self.slack = Time(0), slack

    def __call__(self, op: str, args: Values) -> Values:
        function, start = self.functions[op], time.perf_counter()
        results = function(**args) if op in WHOLE else OPERATIONS[op].call(function, args)
        self.time = Time(time.perf_counter() - start)
        return results


def serve(port: Port, requests: Iterable[bytes], replies: IO[str]) -> None:
    """Answer each line with one line, until there are no more."""
    for line in filter(bytes.strip, requests):
        reply: Values
        try:
            request = wire.loads(line)
            if request["op"] == "hello":
                reply = {"result": {"spec": SPEC, "operations": port.operations}}
            elif request["op"] in port.operations:
                result = port(request["op"], request["args"])
                reply = {"result": result, "seconds": port.time.seconds}
            else:
                reply = {"unsupported": f"no operation {request['op']!r}"}
            text = wire.dumps(reply)
        except Exception as error:  # One bad request must not end the conversation.
            text = wire.dumps({"error": f"{type(error).__name__}: {error}"})
        print(text, file=replies, flush=True)


REFERENCE = Functions({name: each.reference for name, each in OPERATIONS.items()} | WHOLE)
