"""Stage 1: finding the answer in a reply. It takes only the question and that reply, and no model."""

import json
from dataclasses import replace
from itertools import permutations

from venire.judge import abstentions, leads, named, polarity
from venire.judge.answer import Answer, abstain
from venire.judge.asked import Asked, is_english
from venire.judge.cleaning import normalised, split_code, without_reasoning
from venire.judge.documents import canonical_json, embedded_json
from venire.judge.marks import Marked, find_marked
from venire.judge.sentences import Sentence, split_sentences
from venire.judge.terms import Kind, Term
from venire.judge.types import AnswerType, Reading

_ANSWER_KEYS = ("verdict", "answer")
_MAX_INTRODUCTION_CHARS = 40


def read(asked: Asked, reply: str) -> Answer:
    kind = asked.question.answer_type
    if kind is AnswerType.JSON and (document := canonical_json(reply)):
        return _document(document)
    if kind is AnswerType.CHOICE and reply.strip() in asked.question.choices:
        return _document(reply.strip())
    said = without_reasoning(reply)
    prose, code = split_code(said)
    if code and prose.strip().endswith(":") and len(prose) < _MAX_INTRODUCTION_CHARS:
        prose = ""
    whole = code[0] if len(code) == 1 and not prose.strip() else said
    document = canonical_json(whole) if whole.startswith(("{", "[")) or kind is AnswerType.JSON else None
    if kind is AnswerType.JSON:
        document = document or (canonical_json(code[0]) if len(code) == 1 else embedded_json(said))
        return _document(document) if document else abstain("it is not one JSON value")
    if document and kind is AnswerType.AUTO:
        return _document(document)
    if code and kind is AnswerType.AUTO and not prose.strip():
        return _document("\n".join(code))
    text = _field(document) if document else prose if prose.strip() else "\n".join(code)
    return _read_prose(asked, find_marked(normalised(text)), code)


def _document(spelling: str) -> Answer:
    return Answer(Reading(spelling), spelling, exact=spelling)


def _field(document: str) -> str:
    """The answer of a member that wrapped it in an object, followed by the object's other texts."""
    members = json.loads(document, parse_int=str, parse_float=str)
    key = next((key for key in _ANSWER_KEYS if key in members), None) if isinstance(members, dict) else None
    if key is None:
        return ""
    reasons = (text for name, text in members.items() if name != key and isinstance(text, str))
    return "\n".join([str(members[key]), *reasons])


def _read_prose(asked: Asked, marked: Marked, code: tuple[str, ...]) -> Answer:
    texts = leads.substantial(split_sentences(marked.answer))
    if not texts:
        return abstain("it holds no answer")
    if any(map(abstentions.retracts, texts[1:])):
        return abstain("it takes its answer back")
    if abstentions.disclaims_itself(asked, texts[0]) and not (texts := _past_disclaimer(asked, texts)):
        return abstain("it declines, or does not know")
    answer = _read_typed(asked, texts, marked) or _read_free(asked, texts, marked)
    if answer.reading.abstention:
        return answer
    if any(_differs(answer, _read_prose(asked, Marked("", earlier), ())) for earlier in marked.superseded):
        return abstain("it contradicts itself")
    return replace(answer, code=code) if code else answer


def _differs(answer: Answer, earlier: Answer) -> bool:
    if earlier.reading.abstention or (earlier.exact, earlier.polarity) != (answer.exact, answer.polarity):
        return not earlier.reading.abstention
    if answer.lead is None or earlier.lead is None or answer.polarity is not None:
        return False
    return not any(
        all(map(one.find, other.novel)) for one, other in permutations((answer.lead, earlier.lead))
    )


def _past_disclaimer(asked: Asked, texts: list[str]) -> list[str]:
    """The answer that a reply gives after all. A name or a value counts, and advice does not."""
    rest = [text for text in (abstentions.after_disclaimer(texts[0]), *texts[1:]) if text]
    if asked.question.answer_type is not AnswerType.AUTO:
        return []
    for index, text in enumerate(rest[:2]):
        sentence = asked.parse(text)
        concrete = any(term.kind is not Kind.WORD and term.start for term in sentence.novel)
        if concrete and len(sentence.content) - len(sentence.novel) >= 2 and not abstentions.evades(text):
            return rest[index:]
    return []


