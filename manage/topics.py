import click
from confluent_kafka import KafkaException

from infra.kafka import create_topics
from manage.settings import read_kafka_options


@click.group()
def topics() -> None:
    """Manage the topics that we publish."""


@topics.command()
@click.option("--replicas", type=click.IntRange(1), help="By default, the cluster's own number.")
def create(replicas: int | None) -> None:
    """Create those that are missing, with 3 partitions."""
    try:
        created = create_topics(read_kafka_options(), replicas or -1)
    except KafkaException as error:
        raise click.ClickException(f"Kafka: {error.args[0].str()}") from None
    for name, is_new in created.items():
        click.echo(f"{name}: {'created' if is_new else 'exists'}")
