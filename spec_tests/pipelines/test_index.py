import enum
import io
import os
import shutil
import tracemalloc
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import refimpl
from refimpl.files import store
from refimpl.image.draw import polygon
from refimpl.pipelines import following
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


def test_entries_out_of_reach_follow_a_moved_folder(folder, tmp_path):
    (folder / "star").rename(tmp_path / "disk")
    (folder / "star").symlink_to(tmp_path / "disk")
    index, runner = fresh(folder), refimpl.Runner(on_skip=lambda reason: None)
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    moved = folder.rename(tmp_path / "moved")
    assert index.update(moved, runner=runner) == (0, 0, 18)
    (tmp_path / "unplugged").rename(tmp_path / "disk")
    assert everything(index) == everything(fresh(moved))


def test_an_entry_stays_until_its_file_is_gone_or_read_anew(folder):
    index, skipped = fresh(folder), []
    before, paths = everything(index), sorted(folder.rglob("*.png"))
    for path in paths:
        path.write_bytes(b"half of a cop")
    assert index.update(folder, runner=refimpl.Runner(on_skip=skipped.append)) == (0, 0, 18)
    assert (len(skipped), everything(index)) == (18, before)
    for path in paths[1:]:
        Image.fromarray(IMAGES[0]).save(path)
    paths[0].unlink()
    assert reloaded(index).update(folder) == (17, 1, 0)


def test_without_on_skip_an_unreadable_file_changes_nothing(folder, tmp_path):
    index = fresh(folder)
    before = everything(index)
    moved = folder.rename(tmp_path / "moved")
    (moved / "disc/01.png").unlink()
    Image.fromarray(IMAGES[0]).save(moved / "cross/00.png")
    (moved / "z.png").touch()
    with pytest.raises(refimpl.UnreadableImage):
        index.update(moved)
    assert everything(index) == before


@pytest.mark.parametrize("after", ["find_images", "as_stamp"])
def test_a_file_that_vanishes_in_mid_run_is_named_and_the_rest_is_done(folder, monkeypatch, after):
    step, victim, skipped = getattr(following, after), folder / "cross/00.png", []

    def then_delete(*arguments):
        result = step(*arguments)
        victim.unlink(missing_ok=True)
        return result

    monkeypatch.setattr(following, after, then_delete)
    changes = refimpl.Index().update(folder, runner=refimpl.Runner(on_skip=skipped.append))
    assert changes == (17, 0, 0)
    assert [str(victim) in str(reason) for reason in skipped] == [True]


COMPOSED, APART = (unicodedata.normalize(form, "café.png") for form in ("NFC", "NFD"))


@pytest.mark.parametrize(("old", "new"), [(COMPOSED, APART), (APART, COMPOSED)])
def test_a_name_matches_whether_its_accents_are_composed_or_not(tmp_path, old, new):
    (folder := tmp_path / "thé").mkdir()
    Image.fromarray(IMAGES[0]).save(folder / old)
    index = fresh(folder)
    assert folder / new in index
    (folder / old).rename(folder / new)
    assert index.update(folder) == (0, 0, 1)
    assert list(index) == [str(folder / new)]
    assert len(index.remove(folder / old)) == 0


def test_two_files_that_differ_only_in_the_spelling_of_an_accent_are_both_kept(tmp_path):
    Image.fromarray(IMAGES[0]).save(tmp_path / COMPOSED)
    index = fresh(tmp_path)
    if (tmp_path / APART).exists():
        pytest.skip("this file system has one name for both")
    Image.fromarray(IMAGES[1]).save(tmp_path / APART)
    assert index.update(tmp_path) == (1, 0, 1)
    (tmp_path / COMPOSED).unlink()
    assert index.update(tmp_path) == (0, 1, 1)
    assert everything(index) == everything(fresh(tmp_path))


def reloaded(index):
    index.save(file := io.BytesIO())
    return refimpl.Index.load(file)


