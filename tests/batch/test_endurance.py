import os
import signal
import sys

import pytest

from benchmarks.scripts.batch_endurance import endure

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through /proc")


def test_three_kills_lose_no_row_double_none_and_leave_no_worker(tmp_path):
    found = endure(tmp_path, 1800)
    assert found.exit_codes[:3] == [-signal.SIGKILL] * 3
    assert found.right
    assert found.calls < 1800 * 1.1 + 3 * 64
    assert found.workers or len(os.sched_getaffinity(0)) == 1
    assert not found.orphans


def test_ctrl_c_leaves_a_file_that_resumes(tmp_path, capfd):
    found = endure(tmp_path, 900, signal.SIGINT, kills=1)
    assert found.exit_codes[0] == 130
    assert found.right
    assert not found.orphans
    assert "Traceback" not in capfd.readouterr().err
