from django.apps import AppConfig


class CasesConfig(AppConfig):
    name = "evals.cases"

    def ready(self) -> None:
        from evals.cases.corrections import capture_corrections, forget_messages, guard_kept_cases
        from raiz.common.erasure import Eraser, erasers
        from raiz.conversations import hooks

        hooks.after_team_wrote.append(capture_corrections)
        hooks.before_taking_back.append(forget_messages)
        erasers.append(Eraser(of_conversations=guard_kept_cases))
