"""Small image files, as scanners and people save them."""

import io

import numpy as np
import pydicom
from PIL import Image
from pydicom import uid

from firstread.datasets.phantom_drawing import Build, draw_film
from firstread.datasets.phantoms import draw_lesions


def phantom(seed):
    random = np.random.default_rng(seed)
    return draw_film(Build.draw(random), draw_lesions(random), random)[0]


def picture_file(pixels, kind="PNG", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


def dicom(pixels, bits=None, photometric="MONOCHROME2", **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.ComputedRadiographyImageStorage
    dataset.set_pixel_data(pixels, photometric, bits or 8 * pixels.itemsize)
    for keyword, value in ({"Modality": "CR"} | tags).items():
        setattr(dataset, keyword, value)
    return dataset


def dicom_file(dataset, **options):
    file = io.BytesIO()
    dataset.save_as(file, **({"enforce_file_format": True} | options))
    return file.getvalue()
