"""Label Studio, a console for reviewing."""

import json
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlencode

from ..archive import SOUGHT, Archive
from ..client import Client
from ..processes import Place, free_port
from ..results import Recorder, expect
from .common import REPEATS, batches, count, install, post_each

_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
}
_FORM = '<View><Text name="article" value="$body"/><TextArea name="summary" toName="article"/></View>'


def measure(archive: Archive, folder: Path, record: Recorder) -> None:
    program = install("label-studio", "label-studio==1.23.2") / "label-studio"
    port, token = free_port(), token_hex(20)
    account = ["--username", "bench@example.invalid", "--password", token_hex(8), "--user-token", token]
    command = [str(program), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port), *account]
    place = Place(folder, {**_SETTINGS, "LABEL_STUDIO_BASE_DATA_DIR": str(folder)})

    with place.service("label-studio", command, port, "/health") as service:
        record.save("first start", service.first_start())
        client = Client(port, {"Authorization": f"Token {token}"})
        project = client.json("/api/projects", {"title": "Archive", "label_config": _FORM})["id"]
        home = f"/api/projects/{project}"

        bodies = (b"[%b]" % b",".join(b'{"data":%b}' % line for line in batch) for batch in batches(archive))
        replies, figures = post_each(client, f"{home}/import", bodies)
        expect(sum(json.loads(reply)["task_count"] for reply in replies) == archive.size, replies)
        record.save("import", figures)

        def time_list(step: str, rows: int, **query: str) -> None:
            path = f"/api/tasks?{urlencode({'project': project, 'page': 1, 'page_size': 50, **query})}"
            with record.step(step) as figures:
                figures.update(client.median(path, lambda r: len(json.loads(r)["tasks"]) == rows, repeats=REPEATS))

        time_list("list", 50)
        in_title = {"filter": "filter:tasks:data.title", "type": "String", "operator": "contains", "value": SOUGHT}
        time_list("search", 1, query=json.dumps({"filters": {"conjunction": "and", "items": [in_title]}}))
        with record.step("claim") as figures:
            figures.update(client.median(f"{home}/next/", lambda reply: json.loads(reply)["data"], repeats=REPEATS))
        with record.step("export") as figures, service.timing(figures):
            exported = count(client.stream(f"{home}/export?exportType=JSON&download_all_tasks=true"), b'"inner_id":')
            expect(exported == archive.size, f"{exported} exported")
        record.save("peak", service.peak())
