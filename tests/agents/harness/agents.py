"""How to start each agent without a screen, against the mock model, in a folder that it trusts."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .files import merge_json, write

DUMMY_KEY = "dummy-key"


@dataclass(frozen=True)
class Setup:
    """What an agent's configuration is made from."""

    home: Path
    model_url: str
    trusted: Sequence[Path]
    variables: Mapping[str, str]

    def folder(self, variable: str, default: str) -> Path:
        """The folder that `variable` names, else `default` in the home folder."""
        return Path(self.variables.get(variable, self.home / default))


class Agent(ABC):
    """One agent's command line and configuration."""

    program: str
    """A glob for the executable, below the folder that `install.sh` filled."""

    @abstractmethod
    def configure(self, setup: Setup) -> dict[str, str]:
        """Writes the user's configuration, and returns the variables to run with. Safe to repeat."""

    @abstractmethod
    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        """The arguments that send one prompt and then exit."""


class Claude(Agent):
    program = "claude-code/node_modules/.bin/claude"

    def configure(self, setup: Setup) -> dict[str, str]:
        projects = {str(folder): {"hasTrustDialogAccepted": True} for folder in setup.trusted}
        merge_json(setup.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", {"projects": projects})
        return {
            "ANTHROPIC_BASE_URL": setup.model_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["--print", prompt, *options]


class Codex(Agent):
    program = "codex/node_modules/@openai/codex-*/vendor/*/bin/codex"

    def configure(self, setup: Setup) -> dict[str, str]:
        path = setup.folder("CODEX_HOME", ".codex") / "config.toml"
        text = path.read_text() if path.exists() else ""
        if "[model_providers.mock]" not in text:
            text = (
                f'model_provider = "mock"\n{text}\n[model_providers.mock]\nname = "Mock"\n'
                f'wire_api = "responses"\nenv_key = "MOCK_MODEL_KEY"\nbase_url = "{setup.model_url}/v1"\n'
            )
        for folder in setup.trusted:
            table = f"[projects.{json.dumps(str(folder))}]"
            if table not in text:
                text += f'\n{table}\ntrust_level = "trusted"\n'
        write(path, text)
        return {"MOCK_MODEL_KEY": DUMMY_KEY}

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["exec", *options, prompt]


def _configure_gemini_family(folder: Path, setup: Setup, auth_type: str) -> None:
    settings = {
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": auth_type}},
    }
    merge_json(folder / "settings.json", settings)
    merge_json(folder / "trustedFolders.json", {str(path): "TRUST_FOLDER" for path in setup.trusted})


class Gemini(Agent):
    program = "gemini-cli/node_modules/.bin/gemini"

    def configure(self, setup: Setup) -> dict[str, str]:
        _configure_gemini_family(setup.folder("GEMINI_CLI_HOME", "") / ".gemini", setup, "gemini-api-key")
        return {"GOOGLE_GEMINI_BASE_URL": setup.model_url, "GEMINI_API_KEY": DUMMY_KEY}

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        # Without a screen, Gemini CLI offers its skill tool only in this approval mode.
        return ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", prompt, *options]


class Qwen(Agent):
    program = "qwen-code/node_modules/.bin/qwen"

    def configure(self, setup: Setup) -> dict[str, str]:
        _configure_gemini_family(setup.folder("QWEN_HOME", ".qwen"), setup, "openai")
        return {
            "OPENAI_BASE_URL": f"{setup.model_url}/v1",
            "OPENAI_API_KEY": DUMMY_KEY,
            "OPENAI_MODEL": "qwen3-coder-plus",
        }

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["--prompt", prompt, *options]


class Opencode(Agent):
    program = "opencode-ai/node_modules/opencode-linux-*/bin/opencode"

    def configure(self, setup: Setup) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{setup.model_url}/v1", "apiKey": DUMMY_KEY},
            "models": {"model": {}},
        }
        path = setup.folder("XDG_CONFIG_HOME", ".config") / "opencode/opencode.json"
        merge_json(path, {"model": "mock/model", "provider": {"mock": provider}})
        return {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["run", *options, prompt]


class Pi(Agent):
    program = "pi-coding-agent/node_modules/.bin/pi"

    def configure(self, setup: Setup) -> dict[str, str]:
        folder = setup.folder("PI_CODING_AGENT_DIR", ".pi/agent")
        provider = {
            "api": "openai-completions",
            "baseUrl": f"{setup.model_url}/v1",
            "apiKey": DUMMY_KEY,
            "models": [{"id": "model"}],
        }
        merge_json(folder / "models.json", {"providers": {"mock": provider}})
        merge_json(folder / "trust.json", {str(path): True for path in setup.trusted})
        return {"PI_OFFLINE": "1"}

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["--model", "mock/model", *options, "--print", prompt]


class Dsh(Agent):
    program = "dsh/node_modules/.bin/dsh"

    def configure(self, setup: Setup) -> dict[str, str]:
        return {
            "DEEPSEEK_BASE_URL": setup.model_url,
            "DEEPSEEK_API_KEY": DUMMY_KEY,
            "DSH_TELEMETRY_DISABLED": "1",
        }

    def arguments(self, prompt: str, options: Sequence[str]) -> list[str]:
        return ["--profile", "headless", *options, prompt]


AGENTS: dict[str, Agent] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "qwen": Qwen(),
    "opencode": Opencode(),
    "pi": Pi(),
    "dsh": Dsh(),
}
