import itertools
import time

import pytest

from firstread.core.threads import mapped_ahead


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order_and_only_a_few_items_are_drawn_ahead(threads):
    numbers = itertools.count()
    results = mapped_ahead(lambda number: time.sleep(0.01 * (number % 3 == 0)) or -number, numbers, threads)
    assert list(itertools.islice(results, 10)) == [-number for number in range(10)]
    results.close()
    assert next(numbers) == 10 + threads


def test_an_error_comes_at_its_own_item():
    results = mapped_ahead(lambda number: 6 // number, [2, 3, 0, 1], 4)
    assert [next(results), next(results)] == [3, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)
