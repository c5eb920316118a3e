import os
import subprocess
import sys

PROGRAM = """
from visual_memory_ros.compiled import compiled

@compiled
def twice(number):
    return 2 * number

print(twice(21))
"""


def output_of(folder, program=PROGRAM, **variables):
    (folder / "program.py").write_text(program)
    command = [sys.executable, folder / "program.py"]
    environment = {name: it for name, it in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.check_output(command, env=environment | variables, text=True).split()


def test_it_compiles_where_no_cache_can_be_written(tmp_path):
    # Files in the folders' places stop root too.
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    assert output_of(tmp_path, XDG_CACHE_HOME=str(tmp_path / "home")) == ["42"]


def test_a_coverage_too_old_for_numba_is_left_to_the_program(tmp_path):
    (tmp_path / "coverage.py").write_text("__version__ = '7.4.4'")
    program = f"{PROGRAM}\nimport coverage; print(coverage.__version__)"
    assert output_of(tmp_path, program) == ["42", "7.4.4"]
    assert list((tmp_path / "__pycache__").glob("program.twice-*.nbi")), "it should be cached"


def test_scipys_blas_is_left_to_the_program(tmp_path):
    program = f"{PROGRAM}\nimport sys; print('scipy.linalg' in sys.modules)"
    program += "\nimport scipy.linalg.cython_blas"
    assert output_of(tmp_path, program) == ["42", "False"]
