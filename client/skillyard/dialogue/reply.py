"""Builds the reply to a turn from templates."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

from skillyard.dialogue.amendments import asked_about
from skillyard.dialogue.context import given
from skillyard.dialogue.paging import asks_for_a_page
from skillyard.replies.changes import about_change, from_and_to, moved
from skillyard.replies.names import Names
from skillyard.replies.outcomes import OPEN, outcome_of, with_page_number
from skillyard.replies.pages import Page
from skillyard.replies.parts import one_line
from skillyard.replies.targets import call_of, target_names, text_of
from skillyard.replies.wording import Wording
from skillyard.steps import meta
from skillyard.steps.changes import present_values
from skillyard.steps.gate import RUNNING
from skillyard.steps.passing import HINTS, is_unanswerable
from skillyard.steps.targets import folded, grouped
from skillyard.steps.turn import Turn
from skillyard.steps.withdrawal import NOT_PREVENTED, may_have_run
from skillyard.text.answers import is_a_yes_or_no
from skillyard.text.language import matches
from skillyard.text.sentence import as_said
from skillyard_protos.templates import budget
from skillyard_protos.v1 import router_pb2 as pb
from skillyard_protos.v1.executor_pb2 import OUTCOME_DONE, OUTCOME_FAILED
from skillyard_protos.v1.skill_pb2 import (
    EFFECT_READ,
    KIND_PLAN,
    PROBLEM_CODE_AMBIGUOUS,
    ArgumentProblem,
    Parameter,
    Skill,
)
from skillyard_protos.values import enum_name, from_struct

_WITHDRAWN = (pb.REASON_CANCELLED, pb.REASON_LAPSED)


@budget()
def reply_to(
    response: pb.HandleResponse,
    turn: Turn,
    not_undone: pb.Command | None,
    names: Names,
    tracked: Sequence[str] = (),
) -> list[str]:
    """One line a command: those that ran, the one that stopped the rest, and the rest.

    `tracked` says what became of the approvals and jobs that the turn took back. It sets each
    command's `page` to the one that it shows.
    """
    words, catalog = Wording(response.conversation.language, names), turn.catalog
    pending = response.conversation.pending
    lines = [*opening_lines(response, turn, words), *tracked]
    prevented = not any(map(may_have_run, response.dropped))
    if not_undone and not_undone.execution.outcome != OUTCOME_FAILED:
        prevented = False
        lines.append(words.say("standing", call=_call(not_undone, turn, words)))
    if pending.repeated and pending.question != pb.QUESTION_SUGGESTION:
        which = any(problem.options for problem in asked_about(pending.command))
        lines.append(words.say("unheard_option" if which else "unheard"))
    stopped = False
    goes_on = pending.question or any(command.execution.running for command in response.commands)
    for command, target in _one_by_one(response.commands, turn, words):
        if command.HasField("tracking"):
            stopped = True  # `tracked` says what came of stopping it.
        elif told := _paged_lines(command, turn, words):
            if target not in told[0]:  # A template need not say what its result is about.
                told[0] = words.say("for_target", target=target, reply=told[0])
            lines += told + _carried(command, turn, words) * (command.target_number <= 1)
            done = command.execution.outcome == OUTCOME_DONE or turn.goes_on_after(command)
            stopped |= not done or command.reason in NOT_PREVENTED
        elif command.reason in _WITHDRAWN and turn.request.route_only:
            lines.append(words.say("would_end", text=_as_said(command.text, command, turn)))
        elif command.reason == pb.REASON_NEGATION and not (prevented or stopped):
            stopped = True  # "All right, it will not run" would be heard as said of that call.
        elif stopped:
            text = _text(command, turn, words)
            lines.append(words.say("waiting" if goes_on else "not_run", text=text))
        elif command.decision in RUNNING and meta.is_meta(skill := catalog.skill(command.skill)):
            lines.append(meta.answer(skill, response.conversation, turn, words))
        else:
            lines.append(_decision(command, turn, words, pending))
            stopped = True
    if pending.question == pb.QUESTION_SUGGESTION:
        planned = catalog.described(response.commands[-1].skill).kind == KIND_PLAN
        suggested = _call(pending.command, turn, words)
        lines.append(
            words.say("start_plan") if planned else words.say("suggestion", call=suggested)
        )
    return lines


def opening_lines(response: pb.HandleResponse, turn: Turn, words: Wording) -> list[str]:
    """The mode, and what became of the commands that the speaker has moved on from."""
    lines = [words.say("shadow_mode")] * turn.catalog.about.shadow
    dropped = "would_end" if turn.request.route_only else "dropped"
    # That a withdrawal still fails is said again only to a speaker who may be asking for it.
    quiet = response.commands[0].reason != pb.REASON_NEGATION
    known = {command.id for command in turn.request.conversation.unwithdrawn if quiet}
    for command in response.dropped:
        if command.reason != pb.REASON_NOT_WITHDRAWN or command.id not in known:
            text = _as_said(command.text, command, turn)
            lines += _outcome_lines(command, turn, words) or [words.say(dropped, text=text)]
    return lines


def _one_by_one(
    commands: Iterable[pb.Command], turn: Turn, words: Wording
) -> Iterator[tuple[pb.Command, str]]:
    """Each with its target's name. Targets that nothing has happened to are told of together."""
    for group in grouped(commands):
        if any(c.HasField("execution") or c.decision == pb.DECISION_REJECT for c in group):
            names = target_names(group[0], turn.catalog.described(group[0].skill), words)
            for command in group:
                own = command.target_number and command.decision != pb.DECISION_REJECT
                yield command, names[command.target_number - 1] if own else ""
        else:
            yield folded(group), ""


