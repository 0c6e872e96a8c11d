"""Self-contained pages: markup, styles, ES modules and data in one file, with no build step.

Data travels as base64, and scripts write it as text nodes, so no name from a replay is ever markup.
"""

import base64
import gzip
import hashlib
import html
import json
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

STATIC = Path(__file__).with_name("static")

_ALIGNMENT = 8
_IMPORT = re.compile(r'^import .* from "(\w+)";$', re.MULTILINE)
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data: blob:; connect-src 'self'; script-src data:"
)


def encode(data: dict[str, Any]) -> bytes:
    """JSON in which NumPy arrays may stand. `data.js` gives each back as a flat typed array."""
    buffers = bytearray()

    def set_aside(array: np.ndarray) -> dict[str, Any]:
        buffers.extend(bytes(-len(buffers) % _ALIGNMENT))
        reference = {"$array": array.dtype.str[1:], "offset": len(buffers), "length": array.size}
        buffers.extend(array.tobytes())
        return reference

    text = json.dumps(data, default=set_aside, allow_nan=False, separators=(",", ":")).encode()
    return gzip.compress(struct.pack("<I", len(buffers)) + bytes(4) + buffers + text, 5, mtime=0)


def columns(records: np.ndarray) -> dict[str, np.ndarray]:
    return {name: records[name] for name in records.dtype.names or ()}


def _read(name: str, folders: Sequence[Path]) -> str:
    return next(folder / name for folder in folders if (folder / name).is_file()).read_text(encoding="utf-8")


def _import_map(entry: str, folders: Sequence[Path]) -> str:
    """The module and all that it imports, each as a data URL under its bare name."""
    urls, wanted = {}, [entry]
    while wanted:
        if (name := wanted.pop()) not in urls:
            source = _read(f"{name}.js", folders) + f"//# sourceURL={name}.js"
            urls[name] = "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()
            wanted += _IMPORT.findall(source)
    return json.dumps({"imports": urls})


def _document(styles: str, body: str, scripts: Sequence[tuple[str, str]] = ()) -> bytes:
    digests = (base64.b64encode(hashlib.sha256(source.encode()).digest()).decode() for _, source in scripts)
    policy = " ".join([_POLICY, *(f"'sha256-{digest}'" for digest in digests)])
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>alphastar</title>',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<link rel="icon" href="data:,">',
            f"<style>{_read('base.css', [STATIC])}{styles}</style>",
            f"<body>{body}",
            *(f'<script type="{kind}">{source}</script>' for kind, source in scripts),
        ]
    ).encode(errors="replace")


def build_page(name: str, data: dict[str, Any], folder: Path = STATIC, library: str = "") -> bytes:
    """From NAME.html, NAME.css and NAME.js in `folder`. `library` is a classic script to run first."""
    folders = folder, STATIC
    content = f'<script id="data" type="text/plain">{base64.b64encode(encode(data)).decode()}</script>'
    scripts = [("importmap", _import_map(name, folders)), ("module", f'import "{name}";')]
    return _document(
        _read(f"{name}.css", folders),
        _read(f"{name}.html", folders) + content,
        [("text/javascript", library), *scripts] if library else scripts,
    )


def message_page(message: str) -> bytes:
    return _document("", f'<p class="message" role="alert">{html.escape(message)}</p>')
