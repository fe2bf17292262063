import math

import pytest

from firstread.metrics.text import TEXT_SCORES, text_scores, tokens


def test_tokens_keep_full_stops_and_drop_other_punctuation():
    assert tokens("No effusion, or X-ray change.") == ["no", "effusion", "or", "x-ray", "change", "."]


def test_scores_worked_out_by_hand():
    scores = text_scores(["No pleural effusions."], ["No large pleural effusion."])
    brevity = math.exp(1 - 5 / 4)
    assert scores["bleu_1"] == pytest.approx(brevity * 3 / 4)
    assert scores["bleu_2"] == 0
    assert scores["rouge_l"] == pytest.approx(2.44 * 0.75 * 0.6 / (0.6 + 1.44 * 0.75))
    # Four matches, one of them by its stem, in two chunks.
    assert scores["meteor"] == pytest.approx(0.8 / (0.9 + 0.1 * 0.8) * (1 - 0.5 * (2 / 4) ** 3))


def test_a_copy_scores_one_and_nothing_scores_nothing():
    report = ["The heart is normal in size. There is no pleural effusion."]
    assert list(text_scores(report, report).values()) == pytest.approx([1] * 6, abs=0.001)
    assert set(text_scores([""], report).values()) == {0}
    assert text_scores([], []) == dict.fromkeys(TEXT_SCORES)
