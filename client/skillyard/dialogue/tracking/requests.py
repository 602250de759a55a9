"""Reads what a sentence may ask of approvals and jobs, from its classes of words alone."""

import re
from dataclasses import dataclass, replace

from skillyard.text.answers import place_in
from skillyard.text.language import language_of, matches, patterns, without
from skillyard.text.normalize import Normalizer
from skillyard.text.sentence import Span, as_said, between, flagged, request_in
from skillyard_protos.v1 import router_pb2 as pb

INBOX, APPROVE, REFUSE = pb.TRACKING_KIND_INBOX, pb.TRACKING_KIND_APPROVE, pb.TRACKING_KIND_REFUSE
STATUS, CANCEL = pb.TRACKING_KIND_STATUS, pb.TRACKING_KIND_CANCEL

# With a wrong number of digits too, so that a mistyped id is not taken for no id at all.
_ID = re.compile(r"(?<![a-z0-9-])[aj]\d{5,12}(?![a-z0-9])")
_MAX_LENGTH, _MAX_REASON = 600, 500
_MARKS = re.compile(r"[\s,;:.!?~、\"'()#]+")
# The first that a sentence has decides. 不批准 holds 批准, and 不用批了 holds 不用…了.
_CLASSES = (
    ("inbox", INBOX),
    ("refusing", REFUSE),
    ("stopping", CANCEL),
    ("reminding", STATUS),
    ("decided", STATUS),
    ("approving", APPROVE),
    ("giving_up", CANCEL),
    ("progress", STATUS),
    ("standing", STATUS),
    ("own_list", STATUS),
    ("fetching", STATUS),
)
_OF_APPROVALS = ("inbox", "refusing", "decided", "approving")


@dataclass(frozen=True)
class Request:
    kind: pb.TrackingKind.ValueType
    word_class: str = ""
    cue: str = ""
    """The words of that class."""
    span: Span = (0, 0)
    words: str = ""
    """The sentence without its verb, reason, ids and places. They may say which call is meant."""
    nouns: str = ""
    """Its words for an approval or a job as such."""
    ids: tuple[str, ...] = ()
    place: str = ""
    latest: bool = False
    reason: str = ""
    plain: bool = True
    """Whether its words can mean nothing else, so that a refusal or a stop needs no yes."""
    muddled: bool = False
    """Whether it has several decisions or calls, leaves one out, or takes something back."""

    @property
    def phrase(self) -> str:
        """Its words that may name a skill. The 请 of 请假 is still there."""
        return without("circumstance", without_filler(self.words), " ")

    @property
    def subject(self) -> str:
        """Empty unless some word says more than any request does."""
        return without_particles(self.phrase)

    @property
    def changes(self) -> bool:
        return self.kind in (APPROVE, REFUSE, CANCEL)

    @property
    def is_of_approvals(self) -> bool:
        return self.word_class in _OF_APPROVALS or matches("approval_noun", self.nouns)

    @property
    def is_explicit(self) -> bool:
        """Whether it speaks of approvals or jobs in words that are for nothing else."""
        return bool(self.nouns) or matches("approval_word", self.cue)

    @property
    def is_bare(self) -> bool:
        left = without_particles(without_filler(self.words)) if self.changes else self.subject
        return not (left or self.ids or self.place or self.latest or self.muddled)

    def place_among(self, count: int) -> int:
        return place_in(self.place, count) or 0


def request_of(original: str, normalize: Normalizer) -> Request | None:
    text = normalize(original)
    if len(text) > _MAX_LENGTH:
        return None
    asked = request_in(text)
    ids, wording = _ids_in(asked), _ID.sub(lambda id: "#" * len(id[0]), asked)
    for name, kind in _CLASSES:
        found = (match for pattern in patterns(name) if (match := pattern.search(wording)))
        if cue := min(found, key=lambda match: match.start(), default=None):
            at = text.find(asked)
            request = Request(kind, name, cue[0], (at + cue.start(), at + cue.end()), ids=ids)
            if kind in (INBOX, STATUS):
                return _with_subject(request, wording)
            request = _as_a_command(request, asked, cue.span())
            reason = as_said(request.reason, original, normalize) if request.reason else ""
            return replace(request, reason=reason[:_MAX_REASON])
    request = _with_subject(Request(STATUS, ids=ids), asked)
    return request if ids and not request.subject else None


