"""How an invocation and its reply are encrypted for their way through Redis."""

from base64 import b64decode, b64encode
from uuid import UUID

from contracts.kit.command import Delivery, Outcome
from contracts.kit.values import Value
from infra.cipher import DOCUMENT_ROOM, Cipher
from infra.keys import Keys


class Reply(Value):
    outcome: Outcome | None  # None asks the sender to park the invocation
    seconds: float  # of processor time, which the account is charged


def seal_delivery(keys: Keys, delivery: Delivery) -> tuple[int, str]:
    """Return the arguments of the actor's message."""
    master = keys.active()
    sealed = master.cipher.seal(delivery, "delivery", DOCUMENT_ROOM)
    return master.version, b64encode(sealed).decode()


def open_delivery(keys: Keys, key_version: int, sealed: str) -> Delivery:
    return keys.version(key_version).cipher.open(b64decode(sealed), "delivery", Delivery)


def seal_reply(delivery: Delivery, reply: Reply) -> bytes:
    """Only the sender holds the reply's key."""
    sealed = Cipher(delivery.reply_key).seal(reply, "reply", DOCUMENT_ROOM)
    return delivery.invocation.id.bytes + sealed


def replied_to(reply: bytes) -> UUID:
    return UUID(bytes=reply[:16])


def open_reply(delivery: Delivery, reply: bytes) -> Reply:
    return Cipher(delivery.reply_key).open(reply[16:], "reply", Reply)
