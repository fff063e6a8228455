"""What a question gives away, and what sort of answer it wants."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

from venire.text import lexicon
from venire.text.sentences import Sentence, parse
from venire.text.splitter import split_sentences
from venire.text.terms import TermKind
from venire.values.given import tolerance_of
from venire.values.languages import Style, style_of
from venire.values.markup import normalised
from venire.values.question import AnswerType, Question

_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|tall|high|big|large|fast|often|heavy|deep|wide)\b"
    r"|\b(?:calculate|compute"
    r"|solve|evaluate)\b|\bwhat(?:'s| is| was| are| will be)? (?:the |its |our )?(?:\w+ ){0,2}(?:number|total"
    r"|sum|rate|price|cost|amount|percent|percentage|dose|value|population|age|probability|area|size|limit)\b"
)
_DATE = re.compile(r"^when\b|\b(?:what|which)(?: is| was)?(?: the)? (?:year|date)\b")
_OPEN = re.compile(
    r"\b(?:why|should|explain|describe|summari[sz]e|recommend\w*|happens?|steps|plan|advice|advise|outline)\b"
    r"|\bhow (?:do|does|did|can|could|to|is|are|would|will)\b|\bwhat (?:to do|do (?:we|i)|must|now|next)\b"
)
_TITLE = re.compile(r"""(?<!\w)["'][A-Z][^"?]{1,60}?["'](?!\w)""")
_NAMED = re.compile(
    r"\b(?:who|whom|whose|where|name|called|known)\b|(?:^|\b(?:in|of|on|by|to|for|from|at|with) )which\b"
    r"|\bwhat (?!is|are|was|were|do|did|ha[sdp]|c[ao][nu]|will|would|should|must"
    r"|went|next|now|else|steps|to\b)\w"
)
_PLURAL_OR_DUE = frozenset(["are", "were", "must", "should", "shall", "may"])
_EXHAUSTIVE = frozenset(["all", "list", "need", "needs", "required", "allowed", "authorised", "authorized"])
_VERSIONS = re.compile(r"\b(?:versions?|release|section|clause)\b")
_INTERROGATIVE = re.compile(r"\b(?:who|whom|whose|what|which|when|where|why|how)\b")
_REQUEST = re.compile(r"(?:can|could|would|will|do) you (?:please )?(?:tell|name|give|list|know|say|find)\b")


@dataclass(frozen=True, slots=True)
class ParsedQuestion:
    question: Question
    given: Sentence  # the question's terms, less the options that it offers
    focus: Sentence  # the sentence that asks
    words: frozenset[str]
    options: frozenset[str]  # the keys of the terms around an "or"
    wants: str  # "yes or no", "number", "date", "name", "account" (a free description), or "thing"
    versions: bool
    english: bool
    tolerance: Fraction
    style: Style

    @property
    def open(self) -> bool:
        """Whether its answer is a statement, in which every word may count, and not a name or a value."""
        return self.wants in ("account", "yes or no")

    @property
    def singular(self) -> bool:
        """Whether it asks for one thing as a fact, and not for all of several or for what is due."""
        verb = next((term.word for term in self.focus.terms[:6] if term.word in lexicon.AUXILIARIES), "")
        return self.wants in ("name", "thing") and verb not in _PLURAL_OR_DUE and not self.words & _EXHAUSTIVE

    @property
    def compound(self) -> frozenset[str]:
        """The keys of the things that it asks about one by one, as in "staging and production"."""
        terms = [term for term in self.focus.terms if term.key not in lexicon.ARTICLES]
        joints = [at for at, term in enumerate(terms[1:-1], 1) if term.key == "and"]
        asks_again = any(_INTERROGATIVE.match(terms[at + 1].word) for at in joints)
        if asks_again or (joints and self.wants == "number"):
            return (
                frozenset(term.key for term in self.focus.content)
                if asks_again
                else frozenset(terms[at + step].key for at in joints for step in (-1, 1))
            )
        return frozenset()

    @property
    def counted(self) -> str:
        """The key of the term after "how many"."""
        return next((term.key for before, term in pairwise(self.focus.terms) if before.word == "many"), "")

    def parse(self, text: str) -> Sentence:
        return parse(text, self.given, versions=self.versions, style=self.style)


