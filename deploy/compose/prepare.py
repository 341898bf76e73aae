"""Makes what the Compose stack lacks: a keyring, a key for local tokens, the topics, the bucket.

It runs at every start, and leaves alone whatever exists.
"""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import click
from botocore.exceptions import BotoCoreError, ClientError

from infra.keyring import Keyring
from infra.storage import StorageSettings
from infra.storage.s3_client import LazyClient
from infra.topics import create_topics
from manage.local.broker import IDENTITY_TOPIC, create_topic
from manage.local.identity import Identity
from manage.local.waiting import pause, wait_until
from manage.settings import read_settings


@click.command()
def prepare() -> None:
    Identity.create(Path(os.environ["PIN_DEV_DIR"]))  # first, since PIN_JWKS must exist
    settings = read_settings()
    if not Path(os.environ["PIN_KEYS"]).exists():
        settings.key_source.create(Keyring.generate())
    create_topic(settings.kafka.options["bootstrap.servers"], IDENTITY_TOPIC)
    if refused := [each.name for each in create_topics(settings.kafka) if each.refusal]:
        raise click.ClickException(f"Kafka did not create {', '.join(refused)}.")
    _create_bucket(settings.storage)
    click.echo("The keys, the topics and the bucket are ready.")


def _create_bucket(settings: StorageSettings) -> None:
    bucket = urlsplit(settings.url).netloc
    client = LazyClient(settings, bucket)()

    def takes_writes() -> bool:
        with suppress(BotoCoreError, ClientError):  # it may exist
            client.create_bucket(Bucket=bucket)
        with suppress(BotoCoreError, ClientError):
            # A young SeaweedFS may take one write and then stall the next.
            for _ in range(3):
                client.put_object(Bucket=bucket, Key="probe", Body=b"probe")
            client.delete_object(Bucket=bucket, Key="probe")
            return True
        pause(0.5)
        return False

    wait_until(takes_writes, f"The storage takes no writes to the bucket {bucket}.")


if __name__ == "__main__":
    prepare()
