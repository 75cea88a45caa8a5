from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "evals.cases"

    def ready(self) -> None:
        from evals.cases.receivers import capture_corrections, guard_kept_cases
        from raiz.conversations.signals import erasing, team_wrote

        team_wrote.connect(capture_corrections)
        erasing.connect(guard_kept_cases)
