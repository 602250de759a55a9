"""Checks an HTTP or gRPC binding against its skill's contract. Each fault is a ValueError."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor

from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Parameter, Skill
from skillyard_skills.pack.bindings import GrpcBinding, HttpBinding
from skillyard_skills.pack.contract import needs_presence, type_of
from skillyard_skills.pack.expression_checks import Scope, by_name
from skillyard_skills.pack.expressions import ExpressionError
from skillyard_skills.pack.placeholders import CALLER, Pattern
from skillyard_skills.pack.validation import is_always_given

# Variables are read when the executor starts. Until then, any of them could be an origin.
_ANY_VARIABLES = defaultdict[str, str](lambda: "http://host")
_ANSWER = Scope({"status": Parameter(), "body": Parameter()})


def check_http(binding: HttpBinding, skill: Skill) -> None:
    with _at("url"):
        placed = _checked_fields(Pattern.url(binding.url, _ANY_VARIABLES), skill)
    placed |= _header_fields("headers", binding.headers, skill)
    for parameter in skill.inputs:
        if not (binding.has_body or parameter.type or parameter.name in placed):
            raise ValueError(f"method: {binding.method} has no body for {parameter.name}")
    if strays := binding.result.keys() - by_name(skill.outputs):
        raise ValueError(f"result.{min(strays)}: the response has no such field")
    expressions = {f"result.{name}": source for name, source in binding.result.items()}
    expressions |= binding.model_dump(include={"done_when", "refusal"}, exclude_none=True)
    for place, source in expressions.items():
        with _at(place):
            _ANSWER.check(source)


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
            if name != CALLER:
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
