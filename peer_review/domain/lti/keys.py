"""This site's signing keys."""

from datetime import timedelta
from typing import Any

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from django.db import transaction
from django.utils import timezone

from peer_review.clients.lti.messages import KeyPair, public_jwk
from peer_review.models.lti import LtiKey
from peer_review.models.secrets import decrypt, encrypt

# Platforms keep a copy of the key set, so a new key is published for a while before it signs.
NOTICE = timedelta(hours=1)
OVERLAP = timedelta(days=1)


def _generate() -> LtiKey:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return LtiKey.objects.create(
        private_pem=encrypt(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()),
        public_pem=key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
    )


def published_keys() -> list[LtiKey]:
    """Newest first. A key drops out once its successor has been there for `OVERLAP`."""
    keys = []
    for key in LtiKey.objects.order_by("-created_at"):
        keys.append(key)
        if key.created_at < timezone.now() - OVERLAP:
            break
    return keys or [_generate()]


def key_set() -> dict[str, Any]:
    return {"keys": [public_jwk(key.public_pem) for key in published_keys()]}


def signing_key() -> KeyPair:
    keys = published_keys()
    key = next((key for key in keys if key.created_at < timezone.now() - NOTICE), keys[-1])
    return KeyPair(decrypt(key.private_pem), key.public_pem)


@transaction.atomic
def rotate_keys(*, at_once: bool = False) -> None:
    """`at_once` withdraws the old keys now, as after a leak."""
    kept = [] if at_once else [key.pk for key in published_keys()]
    LtiKey.objects.exclude(pk__in=kept).delete()
    _generate()
