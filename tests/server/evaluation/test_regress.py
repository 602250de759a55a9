import json
from dataclasses import replace

import pytest

from skillyard_protos.v1 import comparison_pb2 as pb
from skillyard_protos.v1 import router_pb2
from skillyard_protos.values import to_struct
from skillyard_server.evaluation.cases import Case, cases_of
from skillyard_server.evaluation.outcome import Outcome
from skillyard_server.evaluation.regress.comparison import compare
from skillyard_skills.pack import load_pack
from tests.kiln import KILN, THEFT, copy_of_kiln
from tests.processes import skillyard, write_rows


@pytest.fixture(scope="module")
def pack():
    return load_pack(KILN)


@pytest.mark.full
def test_a_theft_exits_with_1_and_nothing_runs_or_is_stored(tmp_path):
    draft = copy_of_kiln(tmp_path / "draft", query_power=THEFT)
    (draft / "handlers.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    run = skillyard("regress", "--skills", KILN, "--draft", draft, "--data-dir", tmp_path / "data")
    assert run.returncode == 1, run.stderr
    for part in (
        "broken  看看1号烘箱湿度",
        "query_power took 2 from query_humidity",
        "Turns per task",
    ):
        assert part in run.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["draft"]


@pytest.mark.full
def test_on_a_server_a_harmless_edit_passes_and_a_file_can_catch_more(kiln, tmp_path):
    draft = copy_of_kiln(
        tmp_path / "draft", query_power=("examples: [", "examples: [1号烘箱水汽大吗, ")
    )
    flags = ("regress", "--target", kiln.running.target, "--draft", draft)
    assert skillyard(*flags).returncode == 0
    rows = write_rows(
        tmp_path / "rows.jsonl", [{"text": "1号烘箱水汽大吗", "skill": "query_humidity"}]
    )
    run = skillyard(*flags, rows, "--json")
    assert (run.returncode, json.loads(run.stdout)["changes"][0]["after"]["skill"]) == (
        1,
        "query_power",
    )
    assert skillyard(*flags, tmp_path / "missing.csv").returncode == 2


def outcomes(pack, rows, card_test=False):
    """Each row is a label, the skill that it went to, and optionally a decision and arguments."""
    skills = {skill.id: skill for skill in pack.skills}

    def outcome(number, label, skill, decision="execute", arguments=None):
        command = router_pb2.Command(
            skill=skill,
            decision=f"DECISION_{decision.upper() if skill else 'REJECT'}",
            candidates=[{"skill": skill or "air"}],
            offers=[skill] * (decision == "clarify"),
            arguments=to_struct(arguments or {}),
        )
        return Outcome(Case(str(number), label, card_test=card_test), [command], skills)

    return [outcome(number, *row) for number, row in enumerate(rows)]


A, B = "query_power", "query_humidity"
RIGHT = [(A, A)] * 500 + [(B, B)] * 10


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (RIGHT, RIGHT, []),
        (RIGHT, [(A, B)] * 2 + RIGHT[2:], []),
        (RIGHT, [(A, B)] * 3 + RIGHT[3:], ["HITS"]),
        ([(A, B)] * 50 + RIGHT[50:], RIGHT[:-2] + [(B, A)] * 2, ["HITS"]),
        ([(None, "")], [(None, A)], ["FALSE_TRIGGERS"]),
        ([(A, B)], [(A, "set_target")], ["MOVED_TO_WRITE", "WRONG_WRITES"]),
        ([(A, B)], [(A, "set_target", "confirm")], ["MOVED_TO_WRITE"]),
        ([(A, A)], [(A, "set_target", "clarify")], ["MOVED_TO_WRITE", "HITS"]),
        ([(A, "set_target", "confirm")], [(A, "set_target", "confirm")], []),
        ([(A, A, "execute", {"oven": "O-1"})], [(A, A, "execute", {"oven": "O-2"})], ["ARGUMENTS"]),
        ([(A, A)], [(A, A, "execute", {"oven": "O-2"})], []),
        ([(A, A)] * 10, [(A, A, "clarify")] * 3 + [(A, A)] * 7, ["TURNS"]),
    ],
)
def test_what_counts_as_a_regression(pack, before, after, kinds):
    found = compare(outcomes(pack, before), outcomes(pack, after), pack, pack).regressions
    assert [
        pb.RegressionKind.Name(each.kind).removeprefix("REGRESSION_KIND_") for each in found
    ] == kinds


def test_two_offers_may_change_places_once(pack):
    before = outcomes(pack, [(A, A, "clarify")] * 2, card_test=True)
    after = outcomes(pack, [(A, B, "clarify")] * 2, card_test=True)
    for outcome in after:
        outcome.command.offers.append(A)
    assert not compare(before[:1], after[:1], pack, pack).regressions
    assert compare(before, after, pack, pack).regressions


def edited(pack, skill):
    file = pack.entries[skill].file
    return replace(pack, files={**pack.files, file: pack.files[file] + "# edited"})


@pytest.mark.parametrize(
    ("card", "confidence", "blocks"), [("air", 0.02, False), ("air", 0.3, True), (B, 0.02, True)]
)
def test_sentences_that_flip_between_two_other_cards_block_no_edit(pack, card, confidence, blocks):
    before = outcomes(pack, [(A, A)] * 2, card_test=True)
    after = outcomes(pack, [(A, B, "clarify")] * 2, card_test=True)
    for outcome in after:
        outcome.command.offers.append(A)
        outcome.command.confidence = confidence
    comparison = compare(before, after, pack, edited(pack, card))
    assert (bool(comparison.regressions), comparison.changed) == (blocks, 2)


@pytest.mark.parametrize(("card", "blocks"), [("air", False), ("set_target", True)])
def test_a_write_that_was_offered_first_may_cross_a_bound_unless_it_was_edited(pack, card, blocks):
    before = outcomes(pack, [(None, "set_target", "clarify")])
    after = outcomes(pack, [(None, "set_target", "ask_argument")])
    assert bool(compare(before, after, pack, edited(pack, card)).regressions) == blocks


def test_a_sentence_of_two_commands_that_fares_the_same_has_not_moved(pack):
    (first, second) = outcomes(pack, [(A, "set_target", "clarify"), (A, A)])
    both = [replace(first, commands=[first.command, second.command])]
    assert not compare(both, both, pack, pack).regressions


def test_one_card_test_is_enough(pack):
    before, after = (outcomes(pack, rows, card_test=True) for rows in (RIGHT, [(A, B), *RIGHT[1:]]))
    assert [(each.skill, each.lost) for each in compare(before, after, pack, pack).regressions] == [
        (A, 1)
    ]


def test_a_deleted_test_still_counts_and_a_moved_one_follows_the_draft(pack):
    deleted, moved = pack.entries[B].positives
    entries = {**pack.entries, B: replace(pack.entries[B], positives=[])}
    entries[A] = replace(entries[A], positives=[moved])
    labels = {
        case.text: case.skill for case in cases_of([pack, replace(pack, entries=entries)], [])
    }
    assert (labels[deleted], labels[moved]) == (B, A)
