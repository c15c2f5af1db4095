#!/usr/bin/env python3
"""Turns the JSON of fusecv_benchmarks into a chart of the puck job and a table of all jobs.

The table goes to standard output as Markdown.
"""

import argparse
import json
import statistics
import sys
from collections import defaultdict
from html import escape
from pathlib import Path
from typing import Optional

MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
PEERS = ("cv::cuda", "NPP")
COLUMNS = ("fusecv", "staged", *PEERS, "floor")
BAR_COLORS = {"cv::cuda": "#8c96a3", "NPP": "#5c6775", "fusecv": "#1f883d"}

# (job, size) -> column -> microseconds
Times = dict[tuple[str, str], dict[str, float]]


def column_of(implementation: str) -> Optional[str]:
    for prefix, peer in zip(("opencv_cuda", "npp"), PEERS):
        if implementation.startswith(prefix):
            return peer
    return {"fusecv": "fusecv", "fusecv_staged": "staged", "floor": "floor"}.get(implementation)


def read_times(report: dict) -> Times:
    """Takes the median of repetitions, and the fastest of a peer's ways to do a job."""
    repetitions = defaultdict(list)
    for run in report["benchmarks"]:
        failed = run.get("error_occurred") or run.get("skipped")
        if not failed and run.get("aggregate_name", "median") == "median":
            name = tuple(run["name"].split("/")[:3])
            repetitions[name].append(run["real_time"] * MICROSECONDS[run["time_unit"]])
    times: Times = defaultdict(dict)
    for (job, size, implementation), values in repetitions.items():
        if column := column_of(implementation):
            row, time = times[job, size], statistics.median(values)
            row[column] = min(time, row.get(column, time))
    return times


def speedup(row: dict[str, float]) -> str:
    peers = [row[peer] for peer in PEERS if peer in row]
    return f"{min(peers) / row['fusecv']:.1f}x" if peers and "fusecv" in row else ""


def machine(context: dict) -> str:
    versions = [
        f"{name} {context[key]}"
        for name in ("CUDA", "OpenCV", "NPP")
        if (key := f"{name.lower()}_version") in context
    ]
    return ", ".join([context.get("gpu", "No GPU"), *versions])


def table(times: Times, context: dict) -> str:
    lines = [
        f"Microseconds per call. {machine(context)}.",
        "",
        f"| Job | Size | {' | '.join(COLUMNS)} | Fastest peer / fusecv |",
        "|---|---|" + "---:|" * (len(COLUMNS) + 1),
    ]
    for (job, size), row in times.items():
        cells = [f"{row[c]:,.{1 if row[c] >= 1 else 3}f}" if c in row else "" for c in COLUMNS]
        lines.append(f"| {' | '.join([f'`{job}`', size, *cells, speedup(row)])} |")
    return "\n".join(lines)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def chart(times: Times, context: dict) -> str:
    """One group of bars per frame size, each scaled to its slowest."""
    groups = {
        size: {name: row[name] for name in BAR_COLORS if name in row}
        for (job, size), row in times.items()
        if job == "puck" and "fusecv" in row
    }
    if not groups:
        raise ValueError("the report has no GPU rows of the puck job")
    width, left, longest, step = 720, 100, 500, 24
    bold = 'font-weight="600"'
    shapes = [
        text(20, 30, "Puck tracker: time per frame, shorter is better", f'{bold} font-size="18"'),
        text(20, 52, f"{machine(context)}. Each size has its own scale.", 'fill="#59636e"'),
    ]
    y = 64
    for size, bars in groups.items():
        y += step
        shapes.append(text(20, y, size, bold))
        for name, time in bars.items():
            y += step
            length = longest * time / max(bars.values())
            label = f"{time:,.1f} µs"
            if name == "fusecv" and speedup(bars):
                label += f", {speedup(bars)} the faster peer"
            shapes += [
                text(left - 8, y, name, 'text-anchor="end"'),
                f'<rect x="{left}" y="{y - 14}" width="{length:.1f}" height="18" rx="2" '
                f'fill="{BAR_COLORS[name]}"/>',
                text(left + length + 8, y, label),
            ]
        y += step // 2
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y + 8}" '
            f'width="{width}" font-family="sans-serif" font-size="14" fill="#1f2328">',
            '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by --benchmark_out")
    parser.add_argument("--svg", type=Path, help="where to write the chart")
    arguments = parser.parse_args()
    try:
        report = json.loads(arguments.results.read_text(encoding="utf-8"))
        times = read_times(report)
        if arguments.svg:
            arguments.svg.write_text(chart(times, report["context"]), encoding="utf-8")
        print(table(times, report["context"]))
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"{arguments.results}: {error}")


if __name__ == "__main__":
    main()
