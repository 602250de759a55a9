"""One table's ids, names, parts of names and attributes, by key.

A set of rows is an int with a bit for each row, so that two sets are intersected at once.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from weakref import WeakKeyDictionary

import numpy as np

from skillyard.text.language import language_of
from skillyard.text.normalize import Normalizer
from skillyard_server.arguments.names.spelling import FIGURE, PLACE, SIGN, Lexicon, keys, shape
from skillyard_server.arguments.names.words import HAN, before, cue, is_han
from skillyard_server.arguments.sounds import sound_keys
from skillyard_server.arguments.units import pack_of, spellings
from skillyard_skills.entities.table import Row, Table

_N = FIGURE.pattern
# Control characters stand for the row's attributes. Of two numbers with a sign, the first goes with
# its noun: 1号炉, 2号, 风机.
_PART = re.compile(
    rf"[\x01-\x09]|{_N}{SIGN}{HAN}{{1,6}}(?={_N}{SIGN})"
    rf"|{_N}{SIGN}{PLACE}(?=[0-9a-z\x01-\x09]|{HAN}{{2}})|{_N}(?:-{_N})*{SIGN}"
    rf"|{_N}{PLACE}|{_N}(?:(?!x[0-9])[a-z]+(?!{PLACE}))?|[a-z]{PLACE}|[a-z]+"
    rf"|{HAN}{{1,3}}?{PLACE}(?={HAN}{{2}})|[^\x00-\x7f]+"
)
_NUMBERED = re.compile(rf"{_N}(?:-{_N})*{SIGN}")
_NUMBERED_PLACE = re.compile(rf"({_N}){SIGN}?({PLACE})")
_LETTERED = re.compile("([0-9]{3,})[a-z]+")
_PRIVATE = re.compile(r"@|(?:[0-9][- ]?){7}")  # A telephone or an identity number, or an address.
_CODE = re.compile(r"(?=.*[a-z])(?=.*[0-9])[a-z0-9.-]+")
_NO_WORD = re.compile(r"[\W\d]*")
_DIGIT = re.compile("[0-9]")
_DASHED_DIGITS = re.compile(r"[0-9][-_ ][0-9]")
_MAX_ATTRIBUTE, _MAX_IN_A_NAME, _MAX_SHOWN = 24, 9, 3
_LONG_ID = 3  # Digits.
_FEW, _CACHED = 8, 1024

_Rows = dict[str, list[int] | tuple[int]]
_built: WeakKeyDictionary[Table, dict[object, "Index"]] = WeakKeyDictionary()
_building = threading.Lock()


def index_of(table: Table, normalize: Normalizer) -> "Index":
    """Every skill shares it, and so does every release that has the same synonyms."""
    if index := _built.get(table, {}).get(normalize.synonyms):
        return index
    with _building:
        own = _built.setdefault(table, {})
        if normalize.synonyms not in own:
            own[normalize.synonyms] = Index(table.rows, normalize)
        return own[normalize.synonyms]


def is_numbered(key: str) -> bool:
    """Whether it only says which one, as 15号 does."""
    return bool(_NUMBERED.fullmatch(key))


class Index:
    def __init__(self, rows: Mapping[str, Row], normalize: Normalizer) -> None:
        self.by_id, self.rows, self._normalize = rows, list(rows.values()), normalize
        self.everything = (1 << len(rows)) - 1
        self.wholes: _Rows = {}
        """The rows of each id, code, name and alias."""
        self.parts: _Rows = {}
        """The rows of each part of a name, and of each attribute's value."""
        self.columns: dict[str, str] = {}
        """The column of each part that is an attribute's value."""
        self.heads: set[str] = set()
        """The parts that say what a thing is: the 泵 of 3楼2号泵."""
        self.beside_numbers: set[str] = set()
        """The parts of names that have a number such as 2号."""
        self.before_figures: set[str] = set()
        self.after_figures: set[str] = set()
        """The parts that a name has right before, and right after, a bare number."""
        self._cells: dict[str, dict[str, list[int]]] = defaultdict(dict)
        self._values = self._add_attributes()
        self.ids = self.keys([row.id for row in self.rows])
        self.names = self.keys([row.name for row in self.rows])
        self._add_names()
        self.codes = self._add_codes()
        """The keys of the attributes that each identify a row, as an id does."""

        self.lexicon = Lexicon(self.wholes | self.parts)
        id_shapes = shape("\n".join([*self.ids, *self.codes])).split("\n")
        self.id_shapes = {each for each in id_shapes if each[:1].isalpha()}
        numbered = [key for key in self.parts if _DIGIT.search(key)]
        self.shapes = dict(zip(shape("\n".join(numbered)).split("\n"), numbered, strict=False))
        """For the shape of each part with a number, one such part."""
        self.shape_lexicon = Lexicon(self.id_shapes | self.shapes.keys())
        words = [key for key in self.parts if len(key) > 1 and is_han(key[-1])]
        self.endings = Lexicon(key[::-1] for key in words)
        self.first_characters = {key[0] for key in words if key in self.wholes}
        self.last_characters = {key[-1] for key in words if key in self.wholes}
        self.sounds: dict[str, tuple[str, ...]] = {}
        for sound, key in sound_keys([key for key in words if not is_numbered(key)]):
            self.sounds[sound] = (*self.sounds.get(sound, ()), key)
        self.sound_lexicon = Lexicon(self.sounds)
        self.places = {
            place[0]: self.columns.get(key, "")
            for key in chain(self.beside_numbers, self.columns)
            if key not in self.heads and (place := before("place", key, len(key)))
        }
        """Each kind of place, such as 仓, with its column if it has one."""
        self.with_part = lru_cache(_CACHED)(self._with_part)
        self.with_affix = lru_cache(_CACHED)(self._with_affix)
        self.with_cell = lru_cache(_CACHED)(self._with_cell)

    def keys(self, names: Sequence[str]) -> list[str]:
        return keys(self._normalize.each(names))

    def called(self, key: str) -> int:
        return self._set_of(self.wholes.get(key, ()))

    def may_be_in_a_name(self, number: str) -> bool:
        """Whether a number that is some row's id may as well be meant as the 5 of 5号机."""
        return len(number) < _LONG_ID and f"0{SIGN}" in self.shapes

    def _with_part(self, key: str) -> int:
        return self._set_of(self.parts.get(key, ()))

    def _with_affix(self, affix: str, ending: bool) -> tuple[int, str]:
        """The rows with a part that starts or ends so, and the most telling of those parts."""
        if ending:
            found = [key[::-1] for key in self.endings.starting(affix[::-1])]
        else:
            found = [key for key in self.lexicon.starting(affix) if key in self.parts]
        telling = (key for key in found if key in self.columns or key in self.beside_numbers)
        rows = self._set_of([*chain.from_iterable(map(self.parts.__getitem__, found))])
        return rows, next(chain(telling, found), "")

    def _with_cell(self, column: str, value: str | None) -> int:
        """With None, the rows that have any value there."""
        cells = self._cells.get(column, {})
        if value is None:
            return self._set_of([*chain.from_iterable(cells.values())])
        return self._set_of(cells.get(self.keys([value])[0], ()))

    def members(self, rows: int, limit: int) -> list[int]:
        """In the table's order. Of more than `limit`, only so many."""
        found: list[int] = []
        while rows and len(found) < limit:
            found.append(rows.bit_length() - 1)
            rows ^= 1 << found[-1]
        return found[::-1]

    def parts_of(self, at: int, key: str = "") -> list[str]:
        """Of a row's name, or of the alias with this key, in order."""
        key, inside = key or self.names[at], list[str]()
        for value in self.rows[at].attributes.values():
            own = self._values.get(value)
            if own and (start := key.find(own)) >= 0 and len(inside) < _MAX_IN_A_NAME:
                end = start + len(own)
                cut = own[0].isdigit() and key[start - 1 : start] in (*"0123456789.",)
                if not cut and not (own[-1].isdigit() and key[end : end + 1].isdigit()):
                    inside.append(own)
                    key = key[:start] + chr(len(inside)) + key[end:]
        found: list[str] = _PART.findall(key)
        return [inside[ord(p) - 1] if p < "\n" else p for p in found] if inside else found

    def shown(self, row_id: str, language: str) -> str:
        """A row's name, or its alias in the language, with what tells it from its namesakes."""
        if not (row := self.by_id.get(row_id)):
            return row_id
        name = min(
            row.name or row.id, *row.aliases, "", key=lambda n: (not n, language_of(n) != language)
        )
        others = [self.rows[at] for at in self.wholes.get(self.keys([name])[0], ())]
        others = [other for other in others if other is not row]
        differing = (
            column
            for column, value in row.attributes.items()
            if any(other.attributes.get(column) != value for other in others)
            if not _PRIVATE.search(value)
        )
        own = {column: row.attributes[column] for column in islice(differing, _MAX_SHOWN)}
        alike = any(own.items() <= other.attributes.items() for other in others)
        marks = " ".join([*own.values(), *[row.id] * alike])
        if not marks:
            return name
        return f"{name} ({marks})" if name.isascii() else f"{name}（{marks}）"

    def between(self, first: int, last: int, ids: Sequence[str], limit: int) -> list[int]:
        """The rows from one to another whose names differ in one number; else none. `ids` are
        the ids or codes by which the two were said, or empty."""
        one, other = ids if all(ids) else (self.names[first], self.names[last])
        pairs = zip(FIGURE.finditer(one), FIGURE.findall(other), strict=False)
        differing = [(low, high) for low, high in pairs if low[0] != high]
        if shape(one) != shape(other) or len(differing) != 1:
            return []
        ((low, high),) = differing
        if not (low[0] + high).isdigit() or not 0 < int(high) - int(low[0]) <= limit:
            return []
        ends = [self.rows[at].attributes.items() for at in (first, last)]
        # Where names repeat, those that are meant share with both ends what sets the ends apart.
        namesakes = [self.rows[at].attributes.items() for at in self.wholes[one] if at != first]
        shared = [cell for cell in ends[0] if cell in ends[1]]
        needed = [cell for cell in shared if any(cell not in own for own in namesakes)][:1]
        found = []
        for count in range(int(low[0]) + 1, int(high)):
            alike = self.wholes.get(f"{one[: low.start()]}{count}{one[low.end() :]}", ())
            named = [at for at in alike if self.rows[at].attributes.items() >= {*needed}]
            if len(named) > 1:
                named = [at for at in named if self.rows[at].attributes.items() >= {*shared}]
                if len(named) != 1:
                    return []
            found += named
        return [first, *found, last]

    def _add_attributes(self) -> dict[str, str]:
        """Returns the key of each value that may be said beside a name. A unit may not."""
        written: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, row in enumerate(self.rows):
            for cell in row.attributes.items():
                written[cell].append(at)
        values, units = {}, spellings()
        packs = {word for word, meanings in units.items() if meanings[0].is_packaging}
        own = self.keys([value for _, value in written])
        for ((column, value), rows), key in zip(written.items(), own, strict=True):
            self._cells[column].setdefault(key, []).extend(rows)
            if pack_of(column) in packs:
                continue  # What a box holds describes no thing, and would pass for an amount.
            if 1 < len(key) <= _MAX_ATTRIBUTE and key not in units and not _NO_WORD.fullmatch(key):
                values[value] = key
                for spelling in _with_and_without_sign(key):
                    self.parts[spelling] = [*self.parts.get(spelling, ()), *rows]
                    self.columns.setdefault(spelling, column)
        return values

    def _add_names(self) -> None:
        aliases = [(at, alias) for at, row in enumerate(self.rows) for alias in row.aliases]
        spelled = zip((at for at, _ in aliases), self.keys([a for _, a in aliases]), strict=True)
        for at, key in enumerate(self.ids):
            _add(self.wholes, key, at)
            if "-" in key and _DASHED_DIGITS.search(self.rows[at].id):  # B2-03 is also said B203.
                _add(self.wholes, keys([re.sub("[-_ ]", "", self.rows[at].id.lower())])[0], at)
        for at, key in chain(enumerate(self.names), spelled):
            if key:
                _add(self.wholes, key, at)
                self._add_parts(at, self.parts_of(at, key))
        # The 6206 of 6206-2rs begins 6206zz too.
        for part, rows in self.parts.items():
            if (lettered := _LETTERED.fullmatch(part)) and lettered[1] in self.parts:
                for at in rows:
                    _add(self.parts, lettered[1], at)

    def _add_codes(self) -> set[str]:
        """A system's own id is often a counter, and people say the 设备编码 beside it."""
        codes: set[str] = set()
        for column, cells in self._cells.items():
            if not cue("code_column").search(column):
                continue
            own = {key: rows for key, rows in cells.items() if key}
            # A column that repeats a value, or holds other rows' ids, is about something else.
            if all(
                _CODE.fullmatch(key) and not rows[1:] and set(self.wholes.get(key, ())) <= {*rows}
                for key, rows in own.items()
            ):
                codes.update(own)
                self.wholes.update((key, (at,)) for key, (at,) in own.items())
        return codes

    def _add_parts(self, at: int, parts: list[str]) -> None:
        head, numbered = "", False
        for place, part in enumerate(parts):
            _add(self.parts, part, at)
            if not part[0].isdigit():
                head = part if len(part) > 1 or not part.isascii() else head
            elif part[-1] == SIGN:
                numbered = True
            elif part[-1].isdigit():
                self.before_figures.update(parts[max(0, place - 1) : place])
                self.after_figures.update(parts[place + 1 : place + 2])
                if place and place == len(parts) - 1:  # 叉车3 is also 3号叉车.
                    _add(self.parts, part + SIGN, at)
            elif place == len(parts) - 1 and not part.isascii():
                head, numbered = part, True  # 内科12床.
        self.heads.add(head)
        if numbered:
            self.beside_numbers.update(parts)

    def _set_of(self, rows: Sequence[int]) -> int:
        if len(rows) <= _FEW:
            return sum(1 << at for at in set(rows))
        bits = np.zeros(len(self.rows), np.bool_)
        bits[list(rows)] = True
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _add(rows: _Rows, key: str, at: int) -> None:
    """Most keys have one row. The garbage collector soon ignores a tuple, and never a list."""
    if (own := rows.get(key)) is None:
        rows[key] = (at,)
    elif own[-1] == at:
        return
    elif isinstance(own, list):
        own.append(at)
    else:
        rows[key] = [*own, at]


def _with_and_without_sign(key: str) -> Iterable[str]:
    """7号线 is 7线, and 2车间 is 2号车间."""
    place = _NUMBERED_PLACE.fullmatch(key)
    return (place[1] + place[2], place[1] + SIGN + place[2]) if place else (key,)
