import struct
import tracemalloc
import zlib
from contextlib import suppress

import imagecodecs
import numpy as np
import pydicom
import pytest
from PIL import Image, ImageOps
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_windowing
from tests.images.files import dicom, dicom_file, phantom, picture_file

from firstread.core.errors import OversizedImage, RefusedImage
from firstread.images import MAX_BYTES, View, decode, load_film
from firstread.images.dicom import decode_dicom, read_tags
from firstread.images.loading import picture_of

GREY = phantom(0)[:, 16:208].copy()
TWELVE = np.rint(GREY * (4095 / 255)).astype(np.uint16)
SIXTEEN = GREY.astype(np.uint16) * 257
IMAGE = Image.fromarray(GREY)


def compressed(syntax, frame=None, pixels=TWELVE, bits=12):
    dataset = dicom(pixels, bits)
    if frame is None:
        dataset.compress(syntax)
    else:
        dataset.PixelData = encapsulate([bytes(frame)])
        dataset.file_meta.TransferSyntaxUID = syntax
    return dicom_file(dataset)


def with_syntax(syntax, dataset):
    dataset.file_meta.TransferSyntaxUID = syntax
    return dicom_file(dataset)


def table(entries, first, bits, form="US"):
    item = pydicom.Dataset()
    item.add_new("LUTDescriptor", "US", [len(entries), first % 2**16, bits])
    item.add_new("LUTData", *(("US", entries.tolist()) if form == "US" else ("OW", entries.astype(form).tobytes())))
    return [item]


def with_voi_table():
    tags = {"VOILUTSequence": table(257 * np.arange(256), 1000, 16), "WindowCenter": 10, "WindowWidth": 20}
    return dicom_file(dicom(GREY.astype(np.uint16) + 1000, **tags))


def twelve(**tags):
    return dicom_file(dicom(TWELVE, 12, **{"WindowCenter": 2048, "WindowWidth": 4096} | tags))


def with_high_bits(high, syntax=uid.ExplicitVRLittleEndian):
    return understated(syntax, TWELVE | high.astype(np.uint16) << 12)


def understated(syntax, pixels=SIXTEEN, **tags):
    """Bits Stored says 12, whatever the data holds."""
    dataset = dicom(pixels, **{"WindowCenter": 2048, "WindowWidth": 4096} | tags)
    if syntax.is_compressed:
        dataset.compress(syntax)
    dataset.BitsStored, dataset.HighBit = 12, 11
    return dicom_file(dataset)


def without_file_meta():
    dataset = dicom(TWELVE, 12)
    del dataset.file_meta
    return dicom_file(dataset, enforce_file_format=False, implicit_vr=True)


def with_reversed_palette():
    picture = Image.fromarray(255 - GREY)
    picture.putpalette([255 - level for level in range(256) for _ in range(3)])
    return picture_file(picture)


def turned(kind, pixels=GREY, **options):
    exif = Image.Exif()
    exif[0x0112] = 6
    return picture_file(np.rot90(pixels).copy(), kind, exif=exif, **options)


def lossless(pixels, bits):
    return imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=bits)


