"""`skillcar connect`, judged by the requests that each real agent then sends.

A run of an agent is slow, so each one is asked many things at once.
"""

import json
import shutil

import pytest

from harness import ToolCall
from harness.files import merge_json, write, write_skill

AGENTS = ["claude", "codex", "gemini", "qwen", "opencode", "pi", "dsh"]
USER_FOLDER = {
    "claude": ".claude/skills",
    "codex": ".codex/skills",
    "gemini": ".gemini/skills",
    "qwen": ".qwen/skills",
    "opencode": ".config/opencode/skills",
    "pi": ".pi/agent/skills",
    "dsh": ".dsh/skills",
}
HOOK = "echo kit-hook data=$(cat $CLAUDE_PLUGIN_DATA/note) color=$CLAUDE_PLUGIN_OPTION_COLOR"


def make_plugin(world, sensitive=False):
    """Makes the plugin `kit` with three skills, in a form that every agent can install."""
    market = world.folder / "market"
    kit = market / "kit"
    for name in ["kit-on", "kit-off", "kit-quiet"]:
        write_skill(kit / "skills", name)
    manifest = {"name": "kit", "version": "1.0.0"}
    option = {"type": "string", "title": "Color", "description": "A color", "sensitive": sensitive}
    write(kit / ".claude-plugin/plugin.json", manifest | {"userConfig": {"color": option}})
    for name in [".codex-plugin/plugin.json", "gemini-extension.json", "qwen-extension.json"]:
        write(kit / name, manifest)
    write(kit / "package.json", manifest | {"pi": {"skills": ["skills"]}})
    listing = {"name": "market", "owner": {"name": "test"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    write(market / ".claude-plugin/marketplace.json", listing)
    return kit


def install_plugin(world, agent, kit):
    """Installs by the agent's own command. For opencode and dsh, which have none, skillcar adds it."""
    match agent:
        case "claude" | "codex":
            world.command(agent, "plugin", "marketplace", "add", kit.parent)
            world.command(agent, "plugin", "install" if agent == "claude" else "add", "kit@market")
        case "gemini" | "qwen":
            world.trusted.append(kit)
            world.command(agent, "extensions", "install", kit, "--consent")
        case "pi":
            world.command(agent, "install", kit)
        case _:
            world.skillcar("add", kit)


def add_root(world):
    deploy = write_skill(world.folder / "api/.agents/skills", "deploy")
    world.skillcar("add", world.folder / "api")
    return deploy


def offered(request):
    """The tags of the listed skills, with repeats. Codex's own listing has paths and no descriptions."""
    lines = [line for line in request.text.splitlines() if line.startswith("- ") and "(file: r" in line]
    names = [line.split()[1].removesuffix(":").rpartition(":")[2] for line in lines if "about-" not in line]
    built_in = {"imagegen", "openai-docs", "skill-creator", "skill-installer"}
    return sorted(set(names) - built_in) if names else request.described


def ask(world, agent, prompt="hello", **more):
    """Asks as a user who has approved the project's hooks."""
    if agent == "qwen":
        merge_json(world.home / ".qwen/settings.json", {"security": {"folderTrust": {"enabled": True}}})
    options = ["--dangerously-bypass-hook-trust"] if agent == "codex" else []
    return world.ask(agent, prompt, options=options, **more)


def typed(agent, name, arguments):
    return f"{'$' if agent == 'codex' else '/'}{name} {arguments}"


@pytest.mark.parametrize("agent", AGENTS)
def test_a_connected_agent_has_its_share_and_afterwards_what_it_had(world, agent):
    other = world.repository("other")
    for name in ["user-on", "user-off", "user-quiet"]:
        write_skill(world.home / USER_FOLDER[agent], name)
    for name in ["project-on", "project-off", "outside-profile"]:
        write_skill(world.workspace / f".{agent}/skills", name)
    write_skill(world.workspace / ".cursor/skills", "foreign")
    profile = ["user-*", "project-*", "foreign", "kit:*", "api:*"]
    write(world.workspace / ".skillcar/settings.json", {"skills": {"profiles": {"work": profile}}})
    # Qwen Code keeps the arguments of any typed skill there.
    write(world.workspace / ".gitignore", "/.qwen/tmp\n")
    world.git("add", ".")
    world.git("commit", "--message", "Add skills")
    world.configure(agent)
    install_plugin(world, agent, make_plugin(world))
    from_plugin = [] if agent in ["opencode", "dsh"] else ["kit-off", "kit-on", "kit-quiet"]
    everywhere = [*from_plugin, "user-off", "user-on", "user-quiet"]
    deploy = add_root(world)

    world.skillcar("connect", agent)
    world.skillcar("disable", "user-off", "project-off", "kit:kit-off")
    switches = [{"skill": name, "state": "userOnly"} for name in ["user-quiet", "kit:kit-quiet"]]
    world.skillcar("call", "switch/set", json.dumps({"skills": switches}))
    world.skillcar("profile", "use", "work")
    assert world.git("status", "--short") == ""

    request = ask(world, agent, typed(agent, "api:deploy", "prod eu-west")).first
    assert sorted(set(offered(request))) == ["deploy", "foreign", "kit-on", "project-on", "user-on"]
    assert request.loaded == ["deploy"]
    assert "prod eu-west" in request.text
    assert "skillcar enable" not in request.text

    # No server runs, so it is the agent's start that must notice this edit.
    deploy.write_text(deploy.read_text().replace("-deploy-", "-edited-"))
    request = ask(world, agent, typed(agent, "user-quiet", "softly")).first
    assert "edited" in request.described
    assert request.loaded == ["user-quiet"]
    assert "softly" in request.text

    refused = ask(world, agent, typed(agent, "user-off", "now"))
    assert [request.loaded for request in refused.requests] in ([], [[]])

    assert offered(ask(world, agent, cwd=other).first) == everywhere

    world.skillcar("disconnect")
    in_project = ["outside-profile", "project-off", "project-on"]
    assert offered(ask(world, agent).first) == sorted(everywhere + in_project)
    assert world.git("status", "--short") == ""


def load_call(agent, name):
    if agent == "gemini":
        return ToolCall("activate_skill", {"name": name.replace(":", "-")})
    return ToolCall("Skill" if agent == "claude" else "skill", {"skill": name})


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "qwen"])
def test_a_switch_that_was_pulled_binds_the_very_next_start(world, agent):
    for name in ["pdf", "lint"]:
        write_skill(world.home / USER_FOLDER[agent], name)
    world.configure(agent)
    install_plugin(world, agent, make_plugin(world))
    add_root(world)
    settings = world.workspace / ".skillcar/settings.json"

    def pull():
        write(settings, {})
        world.skillcar("connect", agent)
        write(settings, {"skills": {"disabled": ["pdf", "kit:kit-off", "api:deploy"]}})

    # Codex has no tool for skills: its model reads their files.
    if agent != "codex":
        from_plugin = "kit-off" if agent == "gemini" else "kit:kit-off"
        pull()
        calls = [load_call(agent, name) for name in ["pdf", from_plugin, "api:deploy", "lint"]]
        request = ask(world, agent, calls=calls).last
        assert request.loaded == ["lint"]
        assert "skillcar why" not in request.text

    for name in ["pdf", "api:deploy"]:
        pull()
        refused = ask(world, agent, typed(agent, name, "now"))
        assert [request.loaded for request in refused.requests] in ([], [[]]), name


