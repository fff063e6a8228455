"""An item of a LangGraph store as the text of an entry, and back.

Memory compares entries sentence by sentence. So each line names its own version as its subject, or two
customers who like the same pizza would be taken for one echoing the other, and fall together.
"""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from venire import limits
from venire.memory.instructions import find_instructions
from venire_client import BadRequestError

Address = tuple[tuple[str, ...], str]  # a namespace and a key

# A line ends where memory would end a sentence, and is short enough to be read as one.
_SENTENCE_END = re.compile(r"(?<=[.!?。;\u037e] )")
_LINE = re.compile(r".{0,122}?\W{18}|.{1,140}$|.{0,139} |.{1,140}", re.DOTALL)
_OPENING = re.compile(r"Item r\d{12} holds ")
# What could end a line, or pass for a space.
_UNUSUAL = re.compile(r"[^\S ]|[\x7f-\x9f]")


def text_of(address: Address, value: Mapping[str, Any]) -> str:
    try:
        whole = json.dumps([*address, dict(value)], ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadRequestError(
            f"The value of {address[1]!r} must be a mapping that JSON can hold: {error}"
        ) from None
    _check_size(address, len(whole))
    # The coordinator screens the entry, where an escape or the end of a line could split an order.
    if why := next(filter(None, map(find_instructions, _strings(json.loads(whole)))), None):
        raise BadRequestError(
            f"The item reads as instructions to an agent: {why.rstrip('.')}. Store only facts."
        )
    whole = _UNUSUAL.sub(lambda found: f"\\u{ord(found[0]):04x}", whole)
    opening = f"Item r{secrets.randbelow(10**12):012} holds "
    lines = (line for sentence in _SENTENCE_END.split(whole) for line in _LINE.findall(sentence))
    text = "\n".join(opening + line for line in lines)
    _check_size(address, len(text))
    return text


def item_of(text: str) -> tuple[Address, dict[str, Any]] | None:
    """None for an entry that is no item."""
    if not (opening := _OPENING.match(text)):
        return None
    whole = "".join(line.removeprefix(opening[0]) for line in text.split("\n"))
    try:
        namespace, key, value = msgspec.convert(
            json.loads(whole), tuple[tuple[str, ...], str, dict[str, Any]]
        )
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None
    return (namespace, key), value


def _check_size(address: Address, size: int) -> None:
    if size > limits.MAX_ENTRY_CHARS:
        raise BadRequestError(
            f"Item {address[1][:80]!r} takes {size:,} characters or more, and an entry holds "
            f"{limits.MAX_ENTRY_CHARS:,}. Split it over several keys."
        )


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case list(inner):
                waiting += inner
            case dict(inner):
                waiting += [*inner, *inner.values()]