SIGNED = (TWELVE.astype(np.int16) - 2048).astype(np.int16)
RAMP = np.rint(np.arange(4096) * (255 / 4095)).astype(int)
EMPTY = "RescaleSlope RescaleIntercept VOILUTFunction NumberOfFrames PresentationLUTShape PatientAge"
SAME_PICTURE = {
    "png": lambda: picture_file(GREY),
    "16-bit png": lambda: picture_file(SIXTEEN),
    "12 bits in a 16-bit png": lambda: picture_file(TWELVE),
    "12 bits in a 16-bit rgb png": lambda: bytes(imagecodecs.png_encode(np.dstack([TWELVE] * 3))),
    "12 bits in a 16-bit png with alpha": lambda: bytes(imagecodecs.png_encode(np.dstack([TWELVE, SIXTEEN]))),
    "12 bits in a 16-bit rgb tiff": lambda: bytes(imagecodecs.tiff_encode(np.dstack([TWELVE] * 3), photometric="rgb")),
    "12 bits in a 16-bit tiff": lambda: picture_file(TWELVE, "TIFF"),
    "big-endian tiff": lambda: picture_file(SIXTEEN.astype(">u2"), "TIFF"),
    "16-bit tiff whose zero is white": lambda: bytes(imagecodecs.tiff_encode(~SIXTEEN, photometric="miniswhite")),
    "jp2": lambda: picture_file(GREY, "JPEG2000"),
    "float tiff": lambda: picture_file(GREY.astype(np.float32) / 255, "TIFF"),
    "rgb": lambda: picture_file(IMAGE.convert("RGB")),
    "rgba": lambda: picture_file(IMAGE.convert("RGBA")),
    "grey with alpha": lambda: picture_file(IMAGE.convert("LA")),
    "palette": with_reversed_palette,
    "jpeg with an orientation": lambda: turned("JPEG", quality=100),
    "tiff with an orientation": lambda: turned("TIFF"),
    "16-bit png with an orientation": lambda: turned("PNG", SIXTEEN),
    "pillow image": lambda: IMAGE,
    "array": lambda: GREY,
    "float array, channel first": lambda: GREY[None] / 255,
    "8-bit dicom": lambda: dicom_file(dicom(GREY)),
    "10-bit dicom": lambda: dicom_file(dicom(TWELVE >> 2, 10)),
    "16-bit dicom": lambda: dicom_file(dicom(SIXTEEN)),
    "rgb dicom": lambda: dicom_file(dicom(np.dstack([GREY] * 3), photometric="RGB")),
    "monochrome1": lambda: dicom_file(dicom(4095 - TWELVE, 12, "MONOCHROME1")),
    "monochrome1 and inverse": lambda: dicom_file(dicom(~SIXTEEN, 16, "MONOCHROME1", PresentationLUTShape="INVERSE")),
    "two windows": lambda: dicom_file(dicom(TWELVE + 5000, WindowCenter=[7048, 10], WindowWidth=[4096, 20])),
    "rescale, sign and window": lambda: dicom_file(
        dicom(SIGNED, 12, RescaleSlope=2, RescaleIntercept=-1000, WindowCenter=-1000, WindowWidth=8192)
    ),
    "negative slope": lambda: dicom_file(dicom(4095 - TWELVE, 12, RescaleSlope=-1, RescaleIntercept=0)),
    "window of no width": lambda: dicom_file(dicom(TWELVE, 12, WindowCenter=0, WindowWidth=0)),
    "negative slope and window": lambda: dicom_file(
        dicom(4095 - TWELVE, 12, RescaleSlope=-1, RescaleIntercept=4095, WindowCenter=2048, WindowWidth=4096)
    ),
    "slope of nought": lambda: twelve(RescaleSlope=0, RescaleIntercept=0),
    "exact window of width 1": lambda: dicom_file(
        dicom(TWELVE, RescaleSlope="2.442e-4", WindowCenter=0.5, WindowWidth=1, VOILUTFunction="LINEAR_EXACT")
    ),
    "window far too wide": lambda: twelve(WindowCenter=32768, WindowWidth=65536),
    "window twice too wide": lambda: twelve(WindowCenter=4096, WindowWidth=8192),
    "window for 8 bits": lambda: twelve(WindowCenter=128, WindowWidth=256),
    "window beside the pixels": lambda: twelve(WindowCenter=-9000),
    "window over the darker half": lambda: twelve(WindowCenter=1024, WindowWidth=2048),
    "window over the brighter half": lambda: twelve(WindowCenter=3072, WindowWidth=2048),
    "window for 12 bits on 8": lambda: dicom_file(dicom(GREY, WindowCenter=2048, WindowWidth=4096)),
    "second window fits": lambda: dicom_file(dicom(TWELVE + 5000, WindowCenter=[10, 7048], WindowWidth=[20, 4096])),
    "window that misses, inverted": lambda: dicom_file(
        dicom(4095 - TWELVE, 12, "MONOCHROME1", WindowCenter=32768, WindowWidth=65536)
    ),
    "empty tags": lambda: twelve(**dict.fromkeys(EMPTY.split())),
    "empty window": lambda: twelve(WindowCenter=None, WindowWidth=""),
    "empty tables": lambda: twelve(VOILUTSequence=[pydicom.Dataset()], ModalityLUTSequence=[]),
    "voi table of 8 bits": lambda: dicom_file(dicom(TWELVE + 900, VOILUTSequence=table(RAMP, 900, 8, "<u2"))),
    "packed voi table": lambda: dicom_file(dicom(TWELVE + 900, VOILUTSequence=table(RAMP, 900, 8, "u1"))),
    "signed voi table": lambda: dicom_file(dicom(SIGNED, 12, VOILUTSequence=table(RAMP, -2048, 8))),
    "voi table that misses": lambda: twelve(VOILUTSequence=table(RAMP, 9000, 8)),
    "modality table": lambda: dicom_file(
        dicom(
            4095 - TWELVE,
            12,
            ModalityLUTSequence=table(np.arange(4096)[::-1], 0, 12),
            WindowCenter=2048,
            WindowWidth=4096,
        )
    ),
    "16 bits tagged 12": lambda: understated(uid.ExplicitVRLittleEndian),
    "16 bits tagged 12, rle": lambda: understated(uid.RLELossless),
    "16 bits tagged 12, jpeg 2000": lambda: understated(uid.JPEG2000Lossless),
    "13 bits tagged 12, jpeg-ls": lambda: understated(uid.JPEGLSLossless, TWELVE * 2),
    "signed 16 bits tagged 12": lambda: understated(uid.JPEGLSLossless, SIGNED * 16, WindowCenter=0, WindowWidth=65536),
    "overlay in a high bit": lambda: with_high_bits(np.tri(*GREY.shape)),
    "noise in the high bits": lambda: with_high_bits(np.random.default_rng(0).integers(0, 16, GREY.shape)),
    "voi table before window": with_voi_table,
    "no preamble": lambda: dicom_file(dicom(TWELVE, 12))[132:],
    "no file meta": without_file_meta,
    "deflated": lambda: with_syntax(uid.DeflatedExplicitVRLittleEndian, dicom(TWELVE, 12)),
    "rle": lambda: compressed(uid.RLELossless),
    "jpeg-ls": lambda: compressed(uid.JPEGLSLossless),
    "jpeg 2000": lambda: compressed(uid.JPEG2000Lossless),
    "jpeg lossless": lambda: compressed(uid.JPEGLosslessSV1, lossless(TWELVE, 12)),
    "12-bit jpeg": lambda: compressed(uid.JPEGExtended12Bit, imagecodecs.jpeg8_encode(TWELVE, 100, bitspersample=12)),
    "baseline jpeg": lambda: compressed(uid.JPEGBaseline8Bit, picture_file(GREY, "JPEG", quality=100), GREY, 8),
}