def _read_typed(asked: Asked, texts: list[str], marked: Marked) -> Answer | None:
    match asked.question.answer_type:
        case AnswerType.VERDICT:
            # The working of a verdict may weigh both sides, but its last sentence may not undo the verdict.
            return named.read_verdict(asked, [*texts, *split_sentences(marked.working)[-1:]])
        case AnswerType.YES_NO:
            return named.read_yes_no(asked, texts)
        case AnswerType.CHOICE:
            return named.read_choice(asked, texts)
        case AnswerType.VERSION:
            return named.read_version(texts)
    return None


def _read_free(asked: Asked, texts: list[str], marked: Marked) -> Answer:
    stated = _stated_polarity(asked, texts)
    if stated is not None and polarity.turns_about(stated, texts):
        return abstain("it contradicts itself")
    sentences = leads.gather_list(asked, [asked.parse(text) for text in texts])
    index = (
        0
        if marked.marked or stated is not None or len(sentences) == 1
        else leads.lead_index(asked, sentences)
    )
    text = leads.result_of(leads.unframed(leads.unlabelled(sentences[index])))
    if stated is not None:
        text = polarity.after_polarity(text)
    lead = sentences[index] if text == sentences[index].text else asked.parse(text)
    if not (lead.novel or lead.negative or asked.open):
        leads.promote_repeats(asked, lead)
    if stated is None and abstentions.hedges(asked, lead):
        return abstain("it offers more than one answer")
    calculated = not marked.marked and stated is None and leads.is_working(sentences)
    # The steps of a calculation are dropped, but an opening figure may be the real answer.
    opening = [own for own in sentences[: min(index, 1)] if len(own.novel) <= 2 and "=" not in own.text]
    rest = (opening if calculated else sentences[:index]) + sentences[index + 1 :]
    answer = Answer(
        Reading(_span(lead)), "\n".join(texts) if "\n" in marked.answer else " ".join(texts), lead, rest
    )
    return _with_type(asked, replace(answer, english=_is_english(asked, lead)), stated)


def _stated_polarity(asked: Asked, texts: list[str]) -> bool | None:
    if asked.question.answer_type is not AnswerType.AUTO:
        return None
    if asked.wants == "yes or no" or texts[0].lower().startswith(("yes", "no")):
        return polarity.opening_polarity(texts[0])
    return None


def _with_type(asked: Asked, answer: Answer, stated: bool | None) -> Answer:
    lead, kind = answer.sentences[0], asked.question.answer_type
    if kind is not AnswerType.AUTO:
        value = named.named_value(asked, lead)
        return _valued(answer, lead, value) if value else abstain(f"it is not one {kind.value}")
    if asked.wants == "yes or no" and asked.english:
        echoed = {polarity.echoed_polarity(asked, sentence) for sentence in answer.sentences}
        stated = polarity.echoed_polarity(asked, lead) if stated is None else stated
        if stated is not None and (not stated) in echoed:
            return abstain("it contradicts itself")
    if stated is not None:
        return replace(answer, reading=Reading("yes" if stated else "no"), polarity=stated)
    alone = lead.novel or lead.content
    value = alone[0] if len(alone) == 1 and alone[0].value and not lead.negative else None
    value = value or leads.wanted_value(asked, lead)
    return _valued(answer, lead, value) if value else answer


def _valued(answer: Answer, lead: Sentence, value: Term) -> Answer:
    end = value.end
    for term in lead.content:
        if term.key.startswith("per ") and 0 <= term.start - end <= 1:
            end = term.end
    return replace(answer, reading=Reading(lead.text[value.start : end]), value=value)


def _span(lead: Sentence) -> str:
    """The name in the lead, if the rest only repeats the question, and else the whole lead."""
    novel = lead.novel
    if novel and not lead.negative and len(novel) < len(lead.content):
        inside = [term for term in lead.content if novel[0].start <= term.start < novel[-1].end]
        touching = any(
            term.kind is Kind.NAME and term.start and _touches(term, novel) for term in lead.content
        )
        if len(inside) == len(novel) and all(term.kind is not Kind.WORD for term in novel) and not touching:
            span = lead.text[novel[0].start : novel[-1].end]
            if span.count("(") == span.count(")") and '"' not in span:
                return span
    return lead.text.rstrip(".") or lead.text


def _touches(term: Term, novel: list[Term]) -> bool:
    return not term.novel and 1 in (novel[0].start - term.end, term.start - novel[-1].end)


def _is_english(asked: Asked, lead: Sentence) -> bool:
    """Several words with no English function word, nor one in the question, count as another language."""
    linked = any(term.kind is Kind.LINK and len(term.word) > 1 for term in asked.focus.terms + lead.terms)
    return (
        asked.english
        and is_english(lead)
        and (linked or sum(term.kind is Kind.WORD for term in lead.terms) < 2)
    )
