"""A model server on the loopback that records requests and makes scripted tool calls."""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from . import dialects
from .dialects import ToolCall as ToolCall
from .files import Json


class Request:
    """One request that an agent sent to its model."""

    def __init__(self, body: Json) -> None:
        self.body = body

    @cached_property
    def text(self) -> str:
        """Every string in the request, one after another."""
        return "\n".join(_strings(self.body))

    @cached_property
    def tools(self) -> list[str]:
        """The names of the tools on offer. Codex sends some of them among its input."""
        holders = [self.body, *(item for item in self.body.get("input", []) if isinstance(item, dict))]
        return [name for holder in holders for name in _tool_names(holder.get("tools") or [])]

    @property
    def described(self) -> list[str]:
        """The sorted tags of the `write_skill` descriptions in the request, with repeats."""
        return sorted(re.findall(r"about-(\S+?)-skill", self.text))

    @property
    def loaded(self) -> list[str]:
        """The sorted tags of the `write_skill` bodies in the request, with repeats."""
        return sorted(re.findall(r"body-(\S+?)-skill", self.text))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)


def _tool_names(tools: list[Json]) -> Iterator[str]:
    for tool in tools:
        if members := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tool_names(members)
        else:
            yield tool.get("function", tool).get("name") or tool.get("type", "")


class MockModel(ThreadingHTTPServer):
    """Answers in the API that each request's path implies. Use it in a `with`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.pending_calls: list[ToolCall] = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def begin(self, calls: Sequence[ToolCall]) -> None:
        """Forgets earlier requests. Each of `calls` answers the next request that offers its tool."""
        self.requests = []
        self.pending_calls = list(calls)

    def record(self, request: Request) -> ToolCall | None:
        self.requests.append(request)
        if self.pending_calls and self.pending_calls[0].name in request.tools:
            return self.pending_calls.pop(0)
        return None


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint = re.split("[/:]", self.path.partition("?")[0])[-1]
        if endpoint in ("count_tokens", "countTokens"):
            self._send_json({"input_tokens": 1, "totalTokens": 1})
            return
        call = self.server.record(Request(body))
        reply_id = f"reply{len(self.server.requests)}"
        match endpoint, bool(body.get("stream")):
            case "messages", True:
                self._send_events(dialects.anthropic_events(call, reply_id))
            case "messages", False:
                self._send_json(dialects.anthropic_message(call, reply_id))
            case "responses", _:
                self._send_events(dialects.responses_events(call, reply_id))
            case "completions", True:
                self._send_events([dialects.chat_completion(call, reply_id, "delta")], "data: [DONE]\n\n")
            case "completions", False:
                self._send_json(dialects.chat_completion(call, reply_id, "message"))
            case "streamGenerateContent", _:
                self._send_events([dialects.gemini_content(call)])
            case "generateContent", _:
                self._send_json(dialects.gemini_content(call))
            case _:
                self.send_error(404)

    def _send_json(self, value: Json) -> None:
        self._send("application/json", json.dumps(value))

    def _send_events(self, events: list[Json], ending: str = "") -> None:
        text = ""
        for event in events:
            if "type" in event:
                text += f"event: {event['type']}\n"
            text += f"data: {json.dumps(event)}\n\n"
        self._send("text/event-stream", text + ending)

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