@pytest.mark.parametrize("kind", SAME_PICTURE)
def test_every_way_to_save_a_film_gives_the_same_picture(kind):
    film = decode(SAME_PICTURE[kind]())
    assert (film.width, film.height) == (192, 256)
    assert film.pixels.dtype == np.uint8
    assert np.abs(film.pixels.astype(int) - GREY).max() <= 2


@pytest.mark.parametrize("syntax", [uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_signed_values_survive_compression(syntax):
    assert np.array_equal(decode(compressed(syntax, pixels=SIGNED)).pixels, decode(dicom_file(dicom(SIGNED))).pixels)


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian])
def test_the_tags_of_a_large_file_are_read(tmp_path, syntax):
    noise = np.random.default_rng(0).integers(0, 256, (600, 600), np.uint8)
    (tmp_path / "film").write_bytes(with_syntax(syntax, dicom(noise, AccessionNumber="007", ViewPosition="PA")))
    assert read_tags(str(tmp_path / "film"))[:3] == ("007", "", View.PA)


def test_a_narrow_window_clips_as_a_viewer_does():
    ramp = np.tile(np.arange(0, 400, 4, dtype=np.uint16), (40, 1))
    shown = decode(dicom_file(dicom(ramp, 12, WindowCenter=200.5, WindowWidth=101))).pixels[0]
    assert shown[[0, 37, 45, 55, 63, 99]].tolist() == pytest.approx([0, 0, 77, 179, 255, 255], abs=1)


