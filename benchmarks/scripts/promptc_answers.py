"""Times reading the edits of one answer."""

import sys
import time
from pathlib import Path

from promptc.answers.edits import read_edits

answer = Path(sys.argv[1]).read_text(encoding="utf-8")
start = time.perf_counter()
edits = read_edits(answer)
seconds = time.perf_counter() - start
print(f"{len(edits)} edits, the last to {edits[-1].path}")
print(f"seconds: {seconds}")
