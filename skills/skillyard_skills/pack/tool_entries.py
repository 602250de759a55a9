"""Makes a skill of each tool, with the keys that the file's owner has added to it."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from pydantic import BaseModel, Field, ValidationError

from skillyard_protos.v1.skill_pb2 import Access, Card, Parameter, Replies, Skill
from skillyard_skills.pack import contract
from skillyard_skills.pack.bindings import AnswerRules, Binding, Tree
from skillyard_skills.pack.controls import check_controls
from skillyard_skills.pack.descriptors import method_path, new_pool
from skillyard_skills.pack.document import Name, Text
from skillyard_skills.pack.endpoints import check_operation
from skillyard_skills.pack.error import PackError
from skillyard_skills.pack.examples import Example, times_of, true_arguments
from skillyard_skills.pack.expressions import ExpressionError, expressions_in, names_in
from skillyard_skills.pack.model import Entry
from skillyard_skills.pack.operations import OPERATION, Operation, OperationBinding
from skillyard_skills.pack.present import add_present_reads
from skillyard_skills.pack.replies import check_templates
from skillyard_skills.pack.schema import (
    MAX_JOB_TIMEOUT,
    Controls,
    EffectName,
    PresentRule,
    ReplyTemplates,
    StatusName,
    Tests,
    effect_of,
)
from skillyard_skills.pack.tool_lists import Definition
from skillyard_skills.pack.tool_protos import SERVICE, contracts
from skillyard_skills.pack.typos import misspelt_limits, typos_in

_TIMEOUT = 30.0


class _Additions(Controls, BaseModel):
    """The keys that a file's owner adds to a tool. A fault in one is theirs to mend."""

    examples: list[Example] = []
    exclusions: list[Text] = []
    effect: EffectName | None = None
    status: StatusName = "enabled"
    tests: Tests = Tests()
    roles: list[Name] = []
    timeout: Annotated[float, Field(gt=0, le=MAX_JOB_TIMEOUT)] | None = None
    present: dict[Text, PresentRule] = {}


class _OperationAdditions(BaseModel):
    values: dict[str, Tree] = {}
    done_when: Text | None = None
    refusal: Text | None = None
    replies: dict[Name, ReplyTemplates] = {}
    labels: dict[str, str] = {}
    mounted: Operation | None = Field(None, alias="x-openapi")


def entries_of(
    tools: Mapping[str, Definition], mounts: Mapping[str, Binding]
) -> tuple[DescriptorPool, dict[str, Entry], list[str]]:
    """With their contracts, and every fault."""
    pool, entries, faults = new_pool(), dict[str, Entry](), list[str]()
    pool.Add(contracts({name: _inputs(tool) for name, tool in tools.items()}, mounts))
    for name, method in zip(tools, pool.FindServiceByName(SERVICE).methods, strict=True):
        with _noting(faults, name):
            entries[name] = _entry(tools[name], method, mounts.get(name), faults)
    for name, entry in entries.items():
        with _noting(faults, name):
            add_present_reads(entry, entries)
    return pool, entries, faults


@contextlib.contextmanager
def _noting(faults: list[str], tool: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults.append(str(PackError.from_validation(error, tool)))
    except (PackError, ValueError) as error:
        faults.append(f"{tool}: {error}")


def _inputs(tool: Definition) -> list[Parameter]:
    """An operation's field that has a value is no argument, unless some value is made from it."""
    values = tool.keys.get("values") if OPERATION in tool.keys else None
    hidden = set(values) if isinstance(values, dict) else set()
    with contextlib.suppress(ExpressionError):  # The binding's check names it.
        hidden = hidden.difference(*(names_in(source) for _, source in expressions_in(values, "")))
    return [parameter for parameter in tool.inputs if parameter.name not in hidden]


def _entry(
    tool: Definition, method: MethodDescriptor, binding: Binding | None, faults: list[str]
) -> Entry:
    spec, added = tool.spec, _Additions.model_validate(tool.keys)
    card = Card(
        name=spec.title or spec.name,
        description=spec.description,
        examples=[example.text for example in added.examples],
        exclusions=added.exclusions,
    )
    hinted = spec.annotations.effect if spec.annotations else None
    if isinstance(binding, OperationBinding):
        hinted = "read" if binding.operation.reads else "irreversible"
    skill = Skill(
        id=spec.name,
        card=card,
        effect=effect_of(added.effect or hinted),
        inputs=_inputs(tool),
        method=method_path(method),
    )
    added.add_to(skill)
    faults += (f"{skill.id}: {typo}" for typo in misspelt_limits(tool.keys))
    with _noting(faults, skill.id):
        check_controls(skill)
    disabled = added.status == "disabled" or bool(binding and binding.mcp and binding.mcp.disabled)
    if disabled or added.roles:
        skill.access.MergeFrom(Access(disabled=disabled, roles=added.roles))
    if binding:
        skill.bound = True
        skill.outputs.extend(contract.outputs(method.output_type, entities={}))
    if isinstance(binding, OperationBinding):
        faults += (f"{skill.id}: {typo}" for typo in typos_in(tool.keys))
        with _noting(faults, skill.id):
            binding = _completed(binding, skill, _OperationAdditions.model_validate(tool.keys))
    elif binding:
        for language in ("zh", "en"):
            skill.replies[language].done = "{{ text }}"
    stated: dict[str, dict[str, dict[str, Any]]] = {"examples": {}, "tests": {}}
    for key, sentences in (("examples", added.examples), ("tests", added.tests.dated)):
        for text in dict.fromkeys(sentence.text for sentence in sentences):
            with _noting(faults, skill.id):
                same = [sentence for sentence in sentences if sentence.text == text]
                stated[key] |= true_arguments(same, skill.inputs, key=key)
    return Entry(
        skill,
        method,
        added.policy(_policy_keys(tool, added)),
        binding,
        [test.text for test in added.tests.positive],
        added.tests.negative,
        present=added.present,
        example_arguments=stated["examples"],
        test_arguments=stated["tests"],
        example_times=times_of(added.examples),
        test_times=times_of(added.tests.dated),
        reply_tests=added.tests.replies,
    )


def _policy_keys(tool: Definition, added: _Additions) -> dict[str, Any]:
    if not added.job:
        return {"timeout": added.timeout or _TIMEOUT}
    timeout = {"timeout": added.timeout} if added.timeout else {}
    return timeout | {"retries": tool.keys.get("retries")}


def _completed(binding: OperationBinding, skill: Skill, added: _OperationAdditions) -> Binding:
    """With what the release says of it. `skill` gets its replies."""
    for language, replies in added.replies.items():
        skill.replies[language].CopyFrom(Replies(**replies.model_dump()))
    titled = {name: {"title": label} for name, label in added.labels.items()}
    skill.outputs[-1].rules.json_schema = json.dumps({"properties": titled}, ensure_ascii=False)
    check_templates("", skill)
    rules = AnswerRules(done_when=added.done_when, refusal=added.refusal)
    binding = binding.model_copy(update={"values": added.values, "rules": rules})
    check_operation(binding, skill, added.mounted or binding.operation)
    return binding