@pytest.mark.parametrize(
    ("pixels", "photometric", "padding", "declared"),
    [
        (TWELVE.astype(np.int16), "MONOCHROME2", -32768, [-32768]),
        (TWELVE.astype(np.int16), "MONOCHROME2", -2000, [2**16 - 2000]),
        (TWELVE.astype(np.int16), "MONOCHROME2", -2000, []),
        (TWELVE, "MONOCHROME2", 5000, [4500, 6000]),
        (4095 - TWELVE, "MONOCHROME1", 0, [0]),
    ],
)
def test_padding_is_black_and_does_not_dim_the_film(pixels, photometric, padding, declared):
    corner = np.tri(*GREY.shape, -150, bool)
    dataset = dicom(np.where(corner, pixels.dtype.type(padding), pixels), 16, photometric)
    for keyword, value in zip(("PixelPaddingValue", "PixelPaddingRangeLimit"), declared, strict=False):
        dataset.add_new(keyword, "SS" if value < 0 else "US", value)
    assert np.abs(decode(dicom_file(dataset)).pixels.astype(int) - np.where(corner, 0, GREY)).max() <= 1


def test_a_padding_value_that_saturated_anatomy_has_too_is_not_blackened():
    dataset = dicom(np.minimum(TWELVE * 2, 4095), 12)
    dataset.add_new("PixelPaddingValue", "US", 4095)
    assert decode(dicom_file(dataset)).pixels[GREY > 128].min() == 255


def test_a_sigmoid_window_matches_pydicoms():
    dataset = dicom(TWELVE, 12, WindowCenter=2048, WindowWidth=3000, VOILUTFunction="SIGMOID")
    assert np.abs(decode(dicom_file(dataset)).pixels - apply_windowing(TWELVE, dataset) * (255 / 4095)).max() <= 1


def test_deep_images_that_use_little_of_their_range_are_not_left_dim():
    marked = TWELVE.copy()
    marked[:6, :6] = 65535
    assert np.abs(decode(picture_file(marked)).pixels[6:].astype(int) - GREY[6:]).max() <= 1
    assert np.ptp(decode(picture_file(TWELVE + 30000)).pixels) == 255


def test_squashing_crops_nothing(tmp_path):
    wide = np.random.default_rng(0).integers(0, 2, (10, 18), np.uint8).repeat(10, 0).repeat(10, 1) * 250
    wide[:10, :20], wide[-10:, -20:] = 200, 100
    wide[20:80, 60:120] = np.arange(60)
    (tmp_path / "wrong.dcm").write_bytes(picture_file(wide))
    film = load_film(tmp_path / "wrong.dcm", 50)
    assert (film.width, film.height, film.pixels.shape) == (180, 100, (50, 50))
    assert (film.pixels[1, 1], film.pixels[-2, -2]) == (200, 100)


