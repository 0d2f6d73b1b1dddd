"""A web site with a SearXNG-style search, served on loopback."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(self)
        route = site.routes.get(urlsplit(self.path).path)
        if route:
            route(self)
        else:
            self.reply(b"", status=404)

    def reply(self, body, *, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    @property
    def paths(self):
        return [urlsplit(request.path).path for request in self.requests]

    def serve(self, path, body, **reply):
        self.routes[path] = lambda request: request.reply(body, **reply)
        return self.url + path

    def page(self, path, title, *paragraphs):
        body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        html = f"<html><title>{title}</title><nav>Home Shop Login</nav><main>{body}</main></html>"
        return self.serve(path, html.encode(), content_type="text/html; charset=utf-8")

    def redirect(self, path, target):
        return self.serve(path, b"", status=302, location=target)

    def stall(self, path):
        self.routes[path] = lambda _: self.closing.wait()
        return self.url + path

    def search(self, *urls, snippet=""):
        listing = {"results": [{"url": url, "content": snippet} for url in urls]}
        return self.serve("/search", json.dumps(listing).encode())
