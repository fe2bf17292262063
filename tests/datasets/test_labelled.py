import numpy as np
import pytest
from PIL import Image
from tests.datasets.archive import film, pair, save, write_table
from tests.images.files import dicom, dicom_file, picture_file

from firstread.core.errors import FirstreadError
from firstread.datasets.labelled import Box, read_labelled
from firstread.datasets.pairs import read_pairs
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
        return read_labelled(save(tmp_path / name, text), lexicon)

    return read


def test_labels_keep_unknown_uncertain_and_absent_apart(read):
    found = read(
        "image,Sex,view,Effusion,Pulmonary Oedema,COVID-19,No Finding\n"
        "a.png,1,PA,1.0,,TRUE,0\nb.png,0,,0,-1,no,0\nb.png,0,,0,-1,no,0\nlost.png,0,,1,1,1,0\na.png,1,LL,1,1,1,0\n"
    )
    assert (found.kinds, found.findings) == ({"labels"}, ["pleural_effusion", "edema", "covid_19"])
    assert [case.labels for case in found.cases] == [
        {"pleural_effusion": 1, "covid_19": 1},
        {"pleural_effusion": 0, "edema": -1, "covid_19": 0},
    ]
    assert [row[:2] for row in found.left_out] == [(4, "duplicate row"), (5, "missing image"), (6, "lateral by tag")]


def test_a_label_is_any_spelling_of_its_number(read):
    found = read("image;mass;edema;covid\na.png;1.000e+00;\N{MINUS SIGN}1,0;NA\nb.png;0,000;+1;0.0\n")
    assert [case.labels for case in found.cases] == [{"mass": 1, "edema": -1}, {"mass": 0, "edema": 1, "covid": 0}]


def test_a_column_to_group_by_may_have_the_name_of_a_finding(read):
    found = read("image,device,mass\na.png,Mobile,1\nb.png,Room,0\n")
    assert (found.findings, found.cases[0].cells["device"]) == (["mass"], "Mobile")


