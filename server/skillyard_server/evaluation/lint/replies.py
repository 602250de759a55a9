"""The lint rules for a card's replies. They need no model, and call no system."""

from collections.abc import Collection, Iterator
from typing import Any

from skillyard.replies.names import in_language
from skillyard.replies.outcomes import outcome_of
from skillyard.replies.wording import Wording
from skillyard.text.language import language_of
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, ExecuteResponse
from skillyard_protos.v1.skill_pb2 import VALUE_TYPE_INTEGER, Parameter, Replies, Skill
from skillyard_protos.values import to_struct
from skillyard_server.evaluation.lint.findings import Finding
from skillyard_skills.access.refusal import RefusedError
from skillyard_skills.bindings.messages import to_result
from skillyard_skills.executor.entities import named
from skillyard_skills.pack import Entry, Pack
from skillyard_skills.pack.examples import from_text, true_values
from skillyard_skills.pack.formats import FILE
from skillyard_skills.pack.schema import ReplyTest
from skillyard_skills.pack.template_checks import template_faults

_FIXES = {
    "template": "Mend the template. As it is, the reply would only list the values.",
    "reply-test": "Mend the template, or the test.",
    "untested-done": "Add a test whose result has rows.",
}
_FILE = Parameter(fields=[Parameter(name="size", type=VALUE_TYPE_INTEGER)])
_DONE = "(the done template)"


def reply_findings(pack: Pack, only: Collection[str]) -> list[Finding]:
    return [
        Finding(skill, rule, problem, _FIXES[rule], "error")
        for skill, entry in pack.entries.items()
        if skill in only
        for rule, problem in _faults(pack, entry)
    ]


def _faults(pack: Pack, entry: Entry) -> Iterator[tuple[str, str]]:
    yield from (("template", problem) for problem in template_faults(entry.skill))
    shows_done: dict[str, bool] = {}
    for number, test in enumerate(entry.reply_tests):
        language, place = test.language or language_of(test.reply), f"tests.replies.{number}"
        try:
            arguments, answer = _call(pack, entry, test)
        except ValueError as error:
            yield "reply-test", f"{place}: {error}"
            continue
        if (got := _reply(pack, entry.skill, arguments, answer, language)) != test.reply:
            yield "reply-test", f"{place}: expected {test.reply!r}, got {got!r}"
        if language in entry.skill.replies and entry.skill.replies[language].done:
            shown = _DONE in _reply(pack, _marked(entry.skill, language), {}, answer, language)
            shows_done[language] = shows_done.get(language, False) or shown
    for language in (language for language, shown in shows_done.items() if not shown):
        yield "untested-done", f"every result is empty, so no test tries replies.{language}.done"


def _call(pack: Pack, entry: Entry, test: ReplyTest) -> tuple[dict[str, Any], ExecuteResponse]:
    """Its arguments, and what the executor would answer. Raises ValueError."""
    skill, part = entry.skill, "arguments"
    if not entry.method or entry.plan:
        raise ValueError("a plan or a meta skill has no result")
    try:
        arguments, part = true_values(skill.inputs, test.arguments), "result"
        result = to_result(entry.rpc.output_type, skill.outputs, _typed(skill, test))
    except (RefusedError, ValueError) as error:
        raise ValueError(f"{part}: {error}") from error
    answer = ExecuteResponse(outcome=OUTCOME_DONE, result=to_struct(result))
    answer.names.extend(named(pack, skill.id, arguments, answer))
    return arguments, answer


def _typed(skill: Skill, test: ReplyTest) -> dict[str, Any]:
    """A file needs only its name, since a reply never sees the content."""

    def kept(file: Any) -> Any:
        if isinstance(file, list):
            return [*map(kept, file)]
        return {"id": "test"} | from_text(_FILE, file) if isinstance(file, dict) else file

    files = {output.name for output in skill.outputs if output.rules.format == FILE}
    result = from_text(Parameter(fields=skill.outputs), test.result)
    return {name: kept(value) if name in files else value for name, value in result.items()}


def _reply(
    pack: Pack, skill: Skill, arguments: dict[str, Any], answer: ExecuteResponse, language: str
) -> str:
    def describe(id: str) -> Skill:
        return skill if id == skill.id else pack.entries[id].skill

    words = Wording(language, in_language(answer.names, language))
    return "\n".join(outcome_of(skill.id, arguments, answer, describe, words))


def _marked(skill: Skill, language: str) -> Skill:
    """So that the SDK itself says which template it takes."""
    copy = Skill()
    copy.CopyFrom(skill)
    copy.replies[language].MergeFrom(Replies(done=_DONE))
    return copy
