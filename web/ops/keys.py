"""Where each master key is in its rotation."""

from contracts.ops import KeyState, KeyView, ProcessView
from infra.keys import Keys
from models.keys.key_version import KeyVersion, RetiredKey


def key_views(keys: Keys, processes: list[ProcessView], records: dict[int, int]) -> list[KeyView]:
    """Those that the database knows, and those in any live process's keyring."""
    used = {row.version for row in KeyVersion.select()}
    if not keys.ready:
        return [KeyView(version, False, True, "unknown", None) for version in sorted(used)]
    live = [each for each in processes if not each.is_gone]
    active, retired = keys.active().version, {row.version for row in RetiredKey.select()}

    def state_of(version: int) -> KeyState:
        if version == active:
            return "active"
        if version in retired:
            return "retired"
        is_written_under = any(each.active_key == version for each in live)
        if version in used and (records.get(version) != 0 or is_written_under):
            return "draining"
        # A newer one may be active already, in a keyring that this process has yet to read.
        return "added" if version > active else "retirable"

    versions = used.union(keys.versions_in_ring(), *(each.key_versions for each in live))
    states = {version: state_of(version) for version in sorted(versions)}
    return [
        KeyView(each, each == active, state in ("active", "draining"), state, records.get(each))
        for each, state in states.items()
    ]
