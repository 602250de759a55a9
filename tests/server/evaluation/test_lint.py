from dataclasses import replace

import numpy as np
import pytest

from skillyard_server.evaluation.lint.findings import Finding, findings_text
from skillyard_server.evaluation.lint.overlap import RankedExample, overlap_findings
from skillyard_server.evaluation.lint.wording import wording_findings
from skillyard_server.evaluation.similarity import CardSimilarity, SimilarPair
from skillyard_server.release.preprocessor import Preprocessor
from skillyard_skills.pack import PLANT, load_pack

START = {
    "description": "启动一台设备",
    "effect": "write",
    "examples": ["开机", "启动设备", "把它开起来"],
    "exclusions": ["不适用于停机"],
}
STOP = START | {"examples": ["停机", "关掉设备"], "exclusions": ["不适用于开机"]}

WORDING = {
    "a sound card": ({}, []),
    "no effect": ({"effect": None}, ["no-effect"]),
    "copies are one example": ({"examples": ["开机", "開機", "启动"]}, ["few-examples"]),
    "vague in Chinese": ({"exclusions": ["不适用于其他情况。"]}, ["vague-exclusion"]),
    "vague in English": ({"exclusions": ["Not for anything else"]}, ["vague-exclusion"]),
    "a vague word beside a real one": ({"exclusions": ["not for other people's files"]}, []),
    "jargon": ({"description": "调用API启动设备"}, ["technical"]),
    "an identifier": ({"description": "Runs plc_start on the line"}, ["technical"]),
    "jargon inside a word": ({"description": "Starts a rapid cycle"}, []),
    "the speakers' own jargon": (
        {"description": "Runs a SQL query", "examples": ["run this sql", "count rows", "select"]},
        [],
    ),
    "no description": ({"description": ""}, ["length"]),
    "a long description": ({"description": "word " * 81}, ["length"]),
    "a long card": ({"examples": [f"把第{n}台设备开起来" for n in range(40)]}, ["length"]),
}


@pytest.mark.parametrize(("change", "rules"), WORDING.values(), ids=WORDING)
def test_wording(pack_of, change, rules):
    findings = list(wording_findings(pack_of(start=START | change).entries["start"]))
    assert [(f.skill, f.rule, f.severity) for f in findings] == [
        ("start", rule, "advice") for rule in rules
    ]


def test_a_test_sentence_that_is_an_example(pack_of):
    entry = replace(
        pack_of(start=START).entries["start"], positives=["开机"], negatives=["启动设备"]
    )
    found = [(each.rule, each.severity) for each in wording_findings(entry)]
    assert found == [("seen-test", "advice"), ("contradiction", "error")]


def test_the_plant_pack_is_well_worded():
    assert [f for entry in load_pack(PLANT).entries.values() for f in wording_findings(entry)] == []


BARE = {"exclusions": []}
OVERLAPS = {
    "distinct cards": ({}, [], 0.5, []),
    "one example loses": ({}, ["停机"], 0.5, ["stop overlap advice"]),
    "every example loses": ({}, STOP["examples"], 0.5, ["stop never-wins error"]),
    "one shared example": (
        {"examples": ["停机", "開機"]},
        [],
        0.5,
        ["start shared-example error", "stop shared-example error"],
    ),
    "only shared examples": (
        {"examples": START["examples"]},
        [],
        0.5,
        ["start never-wins error", "stop never-wins error"],
    ),
    "close, with exclusions": ({}, [], 0.92, []),
    "close, without": (BARE, [], 0.92, ["start overlap advice", "stop no-exclusions advice"]),
    "an exclusion in the description": (BARE | {"description": "停机，不适用于开机"}, [], 0.5, []),
    "all but the same": ({}, [], 0.97, ["start overlap advice"]),
}


@pytest.mark.parametrize(("change", "lost", "similarity", "found"), OVERLAPS.values(), ids=OVERLAPS)
def test_overlap(pack_of, change, lost, similarity, found):
    pack = pack_of(start=START, stop=STOP | change)
    examples = [
        RankedExample(skill.id, text, "start" if text in lost else None)
        for skill in pack.skills
        for text in skill.card.examples
    ]
    nearest = [SimilarPair("start", "stop", similarity), SimilarPair("stop", "start", similarity)]
    findings = overlap_findings(pack.skills, Preprocessor(pack), examples, nearest)
    assert [f"{each.skill} {each.rule} {each.severity}" for each in findings] == found


def test_similarity_orders_pairs_and_finds_neighbours():
    similarity = CardSimilarity("abc", np.array([[1, 0], [0, 2], [3, 4]], np.float32))
    assert similarity.confusable_pairs(2) == [
        SimilarPair("b", "c", pytest.approx(0.8)),
        SimilarPair("a", "c", pytest.approx(0.6)),
    ]
    assert [pair.second for pair in similarity.nearest()] == ["c", "c", "b"]


def test_a_lone_skill_has_no_neighbour():
    similarity = CardSimilarity("a", np.ones((1, 2), np.float32))
    assert (similarity.nearest(), similarity.confusable_pairs(50)) == ([], [])


def test_errors_come_first_and_a_shared_problem_is_said_once():
    findings = [Finding(skill, "length", "no description", "Write one.") for skill in "ab"]
    findings.append(Finding("c", "never-wins", "loses", "Merge.", "error"))
    assert findings_text(findings, 3).split("\n\n") == [
        "error [never-wins] Merge.\n  c: loses",
        "advice [length] Write one.\n  a, b: no description",
        "Skills: 3. Errors: 1. Advice: 2.",
    ]
