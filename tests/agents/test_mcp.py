"""`skillcar mcp` in each real agent, set up by the very lines of its manual page."""

import re
import shlex
from pathlib import Path

import pytest

from harness import ToolCall
from harness.files import merge_json, write, write_skill

MANUAL = (Path(__file__).parents[2] / "docs/mcp.md").read_text()


def set_up(world, agent):
    """Gives the workspace a root with `deploy`, and adds the server to the agent."""
    write_skill(world.folder / "api/.agents/skills", "deploy")
    world.skillcar("root", "add", "../api")
    if agent == "codex":
        write(world.home / ".codex/config.toml", re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    else:
        world.command(agent, *shlex.split(re.search(rf"`{agent} (mcp add .*?)`", MANUAL)[1]))


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "qwen", "opencode", "pi"])
def test_the_model_is_told_once_of_each_skill_that_the_agent_lacks(world, agent):
    write_skill(world.workspace / (".claude/skills" if agent == "claude" else ".agents/skills"), "native")
    write_skill(world.folder / "api/.agents/skills", "old")
    set_up(world, agent)
    world.skillcar("disable", "api:old")
    described = world.ask(agent).first.described
    # Codex may list its own skills without their descriptions.
    assert described == ["deploy", "native"] or (agent, described) == ("codex", ["deploy"])


@pytest.mark.parametrize(
    ("agent", "tool", "options"),
    [
        ("claude", "mcp__skillcar__load_skill", ["--allowedTools", "mcp__skillcar__load_skill"]),
        ("gemini", "mcp_skillcar_load_skill", []),
        ("opencode", "skillcar_load_skill", []),
        ("pi", "mcp__skillcar__load_skill", []),
    ],
)
def test_the_model_can_load_a_skill_in_its_first_turn(world, agent, tool, options):
    set_up(world, agent)
    call = ToolCall(tool, {"skill": "/api:deploy", "wait_for_previous": True})
    assert world.ask(agent, calls=[call], options=options).last.loaded == ["deploy"]


@pytest.mark.parametrize(
    ("agent", "prompt", "options"),
    [
        ("claude", "/mcp__skillcar__api:deploy to prod at noon", []),
        ("qwen", "/api:deploy to prod at noon", []),
        ("opencode", "to prod at noon", ["--command", "skillcar:api_deploy"]),
    ],
)
def test_a_typed_skill_keeps_all_its_arguments(world, agent, prompt, options):
    set_up(world, agent)
    assert "body-deploy-skill with [to prod at noon]" in world.ask(agent, prompt, options=options).first.text


def test_a_skill_that_the_agent_has_turned_off_does_not_load_through_skillcar(world):
    write_skill(world.workspace / ".claude/skills", "pdf")
    merge_json(world.workspace / ".claude/settings.local.json", {"skillOverrides": {"pdf": "off"}})
    set_up(world, "claude")
    call = ToolCall("mcp__skillcar__load_skill", {"skill": "/pdf"})
    request = world.ask("claude", calls=[call], options=["--allowedTools", call.name]).last
    assert (request.described, request.loaded) == (["deploy"], [])
    assert "not available" in request.text
