"""The HTTP API: routes, authentication, queries and OpenAPI."""
