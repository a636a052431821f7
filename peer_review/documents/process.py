"""The program that `preparing` starts: a line of JSON and a file on standard input, the result on standard output."""

import json
import sys

from peer_review.documents.anonymising import anonymise
from peer_review.documents.rendering import render

if __name__ == "__main__":
    step, name, identities = json.loads(sys.stdin.buffer.readline())
    data = sys.stdin.buffer.read()
    sys.stdout.buffer.write(render(name, data).packed() if step == "render" else anonymise(name, data, identities))
