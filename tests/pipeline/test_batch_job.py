import json
import random
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firstread.core.errors import FolderInUse
from firstread.core.locks import locked
from firstread.pipeline.batch import FINISHED, RECORD, BatchJob
from firstread.pipeline.executor import LocalExecutor

ROWS = [{"report": f"Report {number * 7919}."} for number in range(150)]


def work(rows):
    return rows.append_column("status", pa.repeat("ok", len(rows)))


def run(out, work=work):
    return BatchJob(work, {"archive": "one"}, 50, "reports").run(ROWS, str(out), LocalExecutor())


def forget_digests(out):
    """As after a call that was killed."""
    record = json.loads((out / RECORD).read_text())
    del record["digests"]
    (out / RECORD).write_text(json.dumps(record))


@pytest.mark.parametrize("recorded", [True, False])
def test_a_cut_or_zeroed_part_is_named_and_it_alone_is_made_again(tmp_path, capsys, recorded):
    run(tmp_path)
    first, part, last = sorted(tmp_path.glob("part-*"))
    whole, stamps = part.read_bytes(), (first.stat().st_mtime_ns, last.stat().st_mtime_ns)
    draw, tenth = random.Random(0), len(whole) // 10
    cuts = [whole[:end] for end in (0, 3, len(whole) // 2, len(whole) - 1)]
    # Without a digest, only the pages are guarded; they come first in the file.
    starts = [draw.randrange(4, len(whole) - tenth if recorded else 2 * tenth) for _ in range(8)]
    for damaged in [*cuts, *(whole[:at] + bytes(tenth) + whole[at + tenth :] for at in starts)]:
        part.write_bytes(damaged)
        if not recorded:
            forget_digests(tmp_path)
        assert run(tmp_path) == {"ok": 150}
        assert f"{part} is incomplete or damaged. Making it again." in capsys.readouterr().err
        assert part.read_bytes() == whole
    assert (first.stat().st_mtime_ns, last.stat().st_mtime_ns) == stamps
    assert pq.read_table(tmp_path).select(["report"]).to_pylist() == ROWS


def test_whole_parts_without_digests_are_kept_and_get_them(tmp_path):
    run(tmp_path)
    record = (tmp_path / RECORD).read_text()
    forget_digests(tmp_path)
    assert run(tmp_path, work=None) == {"ok": 150}
    assert (tmp_path / RECORD).read_text() == record


def test_a_folder_with_a_damaged_part_is_not_marked_finished(tmp_path):
    run(tmp_path)
    next(tmp_path.glob("part-*")).write_bytes(b"")
    with pytest.raises(ZeroDivisionError):
        run(tmp_path, work=lambda rows: 1 / 0)
    assert not (tmp_path / FINISHED).exists()


def test_a_folder_that_another_command_holds_is_left_alone(tmp_path):
    with locked(tmp_path), ThreadPoolExecutor() as other, pytest.raises(FolderInUse):
        other.submit(run, tmp_path).result()
    assert list(tmp_path.iterdir()) == []
