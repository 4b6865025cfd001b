import hashlib
import pickle
import random
import shutil

import malcast
import pytest
from web_folder import web_folder


def test_a_folder_on_a_server_gives_what_it_gives_on_disk(demo, model):
    with web_folder(demo) as url:
        grams = malcast.grams(f"{url}/samples/", labels=f"{url}/labels.csv")
        verdicts = model.classify(f"{url}/queue").render("csv")
    assert list(grams) == list(malcast.grams(demo / "samples"))
    expected = model.classify(demo / "queue").render("csv")
    assert verdicts == expected.replace(str(demo / "queue"), f"{url}/queue")


def test_large_files_and_archives_are_read_in_a_few_ranges(model, tmp_path):
    content = random.Random(0).randbytes(3_000_000)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/large").write_bytes(content)
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "in")
    reads = []
    with web_folder(tmp_path, lambda path, _: reads.append(path.name)) as url:
        verdicts = model.classify([f"{url}/in/large", f"{url}/packed.zip"])
    assert verdicts["sample"] == [f"{url}/in/large", f"{url}/packed.zip!large"]
    assert verdicts["sha256"] == [hashlib.sha256(content).hexdigest()] * 2
    assert reads.count("large") < 8


def test_file_urls_and_chained_urls_lead_to_the_same_samples(demo, tmp_path):
    expected = list(malcast.grams(demo / "samples"))
    archive = shutil.make_archive(tmp_path / "samples", "zip", demo / "samples")
    assert list(malcast.grams((demo / "samples").as_uri())) == expected
    assert list(malcast.grams(f"zip://::file://{archive}")) == expected


@pytest.mark.parametrize("secret", ["analyst:hunter2", "hunter2"])
def test_a_password_or_a_token_in_a_url_reaches_no_model(demo, secret):
    with web_folder(demo) as url:
        trained = malcast.train(url.replace("//", f"//{secret}@") + "/samples")
    assert b"Alder/alder-01.bin" in pickle.dumps(trained)
    assert b"hunter2" not in pickle.dumps(trained)


def test_a_url_in_a_list_of_paths_is_not_followed(demo, model, tmp_path):
    with web_folder(demo) as url:
        (tmp_path / "list").write_text(f"{url}/labels.csv")
        with pytest.raises(malcast.InputError, match="no such file"):
            model.classify([], files_from=tmp_path / "list")
