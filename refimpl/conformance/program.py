"""A port that is another program, whatever it does (docs/spec/operations.md)."""

import os
import queue
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from . import SPEC, Values, wire
from .compare import Mismatch
from .port import Fault, Time, Timeout, Unsupported

LONGEST_REPLY = 1 << 29  # Bytes: a few times what a photograph's descriptors need.


class Program:
    """A port that is another program. After a fault, the next request starts it afresh."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.operations: list[str] = []
        self.time, self.slack = Time(0), 0.0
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
        if hello.get("spec") == "1.0":
            self._stop()
            raise Fault(
                f"the port follows specification 1.0, and this is {SPEC}: "
                "see 'Versions' in docs/spec/README.md, or check it with refimpl 0.1.1"
            )
        if hello.get("spec") != SPEC or not isinstance(hello.get("operations"), list):
            self._stop()
            raise Fault(f'hello must give "spec": "{SPEC}" and a list of "operations", not {hello}')
        self.operations = hello["operations"]

    def _stop(self, patience: float = 0) -> str:
        child, self._child = self._child, None
        return child.stop(patience) if child else ""

    def _ask(self, request: Values) -> Values:
        assert self._child
        text = wire.dumps(request).encode() + b"\n"
        try:
            start = time.perf_counter()
            line = self._child.exchange(text, self.timeout)
            waited = time.perf_counter() - start
            reply = _parse(line)
        except Fault as fault:
            raise type(fault)(f"the port {fault}{self._stop()}") from None
        if "unsupported" in reply:
            raise Unsupported(reply["unsupported"])
        if "error" in reply:
            raise Mismatch(f"the port replied with an error: {reply['error']}")
        self.time = Time(reply["seconds"]) if "seconds" in reply else Time(waited, with_json=True)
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
        if not (isinstance(seconds := reply.get("seconds", 0), int | float) and 0 <= seconds < 1e9):
            raise ValueError('"seconds" is a number, and not negative')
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
            if os.name == "posix":
                os.killpg(self.process.pid, signal.SIGKILL)
            else:
                self.process.kill()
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
