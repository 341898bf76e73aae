"""A template's representative. Persons and documents gain encrypted values too."""

from peewee import Database

SQL = """
ALTER TABLE template ADD representative_id uuid REFERENCES person,
    ADD representative_document_ids uuid[] NOT NULL DEFAULT '{}';
"""


def up(_: object, db: Database) -> None:
    db.execute_sql(SQL)
