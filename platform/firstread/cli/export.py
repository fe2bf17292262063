"""`firstread export`: a model as one ONNX file."""

from typing import Annotated

from typer import Argument, Option


def export(
    model: Annotated[str, Argument(help="A model folder, from run, finetune or calibrate.")],
    out: Annotated[str, Option(metavar="DIR", help="A folder for model.onnx, export.json and Triton's files.")],
    describe: Annotated[
        str | None, Option(metavar="FILE", help="Descriptions of further findings to look for.")
    ] = None,
    fp32: Annotated[
        bool, Option("--fp32", help="Keep the image encoder in floating point even if the model has one in int8.")
    ] = False,
) -> None:
    """Write a model as one ONNX file, from pixels to probabilities and heat maps, which runs without firstread."""
    from firstread.export.standalone.files import ABOUT, MODEL, claim
    from firstread.lexicon.descriptions import load_descriptions

    # Mistakes in the call are found before torch is imported.
    claim(model, out, describing=bool(describe))
    described = load_descriptions(describe) if describe else None

    from firstread.export.standalone.writing import export_model

    about = export_model(model, out, described, fp32=fp32)
    print(
        f"Wrote {MODEL}, {ABOUT} and a Triton configuration to {out}, for {len(about['findings'])} findings.",
        f"The image encoder is in {about['encoder_precision']}.",
        f"The file does not check the view, refuse an image or draft a report. {ABOUT} has its thresholds.",
        sep="\n",
    )
