"""Builds the reply from templates. What it says of a result comes from the executor alone."""

import logging
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from skillyard.catalog import Catalog
from skillyard.wording import Wording
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_FAILED
from skillyard_protos.v1.skill_pb2 import EFFECT_READ, Replies, Skill
from skillyard_protos.values import from_struct

log = logging.getLogger("skillyard")


def reply_to(response: pb.HandleResponse, catalog: Catalog, language: str) -> str:
    """One line a command: those that ran, the one that stopped the rest, and the rest."""
    words = Wording(language)
    lines, stopped = [], False
    for command in response.commands:
        if command.HasField("execution"):
            lines.append(_outcome(command, catalog.skill(command.skill), words))
        elif stopped:
            lines.append(words.say("not_run", text=command.text))
        else:
            lines.append(_decision(command, catalog, words, asking=response.HasField("pending")))
        stopped = command.execution.outcome != OUTCOME_DONE or command.execution.replayed
    return "\n".join(lines)


def _decision(command: pb.Command, catalog: Catalog, words: Wording, *, asking: bool) -> str:
    if command.decision == pb.DECISION_REJECT:
        phrases = {pb.REASON_NEGATION: "negation", pb.REASON_CANCELLED: "cancelled"}
        return words.say(phrases.get(command.reason, "reject"), text=command.text)
    skill = catalog.skill(command.skill)
    if command.decision == pb.DECISION_CLARIFY:
        if not command.offers:
            return words.say("clarify_not_a_command", skill=words.name(skill))
        offers = (
            words.say("offer", number=number, skill=words.name(catalog.skill(offer)))
            for number, offer in enumerate(command.offers, 1)
        )
        return words.say("clarify", offers=words.say("between").join(offers))
    if command.decision == pb.DECISION_ASK_ARGUMENT:
        problems = words.say("between").join(words.problem(skill, p) for p in command.problems)
        return words.say("ask_argument", skill=words.name(skill), problems=problems)
    phrase = "unbound" if not skill.bound else "confirm" if asking else "decided"
    return words.say(phrase, call=words.call(skill, from_struct(command.arguments)))


def _outcome(command: pb.Command, skill: Skill, words: Wording) -> str:
    execution, replies = command.execution, skill.replies.get(words.language) or Replies()
    if execution.outcome == OUTCOME_DONE:
        reply = _result(skill, replies, from_struct(execution.result), words)
    else:
        reply = words.say(
            "failed" if execution.outcome == OUTCOME_FAILED else "unknown",
            call=words.call(skill, from_struct(command.arguments)),
            failure=replies.failures.get(execution.failure) or execution.failure,
        )
    return words.say("replayed", reply=reply) if execution.replayed else reply


def _result(skill: Skill, replies: Replies, result: dict[str, Any], words: Wording) -> str:
    lists = [result.get(output.name) for output in skill.outputs if output.repeated]
    # A write that lists no warnings has not "found nothing".
    empty = bool(lists and not any(lists) and (replies.empty or skill.effect == EFFECT_READ))
    if source := replies.empty if empty else replies.done:
        spoken = {
            o.name: words.spoken(o, result[o.name]) for o in skill.outputs if o.name in result
        }
        try:
            if reply := _template(source).render(spoken).strip():
                return reply
        except Exception as error:  # The call has run: a faulty template must not hide its result.
            log.warning("the reply template of %s failed: %s", skill.id, error)
    values = words.values(skill.outputs, result)
    only_lists = len(lists) == len(result)
    phrase = "empty" if empty and only_lists else "done_with" if values else "done"
    return words.say(phrase, skill=words.name(skill), values=values)


@lru_cache(maxsize=1024)
def _template(source: str) -> Template:
    return ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(source)
