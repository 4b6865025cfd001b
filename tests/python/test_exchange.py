"""Verdicts as MISP events and STIX bundles, read by those standards' own libraries."""

import hashlib
import json
import pickle

import malcast
import pytest
import stix2
import stix2validator
from pymisp import MISPEvent

HOSTILE = {
    "Alder": "a\" b' ] OR [file:name LIKE '%\\x",
    "Birch": "<script>\n\u202etlp:clear<22>",
    "Cedar": "Trojan.Win32.Zażółć.A 🦠 Variant 2",
}
FILE_NAME = 'victim\'s "secret"\n|\\ ]'


@pytest.fixture(scope="module")
def verdicts(demo, model):
    """On named, unknown and benign samples, each given twice."""
    renamed = model.update(rename=[f"{old}={new}" for old, new in HOSTILE.items()])
    paths = [*sorted((demo / "queue").iterdir()), min((demo / "benign").iterdir())]
    samples = {f"{FILE_NAME}{number}": path.read_bytes() for number, path in enumerate(2 * paths)}
    result = renamed.classify(samples, seen="2025-03-04")
    assert {*HOSTILE.values(), "unknown", "benign"} <= set(result["family"])
    return result


@pytest.fixture(scope="module")
def named(verdicts):
    rows = (row for row in verdicts if row["family"] not in ("unknown", "benign"))
    return {row["sha256"]: row["family"] for row in rows}


def misp_event(text):
    event = MISPEvent(strict_validation=True)
    event.load(text)
    return event


def stix_objects(text):
    options = stix2validator.ValidationOptions(version="2.1", strict=True, enforce_refs=True)
    checked = stix2validator.validate_string(text, options)
    assert ([*map(str, checked.errors)], checked.warnings or []) == ([], [])
    return stix2.parse(text, allow_custom=False).objects


@pytest.mark.filterwarnings("error")
def test_pymisp_loads_an_event_that_stays_in_the_organisation(verdicts, named, caplog):
    event = misp_event(verdicts.render("misp"))
    assert (event.distribution, event.published, str(event.date)) == (0, False, "2025-03-04")
    assert [tag.name for tag in event.tags] == ["tlp:red"]
    attributes = [attribute for file in event.objects for attribute in file.attributes]
    assert sorted(attribute.value for attribute in attributes) == sorted(named)
    assert all(attribute.tags[0].name.isprintable() for attribute in attributes)
    assert all(attribute.tags[0].name.count('"') == 2 for attribute in attributes)
    uuids = [part.uuid for part in [event, *event.objects, *attributes]]
    assert len(set(uuids)) == len(uuids)
    assert len(json.loads(event.to_json())["Object"]) == len(named)
    assert not caplog.records


def test_stix2_loads_a_bundle_whose_indicators_are_the_named_samples(verdicts, named):
    objects = {found.id: found for found in stix_objects(verdicts.render("stix"))}
    links = [found for found in objects.values() if found.type == "relationship"]
    assert {objects[link.source_ref].pattern: objects[link.target_ref].name for link in links} == {
        f"[file:hashes.'SHA-256' = '{sha256}']": family for sha256, family in named.items()
    }
    assert sum(found.type == "indicator" for found in objects.values()) == len(named)
    del objects[stix2.TLP_RED.id]
    assert all(found.object_marking_refs == [stix2.TLP_RED.id] for found in objects.values())


@pytest.mark.parametrize("format", ["misp", "stix"])
def test_nothing_is_shared_but_hashes_and_families(verdicts, named, format):
    text = verdicts.render(format)
    others = set(verdicts["sha256"]) - set(named)
    assert not [word for word in ["victim", *verdicts["nearest"], *others] if word in text]
    assert pickle.loads(pickle.dumps(verdicts)).render(format) == text


@pytest.mark.parametrize("format", ["misp", "stix"])
def test_ingest_reads_what_the_library_wrote_again(verdicts, named, format, tmp_path):
    text = verdicts.render(format)
    again = misp_event(text).to_json() if format == "misp" else stix2.parse(text).serialize()
    (tmp_path / "again.json").write_text(again, "utf-8")
    counts = malcast.counts(tmp_path / "again.json", by="family")
    families = list(named.values())
    assert {row["series"]: row["count"] for row in counts} == {
        family: families.count(family) for family in families
    }


def test_recorded_verdicts_have_three_hashes(demo, model):
    content = min((demo / "samples/Alder").iterdir()).read_bytes()
    result = model.classify(content, record=True, seen="2025-03-04")
    hashes = {name: hashlib.new(name, content).hexdigest() for name in ("sha256", "sha1", "md5")}
    [file] = misp_event(result.render("misp")).objects
    assert {attribute.type: attribute.value for attribute in file.attributes} == hashes
    [pattern] = [it.pattern for it in stix_objects(result.render("stix")) if "pattern" in it]
    assert all(value in pattern for value in hashes.values())


def test_verdicts_without_a_name_are_valid_and_empty(model):
    result = model.classify(b"")
    assert misp_event(result.render("misp")).objects == []
    assert stix_objects(result.render("stix")) == [stix2.TLP_RED]
