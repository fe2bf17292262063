import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.service.bundling import SMALL_BYTES, Bundler
from firstread.service.schemas import Upload


def bundled(lengths, size, cancelled=()):
    """The bundles that uploads of these lengths travel in, and what each caller gets: its upload's number."""
    bundles = []

    async def send(uploads):
        bundles.append([int(upload.name) for upload in uploads])
        numbers = bundles[-1]
        await asyncio.sleep(0.001)
        return numbers

    async def callers():
        bundler = Bundler(send, size)
        calls = [asyncio.create_task(bundler.read(Upload(str(n), bytes(length)))) for n, length in enumerate(lengths)]
        await asyncio.sleep(0)
        for number in cancelled:
            calls[number].cancel()
        return await asyncio.gather(*calls, return_exceptions=True)

    return bundles, asyncio.run(callers())


def test_the_first_leaves_at_once_and_the_rest_share_but_for_a_large_one():
    bundles, _ = bundled([1, 1, SMALL_BYTES + 1, 1, 1, 1], size=3)
    assert sorted(bundles) == [[0], [1, 3, 4], [2], [5]]


def test_a_caller_who_hangs_up_costs_the_others_nothing():
    _, answers = bundled([1] * 4, size=3, cancelled=[2])
    assert [answers[number] for number in (0, 1, 3)] == [0, 1, 3]


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([1, 1, SMALL_BYTES + 1]), max_size=20), st.integers(1, 5))
def test_every_upload_travels_once_and_gets_its_own_answer(lengths, size):
    bundles, answers = bundled(lengths, size)
    assert answers == sorted(number for bundle in bundles for number in bundle) == list(range(len(lengths)))
    assert all(1 <= len(bundle) <= size for bundle in bundles)
