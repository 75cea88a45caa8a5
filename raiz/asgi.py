import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raiz.settings")

django_application = get_asgi_application()

from raiz.imports.upload_limit import refusing_large_uploads  # noqa: E402  (It needs Django to be set up.)

application = refusing_large_uploads(django_application)