def _text(command: pb.Command, turn: Turn, words: Wording) -> str:
    return _as_said(text_of(command, turn.catalog.described(command.skill), words), command, turn)


def _as_said(text: str, command: pb.Command, turn: Turn) -> str:
    """A code is shown in the case in which it was typed."""
    normalize = turn.catalog.normalize
    said = (as_said(text, each, normalize) for each in (command.said, turn.request.text) if each)
    return next((each for each in said if each != text), text) if text else text


def _paged_lines(command: pb.Command, turn: Turn, words: Wording) -> list[str]:
    """Only a read is paged, since a page is turned by making the call again."""
    reads = turn.catalog.is_repeatable(turn.catalog.described(command.skill))
    page = Page(command.page or 1 if reads else 0)
    lines = _outcome_lines(command, turn, words, page)
    command.page = page.number
    return with_page_number(lines, page, words)


def _carried(command: pb.Command, turn: Turn, words: Wording) -> list[str]:
    """The filters that a new read has kept, which its result may not show."""
    skill = turn.catalog.described(command.skill)
    if skill.effect != EFFECT_READ or command.reason != pb.REASON_INFERRED:
        return []
    kept = {name for name, source in command.sources.items() if source.origin == pb.ORIGIN_CONTEXT}
    filters = [p for p in skill.inputs if p.name in kept and not p.rules.required]
    values = words.values(filters, from_struct(command.arguments))
    return [words.say("carried", values=values)] if values else []


def _outcome_lines(
    command: pb.Command, turn: Turn, words: Wording, page: Page | None = None
) -> list[str]:
    """Empty if the command surely has not run."""
    lines, text = [], _text(command, turn, words)
    if command.HasField("execution"):
        arguments = from_struct(command.arguments)
        lines = outcome_of(
            command.skill, arguments, command.execution, turn.catalog.described, words, page
        )
        text = words.call(turn.catalog.described(command.skill), arguments)  # It may be corrected.
        skill = turn.catalog.described(command.skill)
        lines = moved(command, present_values(command), skill, words) or lines
    if command.reason in NOT_PREVENTED:
        stoppable = command.execution.outcome in OPEN
        phrase = "too_late_open" if stoppable else enum_name(pb.Reason, command.reason)
        lines.insert(0, words.say(phrase, text=text))
    return lines


