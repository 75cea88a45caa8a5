"""Calls an operation with what a client would send, validated as its route does."""

from raiz.urls import API_ROUTES

ROUTES = {route.name: route for route in API_ROUTES}


def call(name, actor, /, *ids, **data):
    """`call("evalCases.update", editor, case.id, status="kept")` returns what the operation does."""
    return ROUTES[name].call(actor, *ids, data=data)