def study(question: Question) -> ParsedQuestion:
    if question.answer_type is not AnswerType.AUTO:
        # A typed answer is read from its slot and compared as a value, so nothing uses the question's terms.
        return replace(_blank(), question=question, tolerance=tolerance_of(question))
    text = normalised(question.text)
    sentences = split_sentences(text) or [""]
    focus_text = next((sentence for sentence in reversed(sentences) if sentence.endswith("?")), sentences[-1])
    lowered = focus_text.lower()
    versions = bool(_VERSIONS.search(lowered))
    style = style_of(text)
    whole = parse(" ".join(sentences), versions=versions, style=style)
    focus = whole if len(sentences) == 1 else parse(focus_text, versions=versions, style=style)
    wants = _wants(lowered, focus)
    options = frozenset() if wants == "yes or no" else frozenset(_options(focus))
    given = replace(whole, keys=whole.keys - options) if options else whole
    words = frozenset(term.word for term in whole.terms)
    return ParsedQuestion(
        question,
        given,
        focus,
        words,
        options,
        wants,
        versions,
        is_english(whole),
        tolerance_of(question),
        style,
    )


@cache
def _blank() -> ParsedQuestion:
    return study(Question(""))


def is_english(sentence: Sentence) -> bool:
    """False on signs of another language. Names are not such signs."""
    foreign = english = 0
    for term in sentence.terms:
        if term.kind is TermKind.LINK:
            english += len(term.word) > 1
        elif term.kind is TermKind.WORD or (term.kind is TermKind.NAME and term.start <= 1):
            listed = term.kind is TermKind.WORD and (term.word in lexicon.FOREIGN or not term.word.isascii())
            foreign += listed or (len(term.word) > 1 and max(term.word) > "\u024f") or term.word > "\u2e80"
    return foreign == 0 or english > foreign / 2


def _wants(lowered: str, focus: Sentence) -> str:
    clauses = [lowered]
    if not _INTERROGATIVE.search(lowered.removeprefix("when ")):
        clauses += [lowered.rpartition(", ")[2], lowered.rpartition(": ")[2]]
    opening = {clause.partition(" ")[0].removesuffix("n't") for clause in clauses}
    offers = any(term.word == "or" for term in focus.terms) and not re.search("or not|yes or no", lowered)
    supposes = lowered.startswith("had ") and _INTERROGATIVE.match(lowered.rpartition(", ")[2])
    if opening & lexicon.AUXILIARIES and not (
        offers or supposes or _INTERROGATIVE.match(lowered) or _REQUEST.match(lowered)
    ):
        return "yes or no"
    if re.search(r"\b(?:what|which) (?:order|sequence) (?:do|should|must|to|are)\b", lowered):
        return "account"
    if _DATE.search(lowered):
        return "date"
    if _NUMBER.search(lowered):
        return "number"
    if (
        _OPEN.search(_TITLE.sub("", focus.text).lower())
        and not _NAMED.match(lowered)
        and not re.search(r"\b(?:known|called)\W*$", lowered)
    ):
        return "account"
    return "name" if _NAMED.search(lowered) else "thing"


def _options(focus: Sentence) -> set[str]:
    """The terms on either side of an "or". A reply that names one of them says something new."""
    keys = set()
    terms = [term for term in focus.terms if term.word not in lexicon.ARTICLES]
    for index, term in enumerate(terms):
        if term.word == "or":
            for side in (terms[index + 1 : index + 4], terms[max(index - 3, 0) : index][::-1]):
                for option in side[bool(side) and side[0].key in lexicon.PREPOSITIONS :]:
                    if option.kind is TermKind.LINK or (option.key in ",:" and " or the " in focus.text):
                        break
                    keys.add(option.key)
    return keys
