"""A Spillway worker that needs only Python's standard library.

SPILLWAY_URL=http://127.0.0.1:3000 WORKER_TOKEN=... python3 examples/worker.py
"""

import json
import os
import signal
import socket
import threading
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

API = os.environ["SPILLWAY_URL"].rstrip("/") + "/api/v1"
HEADERS = {"Authorization": "Bearer " + os.environ["WORKER_TOKEN"], "Content-Type": "application/json"}
QUEUE = "summarise"
stopping = threading.Event()


class ClaimOver(Exception):
    """The task was cancelled, timed out, or was given to another worker."""


class Stopping(Exception):
    """The process has been asked to stop."""


class InvalidPayload(Exception):
    """No retry can help."""


def ask_model(paragraph):
    """Call your provider here, and return its answer and its response."""
    time.sleep(0.2)
    usage = {"prompt_tokens": len(paragraph.split()), "completion_tokens": 10}
    return paragraph.partition(".")[0], {"model": "gpt-4o-mini", "usage": usage}


def summarise(task):
    text = task.payload.get("text") if isinstance(task.payload, dict) else None
    if not isinstance(text, str):
        raise InvalidPayload("The payload needs a text")
    paragraphs = text.split("\n\n")
    points = []
    for index, paragraph in enumerate(paragraphs):
        task.checkpoint(index / len(paragraphs))
        point, response = ask_model(paragraph)
        task.report("usage", response=response, key=f"paragraph {index}")
        points.append(point)
    return {"points": points}


class Task:
    def __init__(self, claim):
        self.claim = claim
        self.payload = claim["payload"]
        self.share = 0
        self.over = threading.Event()

    def report(self, verb, **body):
        try:
            call("POST", f"/claims/{self.claim['id']}/{verb}", body)
        except HTTPError as error:
            raise ClaimOver() if error.code == 409 else error

    def checkpoint(self, share):
        """Notes progress, and stops the work if it is no longer wanted."""
        self.share = share
        if self.over.is_set():
            raise ClaimOver()
        if stopping.is_set():
            raise Stopping()

    def send_heartbeats(self):
        try:
            while not self.over.wait(self.claim["heartbeatSeconds"] / 3):
                self.report("heartbeat", progress={"share": self.share})
        except ClaimOver:
            self.over.set()

    def run(self, handler):
        threading.Thread(target=self.send_heartbeats, daemon=True).start()
        try:
            self.report("complete", output=handler(self))
            return "completed"
        except ClaimOver:
            raise
        except Stopping:
            self.report("release")
            return "released"
        except Exception as error:
            # With no kind, Spillway reads one from the provider's status and the message.
            kind = "invalid" if isinstance(error, InvalidPayload) else None
            self.report("fail", message=str(error), kind=kind, status=getattr(error, "status_code", None))
            return "failed"
        finally:
            self.over.set()


def call(method, path, body):
    """Tries again while Spillway is unreachable or answers 429 or 5xx."""
    request = Request(API + path, json.dumps(body).encode(), HEADERS, method=method)
    while True:
        try:
            with urlopen(request, timeout=30) as response:
                return json.load(response)
        except OSError as error:
            if isinstance(error, HTTPError) and error.code != 429 and (error.code < 500 or error.code == 501):
                error.msg = error.read().decode()
                raise
            print(f"Spillway is unavailable: {error}", flush=True)
            if stopping.wait(2):
                raise SystemExit(1) from error


def main():
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    call("PUT", f"/queues/{QUEUE}/definition", {"attempts": 3, "heartbeatSeconds": 10})
    print(f"Working on {QUEUE}", flush=True)

    wanted = {"queue": QUEUE, "worker": f"{socket.gethostname()}:{os.getpid()}", "waitSeconds": 5}
    while not stopping.is_set():
        for claim in call("POST", "/claims", wanted)["items"]:
            try:
                outcome = Task(claim).run(summarise)
            except ClaimOver:
                outcome = "dropped"
            print(claim["taskId"], outcome, flush=True)


if __name__ == "__main__":
    main()
