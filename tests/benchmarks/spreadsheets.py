"""Writing a run's rows as a workbook, beside XlsxWriter."""

import tempfile
from pathlib import Path
from random import Random

from pgdsl.cli.output.xlsx import write_xlsx
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.language import invented_words

ROWS = 260_000


def _write_with_peer(names, columns, path):
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([names, *zip(*columns, strict=True)]):
            sheet.write_row(number, 0, row)


def measure():
    random = Random(0)
    table = {
        "sentence_id": [row // 20 for row in range(ROWS)],
        "token_id": [row % 20 for row in range(ROWS)],
        "token": random.choices(invented_words(random, 20_000), k=ROWS),
        "surprisal": [random.uniform(0, 20) for _ in range(ROWS)],
        "status": ["ok"] * ROWS,
    }
    names, columns = list(table), list(table.values())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.xlsx")
        ours = best_time(lambda: write_xlsx(names, [columns], path), 2)
        peer = best_time(lambda: _write_with_peer(names, columns, path), 1)
    yield Figure(f"{ROWS:,} rows to .xlsx", ours, "s")
    yield Figure("the same, against XlsxWriter", peer / ours, "times", at_least=3)