def test_an_image_gathers_its_boxes(read):
    found = read("image;finding;x;y;width;height\na.png;Mass;1,5;2;3;4\na.png;Effusion;5;6;7;8\nb.png;;;;;\n")
    boxes = [Box("mass", 1.5, 2, 3, 4), Box("pleural_effusion", 5, 6, 7, 8)]
    assert [case.boxes for case in found.cases] == [boxes, []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,mass\na.png,1\nb.png,2\n", "row 3: 'mass' should be 1, 0"),
        ("image,mass,Masses\na.png,1,1\nb.png,1,1\n", "same finding"),
        ("image,finding,x,y,width,height\na.png,mass,1,2,,4\n", "row 2: a box needs"),
        ("image,finding,x,y,width,height\na.png,mass,.1,.2,.3,.4\n", "not in shares"),
        ("image,split,mass\na.png,train,1\na.png,test,1\n", "same image is in two splits"),
        ("image,x,y,w,h,mass\na.png,1,2,3,4,1\n", "no column finding or height or width"),
        ("image,mass,edema\na.png,1,1 kg\n", "row 2: 'edema' should be"),
        ("image,age\na.png,1\n", "nothing to compare with"),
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
    sick, healthy = read("image,mask\na.png,mask\nb.png,\n").cases
    assert np.array_equal(sick.mask(32), LESION[::2, ::2])
    assert not healthy.mask(32).any()


def test_an_image_that_lost_a_mask_is_left_out_whole(read):
    found = read("image,mask\na.png,b.png\na.png,lost.png\nb.png,\n")
    assert [case.row for case in found.cases] == [4]
    assert [row[:2] for row in found.left_out] == [(2, "missing mask"), (3, "missing mask")]


def test_splits_are_those_that_prepare_draws(tmp_path, lexicon):
    rows = [pair(tmp_path, seed, view="PA" if seed % 3 else "lateral") for seed in range(20)]
    table = write_table(tmp_path / "pairs.csv", rows)
    pairs, found = read_pairs(table, DataSettings(seed=5)), read_labelled(table, lexicon).with_splits(5)
    frontal = [(row["image"], row["split"]) for row in pairs.table.to_pylist() if row["view"] == "PA"]
    assert [(case.image, case.split) for case in found.cases] == frontal
    assert found.patient_set == pairs.patient_set


def test_labels_of_studies_take_their_images_from_the_pairs_beside_them(read, tmp_path):
    save(tmp_path / "pairs.csv", "study_id,patient_id,image,view\ns1,p1,a.png,frontal\ns1,p1,b.png,lateral\n")
    (case,) = read("study_id,Mass\ns1,1\n").cases
    assert (case.image, case.patient_id, case.labels) == (str(tmp_path / "a.png"), "p1", {"mass": 1})


def test_nih_tables_as_distributed(public_data, lexicon):
    labels = read_labelled(public_data / "nih/as_distributed/Data_Entry_2017_v2020.csv", lexicon)
    assert (len(labels.cases), len(labels.findings), labels.cases[1].patient_id) == (19, 14, "1933")
    assert [name for name, value in labels.cases[1].labels.items() if value] == ["pneumonia", "consolidation"]
    boxes = read_labelled(public_data / "nih/as_distributed/BBox_List_2017.csv", lexicon)
    assert boxes.cases[0].boxes[0] == pytest.approx(("atelectasis", 731.43, 753.1, 119.2, 93.19), abs=0.01)


def test_nih_obeys_its_test_list(read, tmp_path):
    save(tmp_path / "test_list.txt", "00000002_000.png\n")
    text = "Image Index,Finding Labels,Patient ID\n00000001_000.png,No Finding,1\n00000002_000.png,Effusion|Mass,2\n"
    found = read(text, "images_001/images/00000001_000.png", "images_002/images/00000002_000.png")
    assert [(case.split, sum(case.labels.values())) for case in found.cases] == [("train", 0), ("test", 2)]


def test_chexpert(read):
    path = "train/patient00001/study1/view1_frontal.jpg"
    header = "Path,Sex,Frontal/Lateral,AP/PA,No Finding,Lung Opacity,Lung Lesion,Edema,Support Devices\n"
    (case,) = read(f"{header}CheXpert-v1.0-small/{path},Female,Frontal,AP,,1.0,0.0,-1.0,\n", path).cases
    assert case.labels == {"opacity": 1, "lung_lesion": 0, "edema": -1, "tube_or_line": 0}
    assert case.patient_id == "patient00001"


def test_padchest(read):
    found = read(
        ",ImageID,StudyID,PatientID,Projection,Report,Labels\n"
        "0,a.png,s1,p1,PA,sin hallazg,\"['laminar atelectasis', ' pleural effusion']\"\n"
        "1,b.png,s2,p2,AP_horizontal,,['normal']\n2,c.png,s3,p3,PA,,['unchanged']\n3,d.png,s3,p3,L,,['normal']\n",
        *(f"0/{name}.png" for name in "abcd"),
    )
    told = [[case.labels.get(name) for name in ("atelectasis", "pleural_effusion")] for case in found.cases]
    assert told == [[1, 1], [0, 0], [None, None]]
    assert found.kinds == {"labels"}


def test_rsna(read):
    text = "patientId,x,y,width,height,Target\na,1.0,2.0,3.0,4.0,1\na,9.0,2.0,3.0,4.0,1\nb,,,,,0\n"
    found = read(text, "stage_2_train_images/a.dcm", "stage_2_train_images/b.dcm")
    assert [(case.labels["pneumonia"], len(case.boxes)) for case in found.cases] == [(1, 2), (0, 0)]


def test_siim_run_lengths_are_relative_and_go_down_the_columns(read):
    text = "ImageId, EncodedPixels\n1.2.3, 66 4 60 4\n1.2.3,2046 2\n1.2.4, -1\n"
    sick, healthy = read(text, "dicom-images-train/1/2/1.2.3.dcm", "dicom-images-train/1/3/1.2.4.dcm").cases
    expected = np.zeros((64, 64), bool)
    expected[2:6, 2:6] = expected[62:, 62:] = True
    assert np.array_equal(sick.mask(64, "pneumothorax"), expected)
    assert (sick.labels, healthy.labels, healthy.masks) == ({"pneumothorax": 1}, {"pneumothorax": 0}, [])
