"""The replies of four model APIs, each as a list of stream events."""

import json
from dataclasses import dataclass, field

from .files import Json

ANSWER = "Done."


@dataclass(frozen=True)
class ToolCall:
    """A tool call that the mock model makes."""

    name: str
    arguments: Json = field(default_factory=dict)


def anthropic_message(call: ToolCall | None, reply_id: str) -> Json:
    block: Json = {"type": "text", "text": ANSWER}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{reply_id}", "name": call.name, "input": call.arguments}
    return {
        "type": "message",
        "id": f"msg_{reply_id}",
        "role": "assistant",
        "model": "mock",
        "content": [block],
        "stop_reason": "tool_use" if call else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def anthropic_events(call: ToolCall | None, reply_id: str) -> list[Json]:
    message = anthropic_message(call, reply_id)
    block = message["content"][0]
    if call:
        opening = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        opening = block | {"text": ""}
        delta = {"type": "text_delta", "text": ANSWER}
    return [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]


def responses_events(call: ToolCall | None, reply_id: str) -> list[Json]:
    item: Json = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": ANSWER}],
    }
    if call:
        arguments = json.dumps(call.arguments)
        item = {"type": "function_call", "call_id": reply_id, "name": call.name, "arguments": arguments}
    return [
        {"type": "response.created", "response": {"id": reply_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": reply_id}},
    ]


def chat_completion(call: ToolCall | None, reply_id: str, part: str) -> Json:
    """`part` is `delta` in a stream, and `message` otherwise."""
    message: Json = {"role": "assistant", "content": None if call else ANSWER}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        message["tool_calls"] = [{"index": 0, "id": reply_id, "type": "function", "function": function}]
    return {
        "id": reply_id,
        "model": "mock",
        "created": 0,
        "choices": [{"index": 0, part: message, "finish_reason": "tool_calls" if call else "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def gemini_content(call: ToolCall | None) -> Json:
    part: Json = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": ANSWER}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2},
    }