@pytest.mark.parametrize(("size", "least"), [(128, 96), (256, 128), (1024, 128)])
def test_the_smallest_film_depends_on_what_the_model_reads(size, least):
    assert load_film(IMAGE.resize((least, least * 3 // 4)), size).width == least
    with pytest.raises(RefusedImage, match=f"at least {least} along"):
        load_film(IMAGE.resize((least - 1, least - 1)), size)


@pytest.mark.parametrize("gain", [0.5, 0.25])
def test_a_dim_film_reads_as_its_bright_copy(gain):
    dim = load_film(np.rint(GREY * gain).astype(np.uint8), 64).pixels
    assert np.abs(dim.astype(int) - load_film(GREY, 64).pixels).mean() < 2


def test_a_washed_out_film_is_stretched():
    assert load_film(GREY // 4 + 170, 64).pixels.std() == pytest.approx(GREY.std(), rel=0.25)


def test_a_tinted_film_with_a_coloured_arrow_is_read():
    tinted = ImageOps.colorize(IMAGE, "black", "white", mid=(90, 120, 190))
    tinted.paste((255, 0, 0), (20, 20, 60, 30))
    assert np.corrcoef(decode(tinted).pixels.ravel(), GREY.ravel())[0, 1] > 0.98


def half(content):
    return content[: len(content) // 2]


REFUSED = {
    "empty": [lambda: b""],
    "not an image": [lambda: b"patient,report\n" * 20, lambda: b"%PDF-1.7"],
    "no such file": [lambda: "nowhere/film.png"],
    "blank": [lambda: picture_file(GREY * 0 + 90), lambda: dicom_file(dicom(TWELVE * 0, 12))],
    "truncated": [
        lambda: half(picture_file(GREY)),
        lambda: half(picture_file(GREY, "JPEG")),
        lambda: half(picture_file(SIXTEEN, "TIFF")),
        lambda: half(dicom_file(dicom(TWELVE, 12))),
        lambda: half(compressed(uid.JPEG2000Lossless)),
        lambda: compressed(uid.JPEGLosslessSV1, half(lossless(TWELVE, 12))),
        lambda: compressed(uid.JPEGLosslessSV1, lossless(np.tile(TWELVE, 2), 12)),
    ],
    "almost no contrast": [
        lambda: GREY // 16,
        lambda: GREY // 12 + 200,
        lambda: dicom_file(dicom(TWELVE // 600 + 2000, 12)),
        lambda: dicom_file(dicom(GREY // 16)),
    ],
    "at least 48": [lambda: IMAGE.resize((32, 32)), lambda: np.pad(IMAGE.resize((24, 24)), 200)],
    "one side over": [lambda: IMAGE.resize((4000, 40)), lambda: IMAGE.resize((400, 1000))],
    "several": [
        lambda: picture_file(GREY, "TIFF", save_all=True, append_images=[IMAGE]),
        lambda: dicom_file(dicom(np.stack([GREY, GREY]))),
    ],
    "not one image": [lambda: np.stack([GREY] * 8)],
    "not numbers": [lambda: GREY * np.nan],
    "colour picture": [lambda: np.dstack([GREY, GREY[::-1], 255 - GREY])],
    "a CT image": [lambda: dicom_file(dicom(GREY, Modality="CT"))],
    r"body part \(knee\)": [lambda: dicom_file(dicom(GREY, BodyPartExamined="KNEE"))],
    "lateral": [lambda: dicom_file(dicom(GREY, ViewPosition="LL"))],
}


@pytest.mark.filterwarnings("ignore:End of file")
@pytest.mark.parametrize(("cause", "make"), [(cause, make) for cause, makes in REFUSED.items() for make in makes])
def test_what_cannot_be_read_is_refused_with_its_cause(cause, make):
    with pytest.raises(RefusedImage, match=cause):
        load_film(make(), 64)


@pytest.mark.parametrize("part", ["CHEST", "PORT CHEST", "THORAX", "CHESTABDOMEN", "PECHO", ""])
def test_a_site_may_spell_the_chest_its_own_way(part):
    assert load_film(dicom_file(dicom(GREY, BodyPartExamined=part, ViewPosition="AP")), 64).view is View.AP


@pytest.mark.parametrize(
    ("tag", "view"),
    [("pa", "PA"), ("AP_horizontal", "AP"), ("postero-anterior", "PA"), ("Frontal", "frontal"), ("L", "lateral"),
     ("XTABLE LATERAL", "lateral"), ("AP LLD", "other"), ("PA and lateral", "unknown"), ("", "unknown")],
)  # fmt: skip
def test_view_tags(tag, view):
    assert View.parse(tag) == view


def png_claiming(side):
    content = picture_file(GREY)
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def test_input_past_a_limit_is_refused_before_its_memory_is_spent(tmp_path, monkeypatch):
    with (tmp_path / "huge.dcm").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    inflating = with_syntax(uid.DeflatedExplicitVRLittleEndian, dicom(np.zeros((3000, 3000), np.uint16)))
    monkeypatch.setattr("firstread.images.dicom.MAX_BYTES", 10**6)
    claiming = dicom_file(dicom(GREY, Rows=30000, Columns=30000))
    tiled = bytearray(imagecodecs.jpeg2k_encode(TWELVE, codecformat="J2K"))
    tiled[24:32] = struct.pack(">II", 1, 1)
    tiny_tiles = (bytes(tiled), compressed(uid.JPEG2000Lossless, tiled))
    tracemalloc.start()
    try:
        for source in (
            tmp_path / "huge.dcm",
            png_claiming(8000),
            png_claiming(60000),
            claiming,
            inflating,
            *tiny_tiles,
        ):
            with pytest.raises(OversizedImage, match="limit"):
                decode(source)
        assert tracemalloc.get_traced_memory()[1] < 12 * 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", ["png", "12 bits in a 16-bit tiff", "rle", "jpeg-ls", "jpeg lossless", "baseline jpeg"]
)
def test_a_damaged_file_is_read_or_refused_and_never_raises_anything_else(kind):
    content, random = SAME_PICTURE[kind](), np.random.default_rng(0)
    for _ in range(40):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(0, 800, 3)] = random.integers(0, 256, 3)
        with suppress(RefusedImage):
            assert load_film(damaged.tobytes(), 32).pixels.shape == (32, 32)


def test_real_chest_files_have_bright_bones_and_one_film_reads_alike_in_two_codecs(public_data):
    films = {path.name: load_film(path, 64).pixels.astype(int) for path in (public_data / "dicom/chest").iterdir()}
    assert len(films) == 5
    for pixels in films.values():
        assert pixels[24:48, 29:35].mean() > pixels[16:32, 14:22].mean() + 30
    assert np.abs(films["RG1_J2KI.dcm"] - films["RG1_JLSN.dcm"]).mean() < 1


def test_real_files_of_other_kinds_are_refused_by_their_tags(public_data):
    for name, cause in [("CT_small", "CT"), ("MR_small", "MR"), ("test-SR", "report"), ("leg_RG3_J2KI", "body part")]:
        with pytest.raises(RefusedImage, match=cause):
            decode(public_data / f"dicom/not_chest/{name}.dcm")


def test_the_shared_faults_read_as_their_reference_or_are_refused(public_data):
    folder = public_data / "faults/films"
    reference = load_film(folder / "reference.png", 256).pixels.astype(int)
    for path in folder.iterdir():
        if path.name.startswith("refuse"):
            with pytest.raises(RefusedImage, match="by its tags"):
                load_film(path, 256)
        else:
            # One file's top rows are padding.
            assert np.abs(load_film(path, 256).pixels - reference)[6:].max() <= 1, path.name


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_large_file_gives_the_film_that_its_full_picture_gives(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = picture_file(np.array(Image.fromarray(GREY).resize((701, 603))), kind, exif=exif)
    film, full = load_film(content, 64), decode(content)
    assert (film.height, film.width) == full.pixels.shape == ((603, 701) if orientation < 5 else (701, 603))
    assert np.abs(film.pixels.astype(int) - load_film(full.pixels, 64).pixels).mean() < 1


LARGE = np.array(Image.fromarray(TWELVE.astype(np.float32)).resize((1029, 1203))).clip(0, 4095).astype(np.uint16)
WINDOW = {"WindowCenter": 2048, "WindowWidth": 4096}


def large(pixels=LARGE, bits=12, frame=None, syntax=uid.JPEG2000Lossless, **tags):
    dataset = dicom(pixels, bits, **tags)
    dataset.PixelData = encapsulate(
        [bytes(frame or imagecodecs.jpeg2k_encode(pixels, bitspersample=bits, codecformat="j2k", reversible=True))]
    )
    dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def padded():
    dataset = large(np.where(np.tri(*LARGE.shape, -900, bool), np.uint16(4095), LARGE // 2))
    dataset.add_new("PixelPaddingValue", "US", 4095)
    return dataset


EIGHT = (LARGE >> 4).astype(np.uint8)
REDUCED = {
    "jpeg 2000": (8, lambda: large(**WINDOW)),
    "with no window": (8, large),
    "inverted": (8, lambda: large(4095 - LARGE, photometric="MONOCHROME1", **WINDOW)),
    "signed": (8, lambda: large((LARGE.astype(np.int16) - 2048), WindowCenter=0, WindowWidth=4096)),
    "8 bits": (8, lambda: large(EIGHT, 8)),
    "in tiles, boxed": (8, lambda: large(EIGHT, 8, picture_file(EIGHT, "JPEG2000", tile_size=(500, 500)))),
    "in bars": (8, lambda: large(np.pad(LARGE, ((0, 0), (83, 70)), constant_values=4095), **WINDOW)),
    "in wide bars": (8, lambda: large(np.pad(LARGE[::4, ::4], 400), **WINDOW)),
    "jpeg": (8, lambda: large(EIGHT, 8, picture_file(EIGHT, "JPEG", quality=95), uid.JPEGBaseline8Bit)),
    "too few levels": (1, lambda: large(EIGHT, 8, picture_file(EIGHT, "JPEG2000", num_resolutions=2))),
    "scaled by its extremes": (1, lambda: large(bits=16)),
    "padded": (1, padded),
    "with an overlay": (
        1,
        lambda: large(
            frame=imagecodecs.jpeg2k_encode(LARGE | np.tri(*LARGE.shape, dtype=np.uint16) << 15, reversible=True),
            **WINDOW,
        ),
    ),
}


@pytest.mark.parametrize("kind", REDUCED)
def test_a_large_dicom_file_is_decoded_small_only_where_that_gives_the_same_film(kind):
    factor, make = REDUCED[kind]
    content = dicom_file(make())
    film, full = load_film(content, 64), load_film(decode(content).pixels, 64)
    assert round(full.width / decode_dicom(content, 128).pixels.shape[1]) == factor
    assert (film.width, film.height) == (full.width, full.height)
    assert film.crop == (full.crop and pytest.approx(full.crop, abs=3 * factor))
    # Bars are found only to within a pixel or two of the reduction, but none of them may remain.
    apart = np.abs(film.pixels.astype(int) - full.pixels)
    assert apart.mean() < (5 if kind == "in bars" else 1.5) and apart[:, [0, -1]].mean() < 8


@pytest.mark.parametrize("kind", ["jpeg 2000", "inverted", "in bars", "jpeg", "padded"])
def test_a_picture_for_show_is_the_full_image_shrunk_and_is_never_enlarged(kind):
    content = dicom_file(REDUCED[kind][1]())
    full = Image.fromarray(decode(content).pixels)
    small, expected = picture_of(content, 250), ImageOps.contain(full, (250, 250))
    assert small.size == expected.size and np.abs(np.asarray(small, int) - expected).mean() < 1
    assert picture_of(content, 3000).tobytes() == full.tobytes()


@pytest.mark.parametrize("kept", [0.1, 0.6, 0.99])
def test_a_truncated_16_bit_png_is_refused(kept):
    content = picture_file(SIXTEEN)
    with pytest.raises(RefusedImage, match="truncated or damaged"):
        decode(content[: int(kept * len(content))])
