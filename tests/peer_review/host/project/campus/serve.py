"""Migrates, and serves on a free port with a threaded web server."""

from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from waitress import create_server

application = get_wsgi_application()
call_command("check", fail_level="WARNING", verbosity=0)
call_command("makemigrations", "members", verbosity=0)
call_command("migrate", verbosity=0)
server = create_server(application, host="127.0.0.1", port=0)
print(f"http://127.0.0.1:{server.effective_port}", flush=True)
server.run()
