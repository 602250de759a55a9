"""The synonyms, shifts and inline lists of a release as terms, and the terms of a spreadsheet."""

from collections.abc import Mapping, Sequence
from typing import Any

from skillyard.errors import InvalidRequestError
from skillyard_protos.v1 import registry_pb2 as pb
from skillyard_protos.values import to_value
from skillyard_server.registry.field_edits import fields_in, vocabulary_file
from skillyard_skills.entities.columns import NO_HEADER
from skillyard_skills.entities.reading import read_table
from skillyard_skills.entities.table import TableError
from skillyard_skills.pack import Pack
from skillyard_skills.pack.entities import is_a_source

# The headers of the keys' column and the values', in each language.
_HEADERS = {
    "synonyms": [("word", "means"), ("说法", "标准词")],
    "shifts": [("shift", "hours"), ("班次", "时间")],
}


def vocabulary_of(pack: Pack) -> pb.GetVocabularyResponse:
    file = vocabulary_file(pack)
    fields = fields_in(file, pack.files.get(file, "{}"))
    keys = ["synonyms", "shifts"] if pack.code else ["shifts"]
    lists = [pb.TermList(path=[key], terms=_terms(fields.get(key) or {})) for key in keys]
    for name, members in (fields.get("entities") or {}).items():
        if members is not None and not is_a_source(members):
            names = {id: aliases or [] for id, aliases in members.items()}
            lists.append(pb.TermList(path=["entities", name], terms=_terms(names)))
    year = to_value(fields.get("fiscal_year") or None)
    return pb.GetVocabularyResponse(lists=lists, fiscal_year=year)


def terms_in(content: bytes, path: Sequence[str]) -> list[pb.Term]:
    kind = path[0] if path else ""
    if kind not in (*_HEADERS, "entities"):
        raise InvalidRequestError("path is that of the synonyms, the shifts or an inline list")
    try:
        if kind in _HEADERS:
            return _terms(_pairs(content, _HEADERS[kind]))
        rows = read_table(content).rows.values()
        return _terms({row.id: [row.name, *row.aliases] for row in rows})
    except TableError as error:
        raise InvalidRequestError(str(error)) from error


def _pairs(content: bytes, headers: Sequence[tuple[str, str]]) -> dict[str, str]:
    for key, value in headers:
        try:
            rows = read_table(content, {"id": key, "name": value}).rows.values()
            return {row.id: row.name for row in rows}
        except TableError as error:
            if str(error) != NO_HEADER:
                raise
    (key, value), (other_key, other_value) = headers
    raise TableError(
        f'no header row; name one column "{key}" (or {other_key}) '
        f'and another "{value}" (or {other_value})'
    )


def _terms(stated: Mapping[str, Any]) -> list[pb.Term]:
    return [pb.Term(key=key, value=to_value(value)) for key, value in stated.items()]
