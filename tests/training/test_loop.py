import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load, save
from torch import nn

from firstread.core.errors import FirstreadError
from firstread.settings.training import Schedule
from firstread.training.loop import Objective, epoch_batches, fit, rate_factor

SCHEDULE = Schedule(epochs=3, batch_size=2, learning_rate=0.01, precision="fp32", checkpoint_s=0)


class Regression(Objective):
    size = 50

    def __init__(self, fail_at=None, scores=()):
        super().__init__()
        torch.manual_seed(0)
        self.network = nn.Sequential(nn.Conv2d(2, 4, 2), nn.BatchNorm2d(4), nn.Dropout(0.3), nn.Conv2d(4, 1, 1))
        self.network.to(memory_format=torch.channels_last)
        self.calls, self.fail_at, self.scores, self.epoch_weights = 0, fail_at, iter(scores), []

    def load(self, indices, random):
        return {
            "x": torch.from_numpy(random.normal(indices[:, None, None, None], size=(len(indices), 2, 3, 3))).float()
        }

    def forward(self, batch):
        self.calls += 1
        if self.calls == self.fail_at:
            raise KeyboardInterrupt
        return {"loss": (self.network(batch["x"]) - 1).square().mean()}

    def validate(self):
        self.epoch_weights.append(self.network[0].weight.clone())
        return {"score": next(self.scores, None)}


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 8), st.integers(0, 200), st.integers(1, 40))
def test_workers_take_equal_steps_and_see_each_example_once(workers, spare, batch_size):
    size, schedule = workers + spare, replace(SCHEDULE, batch_size=batch_size)
    shares = [epoch_batches(size, schedule, 0, rank, workers) for rank in range(workers)]
    assert len({len(share) for share in shares}) == 1
    assert all(len(batch) for share in shares for batch in share)
    assert sorted(np.concatenate([batch for share in shares for batch in share])) == list(range(size))


@pytest.mark.parametrize("optimiser", ["adamw", "nadam"])
def test_a_run_stopped_mid_epoch_resumes_to_the_same_weights(tmp_path, optimiser):
    schedule = replace(SCHEDULE, optimiser=optimiser)
    unbroken, resumed = Regression(), Regression()
    expected = fit(unbroken, schedule, str(tmp_path / "a"))
    with pytest.raises(KeyboardInterrupt):
        fit(Regression(fail_at=44), schedule, str(tmp_path / "b"))
    progress = fit(resumed, schedule, str(tmp_path / "b"))
    assert resumed.calls == 75 - 40
    assert progress == expected and progress.images_seen == 150
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_the_best_epoch_is_kept(tmp_path):
    objective = Regression(scores=[0.5, 0.9, 0.7])
    assert fit(objective, SCHEDULE, str(tmp_path)).best_epoch == 2
    assert objective.network[0].weight.equal(objective.epoch_weights[1])


def test_a_loss_that_is_not_finite_stops_training_before_any_checkpoint(tmp_path):
    objective = Regression()
    objective.network[3].bias.data.fill_(float("nan"))
    with pytest.raises(FirstreadError, match="loss is nan by step 10"):
        fit(objective, SCHEDULE, str(tmp_path))
    assert not list(tmp_path.iterdir())


def test_the_rate_warms_up_and_falls_along_a_cosine():
    schedule = Schedule(epochs=65, warmup_epochs=5, final_rate_factor=0.1)
    assert [rate_factor(schedule, epoch) for epoch in (0, 5, 35, 65)] == pytest.approx([0.1, 1, 0.55, 0.1])


@pytest.mark.parametrize("undefined", [None, float("nan")])
@pytest.mark.parametrize(("scores", "best"), [("9 ? 5", 1), ("? 5 ?", 2), ("? ? ?", 3)])
def test_an_epoch_with_no_score_replaces_no_epoch_that_has_one(tmp_path, scores, best, undefined):
    objective = Regression(scores=[undefined if score == "?" else int(score) for score in scores.split()])
    assert fit(objective, SCHEDULE, str(tmp_path)).best_epoch == best
    assert objective.network[0].weight.equal(objective.epoch_weights[best - 1])


def cut(file):
    file.write_bytes(file.read_bytes()[:-100])


def one_weight_changed(file):
    tensors = load(file.read_bytes())
    next(tensor for name, tensor in tensors.items() if name.endswith("network.0.weight")).view(-1)[0] += 1e-3
    file.write_bytes(save(tensors))


@pytest.mark.parametrize("damage", [cut, one_weight_changed])
@pytest.mark.parametrize(
    ("fail_at", "names", "step"),
    [(44, "last", 30), (44, "last previous", 0), (44, "best", 0), (34, "best", 25), (27, "best", 25)],
)
def test_a_damaged_checkpoint_is_named_and_the_result_is_the_same(tmp_path, damage, fail_at, names, step):
    unbroken, resumed, messages = Regression(scores=[9, 5, 5]), Regression(scores=[9, 5, 5][step // 25 :]), []
    expected = fit(unbroken, SCHEDULE, str(tmp_path / "a"))
    with pytest.raises(KeyboardInterrupt):
        fit(Regression(fail_at, scores=[9]), SCHEDULE, str(tmp_path / "b"))
    files = [tmp_path / "b" / f"{name}.safetensors" for name in names.split()]
    for file in files:
        damage(file)
    assert fit(resumed, SCHEDULE, str(tmp_path / "b"), messages.append) == expected
    assert messages[: len(files)] == [{"event": "damaged", "location": str(file), "step": step} for file in files]
    assert resumed.calls == 75 - step
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)
    assert sorted(file.stem for file in (tmp_path / "b").iterdir()) == ["best", "last"]


def test_checkpoints_from_before_digests_resume(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(Regression(fail_at=44), SCHEDULE, str(tmp_path))
    (tmp_path / "previous.safetensors").unlink()
    for file in tmp_path.iterdir():
        tensors = load(file.read_bytes())
        notes = json.loads(tensors["progress"].numpy().tobytes())
        del notes["digest"]
        file.write_bytes(
            save(tensors | {"progress": torch.tensor(list(json.dumps(notes).encode()), dtype=torch.uint8)})
        )
    fit(resumed := Regression(), SCHEDULE, str(tmp_path))
    assert resumed.calls == 75 - 40
