"""A small web server on loopback. It maps no URL to the disk: a site gives every answer."""

import os
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from replays.viewer.pages import message_page

_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Response:
    body: bytes
    status: HTTPStatus = HTTPStatus.OK
    content_type: str = "text/html; charset=utf-8"


NOT_FOUND = Response(message_page("There is no such page."), HTTPStatus.NOT_FOUND)

Site = Callable[[str, Mapping[str, str]], Response]
"""Takes a URL's path and query. A ValueError or OSError becomes a page with its message."""


class _Handler(BaseHTTPRequestHandler):
    server: "Server"

    def do_GET(self) -> None:
        response = self._answer()
        with suppress(ConnectionError):  # The tab was closed.
            self.send_response(response.status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(response.body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(response.body)

    def _answer(self) -> Response:
        # Any port will do, for the sake of SSH tunnels. Another name is a web page that rebound its DNS.
        if self.headers.get("Host", "").partition(":")[0] not in (_LOOPBACK, "localhost"):
            return Response(message_page(f"Open this page as {self.server.url}"), HTTPStatus.FORBIDDEN)
        # A page elsewhere may link here, but may not set games playing.
        if self.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and self.path != "/":
            return Response(message_page(f"Start from {self.server.url}"), HTTPStatus.FORBIDDEN)
        try:
            url = urlsplit(self.path)
            return self.server.site(url.path, dict(parse_qsl(url.query, errors="surrogateescape")))
        except (ValueError, OSError) as error:
            return Response(message_page(str(error)), HTTPStatus.UNPROCESSABLE_ENTITY)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class Server(ThreadingTCPServer):
    """Not an HTTPServer, which looks its own name up, and so can stall on a machine that is offline."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.

    def __init__(self, site: Site, port: int = 0) -> None:
        """Port 0 is any free one."""
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise OSError(f"Port {port} cannot be used: {error.strerror}. Choose another.") from error
        self.site, self.url = site, f"http://{_LOOPBACK}:{self.server_address[1]}/"

    def open_in_browser(self) -> None:
        """With no screen this does nothing, since Python would hand the terminal to a text browser."""
        if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
