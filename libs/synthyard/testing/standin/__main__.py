"""The stand-in as a process. It prints its environment as one line of JSON, then serves."""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import threading
from pathlib import Path

from synthyard.testing.standin import Request, StandIn, researcher
from synthyard.testing.standin.scripts import question_of


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m synthyard.testing.standin", description=__doc__
    )
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--searches", type=int, default=1, help="searches before the document")
    parser.add_argument("--delay", type=float, default=0.0, help="seconds that each reply takes")
    parser.add_argument("--log", type=Path, help="a file that gets a JSON line for each request")
    options = parser.parse_args()

    def log(request: Request) -> None:
        if options.log:
            with options.log.open("a") as file:
                file.write(json.dumps(_summary(request)) + "\n")

    script = researcher(options.searches, delay=options.delay)
    standin = StandIn(script, host=options.host, port=options.port, on_request=log)
    with standin, contextlib.suppress(KeyboardInterrupt):
        print(json.dumps(standin.environment), flush=True)
        threading.Event().wait()


def _summary(request: Request) -> dict[str, object]:
    return {
        "received_at": request.received_at,
        "api": request.api,
        "model": request.model,
        "question": question_of(request),
        "step": request.step,
        "system_sha256": hashlib.sha256(request.system.encode(errors="replace")).hexdigest(),
    }


if __name__ == "__main__":
    main()
