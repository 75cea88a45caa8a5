from django.apps import AppConfig
from django.db.models.signals import post_migrate

from raiz.conversations.search import index


class ConversationsConfig(AppConfig):
    name = "raiz.conversations"

    def ready(self) -> None:
        post_migrate.connect(index.install, sender=self)
