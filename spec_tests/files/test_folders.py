import shutil

import pytest

from refimpl.files.folders import find_classes, find_images
from spec_tests.support import CLASSES


def classes(folder):
    return find_classes(folder, pytest.fail)


def test_clutter_is_neither_data_nor_a_class(folder):
    before = classes(folder)
    for junk in (
        *(".DS_Store", "notes.txt", "cover.png", "star/Thumbs.db", "star/._02.png", "docs/a.txt"),
        *(".ipynb_checkpoints/a.png", "star/.ipynb_checkpoints/a.png", "__MACOSX/star/a.png"),
    ):
        (folder / junk).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "star/02.png", folder / junk)
    assert classes(folder) == before
    assert tuple(before) == CLASSES


def test_images_are_found_at_any_depth_whatever_their_case(folder):
    (folder / "disc/2019/summer").mkdir(parents=True)
    shutil.copy(folder / "disc/01.png", folder / "disc/2019/summer/A.JPEG")
    assert str(folder / "disc/2019/summer/A.JPEG") in classes(f"{folder}/")["disc"]


def test_links_are_followed_and_each_file_counts_once(folder, tmp_path):
    (folder / "star").rename(tmp_path / "elsewhere")
    (folder / "star").symlink_to(tmp_path / "elsewhere")
    (folder / "disc/loop").symlink_to(folder)
    (folder / "a-second-name").symlink_to(folder / "disc")
    (folder / "cross/again.png").symlink_to(folder / "disc/01.png")
    assert {name: len(paths) for name, paths in classes(folder).items()} == dict.fromkeys(
        CLASSES, 6
    )


def test_a_link_to_nowhere_is_reported(folder):
    (folder / "disk").symlink_to(folder / "unmounted")
    assert list(find_images(folder).closed) == [str(folder / "disk")]


def test_a_folder_with_no_images_or_one_class_is_named(folder):
    (folder / "empty").mkdir()
    with pytest.raises(ValueError, match="empty holds no images"):
        classes(folder / "empty")
    shutil.rmtree(folder / "star"), shutil.rmtree(folder / "disc")
    with pytest.raises(ValueError, match=r"photos needs .* has 1"):
        classes(folder)
