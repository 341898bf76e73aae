"""What the ops console calls."""

from web.ops import actions, overview

ROUTES = (*overview.ROUTES, *actions.ROUTES)
