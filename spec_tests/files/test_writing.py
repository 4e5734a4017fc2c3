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
    refimpl.Index().add(drawn(1)[0], list("abc")).save(tmp_path / "link")
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert len(refimpl.Index.load(tmp_path / "real")) == 3


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit((tmp_path / "pipe").read_bytes)
        refimpl.Index().add(drawn(1)[0], list("abc")).save(tmp_path / "pipe")
    assert len(refimpl.Index.load(io.BytesIO(received.result()))) == 3
    assert (tmp_path / "pipe").is_fifo()


def rewrite(path):
    with writing.replacing(path) as file:
        file.write(b"later")
    assert path.read_bytes() == b"later"
    return path.stat()


def test_a_refused_chmod_costs_neither_the_work_nor_the_privacy(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    (tmp_path / "m").touch(0o600)
    monkeypatch.setattr(os, "chmod", refuse)
    monkeypatch.setattr(os, "chown", refuse)
    assert rewrite(tmp_path / "m").st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_saving_as_root_keeps_the_owner(tmp_path):
    (tmp_path / "m").touch()
    os.chown(tmp_path / "m", 1234, 5678)
    status = rewrite(tmp_path / "m")
    assert (status.st_uid, status.st_gid) == (1234, 5678)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate photos --picture photos/disc/01.png", "one of the inputs"),
        ("evaluate photos --picture link.png", "one of the inputs"),
        ("train photos -o photos/star/02.png", "one of the inputs"),
        ("conform --known-failures notes --json ./notes -- port", "one of the inputs"),
        ("conform --replay notes --junit notes -- port", "one of the inputs"),
        ("conform --json notes -- node notes", "one of the inputs"),
        ("conform --inputs photos --junit link.png -- port", "one of the inputs"),
        ("conform --json report --junit report -- port", "two outputs"),
    ],
)
def test_no_output_replaces_an_input_or_another_output(cli, folder, monkeypatch, command, cause):
    monkeypatch.chdir(root := folder.parent)
    (root / "notes").write_text("grey/rgb")
    (root / "link.png").symlink_to(folder / "disc/01.png")
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    status, _, [message] = cli(*command.split())
    assert (status, cause in message) == (2, True)
    assert before == {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_an_index_may_be_kept_and_updated_inside_its_folder(cli, folder):
    assert [cli("index", folder, "-o", folder / "index", "--jobs", 1)[0] for _ in "12"] == [0, 0]
