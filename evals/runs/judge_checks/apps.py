from django.apps import AppConfig


class JudgeChecksConfig(AppConfig):
    name = "evals.runs.judge_checks"
    label = "judging"  # Tables and migrations are stored under this name.
