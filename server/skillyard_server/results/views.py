"""A stored call in labels and names, for people who know no ids or JSON."""

from collections.abc import Collection

from skillyard.replies.names import in_language
from skillyard.replies.wording import Wording
from skillyard_protos.v1.executor_pb2 import Step
from skillyard_protos.v1.skill_pb2 import Parameter, Skill
from skillyard_protos.v1.view_pb2 import CallView
from skillyard_protos.values import from_struct
from skillyard_skills.executor.entities import named
from skillyard_skills.pack import Pack


def view_of(
    call: Step, pack: Pack, language: str, skill: Skill | None = None, hidden: Collection[str] = ()
) -> CallView:
    """`skill` is the one that was kept with the call, and `hidden` the arguments that were not."""
    arguments, entry = from_struct(call.arguments), pack.entries.get(call.skill)
    skill = skill or (entry.skill if entry else Skill())
    names = [*(named(pack, call.skill, arguments) if entry else ()), *call.response.names]
    words = Wording(language, in_language(names, language))
    parameters = {each.name: each for each in skill.inputs}
    for name in sorted(arguments):  # The contract may have lost one since.
        parameters.setdefault(name, Parameter(name=name))
    view = CallView(name=words.name(skill) or call.skill)
    for name, parameter in parameters.items():
        if name in hidden or (name in arguments and parameter.rules.sensitive):
            view.values.add(name=name, label=words.label(parameter), hidden=True)
        elif name in arguments:
            text = words.with_unit(parameter, arguments[name])
            view.values.add(name=name, label=words.label(parameter), text=text)
    return view
