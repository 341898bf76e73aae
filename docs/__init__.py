"""Makes the manual part of the package, so that the ops console can show its runbooks."""
