"""Makes a request, sees what it did, and takes it back."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from django.db import connection, transaction
from django.http import QueryDict
from django.test import Client

from raiz.web.forms import Form

WRITE = re.compile(r'(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "?(\w+)')


@dataclass(frozen=True)
class Outcome:
    status: int
    text: str  # The headers and the body.
    written: set  # Tables.
    asked_for: set  # The names that the view looked for in the query or the form.
    tried_a_form: bool

    @property
    def is_reached(self):
        return self.status not in (400, 404, 405)


class Visitor:
    def __init__(self, actor=None):
        self.client = Client(raise_request_exception=False)
        if actor:
            self.client.force_login(actor.user)

    def __call__(self, call, choose):
        cookies = self.client.cookies.copy()
        with (
            transaction.atomic(),
            _tables_written() as written,
            _names_asked_for() as asked_for,
            patch.object(Form, "__enter__") as form,
        ):
            response = call.send(self.client, choose)
            text = f"{response.headers} {response.getvalue().decode(errors='replace')}"
            transaction.set_rollback(True)
        self.client.cookies.clear()
        self.client.cookies.update(cookies)
        return Outcome(response.status_code, text, written - {"django_session"}, asked_for, form.called)


@contextmanager
def _tables_written():
    tables = set()

    def note(execute, sql, *rest):
        if write := WRITE.match(sql):
            tables.add(write[1])
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield tables


@contextmanager
def _names_asked_for():
    names, get = set(), QueryDict.__getitem__

    def note(self, name):
        names.add(name)
        return dict.__contains__(self, name)

    def note_and_get(self, name):
        names.add(name)
        return get(self, name)

    with patch.object(QueryDict, "__contains__", note), patch.object(QueryDict, "__getitem__", note_and_get):
        yield names
