from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from raiz.common import json
from raiz.common.errors import InvalidInput, TooLarge


def too_large(limit: int | None = None) -> TooLarge:
    megabytes = (limit or settings.DATA_UPLOAD_MAX_MEMORY_SIZE) // 2**20
    return TooLarge(_("This is larger than %(limit)s MB. Send it in smaller parts.") % {"limit": megabytes})


class StorableJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise too_large()
        try:
            return json.loads(body.decode())
        except ValueError as fault:
            message = _("Send valid JSON in UTF-8: %(cause)s.") % {"cause": fault}
            raise InvalidInput.of(getattr(fault, "field", "") or "body", message) from None


class AlwaysJSON(BaseContentNegotiation):
    """Each route reads one format and answers JSON, whatever the headers say: `curl -d` just works."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
