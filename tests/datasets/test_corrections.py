import pytest
from tests.datasets.archive import REPORT, pair, save

from firstread.datasets.corrections import label_overrides
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.settings.data import DataSettings


@pytest.mark.parametrize("written", ["images/1.png", "../films/images/1.png"])
def test_an_image_is_named_as_in_the_pairs_or_from_the_corrections_own_folder(tmp_path, written):
    image, labeller = str(tmp_path / "films" / pair(tmp_path / "films", 1)["image"]), Labeller(Lexicon.load())
    table = save(tmp_path / "review/corrections.csv", f"image,Effusion,Portable\n{written},0,1\n")
    (corrections,) = label_overrides(DataSettings(corrections=str(table), images=str(tmp_path / "films")), labeller)
    assert corrections.apply({"image": image}, labeller.label(REPORT)).labels["pleural_effusion"] == "absent"
    assert corrections.coverage([{"image": image}]).endswith("name no finding, and are ignored: Portable.")
