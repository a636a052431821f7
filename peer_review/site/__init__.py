"""The stand-alone site: one host of the `peer_review` app among others."""
