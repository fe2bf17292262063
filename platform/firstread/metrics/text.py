"""Word overlap between drafts and reports, as report-generation papers compute it. It says little about safety."""

import re
from collections.abc import Sequence
from functools import cache
from statistics import fmean

TEXT_SCORES = ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "meteor", "rouge_l")
_RECALL_WEIGHT = 1.2**2  # The COCO caption scorer's, with which published ROUGE-L figures are computed.


def tokens(text: str) -> list[str]:
    """Words in lower case and full stops, as in R2Gen's preparation of Open-i."""
    return re.findall(r"\w+(?:-\w+)*|\.", text.lower())


class _Words:
    """Stands where the libraries expect a tokenizer, and where NLTK expects WordNet, which it would download."""

    def tokenize(self, text: str) -> list[str]:
        return text.split()

    def synsets(self, word: str) -> list[str]:
        return []


class _RememberingStemmer:
    def __init__(self) -> None:
        from nltk.stem import PorterStemmer

        self.stem = cache(PorterStemmer().stem)


def text_scores(drafts: Sequence[str], references: Sequence[str]) -> dict[str, float | None]:
    """Corpus BLEU-1 to 4, and the means of METEOR (exact and stem matches) and ROUGE-L. All are from 0 to 1."""
    from nltk.translate.meteor_score import single_meteor_score
    from rouge_score.rouge_scorer import RougeScorer
    from sacrebleu.metrics import BLEU

    if not drafts:
        return dict.fromkeys(TEXT_SCORES)
    drafts, references = ([" ".join(tokens(text)) for text in texts] for texts in (drafts, references))
    bleu = BLEU(tokenize="none", smooth_method="none", force=True).corpus_score(drafts, [references])
    scores: dict[str, float | None] = {
        f"bleu_{n}": BLEU.compute_bleu(
            bleu.counts[:n], bleu.totals[:n], bleu.sys_len, bleu.ref_len, smooth_method="none", max_ngram_order=n
        ).score
        / 100
        for n in range(1, 5)
    }
    words, stemmer = _Words(), _RememberingStemmer()
    rouge = RougeScorer(["rougeL"], tokenizer=words)

    @cache
    def pair_scores(draft: str, reference: str) -> tuple[float, float]:
        meteor = single_meteor_score(reference.split(), draft.split(), stemmer=stemmer, wordnet=words)
        precision, recall, _ = rouge.score(reference, draft)["rougeL"]
        if not recall:
            return meteor, 0.0
        return meteor, (1 + _RECALL_WEIGHT) * precision * recall / (recall + _RECALL_WEIGHT * precision)

    scores["meteor"], scores["rouge_l"] = map(fmean, zip(*map(pair_scores, drafts, references), strict=True))
    return scores
