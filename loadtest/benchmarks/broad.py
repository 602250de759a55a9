"""Learned top-1 beside a linear SVM's, once half of a set's skills are merged into one."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import uvloop

from loadtest.baselines.svm import best_top1
from loadtest.reporting import parser_for, report
from loadtest.routing.memoised import memoised_models
from loadtest.routing.ours import Ours
from loadtest.routing.sets import FILES, LabelledSet, read_sets
from skillyard_protos.v1.skill_pb2 import Card, Skill
from skillyard_server.cli.terminal import status
from skillyard_server.labels import Label, RowsError
from skillyard_server.models.names import CPU_ENCODER
from skillyard_server.settings import Settings
from skillyard_skills.pack import PackError

BROAD = "other"
_SHARE, _EXAMPLES = 0.86, 3


def merged(data: LabelledSet, *, lopsided: bool) -> LabelledSet:
    """Half of the skills, drawn with seed 0, under one card that has all their examples.

    If `lopsided`, it has three, and other rows are dropped until it has 86% of those in scope.
    """
    chance, entries = random.Random(0), dict(data.pack.entries)
    parts = {
        skill: entries.pop(skill) for skill in chance.sample(sorted(entries), len(entries) // 2)
    }
    examples = [text for entry in parts.values() for text in entry.skill.card.examples]
    card = Card(name=BROAD, examples=chance.sample(examples, _EXAMPLES) if lopsided else examples)
    model = next(iter(parts.values()))
    entries[BROAD] = replace(
        model, skill=Skill(id=BROAD, card=card, effect=model.skill.effect), example_arguments={}
    )

    def relabelled(rows: Sequence[Label]) -> list[Label]:
        broad = [Label(row.text, BROAD) for row in rows if row.skill in parts]
        rest = [Label(row.text, row.skill) for row in rows if row.skill not in parts]
        if lopsided:
            rest = [row for row in rest if row.skill]
            rest = chance.sample(rest, min(round(len(broad) * (1 / _SHARE - 1)), len(rest)))
        return broad + rest

    pack = replace(data.pack, entries=entries)
    return LabelledSet(data.name, pack, relabelled(data.calibration), relabelled(data.test))


async def measured(sets: Sequence[LabelledSet]) -> dict[str, dict[str, float]]:
    settings = Settings(profile="cpu", encoder=CPU_ENCODER, model=None)
    ours, table = Ours(memoised_models(settings), settings, status.progress), {}
    for whole in sets:
        for shape, lopsided in (("merged", False), ("lopsided", True)):
            data = merged(whole, lopsided=lopsided)
            cards = [Label(text, s.id) for s in data.pack.skills for text in s.card.examples]
            learned, test = [row for row in data.calibration if row.skill], data.in_scope
            table[f"{data.name}, {shape}"] = {
                "Rows": len(data.calibration),
                "Commonest skill": 100 * max(Counter(r.skill for r in test).values()) / len(test),
                "SVM": best_top1([*cards, *learned], test),
                "Skillyard": await ours.learned_top1(data),
            }
    await ours.models.close()
    return table


def main() -> None:
    parser = parser_for("broad", __doc__)
    parser.add_argument("data", type=Path, help=f"holds folders with {', '.join(FILES)}")
    parser.add_argument("--sets", nargs="+", default=[], metavar="NAME", help="only these folders")
    options = parser.parse_args()
    try:
        sets = read_sets(options.data, options.sets)
    except (PackError, RowsError) as error:
        parser.error(str(error))
    table = uvloop.run(measured(sets))
    report(options, table, least_lead=min(row["Skillyard"] - row["SVM"] for row in table.values()))


if __name__ == "__main__":
    main()
