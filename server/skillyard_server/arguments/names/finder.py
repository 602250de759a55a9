"""Finds a pack's entities in a sentence, in whichever tables are in service at that moment."""

import itertools
import operator
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import Span, masked
from skillyard_protos.v1 import skill_pb2 as pb
from skillyard_protos.values import from_value
from skillyard_server.arguments.names.index import Index, index_of
from skillyard_server.arguments.names.lists import completed
from skillyard_server.arguments.names.named import Named, Strength, named_in
from skillyard_server.arguments.names.phrases import phrases_in
from skillyard_server.arguments.names.spelling import SIGN, number
from skillyard_server.arguments.names.terms import Fit, Sentence, Terms
from skillyard_server.arguments.names.words import Ordinary, cue
from skillyard_server.arguments.nesting import leaves
from skillyard_skills.entities.table import Table

# Gives the texts that a function would, perhaps from an earlier start.
Kept = Callable[[Callable[[], list[str]]], list[str]]

_RECENT = 256
# A longer list is one of things, and not of a table's attributes.
_MAX_MEMBERS = 200
_editions = itertools.count()


class Names:
    def __init__(
        self, skills: Sequence[pb.Skill], tables: Mapping[str, Table], normalize: Normalizer
    ) -> None:
        self._skills, self._tables, self._normalize = skills, tables, normalize
        self._leaves = [leaf for s in skills for p in s.inputs for _, leaf in leaves(p)]
        self.labels: dict[str, dict[str, Counter[str]]] = {}
        """By table and language, those of the fields that take the table."""
        for rules in (leaf.rules for leaf in self._leaves):
            if rules.entity in tables and not rules.choices:
                own = self.labels.setdefault(rules.entity, defaultdict(Counter))
                for language, label in rules.label.items():
                    own[language][label] += 1
        self._finder, self._building = _Finder({}, {}, Ordinary()), threading.Lock()

    @property
    def is_ready(self) -> bool:
        """If not, the next search first indexes a table, which may take a second or two."""
        used = self._finder.tables
        return all(used.get(table) is self._tables[table] for table in self.labels)

    @property
    def edition(self) -> int:
        """It changes whenever another table is indexed, in any release."""
        return self._finder.edition

    def prepare(self, kept: Kept = operator.call) -> None:
        with self._building:
            if not self.is_ready:
                self._finder = self._built(
                    {table: self._tables[table] for table in self.labels}, kept
                )

    def find(self, sentence: str) -> Sequence[Named]:
        """Those of one table do not overlap. No scope has been applied."""
        return self._current().find(sentence) if self.labels else ()

    def label(self, named: Named, language: str) -> str:
        """The commonest that fits. Where one table holds 叉车 and 月台, each has its own."""
        counts, terms = self.labels[named.table].get(language, Counter()), self._current().terms
        rows, fitting, general = named.rows or named.peers, [], []
        for label in sorted(counts, key=lambda label: (-counts[label], len(label), label)):
            kind = terms[named.table].of_the_kind(label)
            if not kind:
                general.append(label)
            elif rows and rows & kind == rows:
                fitting.append(label)
        return next(iter([*fitting, *general, *sorted(counts)]), "")

    def index(self, table: str) -> Index:
        return self._current().terms[table].index

    def _current(self) -> "_Finder":
        if not self.is_ready:
            self.prepare()
        return self._finder

    def _built(self, tables: Mapping[str, Table], kept: Kept) -> "_Finder":
        normalize, terms = self._normalize, {}
        for table, rows in tables.items():
            index = index_of(rows, normalize)
            terms[table] = Terms(index, self._other_keys(index), self._nouns(table, index))
        plain = _Finder(tables, terms, Ordinary())
        return _Finder(tables, terms, Ordinary(kept(partial(self._without_names, plain))))

    def _without_names(self, plain: "_Finder") -> list[str]:
        terms, blanked = plain.terms, []
        for text, taken in self._texts():
            names = (n for n in plain.find(text) if n.strength == Strength.SURE and not n.guessed)
            rest = masked(text, (named.span for named in names))
            endings = (s for table in taken & terms.keys() for s in _endings(rest, terms[table]))
            blanked.append(masked(rest, endings))
        return blanked

    def _texts(self) -> Iterator[tuple[str, set[str]]]:
        """All that the cards say. An example comes with the tables that its skill takes."""
        labels = {label for leaf in self._leaves for label in leaf.rules.label.values()}
        yield from ((self._normalize(label), set()) for label in labels)
        for skill in self._skills:
            card = skill.card
            taken = {leaf.rules.entity for p in skill.inputs for _, leaf in leaves(p)}
            yield from ((self._normalize(text), set()) for text in (card.name, card.description))
            yield from ((self._normalize(text), taken) for text in card.examples)

    def _nouns(self, table: str, index: Index) -> set[str]:
        """A label stands for any row, unless the table's other fields have others: 叉车, 月台."""
        nouns = set()
        for labels in self.labels[table].values():
            own = index.keys(sorted(labels))
            nouns |= {key for key in own if len(own) == 1 or cue("any_machine").fullmatch(key)}
        # 设备ID 2 is the row with that id, and not 2号机.
        return {noun for noun in nouns if noun and not cue("id_label").search(noun)}

    def _other_keys(self, index: Index) -> dict[str, str]:
        """An enum's member that is an attribute's value lends it its other names."""
        members = {
            (str(from_value(choice.value)), *choice.aliases)
            for leaf in self._leaves
            for choice in (leaf.rules.choices if len(leaf.rules.choices) <= _MAX_MEMBERS else ())
        }
        spelled = iter(index.keys([name for names in sorted(members) for name in names]))
        others: dict[str, str] = {}
        for own in ([next(spelled) for _ in names] for names in sorted(members)):
            if value := next((key for key in own if key in index.columns), None):
                others |= {key: value for key in own if len(key) > 1 and not key.isdigit()}
        return others


