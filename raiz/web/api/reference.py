"""The OpenAPI document, and the page that shows it. Neither needs a key."""

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

# Swagger UI styles its own page inline. Scripts stay as strict as everywhere else.
page = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="openapi", content_negotiation_class=DefaultContentNegotiation)
)

urlpatterns = [
    path("v1/openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    path("docs", page, name="api-docs"),
]
