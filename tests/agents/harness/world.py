"""A scratch home folder and repository, in which skillcar and the agents run."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .agents import AGENTS, Setup
from .model import MockModel, Request, ToolCall

TIMEOUT_SECONDS = 240


@dataclass(frozen=True)
class Run:
    """What an agent printed for one prompt, and the requests of that conversation."""

    output: str
    requests: list[Request]

    @property
    def first(self) -> Request:
        assert self.requests, f"the model was not called:\n{self.output}"
        return self.requests[0]

    @property
    def last(self) -> Request:
        assert self.requests, f"the model was not called:\n{self.output}"
        return self.requests[-1]


class World:
    """Nothing that runs here sees the real home folder or the caller's variables."""

    def __init__(self, folder: Path, model: MockModel) -> None:
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "agents must run offline: start the tests with check.sh"
        self.folder = folder.resolve()
        self.home = self.folder / "home"
        self.home.mkdir()
        self.model = model
        self.installed = Path(os.environ["SKILLCAR_AGENTS"])
        self.binary = Path(os.environ["SKILLCAR_BIN"])
        # opencode needs ripgrep, and Codex ships one.
        ripgrep = self.program("codex").parent.parent / "codex-path"
        programs = [self.installed / "node/bin", self.binary.parent, ripgrep, "/usr/bin", "/bin"]
        self.variables = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, programs)),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "SKILLCAR_HOME": str(self.folder / "skillcar"),
            "SKILLCAR_SYSTEM_DIR": str(self.folder / "system"),
            "npm_config_offline": "true",
        }
        self.trusted: list[Path] = []
        self.workspace = self.repository("app")

    def repository(self, name: str) -> Path:
        """Makes an empty git repository that every agent trusts."""
        path = self.folder / name
        path.mkdir(parents=True)
        self.git("init", "--quiet", cwd=path)
        self.trusted.append(path)
        return path

    def git(self, *arguments: str, cwd: Path | None = None) -> str:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return self.run(["git", *identity, *arguments], cwd)

    def skillcar(self, *arguments: str | Path, cwd: Path | None = None, status: int = 0) -> str:
        return self.run([self.binary, *arguments], cwd, status=status)

    def skillcar_json(self, *arguments: str | Path, cwd: Path | None = None) -> Any:
        return json.JSONDecoder().raw_decode(self.skillcar(*arguments, "--json", cwd=cwd))[0]

    def program(self, agent: str) -> Path:
        return min(self.installed.glob(AGENTS[agent].program))

    def configure(self, agent: str) -> dict[str, str]:
        """Sets the agent up as if its user had started it once."""
        return AGENTS[agent].configure(Setup(self.home, self.model.url, self.trusted, self.variables))

    def command(
        self,
        agent: str,
        *arguments: str | Path,
        cwd: Path | None = None,
        stdin: str = "",
        status: int | None = 0,
    ) -> str:
        """Runs one of the agent's own commands, such as the one that installs a plugin."""
        return self.run([self.program(agent), *arguments], cwd, self.configure(agent), stdin, status)

    def ask(
        self,
        agent: str,
        prompt: str = "hello",
        *,
        cwd: Path | None = None,
        calls: Sequence[ToolCall] = (),
        options: Sequence[str] = (),
    ) -> Run:
        """Starts the agent with one prompt. The model makes `calls` in turn, and then ends its turn."""
        self.model.begin(calls)
        output = self.command(agent, *AGENTS[agent].arguments(prompt, options), cwd=cwd, status=None)
        assert not self.model.pending_calls, f"{self.model.pending_calls[0].name} was not on offer:\n{output}"
        # Requests for a title or a memory offer no tools, or only a few of the conversation's.
        offering = [request for request in self.model.requests if request.tools]
        return Run(
            output, [request for request in offering if len(request.tools) >= len(offering[0].tools) - 1]
        )

    def run(
        self,
        command: Sequence[str | Path],
        cwd: Path | None = None,
        variables: dict[str, str] | None = None,
        stdin: str = "",
        status: int | None = 0,
    ) -> str:
        """Returns standard output and then standard error. `status` is the one expected, if any."""
        cwd = cwd or self.workspace
        # Files are used because a helper that outlives the agent would hold a pipe open.
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env={**self.variables, "PWD": str(cwd), **(variables or {})},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                process.communicate(stdin.encode(), TIMEOUT_SECONDS)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            stdout.seek(0)
            stderr.seek(0)
            output = stdout.read() + stderr.read()
        assert status in (None, process.returncode), f"{command} gave status {process.returncode}:\n{output}"
        return output
