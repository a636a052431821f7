"""For the fallback app of Celery, so that a message sent through it is lost in memory and the test fails."""

broker_url = "memory://"
