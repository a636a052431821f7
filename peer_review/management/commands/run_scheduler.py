import logging
import time
from typing import Any

from django.core.management.base import BaseCommand
from django.db import close_old_connections

from peer_review.conf import options
from peer_review.domain.schedule import sweep

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Closes assignments when they are due, and resends background work that was lost. Running two is safe."

    def handle(self, *args: Any, **kwargs: Any) -> None:
        while True:
            try:
                sweep()
            except Exception:
                # The database may be restarting. The next round tries again.
                logger.exception("The sweep failed")
            close_old_connections()
            time.sleep(options().SWEEP_SECONDS)
