"""What pack.yaml may bind a skill to."""

from typing import Annotated

from pydantic import StringConstraints

from skillyard_skills.pack.document import Document


class Binding(Document):
    python: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*:\w+$")]
