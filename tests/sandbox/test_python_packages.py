import venv
from importlib.metadata import version

from arena.sandbox.toolchains import python_packages


def test_the_packages_are_those_of_the_chosen_python(tmp_path):
    assert python_packages()["numpy"] == version("numpy")
    venv.create(tmp_path, symlinks=True)
    assert python_packages(tmp_path / "bin/python") == {}
    [site] = tmp_path.glob("lib/*/site-packages")
    for name in ("Zebra", "ant"):
        (site / f"{name}-1.2.dist-info").mkdir()
        (site / f"{name}-1.2.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.2\n")
    assert list(python_packages(tmp_path / "bin/python").items()) == [("ant", "1.2"), ("Zebra", "1.2")]

    (site / "older-1.0.egg-info").mkdir()
    (site / "older-1.0.egg-info/PKG-INFO").write_bytes("Name: older\nVersion: 1.0\nAuthor: Zoë\n".encode("latin-1"))
    assert python_packages(tmp_path / "bin/python") == {"ant": "1.2", "Zebra": "1.2"}