def test_keys_come_back_as_they_were_given():
    animal = enum.Enum("Animal", {"ANT": "ant"}, type=str).ANT
    keys = [animal, enum.IntEnum("Size", "S M").M, np.str_("1"), np.uint64(2**64 - 1), -(10**30), 1]
    index = reloaded(refimpl.Index().add(IMAGES[:7], [*keys, Path("a/b")]))
    assert list(index) == [*keys, "a/b"]
    assert [index.search(image, 1)[0].key for image in IMAGES[:6]] == keys


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("cat", r"write \['cat'\]"),
        (b"cat", "keys are a list"),
        (3, "keys are a list"),
        ({"c", "a", "t"}, "no order"),
        ([0, True, 2], "not True"),
        (np.array([True, False, True]), "not np.True_"),
        ([0, 1.5, None], "not 1.5"),
    ],
)
def test_what_would_not_come_back_as_given_is_refused_as_keys(keys, message):
    with pytest.raises(ValueError, match=message):
        refimpl.Index().add(IMAGES[:3], keys)


@pytest.mark.parametrize("name", ["dogrsa", "dogrsa-polar", "sift-llc", "mst-sift-vlad"])
def test_pages_and_blocks_change_no_answer(monkeypatch, tmp_path, name):
    """SEARCH-1: every image is there twice, so that ties cross from one part to another."""
    index = refimpl.Index(small(name, words=4)).add([BLANK, *IMAGES[:6] * 2], range(13, 0, -1))
    index.save(tmp_path / "index")
    expected = {top: index.search(IMAGES[7], top) for top in (1, 3, 99)}
    row = np.load(tmp_path / "index")["vectors"][0].nbytes
    monkeypatch.setattr("refimpl.kernels.pages.PAGE", 5 * row)
    monkeypatch.setattr("refimpl.files.npz.PIECE", 2 * row)
    for top, matches in expected.items():
        assert refimpl.Index.load(tmp_path / "index").search(IMAGES[7], top) == matches
        assert refimpl.Index.search_file(tmp_path / "index", IMAGES[7], top) == matches


def test_a_bad_query_is_not_blamed_on_the_file(tmp_path):
    refimpl.Index().save(tmp_path / "index")
    assert refimpl.Index.search_file(tmp_path / "index", IMAGES[0]) == []
    with pytest.raises(refimpl.NoContours, match=r"^the query"):
        refimpl.Index.search_file(tmp_path / "index", BLANK)


def test_an_update_holds_one_copy_of_the_vectors_and_a_search_of_a_file_none(
    monkeypatch, folder, tmp_path
):
    monkeypatch.setattr("refimpl.kernels.pages.PAGE", 1 << 20)
    monkeypatch.setattr("refimpl.files.npz.PIECE", 1 << 18)
    header, arrays = refimpl.Index("dogrsa-joint").encoder.stored()
    header |= {"seed": 0, "any_angle": False, "folder": "", "keys": list(range(10_000))}
    arrays |= {"vectors": np.ones((10_000, 512), np.float32), "stamps": np.full((10_000, 2), -1)}
    store.write(tmp_path / "index", "index", header, arrays)

    def copies_held(work):
        tracemalloc.start()
        work()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak / arrays["vectors"].nbytes

    def update():
        index = refimpl.Index.load(tmp_path / "index")
        assert index.update(folder).read == 18
        index.save(tmp_path / "index")

    assert 1 < copies_held(update) < 1.3
    assert copies_held(lambda: refimpl.Index.search_file(tmp_path / "index", IMAGES[0])) < 0.2


def test_any_angle_finds_turned_and_mirrored_images_and_is_saved():
    """SEARCH-3."""
    corners = np.random.default_rng(0).integers(10, 80, (6, 5, 2))
    images = [np.uint8(200) * polygon((90, 90), each.tolist()) for each in corners]
    queries = [
        Image.fromarray(image[::-1]).rotate(
            47 + 55 * number, Image.Resampling.BILINEAR, expand=True
        )
        for number, image in enumerate(images)
    ]

    def found(any_angle):
        index = refimpl.Index("dogrsa-joint", any_angle=any_angle).add([*images, BLANK], range(7))
        return [reloaded(index).search(query, 1)[0].key for query in queries]

    assert found(any_angle=True) == [*range(6)] != found(any_angle=False)
    with pytest.raises(refimpl.NoContours):
        refimpl.Index(any_angle=True).search(BLANK)


def test_vectors_that_eq_9_cannot_compare_are_never_stored():
    index = refimpl.Index(replace(small("mst-sift-vlad", words=4), distance="intersection"))
    with pytest.raises(ValueError, match="negative values"):
        index.add(IMAGES[:2], [0, 1])
