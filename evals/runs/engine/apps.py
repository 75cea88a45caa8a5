from django.apps import AppConfig


class EngineConfig(AppConfig):
    name = "evals.runs.engine"

    def ready(self) -> None:
        from evals.runs.engine.operations import erase_from_runs, hold_runs_of
        from raiz.agents.signals import deleting_agent
        from raiz.conversations.signals import erasing

        deleting_agent.connect(hold_runs_of)
        erasing.connect(erase_from_runs)
