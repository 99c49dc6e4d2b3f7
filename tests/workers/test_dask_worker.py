import pickle

from arena.sandbox.policy import SandboxConfig
from arena.workers.dask_worker import code_version, handle


def test_a_worker_that_lacks_a_readable_path_names_it(tmp_path):
    settings = pickle.dumps((SandboxConfig(read=(tmp_path, tmp_path / "models")), False))
    refusal = handle("setup", f"{code_version()}\n".encode() + settings)
    assert refusal == f"it does not have {tmp_path / 'models'}, which is listed under `sandbox: read`"
