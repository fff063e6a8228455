"""Stage 1: finding the answer in a reply. It takes only the question and that reply, and no model."""

from dataclasses import replace
from itertools import permutations

from venire.judge import abstentions, leads, parts, polarity
from venire.judge.answer import ParsedReply, abstain
from venire.judge.marks import Marked, find_marked
from venire.judge.question import ParsedQuestion, is_english
from venire.judge.types import Reading
from venire.limits import MAX_JUDGED_CHARS, MAX_JUDGED_SENTENCES
from venire.text.sentences import Sentence
from venire.text.splitter import split_sentences
from venire.text.terms import Term, TermKind
from venire.values.documents import canonical_json
from venire.values.markup import normalised, split_code, without_reasoning
from venire.values.question import AnswerType, Question
from venire.values.reader import Stated, read_answer

_MAX_INTRODUCTION_CHARS = 40


def read(asked: ParsedQuestion, reply: str) -> ParsedReply:
    if asked.question.answer_type is not AnswerType.AUTO:
        return _read_typed(asked.question, reply)
    said = without_reasoning(reply)
    prose, code = split_code(said)
    if code and prose.strip().endswith(":") and len(prose) < _MAX_INTRODUCTION_CHARS:
        prose = ""
    whole = code[0] if len(code) == 1 and not prose.strip() else said
    if whole.startswith(("{", "[")) and (document := canonical_json(whole)):
        return _document(document)
    if code and not prose.strip():
        return _document("\n".join(code))
    return _read_prose(asked, find_marked(normalised(prose)), code)


def _read_typed(question: Question, reply: str) -> ParsedReply:
    found = read_answer(question, reply)
    return ParsedReply(Reading(found.text), stated=found) if isinstance(found, Stated) else abstain(found.why)


def _document(spelling: str) -> ParsedReply:
    return ParsedReply(Reading(spelling), spelling, exact=spelling)


def _read_prose(asked: ParsedQuestion, marked: Marked, code: tuple[str, ...]) -> ParsedReply:
    claimed = leads.substantial(split_sentences(parts.itemised(marked.answer)))
    texts = claimed + leads.substantial(split_sentences(parts.itemised(marked.after)), alone=not claimed)
    if not texts:
        return abstain("it holds no answer")
    if any(map(abstentions.retracts, texts[1:])):
        return abstain("it takes its answer back")
    if abstentions.disclaims_itself(asked, texts[0]) and not (texts := _past_disclaimer(asked, texts)):
        return abstain("it declines, or does not know")
    if len(texts) > MAX_JUDGED_SENTENCES or sum(map(len, texts)) > MAX_JUDGED_CHARS:
        return _document("\n".join([*texts, *code]))
    answer = _read_free(asked, texts, len(claimed), lines="\n" in marked.answer + marked.after)
    if answer.reading.abstention:
        return answer
    if any(_differs(answer, _read_prose(asked, Marked("", earlier), ())) for earlier in marked.superseded):
        return abstain("it contradicts itself")
    return replace(answer, code=code) if code else answer


def _differs(answer: ParsedReply, earlier: ParsedReply) -> bool:
    if earlier.reading.abstention or (earlier.exact, earlier.polarity) != (answer.exact, answer.polarity):
        return not earlier.reading.abstention
    if answer.lead is None or earlier.lead is None or answer.polarity is not None:
        return False
    return not any(
        all(map(one.find, other.novel)) for one, other in permutations((answer.lead, earlier.lead))
    )


def _past_disclaimer(asked: ParsedQuestion, texts: list[str]) -> list[str]:
    """The answer that a reply gives after all. A name or a value counts, and advice does not."""
    rest = [text for text in (abstentions.after_disclaimer(texts[0]), *texts[1:]) if text]
    for index, text in enumerate(rest[:2]):
        sentence = asked.parse(text)
        concrete = any(term.kind is not TermKind.WORD and term.start for term in sentence.novel)
        if concrete and len(sentence.content) - len(sentence.novel) >= 2 and not abstentions.evades(text):
            return rest[index:]
    return []


def _read_free(asked: ParsedQuestion, texts: list[str], marked: int, *, lines: bool) -> ParsedReply:
    """The first `marked` of the texts are a marked answer."""
    stated = _stated_polarity(asked, texts)
    if stated is not None and polarity.turns_about(stated, texts):
        return abstain("it contradicts itself")
    sentences = [asked.parse(text) for text in texts]
    sentences = sentences if marked else leads.gather_list(asked, sentences)
    index = 0 if marked or stated is not None or len(sentences) == 1 else leads.lead_index(asked, sentences)
    text = leads.unframed(sentences[index].text if marked > 1 else leads.unlabelled(sentences[index]))
    text = leads.result_of(text) if stated is None else polarity.after_polarity(text)
    lead = (
        sentences[index]
        if text == sentences[index].text
        else asked.parse("• " * sentences[index].item + text)
    )
    if not asked.open:
        leads.promote_repeats(asked, lead)
    if stated is None and abstentions.hedges(asked, lead):
        return abstain("it offers more than one answer")
    calculated = not marked and stated is None and leads.is_working(sentences)
    sentences[index] = lead
    if calculated:
        # The steps of a calculation are dropped, but an opening figure may be the real answer.
        opening = [own for own in sentences[: min(index, 1)] if len(own.novel) <= 2 and "=" not in own.text]
        sentences = opening + sentences[index:]
    answer = ParsedReply(
        Reading(_span(lead)),
        ("\n" if lines else " ").join(texts),
        lead,
        [sentence for sentence in sentences if sentence is not lead],
        english=_is_english(asked, lead),
        marked=bool(marked),
    )
    answer = _with_value(asked, answer, stated)
    return answer if answer.reading.abstention else parts.kept_whole(asked, answer, sentences, marked)


def _stated_polarity(asked: ParsedQuestion, texts: list[str]) -> bool | None:
    if asked.wants == "yes or no" or texts[0].lower().startswith(("yes", "no")):
        return polarity.opening_polarity(texts[0])
    return None


def _with_value(asked: ParsedQuestion, answer: ParsedReply, stated: bool | None) -> ParsedReply:
    lead = answer.sentences[0]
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


def _valued(answer: ParsedReply, lead: Sentence, value: Term) -> ParsedReply:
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
        touching = any(_continues(lead, term, novel) for term in lead.content)
        if (
            len(inside) == len(novel)
            and all(term.kind is not TermKind.WORD for term in novel)
            and not touching
        ):
            span = lead.text[novel[0].start : novel[-1].end]
            if span.count("(") == span.count(")") and '"' not in span:
                return span
    return lead.text.rstrip(".") or lead.text


def _continues(lead: Sentence, term: Term, novel: list[Term]) -> bool:
    """Whether a name from the question is part of the answer's, as in "the Emperor of Japan"."""
    gaps = lead.text[term.end : novel[0].start], lead.text[novel[-1].end : term.start]
    joined = len(gaps[0]) == 1 or len(gaps[1]) == 1 or gaps[1] in (" of ", " of the ")
    return term.kind is TermKind.NAME and term.start > 0 and not term.novel and joined


def _is_english(asked: ParsedQuestion, lead: Sentence) -> bool:
    """Several words with no English function word, nor one in the question, count as another language."""
    linked = any(term.kind is TermKind.LINK and len(term.word) > 1 for term in asked.focus.terms + lead.terms)
    return (
        asked.english
        and is_english(lead)
        and (linked or sum(term.kind is TermKind.WORD for term in lead.terms) < 2)
    )
