"""A health check for an image without curl: `probe.py PORT PATH` succeeds on a 200."""

import sys
from http.client import HTTPConnection

port, path = sys.argv[1:]
connection = HTTPConnection("127.0.0.1", int(port), timeout=10)
connection.request("GET", path)
answer = connection.getresponse()
answer.read()
sys.exit(None if answer.status == 200 else f"{path} answers {answer.status}")
