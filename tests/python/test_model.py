import hashlib
import io
import pickle
import zipfile

import malcast
import pytest


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_saved_model_is_the_programs_and_judges_alike(demo, model, program, tmp_path):
    model.save(tmp_path / "ours")
    program("train", demo / "samples", "--benign", demo / "benign", "-o", tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    printed = program(
        "classify", tmp_path / "ours", demo / "queue", "--explain", "--format", "json"
    )
    assert malcast.load(tmp_path / "theirs").explain(demo / "queue").render("json") == printed


def test_bytes_are_judged_as_their_files_are(demo, model):
    paths = sorted((demo / "queue").iterdir())
    expected = model.classify(demo / "queue")
    assert list(model.classify({path: path.read_bytes() for path in paths})) == list(expected)
    for path, verdict in zip(paths, expected, strict=True):
        assert model.classify(path.read_bytes())[0] == verdict | {"sample": "<bytes>"}


def test_paths_bytes_and_archives_keep_their_order(model, labelled):
    paths, _ = labelled
    contents = [path.read_bytes() for path in paths[:4]]
    archive = zipped({"a": contents[1], "b": contents[2]})
    verdicts = model.classify([paths[0], archive, bytearray(contents[3])])
    assert verdicts["sample"] == [str(paths[0]), "<bytes 1>!a", "<bytes 1>!b", "<bytes 2>"]
    assert verdicts["sha256"] == [hashlib.sha256(content).hexdigest() for content in contents]


def test_a_list_of_families_or_a_dict_of_labels_gives_the_model_of_folders(demo, labelled):
    paths, families = labelled
    expected = pickle.dumps(malcast.train(demo / "samples"))
    contents = {path: path.read_bytes() for path in paths}
    assert pickle.dumps(malcast.train(contents, families)) == expected
    labels = {path.name: family for path, family in zip(paths, families, strict=True)}
    assert pickle.dumps(malcast.train(demo / "samples", labels=labels)) == expected


def test_families_have_to_match_the_samples(labelled):
    paths, families = labelled
    with pytest.raises(ValueError, match=f"{len(paths)} samples, but families for 2"):
        malcast.train(paths, families[:2])
    with pytest.raises(malcast.InputError, match="this is a folder"):
        malcast.train([paths[0].parent, paths[-1]], ["A", "B"])


def test_an_unreadable_sample_is_a_warning_and_the_rest_are_judged(model, labelled, tmp_path):
    with pytest.warns(malcast.UnreadableWarning, match="absent") as caught:
        verdicts = model.classify([tmp_path / "absent", labelled[0][0]])
    assert (len(verdicts), len(verdicts.unreadable)) == (1, 1)
    assert caught[0].filename == __file__


def test_no_readable_sample_is_an_error(model):
    with pytest.raises(malcast.InputError, match=r"cut\.zip"):
        model.classify({"cut.zip": zipped({"a": b"some bytes"})[:40]})


def test_an_empty_value_is_unknown(model):
    assert model.classify(b"")["family"] == ["unknown"]


def test_a_model_survives_pickling(demo, model):
    copy = pickle.loads(pickle.dumps(model))
    assert list(copy.classify(demo / "queue")) == list(model.classify(demo / "queue"))


def test_a_damaged_model_is_a_model_error(model, tmp_path):
    path = tmp_path / "model"
    model.save(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(malcast.ModelError, match="cut short"):
        malcast.load(path)


def test_a_pair_of_listings_in_memory_is_one_sample(model):
    pair = {"a.bytes": b"00401000 55 8B EC 5D C3\r\n", "a.asm": b".text:00401000 55 push ebp\r\n"}
    assert model.classify(pair)["sample"] == ["a"]


def test_a_model_of_files_refuses_a_frame(model):
    with pytest.raises(malcast.UsageError, match="files are needed"):
        model.classify({"size": [1, 2], "entropy": [7.1, 3.2]})


def test_saving_replaces_another_file_only_by_force(model, tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    with pytest.raises(malcast.UsageError, match="force"):
        model.save(notes)
    assert notes.read_text() == "mine"
    model.save(notes, force=True)
    assert malcast.load(notes).families == model.families


def test_an_update_is_the_programs_and_leaves_the_model_as_it_was(demo, model, program, tmp_path):
    new = sorted((demo / "queue").iterdir())[:3]
    updated = model.update(add=new, family="Larch", rename={"Alder": "Yew"})
    assert "Larch" in updated.families
    assert "Larch" not in model.families
    assert [row["change"] for row in updated.changes][:4] == ["added"] * 3 + ["renamed"]
    assert pickle.loads(pickle.dumps(updated)).families == updated.families

    model.save(tmp_path / "first")
    updated.save(tmp_path / "ours")
    flags = ["--family", "Larch", "--rename", "Alder=Yew", "-o", tmp_path / "theirs"]
    program("update", tmp_path / "first", "--add", *new, *flags)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_a_training_sample_is_most_similar_to_itself(demo, model, labelled):
    path = labelled[0][0]
    found = malcast.similar(model, path.read_bytes(), top=2)
    assert [row["rank"] for row in found] == [1, 2]
    assert found[0]["match"] == path.relative_to(demo / "samples").as_posix()
