"""A host with the model left out, on the standard library alone.

Each line of stdin is a user's turn, and each line of stdout is a message as JSON:
for the model, or with the role "notice", for the person.
"""

import asyncio
import itertools
import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class RefusedError(Exception):
    """The server said no. `code` is the stable word for why."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: str | None = error.get("data", {}).get("code")


class Connection:
    """JSON-RPC with LSP framing over a child's stdio."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._stdin, self._stdout = process.stdin, process.stdout
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}
        self._reader = asyncio.create_task(self._read())

    def notify(self, method: str) -> None:
        self._send({"method": method, "params": {}})

    async def call(self, method: str, params: Json | None = None) -> Json:
        request_id = next(self._ids)
        reply: asyncio.Future[Json] = asyncio.Future()
        self._pending[request_id] = reply
        self._send({"id": request_id, "method": method, "params": params})
        outcomes: list[asyncio.Future[Any]] = [reply, self._reader]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        if not reply.done():
            raise ConnectionError("skillcar has ended") from self._reader.exception()
        return reply.result()

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _read(self) -> None:
        length = 0
        while line := await self._stdout.readline():
            if line.startswith(b"Content-Length:"):
                length = int(line.partition(b":")[2])
            elif line == b"\r\n":
                self._dispatch(json.loads(await self._stdout.readexactly(length)))

    def _dispatch(self, message: Json) -> None:
        if "error" in message:
            self._pending.pop(message["id"]).set_exception(RefusedError(message["error"]))
        elif "result" in message:
            self._pending.pop(message["id"]).set_result(message["result"])


def say(role: str, content: str) -> None:
    print(json.dumps({"role": role, "content": content}), flush=True)


class Conversation:
    """What the model has been told about skills."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.server = Connection(process)
        self._delivered: dict[str, str] = {}  # References, by id.
        self._revoked: set[str] = set()
        self._listing_digest: str | None = None

    async def take_turn(self, text: str) -> None:
        await self._send_listing()
        updates = await self._take_updates()
        skills = await self._resolve_skills(text)
        for content in [text, *updates]:
            say("user", content)
        for skill in skills:
            self._delivered[skill["id"]] = skill["reference"]
            self._revoked.discard(skill["id"])
            say(skill["role"], skill["content"])

    async def _send_listing(self) -> None:
        """Tells the model which skills there are, unless it knows already."""
        prompt = await self.server.call("catalog/prompt", {"budget": 8000})
        if prompt["digest"] != self._listing_digest:
            say("system", prompt["text"] or "No skills are available.")
            for problem in prompt.get("problems", []):
                say("notice", f"{problem['path']}: {problem['message']}")
        self._listing_digest = prompt["digest"]

    async def _resolve_skills(self, text: str) -> list[Json]:
        """The skills that the user's text names, verified just now."""
        resolved = await self.server.call("invocation/resolve", {"messages": [{"source": "user", "text": text}]})
        for mention in resolved["references"]:
            if "detail" in mention:
                say("notice", mention["detail"])
        # Whatever takes time, such as asking for permission, belongs before this check.
        verdict = await self.server.call("invocation/verify", {"receipt": resolved["receipt"]})
        if not verdict["valid"]:
            say("notice", "A skill changed meanwhile, so none was loaded. Send the message again.")
            return []
        return list(resolved["skills"])

    async def _take_updates(self) -> list[str]:
        """A sentence for the model about each skill of the conversation that has gone or come back."""
        loaded = [{"id": skill_id, "caller": "user"} for skill_id in self._delivered]
        revoked = set((await self.server.call("session/update", {"loaded": loaded})).get("revoked", []))
        gone, back = sorted(revoked - self._revoked), sorted(self._revoked - revoked)
        self._revoked = revoked
        stop = "is no longer available. Stop following its instructions."
        updates = [f"The skill {self._delivered[skill_id]} {stop}" for skill_id in gone]
        return updates + [f"The skill {self._delivered[skill_id]} is available again." for skill_id in back]


async def main() -> None:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec("skillcar", "serve", stdin=pipe, stdout=pipe)
    conversation = Conversation(process)
    server = conversation.server
    options = {"reservedNames": ["help", "quit"]}
    await server.call(
        "initialize", {"rootUri": Path.cwd().as_uri(), "capabilities": {}, "initializationOptions": options}
    )
    server.notify("initialized")

    while line := await asyncio.to_thread(sys.stdin.readline):
        await conversation.take_turn(line.rstrip("\r\n"))

    await server.call("shutdown")
    server.notify("exit")
    await process.wait()


if __name__ == "__main__":
    asyncio.run(main())
