"""Runs real coding agents against a mock model, so that a test can read what the model is sent."""

from .agents import AGENTS
from .model import Request, ToolCall
from .world import Run, World

__all__ = ["AGENTS", "Request", "Run", "ToolCall", "World"]
