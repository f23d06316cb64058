"""llmbo-bedrock, a library for batch inference, against Katachi's sandbox."""

from pathlib import Path

from ..archive import Archive
from ..installation import BUCKET, ROLE, TASK, sandbox
from ..processes import Place
from ..results import Recorder, expect
from ..tools import REPOSITORY
from .common import install

_PROFILE = "[profile bench]\nregion = us-east-1\naws_access_key_id = sandbox\naws_secret_access_key = sandbox\n"


def measure(archive: Archive, folder: Path, record: Recorder) -> None:
    python = install("llmbo", "llmbo-bedrock==0.2.4") / "python"
    config = folder / "aws-config"
    config.write_text(_PROFILE)
    script, task = Path(__file__).with_name("llmbo_run.py"), REPOSITORY / "crates/task/starters" / TASK
    with sandbox(folder) as settings:
        place = Place(folder, {**settings, "AWS_CONFIG_FILE": str(config), "AWS_PROFILE": "bench"})
        # Isolated, or this file would be imported in place of the library.
        output, figures = place.timed([python, "-I", script, archive.path, task, BUCKET, ROLE], lambda out: out.read())
    valid = int(output.split()[-1])
    expect(valid >= 0.99 * archive.size, f"{valid} valid outputs")
    record.save("batch run", figures)
    record.save("peak", {"MB": figures["MB"]})
