"""The commands, on folders as people keep them."""

import json
import os
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import refimpl
from spec_tests.support import CLASSES, ROOT, drawn, python

HERE = ("--jobs", 1)
QUICK = ("--method", "dogrsa-joint", *HERE)
ODD = 'été, 東京 "$x^$" <b>'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(drawn(1, seed=9)[0][2]).save("query.png")
    Image.new("L", (50, 40), 128).save("blank.png")


def test_train_then_predict_gives_what_the_api_gives(cli, folder):
    (folder / "star").rename(folder / ODD)
    assert cli("train", folder, "-o", "model", *QUICK)[0] == 0
    status, out, err = cli(
        "predict", "model", "query.png", "blank.png", folder / ODD, "--json", *HERE
    )
    records = [json.loads(line) for line in out]
    assert status == 0
    probability = refimpl.Recognizer.load("model").predict_proba(["query.png"]).max()
    assert records[:2] == [
        {"path": "query.png", "label": ODD, "probability": pytest.approx(probability)},
        {"path": "blank.png", "label": None, "probability": None},
    ]
    assert [r["path"] for r in records[2:]] == sorted(map(str, (folder / ODD).iterdir()))
    assert err == ["refimpl: blank.png has no contours"]
    assert cli("predict", "model", "query.png", "blank.png", *HERE)[1] == [
        f"query.png\t{ODD}\t{probability:.3f}",
        "blank.png\tnull\tnull",
    ]
    assert refimpl.Recognizer.load("model").predict([Image.open("query.png")]).tolist() == [ODD]


def test_top_lists_the_runners_up_and_unknown_has_no_probability(cli, folder):
    cli("train", folder, "-o", "model", "--unknown", "other", *QUICK)
    noises = np.random.default_rng(0).integers(0, 256, (60, 48, 60), np.uint8)
    [stranger, *_] = noises[refimpl.Recognizer.load("model").predict(noises) == "other"]
    Image.fromarray(stranger).save("noise.png")
    asked = "predict", "model", "query.png", "noise.png", *HERE
    star, noise = map(json.loads, cli(*asked, "--top", 9, "--json")[1])
    chances = [star["probability"], *(other["probability"] for other in star["others"])]
    assert (star["label"], sum(chances)) == ("star", pytest.approx(1))
    assert chances == sorted(chances, reverse=True)
    assert (noise["label"], noise["probability"], len(noise["others"])) == ("other", None, 3)
    nearest = noise["others"][0]
    line = f"noise.png\tother\tnull\t{nearest['label']}\t{nearest['probability']:.3f}"
    assert cli(*asked, "--top", 2)[1][1] == line


def test_a_model_of_format_1_prints_two_columns_and_says_why(cli):
    status, out, err = cli("predict", ROOT / "spec_tests/files/format-1/model.npz", "query.png")
    assert (status, out[0].count("\t"), len(err)) == (0, 1, 1)
    assert "holds no probabilities" in err[0]


def test_any_angle_reaches_the_model_and_the_index_and_stays_there(cli, folder):
    cli("train", folder, "-o", "model", "--any-angle", "--method", "dogrsa", *HERE)
    cli("index", folder, "-o", "index", "--any-angle", *HERE)
    assert cli("index", folder, "-o", "index", *HERE)[0] == 0
    assert refimpl.Recognizer.load("model").any_angle
    Image.open(folder / "star/02.png").transpose(Image.Transpose.TRANSPOSE).save("turned.png")
    assert cli("search", "index", "turned.png")[1][0] == f"0.000000\t{folder / 'star/02.png'}"


def test_groups_and_the_bullseye_score_are_the_apis(cli, folder):
    classes = {name: sorted((folder / name).iterdir()) for name in CLASSES}
    groups = {name: [path.name[0] for path in paths] for name, paths in classes.items()}
    common = "evaluate", folder, "--method", "dogrsa", "--json", *HERE
    [grouped] = refimpl.evaluate_recognition(classes, "dogrsa", train=[2], groups=groups)
    [line] = cli(*common, "--train", 2, "--groups", r"(\d)\d")[1]
    assert json.loads(line)["accuracy"] == grouped.accuracy
    assert json.loads(cli(*common, "--bullseye")[1][0]) == {
        "method": "dogrsa",
        "bullseye": refimpl.evaluate_bullseye(classes),
    }
    cli("train", folder, "-o", "model", "--groups", "png", *QUICK)
    assert refimpl.Recognizer.load("model").classifier_.calibration is None


