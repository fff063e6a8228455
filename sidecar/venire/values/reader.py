"""Reads a typed answer from a reply's answer slot, and from nowhere else."""

import re
from dataclasses import replace
from fractions import Fraction

from venire.errors import BadInputError
from venire.values import reasons
from venire.values.amounts import AmountForm, whole_number
from venire.values.choices import ChoiceForm
from venire.values.documents import canonical_json
from venire.values.fields import Fields, fields_in
from venire.values.forms import Form, FoundValue, Place, example
from venire.values.given import Given
from venire.values.languages import uncontracted
from venire.values.markup import FENCE, normalised, split_code, without_reasoning
from venire.values.moments import MomentForm
from venire.values.parts import held_to
from venire.values.question import REFUTED, SUPPORTED, AnswerType, Question
from venire.values.slots import FINAL_LABEL, ReplySentence, after_conclusion, marks_in, sentences_of, unboxed
from venire.values.stated import Amount, Stated, Unstated, agree
from venire.values.types import TwoReadingsError
from venire.values.verdicts import VerdictForm
from venire.values.versions import VersionForm

__all__ = ["Stated", "Unstated", "bare_answer", "operator_answer", "read_answer"]

_MAX_EARLIER_MARKS = 20


def read_answer(question: Question, reply: str) -> Stated | Unstated:
    """For any type of answer but AUTO. The result depends on the question and this reply alone."""
    if question.answer_type == AnswerType.CHOICE and reply.strip() in question.choices:
        return Stated(reply.strip(), reply.strip())
    if question.answer_type == AnswerType.VERDICT and reply in (SUPPORTED, REFUTED):
        return Stated(reply, reply)  # a program's reply, for which no language's patterns need be compiled
    if question.answer_type == AnswerType.NUMBER and (whole := whole_number(reply)):
        return whole
    if question.answer_type == AnswerType.JSON:
        return _read_json(question, reply)
    said = FENCE.sub("", without_reasoning(reply)).strip()
    try:
        fields = fields_in(said, question.answer_type)
        return _read_fields(question, fields) if fields else _read_prose(question, normalised(said))
    except TwoReadingsError as error:
        return Unstated("its value has two readings", advice=str(error))


def bare_answer(question: Question, written: str) -> str:
    """The value in what a person wrote. Raises BadInputError with the cause and an example."""
    if not written.strip():
        raise BadInputError("The answer is empty. To give none, reject.")
    if question.answer_type == AnswerType.AUTO:
        return written
    found = _read_written(question, written)
    # The value must be plain without its sentence too, whose language may have settled a separator.
    if isinstance(found, Stated) and isinstance(found := _read_written(question, found.text), Stated):
        return found.text
    cause = f"{written[:80]!r} is no answer of the type {question.answer_type}: {found.why}"
    raise BadInputError(f"{found.advice}." if found.advice else f"{cause}. Write {example(question)}.")


def operator_answer(question: Question, written: str, note: str) -> tuple[str, str]:
    """The bare value and the note. A reason that was written beside the value is kept in the note."""
    bare = bare_answer(question, written)
    found = None if bare == written else _read_written(question, written)
    return bare, " ".join(filter(None, [note, found.reason if isinstance(found, Stated) else ""]))


def _read_written(question: Question, written: str) -> Stated | Unstated:
    """A person need give only the named fields, which are all that the caller gets."""
    if question.answer_type == AnswerType.JSON:
        return _read_json(question, written, partial=True)
    return read_answer(question, written)


def _read_json(question: Question, reply: str, *, partial: bool = False) -> Stated | Unstated:
    whole = _read_document(question, reply)
    return held_to(question, whole, partial=partial) if isinstance(whole, Stated) else whole


def _form_for(given: Given, reply: str) -> Form:
    match given.question.answer_type:
        case AnswerType.CHOICE:
            return ChoiceForm(given)
        case AnswerType.NUMBER:
            return AmountForm(given, reply)
        case AnswerType.DATE:
            return MomentForm(given, reply)
        case AnswerType.VERSION:
            return VersionForm(given, reply)
    return VerdictForm(given)


def _read_prose(question: Question, reply: str) -> Stated | Unstated:
    given = Given.of(question, reply)
    form = _form_for(given, reply)
    sentences = sentences_of(reply, numeric=form.numeric)
    if not sentences:
        return Unstated("it holds no answer")
    texts = [unboxed(sentence.text) for sentence in sentences]
    if marks := marks_in(sentences, given.lexicon):
        index, place = marks[-1].index, Place.FINAL if marks[-1].final else Place.LABELLED
        found = form.read(marks[-1].answer, place)
        # A mark that says "final" replaces those before it, unless that would turn a refusal into support.
        replaces = marks[-1].final and not (isinstance(form, VerdictForm) and form.approves(found))
        rivals = [] if replaces else [form.read(mark.answer, place) for mark in marks[-_MAX_EARLIER_MARKS:]]
        rivals += _slots(form, given, sentences, start=index + 1).values()
        opening = marks[-1].answer
    else:
        slots = _slots(form, given, sentences, start=0)
        index = _chosen(slots, given, sentences)
        place, found = _place(index, len(texts)), slots.get(index)
        rivals, opening = list(slots.values()), texts[0]
    if found is None:
        declined = bool(given.lexicon.pattern("decline").search(opening))
        return Unstated(reasons.DECLINED if declined else form.missing, declined)
    if any(rival and not agree(rival.stated, found.stated, Fraction(0)) for rival in rivals):
        return Unstated(reasons.CONTRADICTORY)
    earlier, later = texts[:index], texts[index + 1 :]
    if why := form.why_doubted(found, place, earlier, later):
        return Unstated(why)
    return replace(found.stated, reason=_reason(sentences, index, found, given))


