from django.apps import AppConfig
from django.db.models.signals import post_delete


class MonitorsConfig(AppConfig):
    name = "evals.monitors"

    def ready(self) -> None:
        from evals.monitors.conclusion import conclude
        from evals.monitors.from_form import start_repeating
        from evals.monitors.models import Monitor
        from evals.monitors.schedule import unschedule
        from evals.runs.engine.ending import AFTER_ENDING
        from evals.runs.panel.form import ALTERNATIVES

        ALTERNATIVES["live", "repeat"] = start_repeating
        AFTER_ENDING.append(conclude)
        post_delete.connect(unschedule, sender=Monitor)
