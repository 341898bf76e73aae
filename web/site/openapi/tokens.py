"""Which token each operation needs. A scheme has the name of its role in `pin-profile token`."""

from contracts.access import Permission, Scope
from web.site.openapi.schemas import Json
from web.tokens.caller import Needs

_HOLDERS = {
    "investor": "an investor",
    "crm": "a service, such as the CRM",
    "reviewer": "a KYC reviewer",
    "care": "customer care",
    "ops": "an operator",
}
_ROLES: dict[Needs, str] = {
    Permission.VERIFICATION_REVIEW: "reviewer",
    Permission.VIEW_ANY: "care",
    Permission.OPS: "ops",
    **dict.fromkeys(Scope, "crm"),
}

SCHEMES = {
    role: {
        "type": "http",
        "scheme": "bearer",
        "bearerFormat": "JWT",
        "description": f"The token of {holder}. The identity service issues it; "
        f"in development, `pin-profile token --role {role}` does.",
    }
    for role, holder in _HOLDERS.items()
}


def security(needs: Needs) -> Json:
    role = _ROLES.get(needs, "investor")
    grant = f"with the {type(needs).__name__.lower()} `{needs}`" if needs else "or any user's"
    return {"security": [{role: []}], "description": f"Needs the **{role}** token, {grant}."}
