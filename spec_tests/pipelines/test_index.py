import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import refimpl
from spec_tests.plain.coding import intersection_distance
from spec_tests.support import drawn, small

IMAGES = drawn(4)[0]
BLANK = np.zeros((30, 30), np.uint8)


def everything(index):
    return index.search(IMAGES[0], 10**6)


def fresh(folder):
    index = refimpl.Index()
    index.update(folder)
    return index


@pytest.mark.parametrize("top", [1, 7, 60, 1000])
def test_search_equals_a_plain_sorted_loop(top):
    """SEARCH-1: each image is there 50 times, so that most distances tie."""
    keys = np.random.default_rng(0).permutation(600).tolist()
    index = refimpl.Index().add(IMAGES * 50, keys)
    query = drawn(1, seed=1)[0][0]
    distances = intersection_distance(refimpl.dogrsa(query), [*map(refimpl.dogrsa, IMAGES)])
    expected = sorted(zip(np.tile(distances, 50), keys, strict=True))[:top]
    assert index.search(query, top) == [(key, pytest.approx(d, abs=1e-6)) for d, key in expected]


@pytest.mark.parametrize("method", ["dogrsa", small("sift-llc")], ids=["intersection", "cosine"])
def test_a_blank_image_matches_nothing(method):
    index = refimpl.Index(method).add([BLANK, *IMAGES[:2]], ["blank", "a", "b"])
    assert [match.key for match in everything(index)] == ["a", "b"]
    with pytest.raises(refimpl.NoContours):
        index.search(BLANK)


def test_adding_replacing_and_removing_leave_what_a_fresh_index_holds():
    index = refimpl.Index()
    assert everything(index) == []
    for key, image in enumerate(IMAGES):
        index.add([image], [key])
        assert len(everything(index)) == key + 1
    index.remove([0, 11]).remove(5).add([IMAGES[0], IMAGES[1]], [3, "new"])
    kept = {key: IMAGES[key] for key in (1, 2, 4, 6, 7, 8, 9, 10)} | {
        3: IMAGES[0],
        "new": IMAGES[1],
    }
    assert everything(index) == everything(refimpl.Index().add(kept.values(), kept))


def test_a_failed_change_changes_nothing():
    index = refimpl.Index().add(IMAGES[:3], list("abc"))
    before = everything(index)
    with pytest.raises(refimpl.UnreadableImage):
        index.add([IMAGES[5], "missing.png"], list("ax"))
    with pytest.raises(KeyError):
        index.remove(["a", "x"])
    with pytest.raises(ValueError, match="different keys"):
        index.add(IMAGES[:2], list("xx"))
    assert everything(index) == before


def test_the_codebook_is_learned_once():
    index = refimpl.Index(small("sift-spm")).add(IMAGES[:6], range(6))
    before = everything(index)
    assert [m for m in everything(index.add(IMAGES[6:], range(6, 12))) if m.key < 6] == before


def test_threads_can_share_an_index():
    index = refimpl.Index().add(IMAGES, range(12))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.search, IMAGES * 3)) == [*map(index.search, IMAGES * 3)]


def test_an_update_reads_only_what_changed(folder):
    index = fresh(folder)
    (folder / "disc/01.png").unlink()
    Image.fromarray(IMAGES[7][::-1]).save(folder / "star/02.png")
    Image.fromarray(IMAGES[8].T).save(folder / "new.png")
    expected = everything(fresh(folder))
    # Spoiling a file behind its stamp shows that it is not read again.
    spoiled = folder / "cross/00.png"
    status = spoiled.stat()
    spoiled.write_bytes(bytes(status.st_size))
    os.utime(spoiled, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert index.update(folder) == (2, 1, 16)
    assert everything(index) == expected


def test_a_moved_folder_is_followed_and_added_keys_stay(folder, tmp_path):
    index = fresh(folder).add([IMAGES[1]], ["mine"])
    moved = folder.rename(tmp_path / "moved")
    assert index.update(moved) == (0, 0, 18)
    copied = shutil.copytree(moved, tmp_path / "copied", copy_function=shutil.copy)
    index.update(copied)
    assert everything(index) == everything(fresh(copied).add([IMAGES[1]], ["mine"]))


def test_the_wrong_or_an_unmounted_folder_does_not_empty_the_index(folder, tmp_path):
    index = fresh(folder)
    before = everything(index)
    with pytest.raises(ValueError, match="holds 0 of the 18 images"):
        index.update(folder / "star")
    folder.rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        index.update(folder)
    folder.mkdir()
    with pytest.raises(ValueError, match="holds no images"):
        index.update(folder)
    Image.fromarray(BLANK).save(folder / "stray.png")
    with pytest.raises(ValueError, match="holds 0 of the 18 images"):
        index.update(folder)
    assert everything(index) == before


def test_an_index_can_widen_to_the_folder_above(folder):
    index = fresh(folder / "star")
    assert index.update(folder) == (12, 0, 6)
    assert everything(index) == everything(fresh(folder))


def test_entries_behind_a_link_to_an_unmounted_disk_stay(folder, tmp_path):
    (folder / "star").rename(tmp_path / "disk")
    (folder / "star").symlink_to(tmp_path / "disk")
    index, skipped = fresh(folder), []
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    assert index.update(folder, runner=refimpl.Runner(on_skip=skipped.append)) == (0, 0, 18)
    assert len(skipped) == 1
