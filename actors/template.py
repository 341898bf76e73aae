from actors.kit.declare import command_actor
from contracts.template import (
    ARCHIVE_TEMPLATE,
    CREATE_TEMPLATE,
    SET_DEFAULT_TEMPLATE,
    UPDATE_TEMPLATE,
    NewTemplate,
    OnTemplate,
    TemplateChanges,
    TemplateView,
)
from models.account import Account


@command_actor(CREATE_TEMPLATE)
def create_template(new: NewTemplate, account: Account) -> TemplateView:
    return account.requisites.view(account.requisites.create(new))


@command_actor(UPDATE_TEMPLATE)
def update_template(changes: TemplateChanges, account: Account) -> TemplateView:
    return account.requisites.view(account.requisites.change(changes))


@command_actor(SET_DEFAULT_TEMPLATE)
def set_default_template(target: OnTemplate, account: Account) -> TemplateView:
    return account.requisites.view(account.requisites.set_default(target.template_id))


@command_actor(ARCHIVE_TEMPLATE)
def archive_template(target: OnTemplate, account: Account) -> TemplateView:
    return account.requisites.view(account.requisites.archive(target.template_id))