def _endings(example: str, terms: Terms) -> Iterator[Span]:
    """An example may call 舟山带鱼 by its ending. That does not make 带鱼 an everyday word."""
    for term in terms(Sentence(example, Ordinary())):
        if term.fit == Fit.END and term.end - term.start > 1 and not term.firm:
            yield term.start, term.end


@dataclass(frozen=True)
class Things:
    """The choices of a field that takes a table."""

    names: Names
    table: str

    @property
    def index(self) -> Index:
        return self.names.index(self.table)

    def numbered(self, said: str, *, signed: bool) -> Named:
        """What a bare number may mean: each 12号, and the row with that id. Where names are
        numbered, a short id is a guess, and is not what is `signed` as 12号."""
        index, key = self.index, number(said)
        by_id, by_name = index.called(key), index.with_part(key + SIGN)
        doubtful = index.may_be_in_a_name(said)
        rows = by_name | (0 if doubtful and signed else by_id)
        named = Named(said, 0, 0, (), table=self.table, index=index, rows=0, strength=Strength.WEAK)
        return replace(named.fitting(rows), guessed=doubtful and not by_name)


class _Finder:
    """For one set of tables, so that nothing which it remembers outlives them."""

    def __init__(
        self, tables: Mapping[str, Table], terms: Mapping[str, Terms], ordinary: Ordinary
    ) -> None:
        self.tables, self.terms, self._ordinary = tables, terms, ordinary
        self.edition = next(_editions)
        self.find = lru_cache(_RECENT)(self._find)

    def _find(self, text: str) -> Sequence[Named]:
        sentence = Sentence(text, self._ordinary)
        found = [named for table in self.terms for named in self._of(table, sentence)]
        # What one table knows is no unknown name of another.
        known = {
            at
            for n in found
            if n.rows and n.strength == Strength.SURE and n.text[2:]
            for at in range(*n.span)
        }
        return tuple(n for n in found if n.rows or n.full or not known.intersection(range(*n.span)))

    def _of(self, table: str, sentence: Sentence) -> Iterable[Named]:
        terms = self.terms[table]
        if not (found := terms(sentence)):
            return ()
        phrases = completed(sentence.text, phrases_in(sentence, found, terms.index), terms)
        return named_in(sentence, phrases, table, terms)
