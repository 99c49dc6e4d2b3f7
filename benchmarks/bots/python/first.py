"""Answers with the first legal entry, in the ordinary way."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
