"""The stand-in for `SC2_x64`. It takes the real binary's flags, and ignores those that it has no use for."""

import argparse
import asyncio
from pathlib import Path

from alphastar.server.listening import listen
from alphastar.server.session import Session


def main() -> None:
    parser = argparse.ArgumentParser("SC2_x64", description=__doc__, allow_abbrev=False, add_help=False)
    parser.add_argument("-port", type=int, required=True)
    parser.add_argument("-dataDir", type=Path, required=True)
    flags, _ = parser.parse_known_args()
    try:
        asyncio.run(listen(Session(flags.dataDir), flags.port))
    except (OSError, OverflowError) as error:
        parser.exit(1, f"Cannot listen on port {flags.port}: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130)


if __name__ == "__main__":
    main()
