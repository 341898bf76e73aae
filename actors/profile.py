from actors.kit.declare import command_actor
from contracts.profile import UPDATE_SETTINGS, ProfileView, SettingsChanges
from models.account import Account


@command_actor(UPDATE_SETTINGS)
def update_settings(changes: SettingsChanges, account: Account) -> ProfileView:
    account.change_settings(changes)
    return account.view()
