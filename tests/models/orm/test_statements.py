"""Compiled queries and deferred writes fail loudly when they are misused."""

from uuid import uuid4

import peewee
import pytest

from infra.database import transaction
from models.messaging.identity import IdentityBlock
from models.orm.statements import compiled, rows_with

pytestmark = pytest.mark.usefixtures("stack")


@compiled
def blocks(user_id, at_least=1):
    return IdentityBlock.select().where(
        IdentityBlock.id == user_id, IdentityBlock.version >= at_least
    )


@pytest.fixture
def block():
    row = IdentityBlock(id=uuid4(), version=2)
    with transaction():
        row.insert_later()
    return row


def test_arguments_go_by_position_by_name_or_by_default(block):
    assert (
        blocks(block.id, 2) == blocks(at_least=2, user_id=block.id) == blocks(block.id) == [block]
    )
    assert blocks(block.id, at_least=3) == []


def test_none_is_refused_where_it_would_match_nothing():
    for call in lambda: blocks(uuid4(), None), lambda: rows_with(IdentityBlock, "id", None):
        with pytest.raises(TypeError, match="= NULL"):
            call()


def test_a_query_cannot_branch_on_its_argument():
    @compiled
    def branching(version):
        return IdentityBlock.select().where(IdentityBlock.version == version if version else True)

    with pytest.raises(TypeError, match="built once"):
        branching(0)


def test_peewees_save_and_create_are_refused(block):
    for call in block.save, lambda: IdentityBlock.create(id=uuid4(), version=1):
        with pytest.raises(TypeError, match="insert_later"):
            call()


def test_an_update_of_a_row_that_is_not_there_undoes_its_transaction(block):
    def update(*rows):
        with transaction():
            for row in rows:
                row.version += 1
                row.update_later()

    update(block)
    with pytest.raises(peewee.InternalError, match="no such row to update in identity_block"):
        update(block, IdentityBlock(id=uuid4(), version=1))

    assert [each.version for each in blocks(block.id)] == [3]
