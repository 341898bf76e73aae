"""Using the models in the test's own process."""

from contextlib import contextmanager

from psycopg2.extensions import set_wait_callback

from infra.database import db
from models.orm.schema import open_database


@contextmanager
def opened(url):
    open_database(url)
    try:
        yield
    finally:
        db.close()
        set_wait_callback(None)
