"""What an agent is asked, and what it may reply."""

import datetime
import functools
import json
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import Any, Self

from venire_client.v1 import round_pb2
from venire_client.v1 import sidecar_pb2 as pb

# Far above the sidecar's limits, which say more, and under what would break the stream.
MAX_MESSAGE_BYTES = 7 * 1024 * 1024
# The sidecar cuts a reason to less and marks the cut. This keeps a huge one from costing the answer.
_SENT_REASON_CHARS = 64_000

# The round whose query this thread or task is answering.
answering: ContextVar[str] = ContextVar("venire_answering", default="")

Value = str | bool | int | float | Decimal | datetime.date | Enum | Mapping[str, Any] | Sequence[Any]


@dataclass(frozen=True, slots=True)
class Source:
    """What an answer rests on, as the agent's code saw it. Never take one from a model's text."""

    type: str
    id: str = ""

    @classmethod
    def tool(cls, id: str) -> Self:
        return cls("tool_output", id)

    @classmethod
    def retrieval(cls, id: str) -> Self:
        return cls("retrieval", id)

    @classmethod
    def evidence(cls, name: str) -> Self:
        return cls("evidence", name)

    @classmethod
    def citation(cls, id: str) -> Self:
        """Shared memory, or what another agent said."""
        return cls("agent_citation", id)


@dataclass(frozen=True, slots=True)
class Answer:
    value: Value
    sources: Sequence[Source] = ()
    confidence: float | None = None
    model: str = ""
    tokens: int = 0
    reason: str | None = None  # why, for the caller and the person on call. It is never judged
    input_tokens: int = 0  # give these two, or only the total in `tokens`
    output_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Abstain:
    why: str = ""
    model: str = ""
    tokens: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


Reply = Answer | Abstain | Value | None


@dataclass(frozen=True, slots=True)
class Action:
    """What will be done if the claim is supported."""

    name: str
    arguments: Mapping[str, Any]
    key: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    question: str  # or the claim
    answer_type: str = "auto"
    choices: tuple[str, ...] = ()
    evidence: Mapping[str, Any] = field(default_factory=dict)  # text, or the value of JSON
    round_id: str = ""
    timeout_s: float = 120.0
    caller: str = ""
    panel: str = "default"
    stakes: str = "normal"
    memory_mode: str = "isolated"
    action: Action | None = None  # if set, support the claim only if it justifies exactly this
    first_answer: str | None = None  # this member's own, when it is asked again with memory
    fields: tuple[str, ...] = ()  # that a JSON answer must have
    schema: Mapping[str, Any] | None = None  # a JSON Schema that the answer must meet

    @property
    def is_claim(self) -> bool:
        """If so, reply True or "supported", or False or "refuted"."""
        return self.answer_type == "verdict"


def query_of(message: pb.Query) -> Query:
    question = message.question
    return Query(
        question=question.text,
        answer_type=_word(round_pb2.AnswerType, question.answer_type, "auto"),
        choices=tuple(question.choices),
        fields=tuple(question.fields),
        schema=schema_of(question),
        evidence=evidence_of(message.evidence),
        round_id=message.round_id,
        timeout_s=message.timeout_s,
        caller=message.caller,
        panel=message.panel,
        stakes=message.stakes,
        memory_mode=_word(round_pb2.MemoryMode, message.memory_mode, "isolated"),
        action=action_of(message),
        first_answer=message.first_answer if message.HasField("first_answer") else None,
    )


def answer_message(query: Query, reply: Reply) -> pb.Answer:
    if type(reply) is str:
        message = pb.Answer(text=reply)
    elif reply is None or isinstance(reply, Abstain):
        abstain = reply or Abstain()
        message = pb.Answer(abstention=abstain.why, **_usage(abstain))
    else:
        answer = reply if isinstance(reply, Answer) else Answer(reply)
        message = pb.Answer(
            text=_text(answer.value, query),
            confidence=answer.confidence,
            sources=[round_pb2.Source(type=f"SOURCE_TYPE_{s.type.upper()}", id=s.id) for s in answer.sources],
            **_usage(answer),
            reason=str(answer.reason or "").strip()[:_SENT_REASON_CHARS].encode(errors="replace").decode(),
        )
    if message.ByteSize() > MAX_MESSAGE_BYTES:
        message = pb.Answer(abstention=f"The answer has {message.ByteSize():,} bytes, far over the limit.")
    message.round_id = query.round_id
    return message


def failure_message(query: Query, why: str) -> pb.Answer:
    """An abstention that the agent did not choose."""
    return pb.Answer(round_id=query.round_id, abstention=why, failed=True)


def _usage(reply: Answer | Abstain) -> dict[str, Any]:
    """The total is always filled, since an older sidecar reads nothing else."""
    parts = {"input_tokens": reply.input_tokens or 0, "output_tokens": reply.output_tokens or 0}
    return {"model": reply.model, "tokens": max(reply.tokens or 0, sum(parts.values())), **parts}


def action_of(message: pb.Query | round_pb2.Decision) -> Action | None:
    if not message.HasField("action"):
        return None
    return Action(message.action.name, _parsed(message.action.arguments), message.action.key)


def schema_of(question: round_pb2.Question) -> Mapping[str, Any] | None:
    return _parsed(question.json_schema) if question.json_schema else None


def source_of(message: round_pb2.Source) -> Source:
    return Source(_word(round_pb2.SourceType, message.type, "unknown"), message.id)


def evidence_of(items: Iterable[round_pb2.Evidence]) -> dict[str, Any]:
    return {item.name: _parsed(item.text) if item.is_json else item.text for item in items}


def to_json(value: object) -> str:
    """Equal values give equal text, so that a retry is the same query."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal | uuid.UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _text(value: Value, query: Query) -> str:
    if value is None:
        raise TypeError("An Answer needs a value. To give none, return Abstain or None.")
    if isinstance(value, Enum):
        return _text(value.value, query)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool) and query.answer_type != "json":
        words = ("refuted", "supported") if query.is_claim else ("no", "yes")
        return words[value]
    if isinstance(value, Decimal) and not value.is_finite():
        raise ValueError(f"{value} is no answer.")
    if isinstance(value, datetime.date) and query.answer_type != "json":
        return value.isoformat()
    text = str(value) if isinstance(value, Decimal) else to_json(value)
    # As text, 3.142 is three thousand in half of Europe. As a JSON number it has one reading.
    grouped = query.answer_type == "number" and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
    return f'{{"answer": {text}}}' if grouped else text


@functools.lru_cache(maxsize=256)
def _word(enum: Any, number: int, default: str) -> str:
    """ANSWER_TYPE_YES_NO as yes_no."""
    return enum.Name(number).split("_", 2)[2].lower() if number and number in enum.values() else default
