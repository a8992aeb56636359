"""A scripted chat server that replays the project's recordings. Usage: replay_server.py PORT

It calls a tool when one is offered, and answers with text once the right result has come back.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RECORDINGS = Path(__file__).parents[2] / "fixtures/streams/openai-chat"
CALL, TEXT = ((RECORDINGS / f"{case}.sse").read_bytes() for case in ("tool-call", "text"))


def reply_to(request):
    *earlier, last = request["messages"]
    if last["role"] != "tool":
        return CALL if request.get("tools") else TEXT
    [call] = earlier[-1]["tool_calls"]
    answers_our_call = (
        last["tool_call_id"] == call["id"]
        and f'"id":"{call["id"]}"'.encode() in CALL
        and json.loads(call["function"]["arguments"]) == {"city": "Paris"}
    )
    return TEXT if answers_our_call else None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send_response(204)
        self.end_headers()

    def do_POST(self):
        reply = reply_to(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        if reply is None:
            return self.send_error(400, "the tool result answers no call of ours")
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        # Pieces that end inside events, as a network's do.
        for start in range(0, len(reply), 199):
            piece = reply[start : start + 199]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
