"""Reading the text files that people write by hand."""

import tomllib
from pathlib import Path
from typing import Any

from alphastar.errors import UsageError

_MIB = 2**20


def read_text(path: Path, limit_mib: int = 1) -> str:
    """UTF-8, with or without a byte-order mark, and with any line ends."""
    try:
        if path.stat().st_size > limit_mib * _MIB:
            raise UsageError(f"{path} is too large: the limit for such a file is {limit_mib} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    if not (text := read_text(path)).strip():
        raise UsageError(f"{path} is empty.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = " Put a Windows path in single quotes." if "\\" in text else ""
        raise UsageError(f"{path} is not valid TOML: {error}.{advice}") from error
