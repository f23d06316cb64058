"""Arize Phoenix, a console for data sets and experiments."""

import json
from pathlib import Path

from ..archive import SOUGHT, Archive
from ..client import Client
from ..processes import Place, free_port
from ..results import Recorder, expect
from .common import REPEATS, batches, count, install, post_each

_SETTINGS = {
    "PHOENIX_HOST": "127.0.0.1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
}
_EXAMPLES = """
query ($id: ID!, $filter: String) {
  node(id: $id) { ... on Dataset { examples(first: 50, filter: $filter) { edges { node { id revision { input } } } } } }
}
"""


def measure(archive: Archive, folder: Path, record: Recorder) -> None:
    python = install("phoenix", "arize-phoenix==20.26.1", "opentelemetry-sdk<1.45") / "python"
    port = free_port()
    # Isolated, or this file would be imported in place of the library.
    command = [str(python), "-I", str(Path(__file__).with_name("phoenix_run.py")), "serve"]
    place = Place(folder, {**_SETTINGS, "PHOENIX_PORT": str(port), "PHOENIX_WORKING_DIR": str(folder)})

    with place.service("phoenix", command, port, "/healthz") as service:
        record.save("first start", service.first_start())
        client = Client(port)
        bodies = (
            b'{"name":"archive","action":"%b","inputs":[%b]}' % (b"append" if index else b"create", b",".join(batch))
            for index, batch in enumerate(batches(archive))
        )
        replies, figures = post_each(client, "/v1/datasets/upload?sync=true", bodies)
        dataset = json.loads(replies[0])["data"]["dataset_id"]
        stored = client.json(f"/v1/datasets/{dataset}")["data"]
        expect(stored["example_count"] == archive.size, stored)
        record.save("import", figures)

        def time_list(step: str, rows: int, **variables: str) -> None:
            def is_right(reply: bytes) -> bool:
                return len(json.loads(reply)["data"]["node"]["examples"]["edges"]) == rows

            query = {"query": _EXAMPLES, "variables": {"id": dataset, **variables}}
            with record.step(step) as figures:
                figures.update(client.median("/graphql", is_right, query, REPEATS))

        time_list("list", 50)
        time_list("search", 1, filter=SOUGHT)
        with record.step("export") as figures, service.timing(figures):
            exported = count(client.stream(f"/v1/datasets/{dataset}/examples"), b'"updated_at":')
            expect(exported == archive.size, f"{exported} exported")
        record.save("peak", service.peak())
