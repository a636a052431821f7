"""A real SMTP server on loopback."""

import re
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.servers import free_port


class Inbox:
    """`refusals` maps an address to the answer. `on_mail` runs once a mail is stored, before it is confirmed."""

    def __init__(self):
        self.mails, self.refusals, self.on_mail = [], {}, lambda: None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.on_mail()
        return "250 OK"

    @property
    def recipients(self):
        return sorted(mail["To"] for mail in self.mails)

    def to(self, address):
        return [mail for mail in self.mails if mail["To"] == address]

    def link_for(self, address):
        return re.search(r"http://\S+", self.to(address)[-1].get_content())[0]


@contextmanager
def mail_server(settings, site="http://testserver"):
    inbox = Inbox()
    server = Controller(inbox, hostname="127.0.0.1", port=free_port(), server_hostname="localhost", ready_timeout=30)
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    settings.PEER_REVIEW = settings.PEER_REVIEW | {"SITE_URL": site}
    try:
        yield inbox
    finally:
        server.stop()
