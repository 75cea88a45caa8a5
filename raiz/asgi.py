import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raiz.settings")

django_application = get_asgi_application()

from raiz.server.body_limit import limiting_bodies  # noqa: E402  (It needs Django to be set up.)

application = limiting_bodies(django_application)
