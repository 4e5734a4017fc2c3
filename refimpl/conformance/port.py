"""The protocol: a port as a child process, and the reference as a port (docs/porting.md)."""

import os
import queue
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import IO, Any, Protocol, Self

from . import SPEC, Values, wire
from .compare import Mismatch
from .operations import OPERATIONS, operation_named

LONGEST_REPLY = 1 << 27  # Bytes: several times what the largest case needs.


class Unsupported(Exception):
    """The port says that it does not do this."""


class Fault(Mismatch):
    """The port crashed or broke the protocol, and has been stopped."""


class Timeout(Fault):
    """The port did not reply in time, and has been stopped."""


class Port(Protocol):
    """Anything that answers requests."""

    operations: list[str]

    def __call__(self, op: str, args: Values) -> Values: ...


class Functions:
    """A port made of Python functions, by operation, with the reference's signatures."""

    def __init__(self, functions: dict[str, Callable[..., Any]]) -> None:
        self.functions, self.operations = functions, list(functions)

    def __call__(self, op: str, args: Values) -> Values:
        return operation_named(op).call(self.functions[op], args)


def serve(port: Port, requests: Iterable[bytes], replies: IO[str]) -> None:
    """Answer each line with one line, until there are no more."""
    for line in filter(bytes.strip, requests):
        reply: Values
        try:
            request = wire.loads(line)
            if request["op"] == "hello":
                reply = {"result": {"spec": SPEC, "operations": port.operations}}
            elif request["op"] in port.operations:
                reply = {"result": port(request["op"], request["args"])}
            else:
                reply = {"unsupported": f"no operation {request['op']!r}"}
            text = wire.dumps(reply)
        except Exception as error:  # One bad request must not end the conversation.
            text = wire.dumps({"error": f"{type(error).__name__}: {error}"})
        print(text, file=replies, flush=True)


REFERENCE = Functions({name: operation.reference for name, operation in OPERATIONS.items()})


class Program:
    """A port that is another program. After a fault, the next request starts it afresh."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.operations: list[str] = []
        self._child: _Child | None = None

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(patience=1)

    def __call__(self, op: str, args: Values) -> Values:
        if self._child is None:
            self._start()
        return self._ask({"op": op, "args": args})

    def _start(self) -> None:
        self._child = _Child(self.command)
        try:
            hello = self._ask({"op": "hello", "args": {"spec": SPEC}})
        except Timeout:
            raise
        except (Mismatch, Unsupported) as error:
            self._stop()
            raise Fault(f"hello failed: {error}") from None
        if hello.get("spec") != SPEC or not isinstance(hello.get("operations"), list):
            self._stop()
            raise Fault(f'hello must give "spec": "{SPEC}" and a list of "operations", not {hello}')
        self.operations = hello["operations"]

    def _stop(self, patience: float = 0) -> str:
        child, self._child = self._child, None
        return child.stop(patience) if child else ""

    def _ask(self, request: Values) -> Values:
        assert self._child
        try:
            line = self._child.exchange(wire.dumps(request).encode() + b"\n", self.timeout)
            reply = _parse(line)
        except Fault as fault:
            raise type(fault)(f"the port {fault}{self._stop()}") from None
        if "unsupported" in reply:
            raise Unsupported(reply["unsupported"])
        if "error" in reply:
            raise Mismatch(f"the port replied with an error: {reply['error']}")
        return reply["result"]


def _parse(line: bytes) -> Values:
    try:
        reply = wire.loads(line)
        if (
            not isinstance(reply, dict)
            or len(reply.keys() & {"result", "error", "unsupported"}) != 1
        ):
            raise ValueError('a reply holds one of "result", "error" and "unsupported"')
        if not isinstance(reply.get("result", {}), dict):
            raise ValueError('"result" is an object of named values')
    except ValueError as error:
        raise Fault(f"wrote {line[:80]!r}, which is not a reply: {error}") from None
    return reply


class _Child:
    """A process in a group of its own. Threads work its pipes, so that nothing here can block."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self.requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.wanted = threading.Semaphore(1)  # Reading stays one line ahead, however many come.
        self.errors: deque[bytes] = deque(maxlen=64)
        self.asked = self.stopped = False
        jobs = (self._write, self._read, self._listen)
        self.threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in self.threads:
            thread.start()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        unasked, self.asked = self.asked and not self.replies.empty(), True
        self.requests.put(request)
        try:
            line = self.replies.get(timeout=timeout)
        except queue.Empty:
            raise Timeout(f"gave no reply in {timeout:g} s (is its output flushed?)") from None
        self.wanted.release()
        if not line:
            with suppress(subprocess.TimeoutExpired):
                raise Fault(f"exited with status {self.process.wait(1)}")
            raise Fault("closed its standard output")
        if len(line) == LONGEST_REPLY:
            raise Fault(f"wrote a line of over {LONGEST_REPLY >> 20} MB")
        if unasked:
            raise Fault(f"wrote {line[:80]!r} without being asked")
        return line

    def stop(self, patience: float) -> str:
        """End it and all that it started, and return the end of its standard error."""
        self.stopped = True
        self.wanted.release()
        self.requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(
                self.process.pid, signal.SIGKILL
            ) if os.name == "posix" else self.process.kill()
        self.process.wait()
        for thread in self.threads:
            thread.join(1)
        said = b"".join(self.errors)[-2000:].decode(errors="replace").strip()
        return f"\nits standard error ends:\n{said}" if said else ""

    def _write(self) -> None:
        with suppress(OSError), self.process.stdin as pipe:
            for request in iter(self.requests.get, b""):
                pipe.write(request)
                pipe.flush()

    def _read(self) -> None:
        with self.process.stdout as pipe:
            while self.wanted.acquire() and not self.stopped:
                self.replies.put(pipe.readline(LONGEST_REPLY))

    def _listen(self) -> None:
        with self.process.stderr as pipe:
            while chunk := pipe.read1(1 << 14):
                self.errors.append(chunk)
