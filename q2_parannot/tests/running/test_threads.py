from threading import Event

from q2_parannot.running.threads import threaded_map


def test_a_slow_item_holds_up_no_other_and_keeps_its_place():
    last_began = Event()

    def work(item):
        if item == 200:
            last_began.set()
        return item if item or last_began.wait(timeout=60) else "gave up"

    assert list(threaded_map(work, range(201), threads=2)) == list(range(201))
