"""Who a request comes from."""

from dataclasses import dataclass, field

from skillyard_skills.access.tokens import Principal


@dataclass(frozen=True)
class Requester:
    principal: Principal = field(default_factory=Principal)
    authorization: str = ""
    """Passed on to the executor, which believes nobody."""
    name: str = "(owner)"
    """For the record of who did what."""
    everywhere: bool = False
    """For evaluation: only a skill that is disabled is out of reach."""
