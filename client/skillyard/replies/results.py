"""Words a result: by its card's template, or else by its contract; then its tables and files."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import nodes

from skillyard.replies.pages import PAGE, Page, PagingSandbox
from skillyard.replies.summaries import is_an_empty_list, labels_of, shortened, summary
from skillyard.replies.tables import file_line, table_lines
from skillyard.replies.wording import Wording
from skillyard_protos.tables import ResultTable, tables_in
from skillyard_protos.templates import LimitError, budget
from skillyard_protos.v1.executor_pb2 import Attachment, ExecuteResponse
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Parameter, Replies, Skill
from skillyard_protos.values import from_struct

log = logging.getLogger("skillyard")

MAX_REPLY_LENGTH = 100_000

_SANDBOX = PagingSandbox()
_compiled = lru_cache(maxsize=1024)(_SANDBOX.template)


def result_lines(
    skill: Skill, arguments: dict[str, Any], execution: ExecuteResponse, words: Wording, page: Page
) -> list[str]:
    """The first is always plain text."""
    result = from_struct(execution.result)
    sheets = {each.field: each for each in execution.attachments if each.row_count}
    files = [each for each in execution.attachments if not each.row_count]
    found = tables_in(skill, result)
    cut = {t.field.name for t in found if _row_count(t, sheets) > len(t.rows)}
    tables = [table for table in found if table.field.fields]
    if text := _by_template(skill, result, cut, words, page):
        lines, told = [text], _is_empty(skill, result, words)
    else:
        apart = {table.field.name for table in tables} | {each.field for each in files}
        lines = _by_contract(skill, arguments, result, apart, sheets, words, page)
        told = _is_empty(skill, result, words) and result.keys() <= apart
    for table in () if told else tables:
        label = words.label(table.field)
        if not table.rows and table.field.name not in cut:
            lines.append(words.say("empty_table", label=label))
            continue
        lines += [words.say("heading", label=label)] * (len(tables) > 1)
        lines += table_lines(table, sheets.get(table.field.name), words, page)
    return lines + [file_line(each, words) for each in files]


def replies_of(skill: Skill, words: Wording) -> Replies:
    return skill.replies.get(words.language) or Replies()


def _row_count(table: ResultTable, sheets: Mapping[str, Attachment]) -> int:
    return sheets.get(table.field.name, Attachment()).row_count


def _answer_field(skill: Skill) -> Parameter | None:
    """The one that holds a mounted tool's JSON."""
    plain = (o for o in skill.outputs if o.rules.format != "file")
    return next((output for output in plain if output.rules.json_schema), None)


def _is_empty(skill: Skill, result: Mapping[str, Any], words: Wording) -> bool:
    lists = [result.get(output.name) for output in skill.outputs if output.repeated]
    nothing = bool(lists) and None not in lists and not any(lists)
    answer = _answer_field(skill)
    nothing |= bool(answer and is_an_empty_list(result.get(answer.name)))
    # A write that lists no warnings has not "found nothing".
    return nothing and bool(replies_of(skill, words).empty or skill.effect == EFFECT_READ)


def _by_template(
    skill: Skill, result: Mapping[str, Any], cut: set[str], words: Wording, page: Page
) -> str:
    """Empty if it has none, fails, or reads a table that was `cut`, whose total would be wrong."""
    replies = replies_of(skill, words)
    source = replies.empty if _is_empty(skill, result, words) else replies.done
    if not source:
        return ""
    try:
        if cut and any(name.name in cut for name in _SANDBOX.parse(source).find_all(nodes.Name)):
            return ""
        spoken = {
            o.name: words.spoken(o, result[o.name]) for o in skill.outputs if o.name in result
        }
        return _rendered(source, spoken, page)
    except Exception as error:  # The call has run: a faulty template must not hide its result.
        secret = any(p.rules.sensitive for p in (*skill.inputs, *skill.outputs))
        cause = type(error).__name__ if secret else repr(error)
        log.warning("the reply template of %s failed: %.200s", skill.id, cause)
        return ""


def _by_contract(
    skill: Skill,
    arguments: dict[str, Any],
    result: Mapping[str, Any],
    apart: set[str],
    sheets: Mapping[str, Attachment],
    words: Wording,
    page: Page,
) -> list[str]:
    """Without the fields that are shown `apart`."""
    empty, call = _is_empty(skill, result, words), words.call(skill, arguments)
    if (answer := _answer_field(skill)) and not apart:
        text = [shortened(result["text"])] if "text" in result else []
        value, whole = result.get(answer.name), sheets.get(answer.name)
        lines = [*text, *(file_line(each, words) for each in sheets.values() if text)]
        lines = lines or summary(value, labels_of(answer), whole, words, page)
        phrase = "done" if skill.effect != EFFECT_READ else "found" if lines else "empty"
        return (
            [words.say("empty", skill=call)] if empty else [words.say(phrase, skill=call), *lines]
        )
    plain = {name: page.of(value) for name, value in result.items() if name not in apart}
    values = words.values(skill.outputs, plain)
    if skill.effect != EFFECT_READ and (len(result) < len(skill.outputs) or (apart and not values)):
        # What came back may not show what was done, or that it was.
        done = words.say("done", skill=call)
        return [done, words.say("returned", values=values)] if values else [done]
    if empty and all(isinstance(value, list) for value in result.values()):
        return [words.say("empty", skill=words.name(skill))]
    if apart and not values:
        return [words.say("found", skill=call)]
    return [words.say("done_with" if values else "done", skill=words.name(skill), values=values)]


def _rendered(source: str, values: dict[str, Any], page: Page) -> str:
    template = _compiled(source)
    with budget(values):
        reply = template.render(values | {PAGE: page}).strip()
    if len(reply) > MAX_REPLY_LENGTH:
        raise LimitError(f"it writes more than {MAX_REPLY_LENGTH:,} characters")
    return reply.encode().decode()  # A template can write half a character, and no message can.
