import click
from confluent_kafka import KafkaException

from contracts.events import PARTITIONS
from infra.topics import create_topics
from manage.settings import read_kafka


@click.group()
def topics() -> None:
    """Manage the topics that we publish."""


@topics.command()
@click.option("--replicas", type=click.IntRange(1), help="By default 3, or one for each broker.")
def create(replicas: int | None) -> None:
    """Create those that are missing, with 3 partitions, and name those that may lose events."""
    try:
        found = create_topics(read_kafka(), replicas)
    except KafkaException as error:
        raise click.ClickException(f"Kafka: {error.args[0].str()}") from None
    for each in found:
        state = "created" if each.is_new else "exists"
        click.echo(f"{each.name}: {f'refused: {each.refusal}' if each.refusal else state}")
        if each.weakness:
            click.echo(f"{each.name} may lose events with one disk: {each.weakness}.", err=True)
    if any(each.refusal for each in found):
        raise click.ClickException(
            "Kafka refused. If clients may not create topics there, create them with the "
            f"platform's own tool, with {PARTITIONS} partitions."
        )
