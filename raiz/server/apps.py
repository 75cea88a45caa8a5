from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "raiz.server"
    label = "commands"  # It has no tables, and `raiz.jobs` stores its own under "server".
