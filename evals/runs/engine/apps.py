from django.apps import AppConfig


class EngineConfig(AppConfig):
    name = "evals.runs.engine"

    def ready(self) -> None:
        from evals.runs.engine.operations import before_deleting_agent, erase_from_runs
        from raiz.agents.operations import before_deleting
        from raiz.conversations.signals import erasing

        before_deleting.append(before_deleting_agent)
        erasing.connect(erase_from_runs)
