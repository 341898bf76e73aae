"""What a process works with, opened once and passed down."""

from functools import cached_property

from infra.drawing.slots import Slots
from infra.handbook import Handbook, open_handbook
from infra.keys import Keys
from infra.ledger import Ledger
from infra.links import Links
from infra.queue import Broker, open_redis
from infra.settings import Settings
from infra.storage import Storage, open_storage
from infra.watch import Watch


class Services:
    """A neighbour is opened on first use, so a process pays only for those that it calls."""

    def __init__(self, settings: Settings, keys: Keys) -> None:
        self.settings = settings
        self.keys = keys
        self.links = Links(settings.public_url, keys)
        self.drawing = Slots(settings.drawing_slots)
        self.watch = Watch()

    @cached_property
    def broker(self) -> Broker:
        return Broker(open_redis(self.settings.redis_url))

    @cached_property
    def handbook(self) -> Handbook:
        return open_handbook(self.settings.handbook)

    @cached_property
    def storage(self) -> Storage:
        return open_storage(self.settings.storage)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.storage, self.settings.deployment, self.settings.key_source)
