"""Tests of specs: reading, running, judging, recording and reporting them."""
