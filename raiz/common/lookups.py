from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from raiz.common.errors import NotFound

Row = TypeVar("Row", bound=Model)


def found(rows: QuerySet[Row], row_id: str) -> Row:
    """Fetch from rows already limited to a workspace, so another workspace's id looks like a missing one."""
    row = rows.filter(pk=row_id).first() if row_id.isprintable() else None
    if row is None:
        raise NotFound(_("This workspace has nothing with the id %(id)r. Check the id.") % {"id": row_id[:60]})
    return row
