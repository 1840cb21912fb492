"""Servers that misbehave, for tests of the client."""

import contextlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


@contextlib.contextmanager
def scripted(*answers):
    """A server that gives these (status, headers, body) in turn, and notes the requests."""
    script, seen = iter(answers), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append((self.path, self.headers, body))
            status, headers, content = next(script)
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


@contextlib.contextmanager
def closed_port():
    """Ours, so that nothing else can be listening on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
