"""The summary page of KO assignments."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from q2_parannot.files.tables import headed_rows, rows_of
from q2_parannot.ko.assignments import ASSIGNMENTS_FILE, AssignedSample, KOAssignments
from q2_parannot.report import figures, given, write_report
from q2_parannot.report.downloads import write_download

from .workbook import WORKBOOK_FILE, write_workbook

DOWNLOADS = {
    WORKBOOK_FILE: "the calls, with a sheet for each sample",
    "assignments.tsv": "the calls, with their scores",
}
_COMMONEST = 20


def write_summary(assignments: KOAssignments, folder: Path) -> None:
    """Write the report on the calls into `folder`: index.html, its figures and its downloads."""
    samples, facts = assignments.samples, assignments.facts
    records = np.array([sample.records for sample in samples])
    annotated = np.array([sample.annotated_records for sample in samples])
    figures.draw_shares(
        folder / "annotated.svg",
        [sample.sample_id for sample in samples],
        {"With a KO": (annotated, figures.ACCENT), "Without": (records - annotated, figures.FAINT)},
        "Share of sequences",
    )
    calls = assignments.call_table("sample_id", "KO", "score", "threshold")
    kos = _by_ko(calls, assignments.kos)
    if kos:
        commonest = [(f"{ko} {text.partition(' [EC')[0]}", n) for ko, text, n, _ in kos]
        figures.draw_counts(folder / "commonest.svg", commonest[:_COMMONEST], "Sequences")
    compared = calls.select(["threshold", "score"]).drop_null()
    if len(compared):
        _draw_scores(folder / "scores.svg", compared)
    write_workbook(assignments, folder / WORKBOOK_FILE)
    write_download(folder / "assignments.tsv", headed_rows(assignments.folder / ASSIGNMENTS_FILE))
    write_report(
        folder,
        "ko/exports/summary.html",
        facts.input.cautions,
        title="KO annotation",
        records=int(records.sum()),
        annotated=int(annotated.sum()),
        samples=samples,
        listed=len(assignments.kos),
        assessable=len(assignments.assessable),
        compared=len(compared),
        drawn=min(len(compared), figures.MOST_POINTS),
        ko_rows=[[ko, text, f"{n:,}", f"{seen:,}"] for ko, text, n, seen in kos],
        sample_rows=list(map(_sample_cells, samples)),
        downloads=DOWNLOADS,
        settings={
            "Rule": given(asdict(facts.rule)),
            "Search": f"{facts.search.mode}, with pyhmmer {facts.search.pyhmmer}",
            "KOfam release": facts.database.release or "not recorded",
            "KOfam SHA-256": facts.database.sha256,
        },
    )


def _by_ko(calls: pa.Table, kos: pa.Table) -> list[tuple]:
    """List each KO with its definition and its numbers of calls and samples, commonest first."""
    counts = calls.group_by("KO").aggregate([("KO", "count"), ("sample_id", "count_distinct")])
    joined = counts.join(kos, "KO").sort_by([("KO_count", "descending"), ("KO", "ascending")])
    return list(
        rows_of(joined.select(["KO", "definition", "KO_count", "sample_id_count_distinct"]))
    )


def _draw_scores(path: Path, calls: pa.Table) -> None:
    # A logarithmic axis has no place for less.
    threshold, score = (c.to_numpy().clip(1) for c in calls.take(figures.some_points(len(calls))))
    ends = min(threshold.min(), score.min()) / 2, max(threshold.max(), score.max()) * 2
    with figures.figure(path, 3.4, 3.4) as axes:
        axes.plot(ends, ends, color=figures.MUTED, linewidth=0.8, zorder=0)
        for chosen, color in (
            (score >= threshold, figures.ACCENT),
            (score < threshold, figures.WARM),
        ):
            figures.draw_points(axes, threshold[chosen], score[chosen], color, len(score))
        axes.set(xscale="log", yscale="log", xlabel="KO's threshold (bits)", ylabel="Score (bits)")
        ticks = [first * 10**power for power in range(5) for first in (1, 3)]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
        axes.set(xlim=ends, ylim=ends)


def _sample_cells(sample: AssignedSample) -> list[str]:
    records, annotated = sample.records, sample.annotated_records
    return [
        sample.sample_id,
        f"{records:,}",
        f"{annotated:,}",
        f"{annotated / records:.1%}" if records else "",
        f"{sample.calls:,}",
        f"{sample.records_with_inner_stops:,}",
    ]
