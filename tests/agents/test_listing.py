"""`skillcar list --agent` names exactly the skills that the real agent tells its model of.

Each test moves the agent's config folder, starts it once in a subfolder, and compares the two lists.
"""

import json
import re

from harness.files import merge_json, write, write_skill

MANUAL = "disable-model-invocation: true\n"
TAG = r"about-(\S+?)-skill"


def start_in_subfolder(world, variable):
    """Returns the folder that the variable now names, and the subfolder."""
    moved, sub = world.folder / "moved", world.workspace / "web"
    moved.mkdir()
    sub.mkdir()
    world.variables[variable] = str(moved)
    return moved, sub


def write_command(folder, name):
    write(folder / f"{name}.md", f"---\ndescription: Handles about-{name}-skill work.\n---\nGo.\n")


def write_odd_skills(folder, prefix):
    """Writes the layouts and headers about which agents disagree."""

    def skill(path, header):
        write(folder / path, f"---\n{header}description: Handles about-{prefix}-skill work.\n---\nGo.\n")

    skill(f"{prefix}-folder/SKILL.md", f"name: {prefix}-header\n")
    skill(f"{prefix}-folder/{prefix}-inner/SKILL.md", f"name: {prefix}-inner\n")
    skill(f"group/{prefix}-grouped/SKILL.md", f"name: {prefix}-grouped\n")
    skill(f".{prefix}-dot/SKILL.md", f"name: {prefix}-dot\n")
    skill(f"{prefix}-loose.md", f"name: {prefix}-loose\n")
    skill(f"{prefix}-nameless/SKILL.md", "")
    skill(f"{prefix}-manual/SKILL.md", f"name: {prefix}-manual\n{MANUAL}")
    skill(f"{prefix}-misspelt/SKILL.md", f"name: {prefix}-misspelt\ndisable-model-invocaton: true\n")
    skill(f"{prefix}-paths/SKILL.md", f"name: {prefix}-paths\npaths: ['*.rs']\n")
    skill(f"{prefix}-policy/SKILL.md", f"name: {prefix}-policy\n")
    write(folder / f"{prefix}-policy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    write(folder / f"{prefix}-bare/SKILL.md", f"---\nname: {prefix}-bare\n---\nOn about-{prefix}-skill.\n")


def write_folders(world, user, own, sub):
    """Writes a skill in each folder that an agent may read, and one name that the user and project share."""
    places = {
        "user": user / "skills",
        "home-shared": world.home / ".agents/skills",
        "top": world.workspace / own / "skills",
        "top-shared": world.workspace / ".agents/skills",
        "sub": sub / own / "skills",
        "sub-shared": sub / ".agents/skills",
    }
    for name, folder in places.items():
        write_skill(folder, name)
    write_skill(places["user"], "switched")
    write_skill(places["user"], "clash", "user-clash")
    write_skill(places["sub"], "clash", "project-clash")
    write_odd_skills(places["user"], "odd")


def write_plugins(world, manifest):
    """Writes a marketplace with the plugins `kit` and `idle`, and returns its folder."""
    market = world.folder / "market"
    for name in ("kit", "idle"):
        write(market / name / manifest, {"name": name, "version": "1.0.0"})
        write_skill(market / name / "skills", f"{name}-skill", name)
        write_command(market / name / "commands", f"{name}-command")
    write_skill(market / "kit/skills", "kit-switched")
    write_odd_skills(market / "kit/skills", "kit")
    plugins = [{"name": name, "source": f"./{name}"} for name in ("kit", "idle")]
    listing = {"name": "market", "owner": {"name": "test"}, "plugins": plugins}
    write(market / ".claude-plugin/marketplace.json", listing)
    return market


def listed(world, agent, cwd):
    """The rows that skillcar says the agent's model is told of."""
    rows = world.skillcar_json("list", "--agent", agent, cwd=cwd)["skills"]
    return [row for row in rows if row["modelInvocable"]]


def compare(world, agent, cwd, entry, *, has, lacks):
    """`entry` matches a name and a description in the request. Built-in skills have no tag, and drop out."""
    entries = re.findall(entry, world.ask(agent, cwd=cwd).first.text)
    told = sorted((name, tag) for name, text in entries for tag in re.findall(TAG, text))
    rows = listed(world, agent, cwd)
    assert sorted((row["agentName"], re.findall(TAG, row["description"])[0]) for row in rows) == told
    names = {name for name, _ in told}
    assert (set(has) - names, set(lacks) & names) == (set(), set())
    return dict(told)


XML_ENTRY = r"<name>\s*(\S+)\s*</name>\s*<description>([^<]*)"


def test_claude(world):
    user, sub = start_in_subfolder(world, "CLAUDE_CONFIG_DIR")
    write_folders(world, user, ".claude", sub)
    write_skill(world.home / ".claude/skills", "left-behind")
    write_command(user / "commands", "git/push")
    write_command(world.workspace / ".claude/commands", "ship")
    write_command(user / "commands", "sub")
    world.command(
        "claude", "plugin", "marketplace", "add", write_plugins(world, ".claude-plugin/plugin.json")
    )
    for plugin in ("kit@market", "idle@market"):
        world.command("claude", "plugin", "install", plugin)
    overrides = {"switched": "off", "odd-nameless": "user-invocable-only", "kit-switched": "off"}
    local = {"enabledPlugins": {"idle@market": False}, "skillOverrides": overrides}
    write(world.workspace / ".claude/settings.local.json", local)
    write(world.workspace / ".claude/settings.json", {"skillOverrides": {"top": "off"}})

    has = ["user", "top", "sub", "ship", "git:push", "kit:kit-skill", "kit:kit-command", "kit:kit-switched"]
    lacks = ["switched", "left-behind", "idle:idle-skill", "sub-shared"]
    told = compare(world, "claude", sub, r"(?m)^- (\S+)(?: \(\S+\))?: (.*)", has=has, lacks=lacks)
    assert told["clash"] == "user-clash"


def test_codex(world):
    user, sub = start_in_subfolder(world, "CODEX_HOME")
    write_folders(world, user, ".codex", sub)
    world.command("codex", "plugin", "marketplace", "add", write_plugins(world, ".codex-plugin/plugin.json"))
    for plugin in ("kit@market", "idle@market"):
        world.command("codex", "plugin", "add", plugin)
    with (user / "config.toml").open("a") as config:
        config.write(f'\n[[skills.config]]\npath = "{user}/skills/switched/SKILL.md"\nenabled = false\n')
        config.write('\n[[skills.config]]\nname = "kit:kit-switched"\nenabled = false\n')
    write(world.workspace / ".codex/config.toml", '[plugins."idle@market"]\nenabled = false\n')

    # Codex sends each skill's name and path, and shortens the paths by a table of folders.
    text = world.ask("codex", cwd=sub).first.text
    folders = dict(re.findall(r"(?m)^- `(r\d+)` = `(.*)`", text))
    entries = re.findall(r"(?m)^- (\S+):.*\(file: (r\d+)(/.*)\)", text)
    told = sorted((name, folders[top] + rest) for name, top, rest in entries if ".system" not in folders[top])
    assert sorted((row["agentName"], row["path"]) for row in listed(world, "codex", sub)) == told
    names = [name for name, _ in told]
    assert {"user", "top", "sub-shared", "kit:kit-skill", "kit:source-command-kit-command"} <= set(names)
    assert not {"switched", "kit:kit-switched", "idle:idle-skill"} & set(names)
    assert names.count("clash") == 2


def test_gemini(world):
    moved, sub = start_in_subfolder(world, "GEMINI_CLI_HOME")
    write_folders(world, moved / ".gemini", ".gemini", sub)
    write_command(sub / ".claude/commands", "ship")
    market = write_plugins(world, "gemini-extension.json")
    world.command("gemini", "extensions", "install", market / "kit", "--consent", stdin="y\n")
    world.command("gemini", "extensions", "link", market / "idle", "--consent", stdin="y\n")
    world.command("gemini", "extensions", "disable", "idle", "--scope", "workspace", cwd=sub)
    merge_json(moved / ".gemini/settings.json", {"skills": {"disabled": ["Switched"]}})
    write(sub / ".gemini/settings.json", {"skills": {"disabled": ["kit-switched"]}})

    lacks = ["switched", "kit-switched", "idle-skill", "top", "home-shared", "ship", "kit-command"]
    told = compare(world, "gemini", sub, XML_ENTRY, has=["user", "sub", "kit-skill"], lacks=lacks)
    assert told["clash"] == "project-clash"
    assert "idle-skill" in [row["agentName"] for row in listed(world, "gemini", world.workspace)]


def test_qwen(world):
    user, sub = start_in_subfolder(world, "QWEN_HOME")
    write_folders(world, user, ".qwen", sub)
    write_command(user / "commands", "git/push")
    write_skill(world.folder / "more", "added")
    market = write_plugins(world, "qwen-extension.json")
    for name in ("kit", "idle"):
        world.command("qwen", "extensions", "install", market / name, "--consent")
    world.command("qwen", "extensions", "disable", "idle", "--scope", "workspace", cwd=sub)
    skills = {"defaultDisabled": ["switched", "user"], "directories": [str(world.folder / "more")]}
    merge_json(user / "settings.json", {"skills": skills})
    write(sub / ".qwen/settings.json", {"skills": {"disabled": ["kit:kit-switched"], "enabled": ["user"]}})

    has = ["user", "sub", "added", "git:push", "kit:kit-skill", "kit-command"]
    lacks = ["switched", "kit:kit-switched", "idle:idle-skill", "top"]
    assert compare(world, "qwen", sub, XML_ENTRY, has=has, lacks=lacks)["clash"] == "project-clash"


def test_opencode(world):
    """opencode has no plugins of skills, and tells its model of no command."""
    moved, sub = start_in_subfolder(world, "XDG_CONFIG_HOME")
    write_folders(world, moved / "opencode", ".opencode", sub)
    # Which of two namesakes opencode keeps is a race, so both get one description.
    write_skill(sub / ".opencode/skills", "clash", "user-clash", "license: MIT\n")
    write_odd_skills(world.home / ".claude/skills", "foreign")
    write_command(sub / ".claude/commands", "ship")
    write_skill(world.workspace / ".opencode/skill", "singular")
    write_skill(sub / "more", "added")
    permission = {"skill": {"switched": "deny", "top*": "deny", "top-shared": "allow"}}
    write(world.workspace / "opencode.json", {"permission": permission, "skills": {"paths": ["more"]}})

    has = ["user", "sub", "top-shared", "clash", "singular", "added", "foreign-inner"]
    compare(world, "opencode", sub, XML_ENTRY, has=has, lacks=["switched", "top", "ship"])


def test_pi(world):
    user, sub = start_in_subfolder(world, "PI_CODING_AGENT_DIR")
    write_folders(world, user, ".pi", sub)
    market = write_plugins(world, "package.json")
    for name in ("kit", "idle"):
        world.command("pi", "install", market / name)
    kit, idle = json.loads((user / "settings.json").read_text())["packages"]
    packages = [{"source": kit, "skills": ["!kit-switched"]}, {"source": idle, "skills": []}]
    merge_json(user / "settings.json", {"packages": packages, "skills": ["-skills/switched", "!home-*"]})
    write_skill(sub / "more", "added")
    write(sub / ".pi/settings.json", {"skills": ["../more", "!user"]})

    has = ["user", "sub", "top-shared", "added", "kit-skill"]
    lacks = ["switched", "home-shared", "kit-switched", "idle-skill", "top", "kit-command"]
    assert compare(world, "pi", sub, XML_ENTRY, has=has, lacks=lacks)["clash"] == "project-clash"


def test_dsh(world):
    """DeepSeek Harness has no plugins of skills, no commands and no switch."""
    user, sub = start_in_subfolder(world, "DSH_HOME")
    write_folders(world, user, ".dsh", sub)
    write_skill(world.workspace / ".dsh/skills", "clash", "project-clash")

    has = ["user", "home-shared", "top", "top-shared"]
    told = compare(world, "dsh", sub, r"(?m)^- `?([\w-]+)`?: (.*)", has=has, lacks=["sub", "sub-shared"])
    assert told["clash"] == "project-clash"