def _slots(form: Form, given: Given, sentences: list[ReplySentence], start: int) -> dict[int, FoundValue]:
    """Each sentence from `start` on that is nothing but an answer."""
    slots = {}
    for index in range(start, len(sentences)):
        text = unboxed(sentences[index].text)
        # After a question or a colon, "Yes." answers that, and not the caller.
        before = sentences[index - 1].text if index else ""
        prompted = before.endswith(("?", ":")) and after_conclusion(before, given.lexicon).strip()
        if prompted and before != given.text.strip() and after_conclusion(text, given.lexicon) == text:
            continue
        if found := form.read(text, _place(index, len(sentences))):
            slots[index] = found
    return slots


def _chosen(slots: dict[int, FoundValue], given: Given, sentences: list[ReplySentence]) -> int:
    """The first sentence, or a conclusion in the last paragraph, or the last sentence."""
    last = len(sentences) - 1
    for index in slots:
        text = sentences[index].text
        concludes = (
            sentences[index].line == sentences[last].line and after_conclusion(text, given.lexicon) != text
        )
        if index in (0, last) or concludes:
            return index
    return -1


def _place(index: int, count: int) -> Place:
    if count == 1:
        return Place.ALONE
    return Place.FIRST if index == 0 else Place.LAST if index == count - 1 else Place.MIDDLE


def _reason(sentences: list[ReplySentence], index: int, found: FoundValue, given: Given) -> str:
    """The reply less its slot. A slot that goes on to give a reason stays."""
    label = given.lexicon.pattern("label")
    lines: dict[int, list[str]] = {}
    for at, sentence in enumerate(sentences):
        heading = at == index - 1 and label.fullmatch(sentence.text.rstrip(": "))
        if not heading and (at != index or not reasons.is_end(found.tail)):
            lines.setdefault(sentence.line, []).append(unboxed(sentence.text))
    return "\n".join(" ".join(line) for line in lines.values())


def _read_fields(question: Question, fields: Fields) -> Stated | Unstated:
    if fields.declined:
        return Unstated(reasons.DECLINED, declined=True)
    if not fields.answers:
        return Unstated("its JSON has no answer, or a field that may change it")
    found = [_read_field(question, fields, answer) for answer in fields.answers]
    if unstated := next((one for one in found if isinstance(one, Unstated)), None):
        return unstated
    first, *others = (one for one in found if isinstance(one, Stated))
    if not all(agree(first, other, Fraction(0)) for other in others):
        return Unstated(reasons.CONTRADICTORY)
    return replace(first, reason=fields.reason or first.reason)


def _read_field(question: Question, fields: Fields, answer: str) -> Stated | Unstated:
    if question.answer_type == AnswerType.CHOICE and answer in question.choices and not fields.after.strip():
        return Stated(answer, answer, fields.before.strip())
    # A fourth decimal settles that the point of a JSON number is no digit group.
    padded = answer
    if fields.number and question.answer_type == AnswerType.NUMBER:
        padded = re.sub(r"^-?\d{1,3}\.\d{3}\b", r"\g<0>0", answer)
    found = _read_prose(question, normalised(f"{fields.before}\n{FINAL_LABEL} {padded}\n{fields.after}"))
    if padded != answer and isinstance(found, Stated) and isinstance(found.value, Amount):
        return replace(found, text=answer)
    return found


def _read_document(question: Question, reply: str) -> Stated | Unstated:
    said = without_reasoning(reply)
    if document := canonical_json(reply) or canonical_json(said):
        return Stated(document, document)
    given = Given.of(question, said)
    prose, code = split_code(said)
    if len(code) != 1:
        # With no fence, the value must be introduced by a colon or a line break, and end its line.
        found = re.search(r"(?:^|:\s*|\n)(?=[{\[])", said)
        end = max(said.rfind("}"), said.rfind("]")) + 1
        if found and said[end : end + 1] in ("", "\n", "."):
            prose, code = said[: found.end()] + said[end:], (said[found.end() : end],)
    if FINAL_LABEL in said and (marked := canonical_json(said.rpartition(FINAL_LABEL)[2])):
        return Stated(marked, marked, said.rpartition(FINAL_LABEL)[0].strip())
    document = canonical_json(code[0]) if len(code) == 1 else None
    if given.lexicon.pattern("decline").search(uncontracted(normalised(prose))):
        return Unstated(reasons.DECLINED, declined=True)
    return Stated(document, document, prose.strip()) if document else Unstated("it is not one JSON value")
