"""The mock model speaks each API well enough for an agent to load a skill through it."""

import pytest

from harness import ToolCall
from harness.files import write_skill


@pytest.mark.parametrize(
    ("agent", "call"),
    [
        ("claude", ToolCall("Skill", {"skill": "pdf"})),
        ("gemini", ToolCall("activate_skill", {"name": "pdf"})),
        ("qwen", ToolCall("skill", {"skill": "pdf"})),
        ("opencode", ToolCall("skill", {"name": "pdf"})),
    ],
)
def test_a_scripted_call_loads_a_skill(world, agent, call):
    write_skill(world.workspace / f".{agent}/skills", "pdf")
    run = world.ask(agent, calls=[call], options=["--yolo"] if agent == "qwen" else [])
    assert (run.first.described, run.first.loaded) == (["pdf"], [])
    assert run.last.loaded == ["pdf"]


@pytest.mark.parametrize(("agent", "prompt"), [("codex", "$pdf"), ("pi", "/skill:pdf")])
def test_a_typed_skill_reaches_the_model(world, agent, prompt):
    write_skill(world.workspace / ".agents/skills", "pdf")
    run = world.ask(agent, prompt)
    assert run.first.loaded == ["pdf"]
    assert "Done." in run.output
