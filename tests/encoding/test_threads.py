import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from spacy_namesake.encoding import devices
from spacy_namesake.encoding.threads import in_threads, threads_asked


def count_of_a_new_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(torch.get_num_threads).result()


def test_work_runs_side_by_side_in_order_and_leaves_no_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    before, together = threading.active_count(), threading.Barrier(3, timeout=60)

    def work(number):
        together.wait()
        return -number

    assert list(in_threads(work, range(6))) == [0, -1, -2, -3, -4, -5]
    assert threading.active_count() == before


@pytest.mark.parametrize(("value", "count"), [("4", 4), ("", None), ("0", None), ("a", None)])
def test_only_a_positive_number_asks_for_threads(monkeypatch, value, count):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert threads_asked() == count


def test_torchs_count_changes_only_in_the_calling_thread_and_only_meanwhile():
    own, default = torch.get_num_threads(), count_of_a_new_thread()
    with devices.torch_threads(own + default):
        assert (torch.get_num_threads(), count_of_a_new_thread()) == (own + default, default)
    assert (torch.get_num_threads(), count_of_a_new_thread()) == (own, default)


def test_training_takes_more_threads_only_if_asked_and_not_forked(monkeypatch):
    count = devices.training_threads()(torch.get_num_threads)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert count() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert count() == 3
    monkeypatch.setattr(devices, "_FIRST_PROCESS", -1)
    assert count() == 1
