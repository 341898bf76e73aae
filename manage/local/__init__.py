"""The service and its neighbours on one machine, for `pin-profile dev` and the tests."""