def test_with_all_agents_connected_each_has_its_share_once(world):
    for folder in [".agents", ".claude", ".codex", ".gemini", ".qwen", ".opencode", ".pi", ".dsh"]:
        write_skill(world.workspace / folder / "skills", f"in-{folder[1:]}")
    write_skill(world.workspace / ".agents/skills", "deploy", tag="own-deploy")
    write_skill(world.home / ".agents/skills", "off")
    world.git("add", ".")
    world.git("commit", "--message", "Add skills")
    add_root(world)
    for agent in AGENTS:
        world.configure(agent)
    world.skillcar("connect", *AGENTS)
    world.skillcar("disable", "off")
    share = sorted(["deploy", "own-deploy", "in-agents", *(f"in-{agent}" for agent in AGENTS)])

    assert {agent: ask(world, agent).first.described for agent in AGENTS} == dict.fromkeys(AGENTS, share)
    assert world.git("status", "--short") == ""
    world.skillcar("sync", "--check")


def test_a_claude_plugin_with_a_skill_off_keeps_its_hook_agent_option_and_data(world):
    kit = make_plugin(world)
    write(
        kit / "hooks/hooks.json",
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": HOOK}]}]}},
    )
    write(kit / "agents/helper.md", "---\nname: helper\ndescription: The kit's helper agent.\n---\nHelp.\n")
    install_plugin(world, "claude", kit)
    merge_json(
        world.home / ".claude/settings.json", {"pluginConfigs": {"kit@market": {"options": {"color": "red"}}}}
    )
    write(world.home / ".claude/plugins/data/kit-market/note", "kept")
    world.skillcar("connect", "claude")
    world.skillcar("disable", "kit:kit-off")

    (world.workspace / "web").mkdir()
    calls = [ToolCall("Skill", {"skill": "kit:kit-off"}), ToolCall("Skill", {"skill": "kit:kit-on"})]
    run = world.ask("claude", calls=calls, cwd=world.workspace / "web")
    assert run.first.described == ["kit-on", "kit-quiet"]
    assert run.first.text.count("kit-hook data=kept color=red") == 1
    assert "The kit's helper agent." in run.first.text
    assert run.last.loaded == ["kit-on"]

    world.skillcar("disconnect")
    assert "skillcar" not in world.command("claude", "plugin", "list")
    assert "skillcar" not in world.command("claude", "plugin", "marketplace", "list")
    assert (world.home / ".claude/plugins/data/kit-market/note").read_text() == "kept"