def _decision(command: pb.Command, turn: Turn, words: Wording, pending: pb.Pending) -> str:
    asking = bool(pending.question)
    if command.reason == pb.REASON_NOT_ALLOWED:
        skill = turn.catalog.described(command.skill)
        barred = (_problem(command, problem, turn, words) for problem in command.problems)
        problems = words.say("between").join(barred)
        return words.say("ask_argument", call=words.name(skill), problems=problems)
    if command.decision == pb.DECISION_REJECT:
        if command.reason in (pb.REASON_NEGATION, *_WITHDRAWN):
            return words.say(enum_name(pb.Reason, command.reason), text=_text(command, turn, words))
        if matches("help", command.text):  # A tools file has no card that says so.
            return meta.capabilities(turn, words)
        # After a call, "nothing was run" would be heard as said of that call.
        if turn.request.HasField("conversation") and is_a_yes_or_no(command.text):
            return words.say("nothing_asked")
        turns = asks_for_a_page(command.text) and not is_a_yes_or_no(command.text)
        return words.say("nothing_to_page" if turns else "reject")
    skill = turn.catalog.skill(command.skill)
    if command.decision == pb.DECISION_CLARIFY:
        if command.HasField("obstacle"):
            kind, name = enum_name(pb.ObstacleKind, command.obstacle.kind), words.name(skill)
            cause = words.say(f"obstacle.{kind}", words=command.obstacle.words, skill=name)
            way = "going_on_without" if command.obstacle.words else "going_on"
            return (
                cause
                + _known_values(command, skill, words)
                + words.say(way, skill=name, words=command.obstacle.words) * asking
            )
        if not command.offers:
            return words.say("clarify_not_a_command", skill=words.name(skill))
        offers = (
            words.say("offer", number=number, skill=words.name(turn.catalog.skill(offer)))
            for number, offer in enumerate(command.offers, 1)
        )
        return words.say("clarify", offers=words.say("between").join(offers))
    call = _call(command, turn, words)
    if command.decision == pb.DECISION_ASK_ARGUMENT:
        problems = words.say("between").join(
            about_change(command, p, turn.catalog.skills, words)
            or _problem(command, p, turn, words)
            for p in asked_about(command)
        )
        return words.say("ask_argument", call=call, problems=problems)
    if skill.steps:
        steps = (words.name(turn.catalog.described(step)) for step in skill.steps)
        call = words.say("flow", call=call, steps=words.say("then").join(steps))
    if pending.approver_roles:
        roles = words.say("or").join(pending.approver_roles)
        return words.say("confirm_for_approval", call=call, roles=roles)
    return words.say(
        "unbound" if not skill.bound else "confirm" if asking else "decided", call=call
    )


def _known_values(command: pb.Command, skill: Skill, words: Wording) -> str:
    """What a read that was stopped by an unknown word could have been asked about."""
    if skill.effect != EFFECT_READ or command.obstacle.kind != pb.OBSTACLE_KIND_UNKNOWN_WORDS:
        return ""
    empty = (p for p in skill.inputs if p.rules.choices and p.name not in given(command))
    known = ((words.label(p), words.expected(p)) for p in empty)
    return "".join(words.say("known_values", label=label, values=v) for label, v in known if v)


def _problem(command: pb.Command, problem: ArgumentProblem, turn: Turn, words: Wording) -> str:
    skill, shown = turn.catalog.skill(command.skill), deepcopy(problem)
    parameter = next((p for p in skill.inputs if p.name == problem.field), Parameter())
    phrase = next((phrase for phrase, hint in HINTS.items() if hint == problem.hint), "")
    if is_unanswerable(problem, skill):
        phrase = phrase or f"no_{parameter.rules.format}"
    if phrase:
        return words.say(phrase, label=words.label(parameter), names=one_line(problem.expected))
    if said := problem.actual.string_value:
        shown.actual.string_value = _as_said(said, command, turn)
    alone = problem.code == PROBLEM_CODE_AMBIGUOUS and not (problem.options or ", " in said)
    excludes = alone and matches("excluding", command.rewritten or command.text)
    return words.problem(skill, shown, "cannot_exclude" if excludes else "")


def _call(command: pb.Command, turn: Turn, words: Wording) -> str:
    """Values that the speaker did not give in so many words are marked."""
    marks = {
        name: words.say(f"mark.{enum_name(pb.Origin, source.origin)}")
        for name, source in command.sources.items()
        if source.origin in (pb.ORIGIN_CONTEXT, pb.ORIGIN_MODEL, pb.ORIGIN_RESULT)
    }
    for name, source in command.sources.items():
        marks |= {name: words.say("mark.rows", count=source.row_count)} if source.row_count else {}
    skill = turn.catalog.skill(command.skill)
    return call_of(from_and_to(command, skill, words), skill, words, marks)
