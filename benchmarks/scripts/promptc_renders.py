"""Prints the last of many renders of a loaded spec, and the seconds that one took."""

import sys
import time

import promptc

count = int(sys.argv[1])
spec = promptc.load("ask.genai.yaml")
messages = spec.compile(vars={"question": "first"}).messages
start = time.perf_counter()
for number in range(count):
    messages = spec.compile(vars={"question": f"mark{number}"}).messages
print(f"seconds: {(time.perf_counter() - start) / count}\n{messages}")
