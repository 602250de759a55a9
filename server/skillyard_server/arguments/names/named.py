"""Decides what each phrase names, and how surely it is a name at all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from types import MappingProxyType

from skillyard_server.arguments.choices import Mention
from skillyard_server.arguments.names.index import Index
from skillyard_server.arguments.names.phrases import Phrase
from skillyard_server.arguments.names.terms import HEAD, Fit, Role, Sentence, Term, Terms
from skillyard_server.arguments.names.words import after, before, cue, is_han

Scope = Mapping[str, str]
"""The speaker's attributes, by column."""
NO_SCOPE: Scope = MappingProxyType({})
MAX_OPTIONS = 10
_MAX_COMPARED, _MAX_STRAY = 64, 3


class Strength(IntEnum):
    WEAK = 1
    """It may be an ordinary word, so the other parsers go first: 锡膏."""
    LIKELY = 2
    """A name to a skill that takes the table. To another, 2号线15号 is a line and a day."""
    SURE = 3


@dataclass(frozen=True, kw_only=True)
class Named(Mention):
    """Words about rows of a table. `values` has a few more ids than a question would offer."""

    table: str
    index: Index
    rows: int
    strength: Strength
    masked: bool = False
    """Whether ranking sees a label in its place."""
    guessed: bool = False
    asks: bool = False
    """Whether so little was said that even the only row that fits is to be asked about."""
    group: bool = False
    """Whether it means all of its rows."""
    listed: bool = False
    """Whether it is weak only because a date or an amount may have its words."""
    qualified: bool = False
    """Whether unknown words lead up to it. They may say which one, so the scope does not."""
    full: bool = False
    id_key: str = ""
    """The key of the id or the code by which it was said."""
    peers: int = 0
    """The rows that it would fit without its number."""
    columns: frozenset[str] = frozenset()
    """Those that the sentence speaks of. The scope has no say in them."""
    core: "Named | None" = None
    """The full name alone, if attributes were said beside it."""
    apart: tuple[tuple[int, int], ...] = ()
    """Words that it goes by, and that stand elsewhere: 二车间把15号注塑机停了."""

    @property
    def is_an_ending(self) -> bool:
        """Whether it says what its rows are, as the end of each name does: 带鱼 for 舟山带鱼."""
        names = [self.index.names[at] for at in self.index.members(self.rows, MAX_OPTIONS)]
        return bool(names) and all(name.endswith(self.text) for name in names)

    def fitting(self, rows: int) -> "Named":
        ids = (self.index.rows[at].id for at in self.index.members(rows, MAX_OPTIONS + 1))
        return replace(self, rows=rows, values=tuple(ids))

    def within(self, scope: Scope) -> "Named":
        """What is said beats the scope. A short name that only fits outside it is a guess."""
        if not scope or (self.group and self.columns):
            return self
        rows, peers, outside = self.rows, self.peers, False
        for column, value in sorted(scope.items()):
            if column not in self.columns and rows & self.index.with_cell(column, None):
                own = self.index.with_cell(column, value)
                outside |= not (rows & own or self.columns or self.full)
                rows, peers = (rows & own, peers & own) if rows & own else (rows, peers)
        if self.qualified and rows != self.rows:
            return replace(self, group=False)
        core = self.core and self.core.within(scope)
        return replace(self.fitting(rows), peers=peers, guessed=self.guessed or outside, core=core)


def named_in(
    sentence: Sentence, phrases: Sequence[Phrase], table: str, terms: Terms
) -> Iterator[Named]:
    judge, index = _Judge(sentence, phrases, table, terms), terms.index
    places: dict[str, tuple[Term, bool]] = {}
    judged = [judge(phrase) for phrase in phrases]
    loose = {t.column for p, n in zip(phrases, judged, strict=True) if not n for t in _places(p)}
    for phrase, named in zip(phrases, judged, strict=True):
        if named:
            yield _in_the_places(named, places, loose)
        places |= {term.column: (term, not named) for term in _places(phrase)}
        if named and named.full and not named.id_key and len(named.values) == 1:
            parts = index.parts_of(named.rows.bit_length() - 1)
            for key in (key for key in parts if key in index.columns and key not in index.heads):
                term = Term(*named.span, key, index.with_part(key), Role.WORD)
                places[index.columns[key]] = term, False


