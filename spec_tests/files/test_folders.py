import os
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
    (folder / "disc/again.png").symlink_to(folder / "disc/01.png")
    (folder / "disc/hard.png").hardlink_to(folder / "disc/01.png")
    assert [len(paths) for paths in classes(folder).values()] == [6, 6, 6]
    (folder / "cross/again.png").symlink_to(folder / "disc/01.png")
    assert len(find_images(folder).images) == 18


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_class_of_links_to_another_does_not_vanish(folder, link):
    shutil.copytree(folder / "disc", folder / "round", copy_function=link)
    assert {name: len(paths) for name, paths in classes(folder).items()} == dict.fromkeys(
        [*CLASSES, "round"], 6
    )


@pytest.mark.parametrize(("training", "other"), [("train", "val"), ("seg_Train", "test2017")])
def test_the_parts_of_a_data_set_are_not_classes(folder, tmp_path, training, other):
    for part in (training, other, "unlabelled"):
        shutil.copytree(folder, tmp_path / "set" / part)
    with pytest.raises(ValueError, match=f"not classes: give .*set/{training}$"):
        classes(tmp_path / "set")


def test_classes_may_be_called_train_and_share_the_names_of_subfolders(folder, tmp_path):
    for name in ("bus", "train", "valve"):
        shutil.copytree(folder, tmp_path / "set" / name)
    assert list(classes(tmp_path / "set")) == ["bus", "train", "valve"]


def test_a_raw_file_is_named_and_the_rest_is_done(cli, folder, tmp_path):
    shutil.copy(folder / "disc/01.png", folder / "disc/IMG_1.CR2")
    status, _, err = cli("index", folder, "-o", tmp_path / "index", "--jobs", 1)
    assert status == 1
    assert "IMG_1.CR2: a camera RAW file" in err[0]
    assert "18 read" in err[1]


def test_an_image_that_vanishes_while_the_folder_is_listed_is_named(folder, monkeypatch):
    doomed, stat = folder / "disc/01.png", os.stat

    def vanishing(path, **options):
        if os.fspath(path) == str(doomed):
            os.unlink(doomed)
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", vanishing)
    images, closed = find_images(folder)
    assert (len(images), list(closed)) == (17, [str(doomed)])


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
