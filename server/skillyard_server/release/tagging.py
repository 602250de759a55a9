"""Gives a release its tagger: the one that it had, or one fitted to its rows."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from skillyard_server.arguments.tagging import learning
from skillyard_server.arguments.tagging.lessons import (
    Lesson,
    digest,
    lesson_of,
    variants,
    with_implied,
)
from skillyard_server.arguments.tagging.spans import Untaught
from skillyard_server.arguments.tagging.tagger import Learned, Tagger
from skillyard_server.arguments.tagging.words import MAX_WORDS, Words
from skillyard_server.labels import Label
from skillyard_server.models.encoder import Embedding
from skillyard_server.progress import Progress, in_order, in_thread
from skillyard_server.reader import Reader
from skillyard_skills.pack import Pack

log = logging.getLogger("skillyard")

_MAX_ROWS = 6000
_VARIANTS_A_ROW, _MAX_VARIANTS = 30, 3000
# While fewer of the rows than this share have changed, the earlier tagger is a good start.
_LITTLE_CHANGE = 0.1
_NAMED = 10
_AT_ONCE = 16

Embed = Callable[[str], Awaitable[Embedding]]


async def tagger_for(
    pack: Pack,
    reader: Reader,
    labels: Sequence[Label],
    stored: str,
    embed: Embed,
    progress: Progress,
) -> str:
    """`stored` and the answer are as `Fitted` holds a tagger."""
    rows = _teaching(pack, labels)
    contracts = {
        skill.id: [(p.name, p.type, p.repeated) for p in skill.inputs] for skill in pack.skills
    }
    learned = Learned(
        rows=[
            digest(reader.normalize(row.text), row.skill, row.arguments, contracts[str(row.skill)])
            for row in rows
        ]
    )
    earlier = Tagger.parse(stored) if stored else None
    changed = {*learned.rows} ^ {*(earlier.learned.rows if earlier else ())}
    if not changed:
        return stored
    read = await asyncio.to_thread(_read, pack, reader, rows)
    _report([lesson for lesson, _ in read])
    if all(learning.is_right(u.guessed, own, reader.normalize) or own.unfound for own, u in read):
        return ""
    if len(changed) > _LITTLE_CHANGE * len(rows):
        earlier = None
    lessons = [lesson for lesson, _ in read]
    new = [
        own for own, key in zip(lessons, learned.rows, strict=True) if not earlier or key in changed
    ]
    wanted = min(_VARIANTS_A_ROW * len(new), _MAX_VARIANTS)
    made = list(variants(new, lessons, wanted, reader.normalize))

    async def words_of(lesson: Lesson) -> Words | None:
        masked = reader.masked(lesson.said.text)
        return Words.of(
            str(lesson.row.skill), lesson.said, masked, (await embed(masked.text)).tokens
        )

    words: list[Words | None] = []
    async for each in in_order(words_of, [*lessons, *made], _AT_ONCE):
        words.append(each)
        progress("Reading arguments", len(words), len(lessons) + len(made))
    real = [
        learning.Row(pack.entries[str(lesson.row.skill)].skill, lesson, untaught, own)
        for (lesson, untaught), own in zip(read, words, strict=False)
        if own
    ]
    if long := len(lessons) - len(real):
        log.warning("%d rows have over %d words, and teach no arguments.", long, MAX_WORDS)
    if not any(row.lesson.spans or row.lesson.implied for row in real):
        return ""
    varied = [(lesson, own) for lesson, own in zip(made, words[len(lessons) :], strict=True) if own]
    work = partial(learning.fit, real, varied, learned, earlier, reader.normalize)
    return (await in_thread("Learning arguments", work, progress)).text()


def _teaching(pack: Pack, labels: Sequence[Label]) -> list[Label]:
    """The rows and examples that state their arguments. Of two for one sentence, the later."""
    examples = [
        Label(text, skill, arguments)
        for skill, entry in sorted(pack.entries.items())
        for text, arguments in entry.example_arguments.items()
    ]
    rows = {
        (row.skill, row.text): row
        for row in [*labels, *examples]
        if row.skill and row.arguments is not None and pack.entries[row.skill].skill.inputs
    }
    return list(rows.values())[-_MAX_ROWS:]


def _read(pack: Pack, reader: Reader, rows: Sequence[Label]) -> list[tuple[Lesson, Untaught]]:
    now = datetime.now(UTC).astimezone()
    untaught = [
        Untaught.of(
            reader.extractor,
            pack.entries[str(row.skill)].skill,
            reader.normalize.aligned(row.text),
            row.now or now,
        )
        for row in rows
    ]
    lessons = [lesson_of(*pair, reader.normalize) for pair in zip(rows, untaught, strict=True)]
    return list(zip(with_implied(lessons), untaught, strict=True))


def _report(lessons: Sequence[Lesson]) -> None:
    if lost := [lesson for lesson in lessons if lesson.unfound]:
        log.warning(
            "%d of %d rows have a value that is not in their text or their contract. "
            "The rest of each row is learned:\n%s",
            len(lost),
            len(lessons),
            "\n".join([*map(_named, lost[:_NAMED]), *["  …"] * (len(lost) > _NAMED)]),
        )


def _named(lesson: Lesson) -> str:
    secret = any(own.parameter.rules.sensitive for own in lesson.form.fields)
    text = "a sensitive sentence" if secret else repr(lesson.row.text[:80])
    return f"  {lesson.row.skill}, {', '.join(lesson.unfound)}: {text}"