def without_filler(words: str) -> str:
    for name in ("approval_noun", "job_noun", "tracking_filler"):
        words = without(name, words, " ")
    return _MARKS.sub(" ", words).strip()


def without_particles(words: str) -> str:
    return " ".join(without("particle", words, " ").split())


def _as_a_command(request: Request, text: str, cue: Span) -> Request:
    """With such a verb, a question, a report or a "don't" only hears where the call stands."""
    parts = between("reason_start", text)
    own = [p for p in parts if p[0] <= cue[0] < p[1] or _only_points(text[slice(*p)])]
    others = [part for part in parts if part not in own]
    start, end = (others[0][0], others[-1][1]) if others else (0, 0)
    around = any(start < part[0] < end for part in own)
    reason = ",".join(text[slice(*p)] for p in others) if around else text[start:end]
    head = " ".join(text[slice(*part)] for part in own) if own else text
    # The guard's own patterns take 取消 and 不同意 for a denial.
    verb = " handle " if language_of(request.cue) == "en" else "处理"
    neutral = " ".join(head.replace(request.cue, verb, 1).split())
    (clause,) = flagged(neutral, [neutral])
    reports = clause.doubtful and request.word_class != "giving_up"  # Its 了 is no past tense.
    barred = clause.question or clause.negated or reports or matches("conditional", reason)
    wonders = reason and flagged(reason, [reason])[0].question
    loose = matches("loose_verb", request.cue) or matches("circumstance", head)
    doubts = loose or wonders or _ids_in(reason) or _has_a_verb(reason)
    muddled = (
        len(_ids_in(head)) + len(_all("listed_place", _ID.sub("#", head))) > 1
        or matches("several_calls", neutral)
        or matches("wavering", reason)
        or any(_is_a_decision(text[slice(*part)]) for part in others)
    )
    request = replace(request, ids=_ids_in(head), reason=reason.strip(), plain=not doubts)
    request = replace(request, kind=STATUS) if barred else replace(request, muddled=muddled)
    return _with_subject(request, head)


def _has_a_verb(text: str) -> bool:
    return any(matches(name, text) for name, kind in _CLASSES if kind not in (INBOX, STATUS))


def _is_a_decision(part: str) -> bool:
    """请假批准 and 第二个可以过 are. 质检没通过 and 客户取消了 are reasons."""
    if any(found.start() == 0 for found in _all("listed_place", part.strip())):
        return True
    if _ids_in(part) or matches("listed_place", part):
        return _has_a_verb(_ID.sub("#", part))
    decides = matches("approving", part) or matches("refusing", part)
    return decides and not matches("decided_elsewhere", part)


def _ids_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(found.upper() for found in _ID.findall(text)))


def _only_points(text: str) -> bool:
    """A part such as A12345678 or 第二个 goes with the verb, and is no reason."""
    return not _with_subject(Request(STATUS), text).subject


def _with_subject(request: Request, text: str) -> Request:
    rest = _ID.sub("#", text)
    nouns = [found[0] for name in ("approval_noun", "job_noun") for found in _all(name, rest)]
    if request.word_class:
        rest = without(request.word_class, rest, " ")
    places = [found["place"] for found in _all("listed_place", rest)]
    latest = matches("latest", rest)
    asking = () if request.changes else ("decided", "progress", "standing")
    for name in ("several_calls", "listed_place", "latest", *asking):
        rest = without(name, rest, " ")
    place, words = next(iter(places), ""), rest.replace("#", " ").strip()
    return replace(request, words=words, nouns=" ".join(nouns), place=place, latest=latest)


def _all(name: str, text: str) -> list[re.Match[str]]:
    return [found for pattern in patterns(name) for found in pattern.finditer(text)]
