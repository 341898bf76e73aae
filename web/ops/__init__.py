"""What the ops console calls."""

from web.ops import actions, overview, verdict

ROUTES = (*verdict.ROUTES, *overview.ROUTES, *actions.ROUTES)
