"""Runs in Phoenix's environment, as its command line without the collector of traces.

The collector has no part in data sets, and listens on every interface whatever the settings say.
"""

from phoenix.server.grpc_server import GrpcServer  # type: ignore[import-not-found]
from phoenix.server.main import main  # type: ignore[import-not-found]


async def stay_closed(_: object) -> None:
    pass


if __name__ == "__main__":
    GrpcServer.__aenter__ = stay_closed
    main()
