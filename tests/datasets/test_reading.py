import numpy as np
import pytest
from PIL import Image
from tests.datasets.archive import film, save
from tests.images.files import dicom, dicom_file, picture_file

from firstread.core.errors import FirstreadError
from firstread.datasets.decoding import decode_image
from firstread.datasets.reading import read_studies
from firstread.datasets.targets import Box
from firstread.lexicon import Lexicon
from firstread.settings.data import DataSettings


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon.load()


@pytest.fixture
def read(tmp_path, lexicon):
    def read(text, *images, name="table.csv"):
        for image in images or ("a.png", "b.png"):
            save(tmp_path / image, dicom_file(dicom(film(0)[:, :32])) if ".dcm" in image else picture_file(film(0)))
        return read_studies(save(tmp_path / name, text), DataSettings(), lexicon)

    return read


def test_labels_keep_unknown_uncertain_and_absent_apart(read):
    found = read(
        "image,Sex,view,Effusion,Pulmonary Oedema,COVID-19,No Finding\n"
        "a.png,1,PA,1.0,,TRUE,0\nb.png,0,,0,-1,no,0\nb.png,0,,0,-1,no,0\nlost.png,0,,1,1,1,0\na.png,1,LL,1,1,1,0\n"
    )
    assert (found.kinds, found.findings) == ({"labels"}, ["pleural_effusion", "edema", "covid_19"])
    assert [case.labels for case in found.images] == [
        {"pleural_effusion": 1, "covid_19": 1},
        {"pleural_effusion": 0, "edema": -1, "covid_19": 0},
    ]
    assert [row[:2] for row in found.left_out] == [(4, "duplicate row"), (5, "missing image"), (6, "duplicate row")]


def test_a_label_is_any_spelling_of_its_number(read):
    found = read("image;mass;edema;covid\na.png;1.000e+00;\N{MINUS SIGN}1,0;NA\nb.png;0,000;+1;0.0\n")
    assert [case.labels for case in found.images] == [{"mass": 1, "edema": -1}, {"mass": 0, "edema": 1, "covid": 0}]


def test_a_column_to_group_by_may_have_the_name_of_a_finding(read):
    found = read("image,device,mass\na.png,Mobile,1\nb.png,Room,0\n")
    assert (found.findings, found.images[0].cells["device"]) == (["mass"], "Mobile")


def test_an_image_gathers_its_boxes(read):
    found = read("image;finding;x;y;width;height\na.png;Mass;1,5;2;3;4\na.png;Effusion;5;6;7;8\nb.png;;;;;\n")
    boxes = [Box("mass", 1.5, 2, 3, 4), Box("pleural_effusion", 5, 6, 7, 8)]
    assert [case.boxes for case in found.images] == [boxes, []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,mass\na.png,1\nb.png,2\n", "row 3: 'mass' should be 1, 0"),
        ("image,mass,Masses\na.png,1,1\nb.png,1,1\n", "same finding"),
        ("image,finding,x,y,width,height\na.png,mass,1,2,,4\n", "row 2: a box needs"),
        ("image,finding,x,y,width,height\na.png,mass,.1,.2,.3,.4\n", "not in fractions"),
        ("image,split,mass\na.png,train,1\na.png,test,1\n", "same image is in two splits"),
        ("image,x,y,w,h,mass\na.png,1,2,3,4,1\n", "no column finding or height or width"),
        ("image,mass,edema\na.png,1,1 kg\n", "row 2: 'edema' should be"),
        ("image,age\na.png,1\n", "nothing else to learn from or compare with"),
        ("file,mass\na.png,1\n", "--column image=THEIRS"),
    ],
)
def test_a_wrong_table_names_the_cause(read, text, message):
    with pytest.raises(FirstreadError, match=message):
        read(text)


LESION = np.pad(np.ones((16, 32), np.uint8), ((16, 32), (0, 32)))


@pytest.mark.parametrize(
    "content",
    [
        picture_file(LESION),
        picture_file(LESION > 0),
        picture_file(LESION.astype(np.uint16) * 300),
        picture_file(255 * LESION, "JPEG"),
        picture_file(np.dstack([255 * LESION, 0 * LESION, 0 * LESION])),
        picture_file(Image.fromarray(255 * LESION).convert("RGBA")),
        picture_file(np.dstack([0 * LESION] * 3 + [255 * LESION])),
    ],
    ids=["0 and 1", "one bit", "16 bits", "jpeg", "red", "opaque", "paint on a clear layer"],
)
def test_every_way_to_save_a_mask_gives_the_same_one(read, tmp_path, content):
    save(tmp_path / "mask", content)
    sick, healthy = read("image,mask\na.png,mask\nb.png,\n").images
    assert np.array_equal(decode_image(sick, 64, 32, children=False).regions[""], LESION[::2, ::2])
    assert (healthy.masks, healthy.labels) == ([], {"": 0})


def test_an_image_that_lost_a_mask_is_left_out_whole(read):
    found = read("image,mask\na.png,b.png\na.png,lost.png\nb.png,\n")
    assert [case.listing.row for case in found.images] == [4]
    assert [row[:2] for row in found.left_out] == [(2, "missing mask"), (3, "missing mask")]


def test_labels_of_studies_take_their_images_from_the_pairs_beside_them(read, tmp_path):
    save(tmp_path / "pairs.csv", "study_id,patient_id,image,view\ns1,p1,a.png,frontal\ns1,p1,b.png,lateral\n")
    [([case], [lateral])] = read("study_id,Mass\ns1,1\n").by_study()
    assert (lateral.location, lateral.view) == (str(tmp_path / "b.png"), "lateral")
    assert (case.location, case.patient_id, case.labels) == (str(tmp_path / "a.png"), "p1", {"mass": 1})