@pytest.mark.parametrize("fault", ["unreadable images", "unmounted class"])
def test_training_on_a_damaged_folder_keeps_the_good_model(cli, folder, tmp_path, fault):
    cli("train", folder, "-o", "model", *QUICK)
    good = (tmp_path / "model").read_bytes()
    if fault == "unreadable images":
        for path in sorted(folder.glob("*/*"))[::2]:
            path.write_bytes(b"")
    else:
        shutil.rmtree(folder / "star")
        (folder / "star").symlink_to("unmounted")
    status, _, err = cli("train", folder, "-o", "model", *QUICK)
    assert (status, (tmp_path / "model").read_bytes()) == (2, good)
    assert "model is kept" in err[-1]
    assert cli("train", folder, "-o", "another", *QUICK)[0] == 1


def test_a_class_is_found_however_its_accents_are_typed(cli, folder):
    (folder / "star").rename(folder / "e\u0301toile")
    chosen = "--classes", "disc", "\u00e9toile"
    assert cli("evaluate", folder, "--train", 2, *chosen, *QUICK)[0] == 0


def test_a_name_cannot_forge_a_line_and_its_bytes_come_back(folder):
    for name in (b"caf\xe9.png", b"a\nb\x1b[2J.png"):
        shutil.copy("query.png", folder / os.fsdecode(name))
    refimpl_ = "-m", "refimpl"
    assert python(*refimpl_, "index", folder, "-o", folder / "i", *HERE).returncode == 0
    found = python(
        *refimpl_,
        "search",
        folder / "i",
        os.path.abspath("query.png"),
        "--top",
        2,
        errors="surrogateescape",
    )
    names = [os.path.basename(line) for line in found.stdout.splitlines()]
    assert names == ["a\\nb\\x1b[2J.png", os.fsdecode(b"caf\xe9.png")]


@pytest.mark.parametrize("command", ["train", "index", "evaluate", "predict"])
def test_one_unreadable_file_is_named_and_the_rest_is_done(cli, folder, command):
    cli("train", folder, "-o", "model", *QUICK)
    (folder / "disc/broken.jpg").write_bytes(b"\xff\xd8\xff")
    status, out, err = cli(
        *{
            "train": ("train", folder, "-o", "out", *QUICK),
            "index": ("index", folder, "-o", "out", "--method", "sift-bow", *HERE),
            "evaluate": ("evaluate", folder, "--train", 2, "--splits", 2, *QUICK),
            "predict": ("predict", "model", folder, *HERE),
        }[command]
    )
    assert status == 1
    assert sum("broken.jpg" in line for line in err) == 1
    assert os.path.exists("out") or len(out) == {"evaluate": 1, "predict": 18}[command]


def test_index_updates_and_search_ranks(cli, folder):
    assert cli("index", folder, "-o", "index", *QUICK)[2] == [
        "refimpl: wrote index: 18 read, 0 removed, 0 unchanged"
    ]
    shutil.copy("query.png", folder)
    assert "1 read, 0 removed, 18 unchanged" in cli("index", folder, "-o", "index", *HERE)[2][0]
    found = [
        json.loads(line) for line in cli("search", "index", "query.png", "--top", 99, "--json")[1]
    ]
    assert (len(found), found[0]) == (19, {"path": str(folder / "query.png"), "distance": 0})
    assert [tuple(r.values()) for r in found] == refimpl.Index.load("index").search("query.png", 99)


def test_evaluate_reports_each_size_and_repeats(cli, folder):
    arguments = "evaluate", folder, "--train", 3, 1, "--splits", 2, "--json", "--method", "dogrsa"
    _, out, _ = cli(*arguments, *HERE)
    records = [json.loads(line) for line in out]
    assert [record["train"] for record in records] == [1, 3]
    assert all(r["accuracy"] == pytest.approx(np.mean(r["splits"])) for r in records)
    assert cli(*arguments, *HERE)[1] == out != cli(*arguments, "--seed", 7, *HERE)[1]
    some = "--classes", *CLASSES[1:], "--per-class", 4
    [line] = cli("evaluate", folder, "--task", "retrieve", *some, "--json", *QUICK)[1]
    assert (json.loads(line)["accuracy"], json.loads(line)["precision_at_10"]) == (100, 50)


