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
    subject: str = ""
    """What is left of the sentence, which may say which call is meant."""
    nouns: str = ""
    """Its words for an approval or a job as such."""
    ids: tuple[str, ...] = ()
    place: str = ""
    latest: bool = False
    reason: str = ""
    plain: bool = True
    """Whether its words can mean nothing else, so that a refusal or a stop needs no yes."""

    @property
    def is_of_approvals(self) -> bool:
        return self.word_class in _OF_APPROVALS or matches("approval_noun", self.nouns)

    @property
    def is_explicit(self) -> bool:
        """Whether it speaks of approvals or jobs in words that are for nothing else."""
        return bool(self.nouns) or matches("approval_word", self.cue)

    @property
    def is_bare(self) -> bool:
        return not (self.subject or self.ids or self.place or self.latest)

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
    plain = not (wonders or matches("loose_verb", request.cue) or len(_ids_in(head)) > 1)
    kind = STATUS if barred else request.kind
    request = replace(request, kind=kind, ids=_ids_in(head), reason=reason.strip(), plain=plain)
    return _with_subject(request, head)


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
    asking = ("decided", "progress", "standing") if request.kind in (INBOX, STATUS) else ()
    for name in ("listed_place", "latest", *asking, "approval_noun", "job_noun", "tracking_filler"):
        rest = without(name, rest, " ")
    return replace(
        request,
        subject=_MARKS.sub(" ", rest).strip(),
        nouns=" ".join(nouns),
        place=next(iter(places), ""),
        latest=latest,
        plain=request.plain and len(places) < 2,
    )


def _all(name: str, text: str) -> list[re.Match[str]]:
    return [found for pattern in patterns(name) for found in pattern.finditer(text)]
