"""A daemon on the HTTP API, with Python's standard library alone. It counts the words of a brief.

    export SIGNALBOX_URL=http://127.0.0.1:4700 SIGNALBOX_TOKEN=...
    python3 examples/daemon.py
    echo '# Count these words' | signalbox submit --queue words -
"""

import http.client
import json
import os
import signal
import socket
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid

API = os.environ.get("SIGNALBOX_URL", "http://127.0.0.1:4700").rstrip("/") + "/api/v1"
TOKEN = os.environ.get("SIGNALBOX_TOKEN") or sys.exit("Set SIGNALBOX_TOKEN to a daemon's token.")


class Refused(Exception):
    def __init__(self, problem):
        super().__init__(problem["detail"])
        self.code = problem["code"]


def post(path, body, tries=sys.maxsize):
    """Repeats the request while the server is away. The key keeps a repeat from taking effect twice."""
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Content-Type": "application/json",
        "Idempotency-Key": str(uuid.uuid4()),
    }
    request = urllib.request.Request(API + path, json.dumps(body).encode(), headers)
    for _ in range(tries):
        try:
            with urllib.request.urlopen(request, timeout=45) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code < 500 and error.code != 429:
                raise Refused(json.load(error)) from None
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(0.2)


def work(claim, aborted):
    """Yours to replace. Slow work should look at `aborted` now and then."""
    if not claim["brief"]:
        raise ValueError("This task has no brief to count.")
    aborted.wait((claim["task"]["payload"] or {}).get("seconds", 0))
    return {"words": len(claim["brief"]["body"].split())}


def run(daemon_id, claim):
    attempt_id, lease = claim["attemptId"], claim["leaseMs"] / 1000
    ended, aborted = threading.Event(), threading.Event()
    safe_until = 0

    def renew_lease(tries):
        """The lease counts from when the heartbeat was sent. The work has to stop a little before it ends."""
        nonlocal safe_until
        sent = time.monotonic()
        orders = post(f"/daemons/{daemon_id}/heartbeat", {"attemptIds": [attempt_id]}, tries)
        if orders and attempt_id in orders["abort"]:
            aborted.set()
        elif orders:
            safe_until = sent + lease * 5 / 6

    def keep_renewing():
        while not ended.wait(min(lease / 3, 5)):
            renew_lease(tries=1)

    def abort_when_unsure():
        while not ended.wait(safe_until - time.monotonic()):
            if time.monotonic() >= safe_until:
                return aborted.set()

    # Before the work too, since the claim may have been long on its way.
    while time.monotonic() >= safe_until and not aborted.is_set():
        renew_lease(tries=sys.maxsize)
    for guard in keep_renewing, abort_when_unsure:
        threading.Thread(target=guard, daemon=True).start()
    try:
        ending, body = "complete", {"result": None if aborted.is_set() else work(claim, aborted)}
    except Exception as error:
        ending, body = "fail", {"error": f"{type(error).__name__}: {error}"}
    if aborted.is_set():
        ending, body = "release", {"reason": "The work was aborted."}
    try:
        post(f"/attempts/{attempt_id}/{ending}", body)
    except Refused as refusal:
        # The server had ended the attempt. It now knows that the work has stopped, and that the task may run elsewhere.
        if refusal.code != "lease_lost":
            raise
    finally:
        ended.set()


def answer(daemon_id, received):
    """A signal may arrive twice. Answering a poke twice does no harm; for other kinds, remember the ids."""
    if received["kind"] != "poke":
        return  # Left open, it goes stale, and an operator sees it.
    try:
        post(f"/signals/{received['id']}/ack", {"daemonId": daemon_id, "reply": {"pid": os.getpid()}})
    except Refused as refusal:
        if refusal.code != "conflict":
            raise


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    daemon = post("/daemons", {"name": "word-counter", "queues": ["words"], "host": socket.gethostname()})
    print(f"Registered as {daemon['name']} ({daemon['id']})", flush=True)
    try:
        while True:
            orders = post(f"/daemons/{daemon['id']}/poll", {"waitMs": 25000})
            for received in orders["signals"]:
                answer(daemon["id"], received)
            for claim in orders["claims"]:
                run(daemon["id"], claim)
            if orders["exit"]:
                break
    except KeyboardInterrupt:
        pass
    # Releases what it holds, with no failure counted.
    post(f"/daemons/{daemon['id']}/stop", {}, tries=1)


if __name__ == "__main__":
    try:
        main()
    except Refused as refusal:
        sys.exit(str(refusal))
