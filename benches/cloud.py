"""An Open Cloud on loopback. It runs nothing, and answers that every test of `projects.logic` passed."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from projects import TEST_NAMES

#: What each task gives for download, by its order's id.
REPORTS: dict[str, object] = {}


def order_in(script: str) -> Any:
    """A task's script ends with its order: JSON, in a Luau string with decimal escapes."""
    return json.loads(re.sub(r"\\(\d{3})", lambda escape: chr(int(escape[1])), script.rsplit('"', 2)[1]))


def report(request: Any) -> object:
    """As `harness/main.luau` would write it, for jobs of one spec each."""
    step = {"spec": 1, "status": "passed", "seconds": 0, "isShared": False, "hasUsedControls": False}
    nothing: dict[str, list[str]] = {key: [] for key in ["failures", "errors", "gameErrors", "leftWaiting", "output"]}
    steps = [{**step, **nothing, "fullName": name} for name in TEST_NAMES]
    record = {"steps": steps, "dialects": ["table"], "bootErrors": [], "assertions": [], "snapshots": [], "modules": []}
    result = {"record": record, "outcome": {"regrouped": [], "regroupedJest": []}, "counters": []}
    jobs = [result | {"job": job["number"]} for job in request["jobs"]]
    return {"protocol": request["protocol"], "runId": request["runId"], "jobs": jobs}


class Handler(BaseHTTPRequestHandler):
    def body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        url, body = f"http://{self.headers['Host']}", json.loads(self.body())
        if self.path.endswith("binary-inputs"):
            self.answer({"path": "input", "uploadUri": url})
        else:
            order = order_in(body["script"])
            REPORTS[order["id"]] = report(json.loads(order["request"]))
            output = {"output": {"results": [order["id"], "done"]}, "binaryOutputUri": f"{url}/{order['id']}"}
            self.answer({"path": "task", "state": "COMPLETE"} | output)

    def do_PUT(self) -> None:
        self.body()
        self.answer({})

    def do_GET(self) -> None:
        self.answer(REPORTS.pop(self.path[1:]))


def start() -> dict[str, str]:
    """Serves until Python exits, and gives the variables that point perilune here."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {
        "PERILUNE_OPEN_CLOUD_URL": f"http://127.0.0.1:{server.server_port}",
        "ROBLOX_OPEN_CLOUD_API_KEY": "not-a-key",
        "PERILUNE_UNIVERSE_ID": "1",
        "PERILUNE_PLACE_ID": "1",
        "NO_PROXY": "127.0.0.1",
    }
