"""Writing the files that a test starts from."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def write(path: Path, content: str | Json) -> Path:
    """Writes text, or an object as JSON, and makes the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
    return path


def merge_json(path: Path, more: Json) -> None:
    """Adds keys to a JSON file at any depth, and keeps those that it has."""
    write(path, _merged(json.loads(path.read_text()) if path.exists() else {}, more))


def _merged(base: Json, more: Json) -> Json:
    for key, value in more.items():
        base[key] = _merged(base.get(key, {}), value) if isinstance(value, dict) else value
    return base


def write_skill(folder: Path, name: str, tag: str | None = None, header: str = "") -> Path:
    """Writes `folder/name/SKILL.md`, which `Request.described` and `Request.loaded` know by `tag`."""
    tag = tag or name
    text = (
        f"---\nname: {name}\ndescription: Handles about-{tag}-skill work.\n{header}---\n"
        f"Follow body-{tag}-skill with [$ARGUMENTS].\n"
    )
    return write(folder / name / "SKILL.md", text)
