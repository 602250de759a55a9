"""Checks a binding to another system against its skill's contract. Each fault is a ValueError."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor

from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Parameter, Skill
from skillyard_skills.pack.bindings import AnswerRules, GrpcBinding, HttpBinding, Tree
from skillyard_skills.pack.contract import needs_presence, type_of
from skillyard_skills.pack.expression_checks import Scope, by_name
from skillyard_skills.pack.expressions import ExpressionError, expressions_in, names_in
from skillyard_skills.pack.operations import Api, Operation, OperationBinding
from skillyard_skills.pack.placeholders import (
    ATTRIBUTES,
    CALLER,
    CREDENTIALS,
    NOW,
    OF_THE_CALLER,
    ROLES,
    Pattern,
)
from skillyard_skills.pack.validation import is_always_given

# Variables are read when the executor starts. Until then, any of them could be an origin.
_ANY_VARIABLES = defaultdict[str, str](lambda: "http://host")
_OWN_NAMES = (CALLER, ROLES, ATTRIBUTES, CREDENTIALS, NOW)
_ANSWER = Scope({"status": Parameter(), "body": Parameter()})


def check_http(binding: HttpBinding, skill: Skill) -> None:
    with _at("url"):
        placed = _checked_fields(Pattern.url(binding.url, _ANY_VARIABLES), skill)
    placed |= _header_fields("headers", binding.headers, skill)
    if binding.body is not None:
        if binding.method == "GET":
            raise ValueError("body: a GET has none")
        _check_all_used("body", skill, placed | _tree_fields("body", binding.body, skill))
    if binding.is_multipart and not isinstance(binding.body or {}, dict):
        raise ValueError("body: a multipart form has named parts")
    for parameter in skill.inputs if binding.body is None else ():
        if not (binding.has_body or parameter.type or parameter.name in placed):
            raise ValueError(f"method: {binding.method} has no body for {parameter.name}")
    if strays := binding.result.keys() - by_name(skill.outputs):
        raise ValueError(f"result.{min(strays)}: the response has no such field")
    for place, source in expressions_in(binding.result, "result"):
        with _at(place):
            _ANSWER.check(source)
    _check_rules(binding)


def check_api(api: Api) -> None:
    with _at("url"):
        if Pattern.url(api.url, _ANY_VARIABLES).fields or "?" in api.url:
            raise ValueError("it has no {field} and no query")
    _header_fields("headers", api.headers, Skill())
    _check_rules(api)


def check_operation(binding: OperationBinding, skill: Skill, known: Operation) -> None:
    """`known` is the operation as it was when the skill's release was made."""
    places, values = binding.operation.places, binding.values
    if strays := values.keys() - places.keys():
        raise ValueError(f"values.{min(strays)}: the operation has no such field")
    for name, tree in values.items():
        if "body" not in places[name].where and CREDENTIALS in _tree_fields(
            "values", {name: tree}, skill
        ):
            raise ValueError(
                f"values.{name}: a credential goes in the body, or in the API's headers"
            )
    used = _tree_fields("values", values, skill) - (known.places.keys() - places.keys())
    _check_all_used("the operation", skill, used | (places.keys() - values.keys()))
    given = {
        *values,
        *binding.operation.first_page,
        *binding.operation.copies,
        *by_name(skill.inputs),
    }
    in_path = {place.name or name for name, place in places.items() if place.where == "path"}
    lacking = set(re.findall(r"\{([^{}]+)\}", binding.operation.path)) - in_path
    if lacking := lacking | set(binding.operation.required) - given:
        raise ValueError(f"the operation needs {min(lacking)}, which is no argument and no value")
    _check_rules(binding.rules)


def _check_rules(rules: AnswerRules) -> None:
    for place in AnswerRules.model_fields:
        if source := getattr(rules, place):
            with _at(place):
                _ANSWER.check(source)


def _tree_fields(key: str, tree: Tree, skill: Skill) -> set[str]:
    scope = Scope(dict.fromkeys(_OWN_NAMES, Parameter()) | by_name(skill.inputs))
    used: set[str] = set()
    for place, source in expressions_in(tree, key):
        with _at(place):
            scope.check(source)
            used |= names_in(source)
    return used


def _check_all_used(place: str, skill: Skill, used: set[str]) -> None:
    """A speaker would confirm a value that is then dropped."""
    if unused := by_name(skill.inputs).keys() - used:
        raise ValueError(f"{place} has no place for the argument {min(unused)}")


def check_grpc(
    binding: GrpcBinding, skill: Skill, ours: MethodDescriptor, theirs: MethodDescriptor
) -> None:
    with _at("target"):
        is_url = binding.target.startswith(("http://", "https://"))
        if Pattern.read(binding.target, _ANY_VARIABLES).fields or is_url:
            raise ValueError("expected HOST:PORT, with no {field}")
    _header_fields("metadata", binding.metadata, skill)
    with _at("method"):
        _check_held(ours.input_type, theirs.input_type)
        _check_held(ours.output_type, theirs.output_type)
        inputs = zip(ours.input_type.fields, skill.inputs, strict=True)
        given = {field.name for field, parameter in inputs if is_always_given(parameter)}
        for field in theirs.input_type.fields if skill.effect != EFFECT_READ else ():
            if needs_presence(field) and field.name not in given:
                raise ValueError(
                    f"{field.full_name} could be sent as a zero that nobody said;"
                    f" in {ours.input_type.name}, make it required or give it a default"
                )


def _check_held(ours: Descriptor, theirs: Descriptor) -> None:
    def shape(field: FieldDescriptor) -> tuple[int, bool]:
        return type_of(field), field.is_repeated

    for field in ours.fields:
        if (other := theirs.fields_by_name.get(field.name)) is None:
            raise ValueError(f"{theirs.full_name} has no field {field.name}")
        if shape(field) != shape(other):
            raise ValueError(f"{field.full_name} and {other.full_name} differ in type")


def _header_fields(place: str, headers: Mapping[str, str], skill: Skill) -> set[str]:
    fields: set[str] = set()
    for name, source in headers.items():
        with _at(f"{place}.{name}"):
            fields |= _checked_fields(Pattern.header(source, _ANY_VARIABLES), skill)
    return fields


def _checked_fields(pattern: Pattern, skill: Skill) -> set[str]:
    inputs = by_name(skill.inputs)
    for name in pattern.fields:
        if (parameter := inputs.get(name)) is None:
            if not OF_THE_CALLER.fullmatch(name):
                raise ValueError(f"the request has no field {name!r}")
        elif parameter.repeated or not parameter.type:
            raise ValueError(f"{name} is a list or an object, and cannot stand here")
        elif not is_always_given(parameter):
            raise ValueError(f"make {name} required or give it a default")
    return set(pattern.fields)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, ExpressionError) as error:
        raise ValueError(f"{place}: {error}") from error
