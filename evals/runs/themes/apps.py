from django.apps import AppConfig


class ThemesConfig(AppConfig):
    name = "evals.runs.themes"
    label = "insights"  # Tables and migrations are stored under this name.
