"""Which stored releases no longer load on a folder's contracts and bindings, and why."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from skillyard_server.registry.store import Registry
from skillyard_server.storage.cache import code_of, key_of, user_cache
from skillyard_skills.pack import Pack, PackError, revised
from skillyard_skills.pack.model import PackCode

_FAULTS_SHOWN = 5


class Fitness:
    """Loading a release's cards is slow, so each verdict is kept in the user's cache."""

    def __init__(self, registry: Registry, folder: Pack) -> None:
        self._registry, self._folder = registry, folder

    @cached_property
    def code_digest(self) -> str:
        """Of all that a verdict depends on, beside the release's own files."""
        folder, code = self._folder, self._folder.code
        bound = (_proto_digests(code), code.bindings) if code else folder.mounts
        loader = code_of("skillyard_skills.pack", "skillyard_protos")
        return key_of(loader, folder.path.name, bound, folder.sources)

    def faults_of(self, number: int) -> list[str]:
        """Empty if that release loads."""
        digests = self._registry.pack_digests(number)
        return user_cache().texts(key_of(self.code_digest, digests), lambda: self._tried(number))

    def broken_releases(self) -> list[str]:
        """Without the withdrawn canaries, which no rollback could serve anyway."""
        registry, canary = self._registry, self._registry.state().canary
        numbers = (n for n in registry.numbers() if n == canary or registry.was_stable(n))
        return unfit_lines({number: self.faults_of(number) for number in numbers})

    def _tried(self, number: int) -> list[str]:
        try:
            revised(self._folder, self._registry.snapshot(number).pack_files)
        except PackError as error:
            # The fault is the release's, and not that of the tools file as it is now.
            file = f"{self._folder.path.name}: "
            faults = [" ".join(fault.removeprefix(file).split()) for fault in error.faults]
            more = len(faults) - _FAULTS_SHOWN
            return faults[:_FAULTS_SHOWN] + [f"and {more} more"] * (more > 0)
        return []


def unfit_lines(faults: Mapping[int, Sequence[str]]) -> list[str]:
    """`faults` are by release. Those with the same faults share a line."""
    by_cause = defaultdict[str, list[str]](list)
    for number in sorted(number for number in faults if faults[number]):
        by_cause["; ".join(faults[number])].append(str(number))
    return [
        f"Release{'s' * (len(numbers) > 1)} {', '.join(numbers)} can no longer be rolled back to: "
        + cause
        for cause, numbers in by_cause.items()
    ]


def _proto_digests(code: PackCode) -> list[str | bytes]:
    """By their text where that is known, since a map in a descriptor has no fixed order."""
    files = {method.containing_service.file for method in code.methods}
    while imported := {each for file in files for each in file.dependencies} - files:
        files |= imported
    in_order = sorted(files, key=lambda file: file.name)
    return [code.digests.get(file.name) or file.serialized_pb for file in in_order]