def _places(phrase: Phrase) -> list[Term]:
    return [t for t in phrase.terms if t.column and t.is_qualifier and t.fit == Fit.EXACT]


def _in_the_places(
    named: Named, earlier: Mapping[str, tuple[Term, bool]], loose: set[str]
) -> Named:
    """A place that was said earlier in the sentence settles a name, as a guess. Any place that
    is said keeps the scope from doing so."""
    if named.rows.bit_count() < 2 or named.group:
        return named
    for column, (term, alone) in earlier.items():
        if column not in named.columns and named.rows & term.rows not in (0, named.rows):
            apart = (*named.apart, *[(term.start, term.end)] * alone)
            named = replace(named.fitting(named.rows & term.rows), guessed=True, apart=apart)
            named = replace(named, peers=named.peers & term.rows)
    return replace(named, columns=named.columns | earlier.keys() | loose)


class _Judge:
    def __init__(
        self, sentence: Sentence, phrases: Sequence[Phrase], table: str, terms: Terms
    ) -> None:
        self._text, self._ordinary = sentence.text, sentence.ordinary
        self._table, self._index, self._nouns = table, terms.index, terms.nouns
        self._phrase_ends = {phrase.end for phrase in phrases}
        whole = [phrase for phrase in phrases if phrase.whole]
        self._starts, self._ends = {p.start for p in whole}, {p.end for p in whole}

    def __call__(self, phrase: Phrase) -> Named | None:
        if phrase.whole:
            return self._in_full(phrase, phrase.whole)
        said = [term for term in phrase.terms if term.role not in (Role.ALL, Role.ANY)]
        numbered = phrase.having(Role.NUMBER)
        if self._is_group(phrase, said):
            named = self._named(phrase, Strength.LIKELY, phrase.rows)
            return replace(named, group=True, masked=bool(phrase.head and said))
        if numbered and len(phrase.terms) > 1:
            known_kind = bool(phrase.head and phrase.head.key)
            strength = Strength.SURE if known_kind else Strength.LIKELY
            named = self._named(phrase, Strength.WEAK if phrase.yields else strength, phrase.rows)
            guessed = named.guessed or not (numbered.firm or self._text.isascii())
            masked = (known_kind or bool(phrase.rows)) and not phrase.yields
            return replace(named, masked=masked, guessed=guessed, listed=phrase.yields)
        if len(phrase.terms) == 1 and phrase.terms[0].role in (Role.NUMBER, Role.FIGURE):
            return self._by_number_alone(phrase, phrase.terms[0])
        return self._in_part(phrase, said) if said and not numbered else None

    def _by_number_alone(self, phrase: Phrase, term: Term) -> Named | None:
        """把3号停了, and 301 for 301会议室 where 会议室 is the word for any row."""
        if term.role == Role.NUMBER:
            asked = before("before_object", self._text, term.start) and self._closes(term.end)
            named = replace(self._named(phrase, Strength.WEAK, term.rows), guessed=True)
            return named if asked and term.rows else None
        rows = sum({self._index.called(term.key + noun) for noun in self._nouns})
        named = replace(self._named(phrase, Strength.WEAK, rows), listed=True)
        return named if rows and len(term.key) > 2 else None

    def _named(self, phrase: Phrase, strength: Strength, rows: int) -> Named:
        peers = self._index.everything
        for term in phrase.terms:
            peers &= term.rows if term.role not in (Role.NUMBER, Role.WHOLE) else peers
        named = Named(
            self._text[phrase.start : phrase.end],
            phrase.start,
            phrase.end,
            (),
            table=self._table,
            index=self._index,
            rows=rows,
            strength=strength,
            guessed=any(term.fit == Fit.SOUND for term in phrase.terms),
            peers=peers,
            apart=phrase.apart,
            qualified=not self._is_plainly_led(phrase),
            columns=frozenset(t.column for t in phrase.terms if t.column and t.slot != HEAD),
        )
        return named.fitting(rows)

    def _is_plainly_led(self, phrase: Phrase) -> bool:
        return phrase.start in self._phrase_ends or self._ordinary.explains(
            self._text, phrase.start
        )

    def _is_group(self, phrase: Phrase, said: Sequence[Term]) -> bool:
        if phrase.having(Role.ALL):
            return bool(phrase.head or any(term.column for term in said))
        if phrase.having(Role.NUMBER):
            return False
        if not any(term.is_qualifier for term in said):
            # In 锡膏和红胶都领2瓶, the word is about the list.
            kind = phrase.head and phrase.head.column and phrase.head.fit == Fit.EXACT
            alone = phrase.rows.bit_count() > 1 and not before("list", self._text, phrase.start)
            return bool(kind and alone and after("whole_kind", self._text, phrase.end))
        # 二车间的贴片机模温都调到80. Without the kind, 都 must follow at once: 13号线都停.
        each = cue("each").search(self._text, phrase.end) if phrase.head else None
        return bool(each and "," not in self._text[phrase.end : each.start()]) or bool(
            after("each", self._text, phrase.end) and all(term.column for term in said)
        )

    def _in_full(self, phrase: Phrase, whole: Term) -> Named | None:
        index, said = self._index, self._text[whole.start : whole.end]
        strength, masked = Strength.SURE, True
        if not whole.rows:
            strength = Strength.LIKELY
        elif whole.key.isdigit():
            if not (strength_of_id := self._of_a_plain_number(whole)):
                return None
            strength, masked = strength_of_id, strength_of_id == Strength.LIKELY
        elif len(phrase.terms) == 1 and len(said) == 1:
            strength, masked = Strength.WEAK, False
        elif len(phrase.terms) == 1 and whole.fit == Fit.SOUND:
            same, apart = _same_characters(said, whole.key), self._stands_apart(whole)
            if not (apart or (same and len(said) > 2) or len(said) > 3):
                return None
            likely = len(said) > 3 or (len(said) > 2 and same > 0)
            strength, masked = Strength.LIKELY if likely else Strength.WEAK, likely or same > 0
        row = next(iter(index.members(whole.rows, 1)), None)
        by_id = row is not None and (index.ids[row] == whole.key or whole.key in index.codes)
        named = replace(
            self._named(phrase, strength, phrase.rows),
            masked=masked,
            full=True,
            id_key=whole.key if by_id else "",
            group=bool(phrase.having(Role.ALL)) and phrase.rows.bit_count() > 1,
        )
        if whole.key.isdigit() and index.may_be_in_a_name(said):
            named = replace(named, guessed=True)
        if row is not None and len(parts := index.parts_of(row)) > 1:
            for part in (part for part in parts if part in index.heads or part in index.columns):
                named = replace(named, peers=named.peers & index.with_part(part))
        if whole.fit == Fit.EXACT and is_han(said) and len(said) > 1 and is_han(whole.key):
            start, end = self._twin(whole)
            if (start, end) != (whole.start, whole.end):
                return self._unknown(named, min(start, phrase.start), max(end, phrase.end))
        if len(phrase.terms) > 1:
            alone = Phrase(whole.start, whole.end, (whole,), whole.rows)
            return replace(named, core=self._in_full(alone, whole))
        return named

    def _of_a_plain_number(self, term: Term) -> Strength | None:
        """An id that is all digits looks like any amount."""
        text, size = self._text, term.end - term.start
        if before("before_id", text, term.start):
            return Strength.LIKELY
        if size < 3 or not text[term.start].isdigit():
            return None
        sure = size > 4 or (size > 3 and not before("before_value", text, term.start))
        return Strength.LIKELY if sure else Strength.WEAK

    def _twin(self, term: Term) -> tuple[int, int]:
        """The span with one character more, if that is left over and such as names have: 王芳芳."""
        text, index, start, end = self._text, self._index, term.start, term.end
        last, first = text[end : end + 1], text[start - 1 : start]
        given = end - start < 3 and cue("given_name").fullmatch(last)
        if given or last in index.last_characters or last == text[end - 1]:
            end += not self._closes(end) and self._closes(end + 1)
        if first in index.first_characters:
            start -= not self._opens(start) and self._opens(start - 1)
        return start, end

    def _in_part(self, phrase: Phrase, said: Sequence[Term]) -> Named | None:
        """Parts of a name with no number: 锡膏, 蓝湾虾滑, 三车间的质检员."""
        text, first, words = self._text, said[0], self._text[phrase.start : phrase.end]
        full = [term for term in said if not term.is_partial]
        if before("pointing", text, phrase.start):
            return None
        if len(said) == 1:
            # An attribute says what a thing is, though no name has it: 车床.
            kind = cue("thing").fullmatch(words) and not cue("site").search(words) and first.rows
            if (first.is_qualifier and not kind) or first.role == Role.FIGURE or len(words) < 2:
                return None
            if first.fit == Fit.SOUND and not _same_characters(words, first.key):
                return None
            if words.isascii() and not first.rows:
                return None
        ours = any(term.role == Role.ANY and not term.slot for term in phrase.terms)
        several = (len(said) > 1 or ours) and bool(full)
        likely = bool(phrase.head) and (several or first.key[0].isdigit())
        reordered = self._said_in_another_order(phrase)
        rows, likely = reordered or phrase.rows, likely or bool(reordered)
        if len(said) == 1 and first.fit == Fit.EXACT and not first.column:
            # 光油 is a part of UV光油, and the end of 水性光油. A label stands for every row.
            rows |= self._index.with_affix(first.key, True)[0]
            rows = self._index.everything if first.key in self._nouns else rows
        named = self._named(phrase, Strength.LIKELY if likely else Strength.WEAK, rows)
        exact = likely and all(term.fit == Fit.EXACT for term in said)
        named = replace(named, masked=likely, guessed=named.guessed or not (exact or reordered))
        code = before("code", text, phrase.start) if is_han(text[phrase.start]) else None
        if code and not likely:  # C1800三角带.
            return self._unknown(named, code.start(), phrase.end)
        opened = self._opens(phrase.start) or not is_han(text[phrase.start])
        closed = self._closes(phrase.end) or said[-1].fit != Fit.START
        if not (reordered or (opened and closed)):
            start, end = self._word_around(phrase, opened, closed)
            if (
                not likely
                and len(words) < 3
                and (end - start > 3 or (first.is_partial and not opened))
            ):
                return None
            if not likely or (rows.bit_count() == 1 and not self._has_its_start(phrase, rows)):
                return self._unknown(named, start, end)
        if len(said) == 1 and first.is_partial and rows.bit_count() == 1:
            name = self._index.names[rows.bit_length() - 1]
            named = replace(
                named, asks=len(words) < 3 and (first.fit == Fit.START or len(name) < 4)
            )
        return named

    def _said_in_another_order(self, phrase: Phrase) -> int:
        """黑色的ABS料 is ABS黑色料, although ABS黑色回料 fits too."""
        if not 0 < phrase.rows.bit_count() <= _MAX_COMPARED or len(phrase.terms) < 2:
            return 0
        said = sorted(
            "".join(self._text[t.start : t.end] if t.is_partial else t.key for t in phrase.terms)
        )
        rows = self._index.members(phrase.rows, _MAX_COMPARED)
        return sum(1 << at for at in rows if sorted(self._index.names[at].replace("-", "")) == said)

    def _has_its_start(self, phrase: Phrase, row: int) -> bool:
        opening = self._index.parts_of(row.bit_length() - 1)[0]
        return any(term.key == opening and term.fit != Fit.END for term in phrase.terms)

    def _word_around(self, phrase: Phrase, opened: bool, closed: bool) -> tuple[int, int]:
        start, end = phrase.start, phrase.end
        while not (opened or self._opens(start)) and phrase.start - start < _MAX_STRAY:
            start -= 1
        while not (closed or self._closes(end)) and end - phrase.end < _MAX_STRAY:
            end += 1
        return start, end

    def _unknown(self, named: Named, start: int, end: int) -> Named:
        return replace(named.fitting(0), text=self._text[start:end], start=start, end=end)

    def _stands_apart(self, term: Term) -> bool:
        return self._opens(term.start) and self._closes(term.end)

    def _opens(self, at: int) -> bool:
        return at in self._ends or self._ordinary.opens(self._text, at)

    def _closes(self, at: int) -> bool:
        return at in self._starts or self._ordinary.closes(self._text, at)


def _same_characters(said: str, key: str) -> int:
    return len(set(said) & set(key))
