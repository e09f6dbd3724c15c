"""`biomask evaluate`."""

from typing import Annotated

from typer import Option

from biomask.cli import options

_LABELS = {
    "residues": "Residues",
    "accuracy": "Accuracy",
    "all_exposed_accuracy": "Accuracy, all exposed",
    "mcc": "MCC",
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "calibration_error": "Calibration error",
    "pearson_r": "Pearson r of RSA",
    "mcc_20": "MCC at RSA 20%",
}


def evaluate(
    inputs: options.Inputs = None,
    output: options.Output = None,
    model: options.Model = None,
    backbone: options.Backbone = None,
    decode: options.Decode = None,
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Measure a model's accuracy on paired or TSV files."""
    import json

    from biomask.exposure.loading import load_model
    from biomask.files import open_text_output
    from biomask.io.reading import read_labelled
    from biomask.records import learning

    predictor, paths = load_model(model, backbone=backbone), options.input_paths(inputs)
    options.check_apart([output], [*paths, model or "-"])
    options.limit_pytorch_threads(threads)
    with open_text_output(output) as text:
        scores = learning.evaluate(predictor, read_labelled(paths), decode=decode, threads=threads)
        if as_json:
            print(json.dumps(vars(scores), indent=2), file=text)
            return
        for name, value in vars(scores).items():
            if value is not None:
                shown = f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
                print(f"{_LABELS[name]:<22} {shown:>9}", file=text)
