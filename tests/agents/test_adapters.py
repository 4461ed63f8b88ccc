"""pi, opencode and DeepSeek Harness with the adapters of hosts/, judged by the requests that they send."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import ToolCall
from harness.files import write, write_skill

BUNDLE = Path(__file__).parents[2] / "hosts/adapters.js"
REVOKED = "The skill {} is no longer available"
RESTORED = "The skill {} is available again"
READ_ARGUMENT = {"pi": "path", "opencode": "filePath", "dsh": "file_path"}

every_host = pytest.mark.parametrize("host", ["pi", "opencode", "dsh"])


def install(world, host, command=None):
    """Installs an adapter as hosts/README.md says. Its server leaves its process id in `server.pid`."""
    pid_file, binary = shlex.quote(str(world.folder / "server.pid")), shlex.quote(str(world.binary))
    launcher = write(world.folder / "launcher", f'#!/bin/sh\necho $$ >{pid_file}\nexec {binary} "$@"\n')
    launcher.chmod(0o755)
    options = {"workspace": str(world.workspace), "command": str(command or launcher)}
    text = f"{BUNDLE.read_text()}export default skillcar.{host}({json.dumps(options)});\n"
    place = {
        "pi": ".pi/agent/extensions/skillcar.js",
        "opencode": ".config/opencode/plugins/skillcar.js",
        "dsh": ".dsh/skillcar.mjs",
    }
    path = write(world.home / place[host], text)
    if host == "dsh":
        write(
            world.home / ".dsh/cordis.patch.yml", f"- insert: [{{id: skillcar, name: '{path.as_uri()}'}}]\n"
        )


def populate(world):
    """The project has pdf and lint, the user has notes, and the root `api` has deploy."""
    write_skill(world.workspace / ".agents/skills", "pdf")
    write_skill(world.workspace / ".agents/skills", "lint")
    write_skill(world.home / ".agents/skills", "notes")
    write_skill(world.folder / "api/.agents/skills", "deploy")
    world.skillcar("root", "add", world.folder / "api")


def load(name, **more):
    return ToolCall("skill", {"name": name, **more})


def before_call(world, actions):
    """Runs an action just before the model makes a call. `actions` is keyed by that call's index."""
    record, made = world.model.record, []

    def record_and_act(request):
        call = record(request)
        if call:
            actions.pop(len(made), lambda: None)()
            made.append(call)
        return call

    world.model.record = record_and_act


def resume(world, host, prompt):
    if host != "dsh":
        return world.ask(host, prompt, options=["--continue"])
    # The headless profile always starts a new session, so a plugin makes it resume the stored one.
    (session,) = {path.name for path in (world.home / ".dsh").rglob("session-*") if path.is_dir()}
    plugin = write(
        world.folder / "resume.mjs",
        'export const inject = ["agents"];\n'
        "export function apply({ agents }) {\n"
        "  Object.getPrototypeOf(agents).create = function ({ agentOptions, setup }) {\n"
        f"    return this.resume({{ resumeSessionId: {json.dumps(session)}, agentOptions, setup }});\n"
        "  };\n"
        "}\n",
    )
    patch = write(world.folder / "resume.yml", f"- insert: [{{id: resume, name: '{plugin.as_uri()}'}}]\n")
    return world.ask(host, prompt, options=["--patch", str(patch)])


@every_host
def test_a_conversation_follows_switches_and_outlives_a_killed_server(world, host):
    populate(world)
    write_skill(world.workspace / ".agents/skills", "old")
    write_skill(world.workspace / ".agents/skills", "manual", header="disable-model-invocation: true\n")
    write_skill(world.workspace / ".agents/skills", "styles", header="paths: '*.css'\n")
    stylesheet = write(world.workspace / "web/site.css", "a {}\n")
    world.skillcar("disable", "old")
    install(world, host)

    def kill_server_and_disable_pdf():
        os.kill(int((world.folder / "server.pid").read_text()), signal.SIGKILL)
        world.skillcar("disable", "pdf")

    before_call(
        world, {2: lambda: world.skillcar("disable", "lint", "api:deploy"), 3: kill_server_and_disable_pdf}
    )
    calls = [
        load("/pdf", arguments="report.pdf"),
        ToolCall("read", {READ_ARGUMENT[host]: str(stylesheet)}),
        load("lint"),
        load("/styles"),
        ToolCall("search_skills", {"query": "notes"}),
    ]
    run = world.ask(host, "please run /api:deploy prod eu", calls=calls, cwd=stylesheet.parent)
    start, loaded, touched, switched, restarted, searched = run.requests

    assert start.described == ["deploy", "lint", "notes", "pdf"]
    assert start.loaded == ["deploy"]
    assert "body-deploy-skill with [prod eu]" in start.text
    assert "body-pdf-skill with [report.pdf]" in loaded.text
    assert "styles" in touched.described

    assert switched.loaded == ["deploy", "pdf"]
    assert REVOKED.format("/api:deploy") in switched.text
    assert REVOKED.format("/pdf") not in switched.text
    assert "skillcar enable" not in searched.text

    assert restarted.loaded == ["deploy", "pdf", "styles"]
    assert REVOKED.format("/pdf") in restarted.text
    assert "ended with SIGKILL, and was restarted" in run.output
    assert searched.described.count("notes") == restarted.described.count("notes") + 1


