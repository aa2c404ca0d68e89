"""The heatmaps of module completeness."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from q2_parannot.files.tables import headed_rows, rows_of
from q2_parannot.functions.kegg.files import Module
from q2_parannot.report import figures, write_report
from q2_parannot.report.downloads import write_download

from .scores import COMPLETENESS_FILE, ModuleCompleteness

DOWNLOADS = {
    "completeness.tsv": "every module in every sample, with its missing steps",
    "matrix.tsv": "modules by samples, in the heatmaps' order",
}
_MOST_CLUSTERED = 5000


def write_summary(scores: ModuleCompleteness, min_completeness: float, folder: Path) -> None:
    """Write the report on module completeness into `folder`.

    The heatmaps show only the modules that reach `min_completeness` in some sample.
    """
    modules = [Module(*row) for row in rows_of(scores.modules)]
    found = scores.matrix("completeness")
    uncertain = scores.matrix("possible_completeness") > found
    daggers = [" †" if row.any() else "" for row in uncertain]
    order = _alike_together(found)
    samples, found = [scores.sample_ids[column] for column in order], found[:, order]
    best = found.max(axis=1, initial=0)

    classes = defaultdict(list)
    for row in np.flatnonzero(best >= min_completeness):
        classes[_class_of(modules[row])].append(row)
    heatmaps = {}
    for number, (title, rows) in enumerate(sorted(classes.items()), 1):
        heatmaps[title] = f"heatmap-{number}.svg"
        names = [f"{modules[r].module}{daggers[r]} {modules[r].name}" for r in rows]
        _draw(folder / heatmaps[title], found[rows], names, samples)

    write_download(folder / "completeness.tsv", headed_rows(scores.folder / COMPLETENESS_FILE))
    matrix = (
        [m.module, m.name, *values] for m, values in zip(modules, found.tolist(), strict=True)
    )
    write_download(folder / "matrix.tsv", [["module", "name", *samples], *matrix])
    write_report(
        folder,
        "functions/modules/summary.html",
        scores.facts.cautions,
        title="KEGG module completeness",
        samples=len(samples),
        complete=int((best == 1).sum()),
        drawn=sum(map(len, classes.values())),
        min_completeness=min_completeness,
        assessed=scores.facts.database is not None,
        heatmaps=heatmaps,
        rows=[
            [
                modules[row].module + daggers[row],
                modules[row].name,
                _class_of(modules[row]),
                f"{found[row].mean():.0%}",
                f"{best[row]:.0%}",
                f"{(found[row] == 1).sum():,}",
            ]
            for row in np.argsort(-found.mean(axis=1), kind="stable")
        ],
        downloads=DOWNLOADS,
        settings={
            "Least count of a present KO": f"{scores.facts.min_count:g}"
            if scores.facts.min_count
            else "any",
            "Definitions SHA-256": scores.facts.definitions.sha256,
            "KOfam SHA-256": (scores.facts.database or "unknown").split()[-1],
        },
    )


def _class_of(module: Module) -> str:
    """Return the second level of a module's class in KEGG, such as "Energy metabolism"."""
    return module.category.split(";")[:2][-1].strip() or "Modules"


def _alike_together(found: np.ndarray) -> np.ndarray:
    """Order the samples by clustering or, if there are too few or too many, most complete first."""
    if 2 < found.shape[1] <= _MOST_CLUSTERED:
        return leaves_list(linkage(found.T, "average"))
    return np.argsort(-found.sum(axis=0), kind="stable")


def _draw(path: Path, found: np.ndarray, modules: list[str], samples: list[str]) -> None:
    named = len(samples) <= figures.MOST_NAMED_SAMPLES
    width = min(0.3 * len(samples), 9) if named else 7
    height = 0.19 * len(modules)
    with figures.figure(path, width, height) as axes:
        image = axes.imshow(found, "Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
        axes.set_yticks(range(len(modules)), figures.labels(modules, 100), fontsize=8)
        axes.yaxis.tick_right()
        axes.set_yticks(np.arange(len(modules) + 1) - 0.5, minor=True)
        if named:
            axes.set_xticks(range(len(samples)), figures.labels(samples), rotation=90, fontsize=8)
            axes.set_xticks(np.arange(len(samples) + 1) - 0.5, minor=True)
        else:
            axes.set(xticks=[], xlabel=f"{len(samples):,} samples")
        axes.grid(which="minor", color="white", linewidth=1)
        axes.tick_params(which="both", length=0)
        axes.spines[:].set_visible(False)
        key_height = 0.9 / height
        key = axes.inset_axes((-0.3 / width, 1 - key_height, 0.1 / width, key_height))
        axes.figure.colorbar(image, key, ticks=[0, 0.5, 1], format="{x:.0%}", ticklocation="left")
