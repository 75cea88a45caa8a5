from typing import Any

from django.core.management.base import BaseCommand

from raiz.jobs import clusters
from raiz.jobs.supervisor import supervise
from raiz.server.workers import workers
from raiz.whatsapp.service import whatsapp


class Command(BaseCommand):
    help = "Runs only the workers, for further machines that share the database."
    requires_migrations_checks = True

    def handle(self, **options: Any) -> None:
        self.stdout.write("The workers are running. Ctrl-C stops them.")
        self.stdout.flush()
        supervise([workers(), whatsapp()], clusters.beat, clusters.leave)