def test_any_jobs_and_blas_threads_give_the_same_model(folder, tmp_path):
    scores = []
    for jobs, threads in (("1", "1"), ("2", "2")):
        command = "train", folder, "-o", tmp_path / jobs, "--method", "sift-llc", "--jobs", jobs
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads}
        assert python("-m", "refimpl", *command, env=environment).returncode == 0
        scores.append(refimpl.Recognizer.load(jobs).decision_function(drawn(3, seed=5)[0]))
    assert np.allclose(*scores, atol=1e-4)


def test_describe_writes_what_the_api_gives(cli):
    assert cli("describe", "query.png", "-o", "out.npz", "--limit", 50)[0] == 0
    image, stored = refimpl.read_image("query.png"), np.load("out.npz")
    patches = refimpl.mtp(image, limit=50)
    assert np.array_equal(stored["torque"], patches.torque)
    assert np.array_equal(stored["mst"], refimpl.mst(image, patches))
    assert np.array_equal(stored["dogrsa"], refimpl.dogrsa(image))


def test_describe_holds_a_chequerboards_descriptors_only_once(cli):
    Image.fromarray(np.sum(np.indices((300, 300)) // 8, axis=0) % 2 == 0).save("board.png")
    tracemalloc.start()
    status = cli("describe", "board.png", "-o", "out.npz")[0]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert status == 0
    assert 1e8 < peak < 1.5 * os.path.getsize("out.npz")


@pytest.mark.filterwarnings("error::UserWarning")
def test_pictures_are_drawn_whatever_the_names_hold(cli, folder):
    (folder / "star").rename(folder / ODD)
    cli("index", folder, "-o", "index", *HERE)
    shutil.rmtree(folder / "disc")
    for *command, option in (
        ("show", "query.png", "-o"),
        ("show", "blank.png", "-o"),
        ("search", "index", "query.png", "--top", 18, "--picture"),
        ("evaluate", folder, "--train", 1, "--method", "dogrsa", *HERE, "--picture"),
    ):
        assert cli(*command, option, "out.png")[0] == 0
        assert refimpl.read_image("out.png").std() > 10
        os.remove("out.png")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train nowhere -o m", "nowhere: No such file"),
        ("train photos/disc -o m", "photos/disc needs a subfolder"),
        ("train photos -o nowhere/m", "nowhere/m: cannot be written"),
        ("train photos -o photos", "is a folder"),
        ("train photos -o m --method surf", "invalid choice"),
        ("train photos -o m --jobs 0", "at least 1"),
        ("evaluate photos --train 6", "'cross' has 6 images"),
        ("evaluate photos --classes disc moon", "no class 'moon'"),
        ("evaluate photos --task retrieve --train 3", "--train is for"),
        ("evaluate photos --picture out.doc", "must end in .png"),
        ("predict index query.png", "index is a refimpl index"),
        ("predict query.png query.png", "not a refimpl model"),
        ("index photos -o query.png", "not a refimpl index"),
        ("index photos -o index --any-angle", "was made without --any-angle"),
        ("index photos -o index --method kas", "was made with dogrsa"),
        ("index photos/disc -o index", "right folder"),
        ("search index blank.png", "blank.png has no contours"),
        ("search index photos", "Is a directory"),
        ("search index query.png --picture query.png", "one of the inputs"),
        ("show query.png -o query.png", "one of the inputs"),
        ("describe query.png -o ./query.png", "one of the inputs"),
        ("train photos -o photos/disc/01.png", "one of the inputs"),
        ("evaluate photos --train 2 --picture photos/disc/01.png", "one of the inputs"),
        ("search index query.png --top 1 --picture photos/disc/01.png", "one of the inputs"),
        ("conform --known-failures index --json index -- port", "one of the inputs"),
        ("conform --inputs photos --picture photos/disc/01.png -- port", "one of the inputs"),
        ("conform --junit index -- python index", "one of the inputs"),
        ("conform --json report --junit ./report -- port", "two outputs"),
        ("evaluate photos --groups (", "not a regular expression"),
        ("evaluate photos --groups apple", "finds nothing in the name of photos/cross/00.png"),
        ("evaluate photos --bullseye --splits 2", "takes no --groups, --splits"),
        ("describe index -o out.npz", "index: not an image"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(cli, folder, tmp_path, command, cause):
    cli("index", folder, "-o", "index", *HERE)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    status, out, err = cli(*command.split())
    assert (status, out, len(err)) == (2, [], 1)
    assert cause in err[0]
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
