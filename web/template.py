from uuid import UUID

from contracts.access import Permission
from contracts.fields.listing import ListQuery
from contracts.kit.values import Items
from contracts.template import (
    ARCHIVE_TEMPLATE,
    CREATE_TEMPLATE,
    SET_DEFAULT_TEMPLATE,
    UPDATE_TEMPLATE,
    StoredTemplate,
    TemplateView,
)
from models.account import Account
from web.paths import SELF
from web.pipeline.declare import command, query
from web.pipeline.shares import giving_way

TEMPLATES = f"{SELF}/requisite-templates"
TEMPLATE = TEMPLATES + "/{templateId}"
MANAGE = Permission.REQUISITES_MANAGE


def list_requisite_templates(account: Account, include_archived: bool) -> Items[TemplateView]:
    """My templates, oldest first."""
    templates = account.requisites.all if include_archived else account.requisites.active
    account.persons.load_documents()
    return Items([account.requisites.view(template) for template in giving_way(templates)])


def _stored(account: Account, template_id: UUID) -> StoredTemplate:
    return account.requisites.get(template_id).stored()


ROUTES = (
    query(TEMPLATES, list_requisite_templates, needs=MANAGE, takes=ListQuery()),
    command("POST", TEMPLATES, CREATE_TEMPLATE, needs=MANAGE),
    command("PATCH", TEMPLATE, UPDATE_TEMPLATE, needs=MANAGE, shown=_stored),
    command("POST", f"{TEMPLATE}/default", SET_DEFAULT_TEMPLATE, needs=MANAGE),
    command("POST", f"{TEMPLATE}/archive", ARCHIVE_TEMPLATE, needs=MANAGE),
)
