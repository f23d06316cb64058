"""Runs in llmbo's environment, and prints how many outputs were valid.

llmbo_run.py ARCHIVE TASK_FOLDER BUCKET ROLE
"""

import json
import sys
from pathlib import Path

from llmbo import ModelInput, StructuredBatchInferer  # type: ignore[import-not-found]
from pydantic import Field, create_model  # type: ignore[import-not-found]

MODEL = "global.anthropic.claude-haiku-4-5-20251001-v1:0"
# llmbo writes one file for a job, however large, and Bedrock takes none over 1 GB.
JOB_RECORDS = 30_000


class Inferer(StructuredBatchInferer):  # type: ignore[misc]
    def _check_arn(self, role_arn: str) -> bool:
        """The sandbox has no IAM to ask."""
        return True


def _name_the_token(params: dict[str, object], **_: object) -> None:
    params["clientRequestToken"] = params["jobName"]


def main(archive: str, task: str, bucket: str, role: str) -> None:
    system = Path(task, "system.md").read_text()
    properties = json.loads(Path(task, "schema.json").read_text())["properties"]
    fields = {name: (str, Field(description=field["description"])) for name, field in properties.items()}
    summary = create_model("Summary", __doc__="An article's summary.", **fields)

    with open(archive, "rb") as lines:
        requests = {
            article["id"]: ModelInput(
                system=system,
                messages=[{"role": "user", "content": f"{article['title']}\n\n{article['body']}"}],
                max_tokens=3000,
            )
            for article in map(json.loads, lines)
        }
    jobs = -(-len(requests) // JOB_RECORDS)
    outputs = []
    for job in range(jobs):
        inferer = Inferer(summary, MODEL, bucket, "us-east-1", f"bench-{job}", role)
        # llmbo gives every job the same token, for which Bedrock would return the first job again.
        inferer.client.meta.events.register("provide-client-params.*.CreateModelInvocationJob", _name_the_token)
        inferer.auto(dict(list(requests.items())[job::jobs]), poll_time_secs=1)
        outputs += inferer.instances
    print(sum(bool(output and output["outputModel"]) for output in outputs))


if __name__ == "__main__":
    main(*sys.argv[1:])