def test_a_claude_plugin_with_a_secret_is_not_copied_but_its_skill_is_denied(world):
    install_plugin(world, "claude", make_plugin(world, sensitive=True))
    world.skillcar("connect", "claude")
    assert "secret option" in world.skillcar("disable", "kit:kit-off")
    calls = [ToolCall("Skill", {"skill": "kit:kit-off"}), ToolCall("Skill", {"skill": "kit:kit-on"})]
    assert world.ask("claude", calls=calls).last.loaded == ["kit-on"]
    assert world.ask("claude", "/kit:kit-off").requests == []


def test_claude_in_a_worktree_obeys_the_choices_made_there(world):
    for name in ["pdf", "lint", "docs"]:
        write_skill(world.home / ".claude/skills", name)
    add_root(world)
    world.git("commit", "--allow-empty", "--message", "Start")
    worktree = world.folder / "worktree"
    world.git("worktree", "add", str(worktree))
    world.trusted.append(worktree)
    world.skillcar("connect", "claude")
    world.skillcar("disable", "pdf")
    world.skillcar("disable", "lint", cwd=worktree)

    assert world.ask("claude", cwd=worktree).first.described == ["deploy", "docs"]
    assert world.ask("claude").first.described == ["deploy", "docs", "lint"]
    assert world.git("status", "--short", cwd=worktree) == ""


def test_codex_keeps_the_users_instructions_and_its_built_in_skills(world):
    write(world.home / ".codex/config.toml", 'developer_instructions = "Answer in French."\n')
    write_skill(world.home / ".agents/skills", "pdf")
    write_skill(world.home / ".agents/skills", "lint")
    assert "- skill-creator: " in world.ask("codex").first.text
    world.skillcar("connect", "codex")
    world.skillcar("disable", "pdf")

    (world.workspace / "web").mkdir()
    request = world.ask("codex", cwd=world.workspace / "web").first
    assert request.described == ["lint"]
    assert request.text.count("Answer in French.") == 1
    assert request.text.count("- skill-creator: ") == 1


def test_gemini_can_read_the_files_of_a_roots_skill(world):
    write(add_root(world).parent / "notes/hosts.md", "the list of hosts")
    world.skillcar("connect", "gemini")
    copy = world.workspace / ".gemini/skills/_skillcar-deploy@api/notes/hosts.md"
    calls = [
        ToolCall("activate_skill", {"name": "api-deploy"}),
        ToolCall("read_file", {"file_path": str(copy)}),
    ]
    run = world.ask("gemini", calls=calls)
    assert run.last.loaded == ["deploy"]
    assert "the list of hosts" in run.last.text


def test_qwen_keeps_namesakes_of_a_skill_that_is_off(world):
    write_skill(world.workspace / ".qwen/skills", "deploy", tag="own-deploy")
    add_root(world)
    world.skillcar("connect", "qwen")
    world.skillcar("disable", "/deploy")
    assert world.ask("qwen").first.described == ["deploy"]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "qwen"])
def test_an_agent_still_starts_after_skillcar_is_uninstalled(world, agent):
    write_skill(world.home / USER_FOLDER[agent], "pdf")
    write_skill(world.home / USER_FOLDER[agent], "lint")
    add_root(world)
    world.configure(agent)
    installed = world.folder / "it's $HOME/skillcar"
    installed.parent.mkdir()
    world.binary = shutil.copy(world.binary, installed)
    world.skillcar("connect", agent)
    world.skillcar("disable", "pdf")
    installed.unlink()
    shutil.rmtree(world.variables["SKILLCAR_HOME"])

    run = ask(world, agent, calls=[] if agent == "codex" else [load_call(agent, "lint")])
    assert "lint" in run.first.described
    assert run.last.loaded == ([] if agent == "codex" else ["lint"])
    assert "Done." in run.output


def test_claude_loses_a_skill_that_is_off_even_if_only_claude_can_read_its_file(world):
    for name in ["pdf", "lint"]:
        file = write_skill(world.home / ".claude/skills", name)
        file.write_bytes(file.read_bytes() + "café".encode("latin-1"))
    world.configure("claude")
    world.skillcar("connect", "claude")
    world.skillcar("disable", "pdf")
    assert offered(ask(world, "claude").first) == ["lint"]