@every_host
def test_a_resumed_conversation_hears_what_went_and_what_came_back(world, host):
    populate(world)
    install(world, host)
    world.ask(host, "/api:deploy prod", calls=[load("/pdf")])

    world.skillcar("disable", "pdf", "lint", "api:deploy")
    run = resume(world, host, "/skill:lint" if host == "pi" else "now /lint")
    assert run.first.loaded == ["deploy", "pdf"]
    assert REVOKED.format("/api:deploy") in run.first.text
    assert REVOKED.format("/pdf") in run.first.text
    assert "skillcar enable" in run.output
    assert "skillcar enable" not in run.first.text

    world.skillcar("enable", "pdf")
    text = resume(world, host, "go on").first.text
    assert RESTORED.format("/pdf") in text
    assert RESTORED.format("/api:deploy") not in text
    assert text.count(REVOKED.format("/api:deploy")) == 1


@every_host
def test_without_skillcar_the_host_says_so_and_keeps_its_own_skills(world, host):
    populate(world)
    install(world, host, command=world.folder / "uninstalled")
    world.variables["PATH"] = world.variables["PATH"].replace(f"{world.binary.parent}{os.pathsep}", "")
    run = world.ask(host, calls=[] if host == "pi" else [load("pdf")])
    assert run.first.described == ["lint", "notes", "pdf"]
    assert run.last.loaded == ([] if host == "pi" else ["pdf"])
    assert "skillcar did not start" in run.output


@every_host
def test_a_repository_inside_the_workspace_is_left_alone(world, host):
    populate(world)
    install(world, host)
    world.skillcar("disable", "--user", "notes")
    request = world.ask(host, cwd=world.repository("app/vendor/other")).first
    assert request.described == ["notes"]
    assert "search_skills" not in request.tools


def test_pi_keeps_a_skill_that_only_it_knows_and_passes_on_its_distrust(world):
    populate(world)
    install(world, "pi")
    given = write_skill(world.folder / "elsewhere", "given")
    request = world.ask("pi", "/skill:given", options=["--no-approve", "--skill", str(given)]).first
    assert request.described == ["deploy", "given", "notes"]
    assert request.loaded == ["given"]


def test_opencode_keeps_its_built_in_skill_and_runs_skills_as_commands(world):
    populate(world)
    install(world, "opencode")
    world.skillcar("disable", "pdf")
    run = world.ask(
        "opencode", "prod", options=["--command", "api:deploy"], calls=[load("/customize-opencode")]
    )
    assert "body-deploy-skill with [prod]" in run.first.text
    assert "- /customize-opencode: " in run.first.text
    assert "This skill's location: <built-in>" in run.last.text
    assert world.ask("opencode", "now", options=["--command", "pdf"]).first.loaded == []


def test_an_opencode_subagent_cannot_load_a_skill_as_the_user(world):
    write_skill(world.workspace / ".agents/skills", "manual", header="disable-model-invocation: true\n")
    install(world, "opencode")
    task = {"description": "Delegate", "prompt": "Run /manual now", "subagent_type": "general"}
    world.ask("opencode", calls=[ToolCall("task", task)])
    assert any(r.body["messages"][-1]["content"] == "Run /manual now" for r in world.model.requests)
    assert not any(request.loaded for request in world.model.requests)


def test_dsh_keeps_a_skill_that_only_it_knows(world):
    populate(world)
    flat = "---\nname: flat\ndescription: Handles about-flat-skill work.\n---\nFollow body-flat-skill.\n"
    write(world.workspace / ".dsh/skills/flat.md", flat)
    install(world, "dsh")
    run = world.ask("dsh", "use /pdf", calls=[load("/flat")])
    assert run.first.described == ["deploy", "flat", "lint", "notes", "pdf"]
    assert (run.first.loaded, run.last.loaded) == (["pdf"], ["flat", "pdf"])


def wait_for(observe, text):
    """Polls, as neither a terminal nor the mock model announces anything."""
    deadline = time.monotonic() + 120
    while text not in (seen := observe()):
        assert time.monotonic() < deadline, f"{text!r} did not appear in:\n{seen}"
        time.sleep(0.05)
    return seen


@contextlib.contextmanager
def terminal(world, host, *arguments):
    """Runs a host in a tmux server of its own. Yields functions that send keys and read the screen."""
    variables = {**world.variables, **world.configure(host), "TERM": "xterm-256color"}

    def tmux(*command):
        tmux = ["tmux", "-S", "../tmux", *command]
        return subprocess.check_output(tmux, cwd=world.workspace, env=variables, text=True)

    tmux("new-session", "-d", "-x", "160", "-y", "50", "env", world.program(host), *arguments)
    try:
        yield (lambda *keys: tmux("send-keys", *keys)), (lambda: tmux("capture-pane", "-p"))
    finally:
        tmux("kill-server")


def sent(world):
    return "\n".join(request.text for request in world.model.requests)


def test_pi_completes_a_reference_at_the_start_and_in_mid_message(world):
    populate(world)
    install(world, "pi")
    world.skillcar("disable", "lint")
    with terminal(world, "pi", "--model", "mock/model") as (press, screen):
        wait_for(screen, "[Extensions]")
        press("/api:de")
        wait_for(screen, "about-deploy-skill")
        press("Tab")
        press("prod then /note")
        wait_for(screen, "/api:deploy prod then /note")
        press("Tab")
        wait_for(screen, "then /notes")
        press("today", "Enter")
        assert "body-deploy-skill with [prod then]" in wait_for(
            lambda: sent(world), "notes-skill with [today]"
        )


def test_opencode_completes_a_reference_and_shows_a_refusal(world):
    populate(world)
    install(world, "opencode")
    world.skillcar("disable", "lint")
    with terminal(world, "opencode") as (press, screen):
        wait_for(screen, "Ask anything")
        press("/api:de")
        wait_for(screen, "about-deploy-skill")
        press("Tab")
        press("prod /lint")
        wait_for(screen, "/api:deploy prod /lint")
        press("Enter")
        wait_for(screen, "enable")
        assert "body-lint-skill" not in wait_for(lambda: sent(world), "body-deploy-skill with [prod]")
