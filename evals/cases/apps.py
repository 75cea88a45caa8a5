from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "evals.cases"

    def ready(self) -> None:
        from evals.cases.receivers import capture_corrections, forget_messages, guard_kept_cases
        from raiz.conversations.signals import erasing, rolling_back, team_wrote

        team_wrote.connect(capture_corrections)
        rolling_back.connect(forget_messages)
        erasing.connect(guard_kept_cases)
