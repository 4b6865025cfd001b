"""The speed of `ingest` on MISP events and on a STIX bundle, which are generated.

Peer `released`: an earlier build of malcast to compare with.
"""

import json
import random
import uuid
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Command, Row

SIGHTINGS = 200_000
PER_EVENT = 200
TIME = "2024-01-01T00:00:00.000Z"


def new_id(rng: random.Random) -> str:
    return str(uuid.UUID(bytes=rng.randbytes(16), version=4))


def misp_events(rng: random.Random) -> object:
    def attribute(event: int) -> dict[str, object]:
        return {
            "uuid": new_id(rng),
            "event_id": str(event),
            "object_id": "0",
            "category": "Payload delivery",
            "type": "sha256",
            "value": rng.randbytes(32).hex(),
            "to_ids": True,
            "timestamp": "1704067200",
            "comment": "",
        }

    about = {"info": "Emotet wave", "date": TIME[:10], "threat_level_id": "1"}
    events = [
        {"Event": {**about, "Attribute": [attribute(event) for _ in range(PER_EVENT)]}}
        for event in range(SIGHTINGS // PER_EVENT)
    ]
    return {"response": events}


def stix_bundle(rng: random.Random) -> object:
    def new(kind: str, **fields: str) -> dict[str, str]:
        common = {"type": kind, "id": f"{kind}--{new_id(rng)}", "created": TIME, "modified": TIME}
        return common | fields

    objects = [new("malware", name="Emotet")]
    for _ in range(SIGHTINGS):
        pattern = f"[file:hashes.'SHA-256' = '{rng.randbytes(32).hex()}']"
        indicator = new("indicator", pattern=pattern, pattern_type="stix", valid_from=TIME)
        ends = {"source_ref": indicator["id"], "target_ref": objects[0]["id"]}
        objects += [indicator, new("relationship", relationship_type="indicates", **ends)]
    return {"type": "bundle", "id": f"bundle--{new_id(rng)}", "objects": objects}


def run(bench: Bench) -> Iterator[Row]:
    feed, db = bench.scratch / "feed.json", bench.scratch / "feed.db"

    def ingest(program: Path) -> Command:
        return ["sh", "-c", 'rm -f "$0" && exec "$@"', db, program, "ingest", feed, "--db", db]

    for name, generate in [("MISP", misp_events), ("STIX", stix_bundle)]:
        feed.write_text(json.dumps(generate(random.Random(0))))
        title = f"ingest, {SIGHTINGS:,} hashes in {name}"
        if released := bench.peers.get("released"):
            ours, theirs = bench.side_by_side([ingest(bench.malcast), ingest(released)])
            yield Row(title, ours, "released", theirs)
        else:
            yield Row(title, bench.time(ingest(bench.malcast)))
