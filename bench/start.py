"""A new installation: its first start, and its first upload."""

from .archive import Archive
from .client import BLOCK_BYTES
from .installation import Installation
from .results import Recorder, expect
from .server import serving
from .targets import FULL_SIZE


def measure(katachi: Installation, archive: Archive, record: Recorder) -> None:
    with serving(katachi) as server:
        record.save("first start", server.service.first_start())
        if archive.size > FULL_SIZE:
            return
        server.api.send("/readyz")
        with record.step("api import") as figures, archive.path.open("rb") as file:
            with server.service.timing(figures):
                report = server.upload(iter(lambda: file.read(BLOCK_BYTES), b""))
            expect(report["added"] == archive.size, report)
            figures.update(server.service.peak())
