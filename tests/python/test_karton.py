"""The Karton service, in karton-core's own harness."""

import io
import zipfile
from unittest import mock

import malcast
import pytest
from karton.core import Resource, Task
from karton.core.test import BackendMock, ConfigMock, KartonTestCase
from karton.mwdb_reporter import MWDBReporter
from malcast.karton import MalcastKarton

RUNNABLE = {"type": "sample", "stage": "recognized", "kind": "runnable"}


def configured(**section):
    config = ConfigMock()
    config.load_from_dict({"malcast": section, "mwdb": {"api_key": "unused"}})
    return config


@pytest.fixture(scope="module")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("karton") / "model"
    model.save(path)
    return str(path)


class TestService(KartonTestCase):
    karton_class = MalcastKarton

    @pytest.fixture(autouse=True)
    def configure(self, demo, model, model_file, tmp_path):
        self.demo, self.model, self.folder = demo, model, tmp_path
        self.config = configured(model=model_file)
        self.alder = min((demo / "samples/Alder").iterdir()).read_bytes()

    def answers(self, content, name="sample"):
        return self.run_task(Task(RUNNABLE, payload={"sample": Resource(name, content)}))

    def test_only_named_samples_are_tagged(self):
        paths = [*sorted((self.demo / "queue").iterdir()), min((self.demo / "benign").iterdir())]
        families = self.model.classify(paths)["family"]
        assert {"Alder", "unknown", "benign"} <= set(families)
        for path, family in zip(paths, families, strict=True):
            tags = [task.payload["tags"] for task in self.answers(path.read_bytes(), path.name)]
            named = family not in ("unknown", "benign")
            assert tags == ([[f"malcast:{family.lower()}"]] if named else [])

    def test_the_reporter_gives_mwdb_the_tag_and_the_evidence(self):
        [task] = self.answers(self.alder)
        assert task.matches_filters(MWDBReporter.filters)
        assert not task.matches_filters(MalcastKarton.filters)
        with mock.patch("karton.mwdb_reporter.mwdb_reporter.MWDB") as mwdb:
            MWDBReporter(config=self.config, backend=self.backend).process(task)
        stored = mwdb.return_value.query_file.return_value
        stored.add_tag.assert_called_once_with("malcast:alder")
        [comment] = stored.add_comment.call_args.args
        evidence = self.model.explain(self.alder).data[0]["evidence"]
        assert len(comment.splitlines()) == 1 + len(evidence) > 1
        assert f"{evidence[0]['text']} at {evidence[0]['offset']:#x}" in comment

    def test_an_archive_does_not_get_the_family_of_its_member(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("inner", self.alder)
        assert self.answers(archive.getvalue()) == []
        assert not Task({**RUNNABLE, "kind": "archive"}).matches_filters(MalcastKarton.filters)

    def test_a_damaged_sample_does_not_crash_its_task(self):
        assert self.answers(b"PK\x03\x04 and no more", "cut.zip") == []

    def test_a_sample_is_tagged_whatever_it_is_called(self):
        for name in ["", "-", "../../a", "a\n\0b", "a.zip!b", "a.trace", "a.bytes", "a.asm"]:
            [task] = self.answers(self.alder, name)
            assert task.payload["tags"] == ["malcast:alder"], name

    def test_a_hostile_family_stays_one_tag_and_one_line(self):
        renamed = self.model.update(rename='Alder=a" OR tag:*\nripped:\u202ex')
        renamed.save(self.folder / "renamed")
        self.config = configured(model=str(self.folder / "renamed"))
        self.setUp()
        [task] = self.answers(self.alder)
        assert task.payload["tags"] == ["malcast:a_or_tag_ripped_x"]
        assert task.payload["comments"][0].startswith(r'malcast: a" OR tag:*\nripped:\u202ex,')


def test_a_wrong_configuration_stops_the_service_at_its_start(model_file, tmp_path):
    (tmp_path / "rows.csv").write_text("id,family,a\n1,x,1\n2,x,2\n3,y,8\n4,y,9\n")
    malcast.train(tmp_path / "rows.csv").save(tmp_path / "table")
    for section, cause in [
        ({}, "--model"),
        ({"model": model_file, "precision": "high"}, "precision"),
        ({"model": model_file, "precision": "2"}, "precision"),
        ({"model": str(tmp_path / "table")}, "table"),
    ]:
        with pytest.raises(malcast.UsageError, match=cause):
            MalcastKarton(config=configured(**section), backend=BackendMock())
