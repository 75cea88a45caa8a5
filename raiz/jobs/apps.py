from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "raiz.jobs"
    label = "server"  # Tables and migrations are stored under this name.
