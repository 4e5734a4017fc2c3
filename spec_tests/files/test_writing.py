import io
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import refimpl
from refimpl.files import writing
from spec_tests.support import drawn, python


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, error):
    (tmp_path / "m").write_bytes(b"earlier")
    with pytest.raises(type(error)), writing.replacing(tmp_path / "m") as file:
        file.write(b"half of the la")
        raise error
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_a_kill_in_mid_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "m").write_bytes(b"earlier")
    script = (
        "import os, sys; from refimpl.files.writing import replacing\n"
        "with replacing(sys.argv[1]) as f: f.write(b'half'); f.flush(); os.kill(os.getpid(), 9)"
    )
    assert python("-c", script, tmp_path / "m").returncode == -signal.SIGKILL
    assert (tmp_path / "m").read_bytes() == b"earlier"


def test_saving_keeps_the_name_the_permissions_and_a_link(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    refimpl.Index().add(drawn(1)[0], "abc").save(tmp_path / "link")
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert len(refimpl.Index.load(tmp_path / "real")) == 3


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit((tmp_path / "pipe").read_bytes)
        refimpl.Index().add(drawn(1)[0], "abc").save(tmp_path / "pipe")
    assert len(refimpl.Index.load(io.BytesIO(received.result()))) == 3
    assert (tmp_path / "pipe").is_fifo()
