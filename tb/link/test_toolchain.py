"""The build cache, and what is said when the tools fail."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

from memfoam.hw import build_cache, verilator
from memfoam.hw.build_cache import cached_build
from memfoam.hw.virtual_board import board_simulator
from memfoam.sw_model.errors import MemfoamError


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMFOAM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fill(folder):
    (folder / "product").write_bytes(bytes(1000))


def fake_verilator(folder, monkeypatch, version):
    (folder / "verilator").write_text(f"#!/bin/sh\necho Verilator {version} 2025-01-01\n")
    (folder / "verilator").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_concurrent_users_share_one_build(cache):
    builds = []

    def slowly(folder):
        builds.append(folder)
        time.sleep(0.1)
        fill(folder)

    with ThreadPoolExecutor(4) as pool:
        sizes = list(pool.map(lambda _: (cached_build("key", slowly) / "product").stat().st_size, range(4)))
    assert (len(builds), sizes) == (1, [1000] * 4)


def test_an_interrupted_build_is_discarded(cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_build("key", interrupted)
    assert [file.name for file in cached_build("key", fill).glob("[a-z]*")] == ["product"]


def test_the_least_recently_used_are_evicted(cache, monkeypatch):
    for age, key in enumerate("abcd", start=1):
        folder = cached_build(key, fill)
        for path in (folder, *folder.iterdir()):
            os.utime(path, (0, time.time() - 3600 * age))
    monkeypatch.setattr(build_cache, "LIMIT_BYTES", 2500)
    cached_build("d", fill)
    cached_build("e", fill)
    assert {folder.name for folder in (cache / "builds").iterdir() if folder.is_dir()} == set("ade")


def test_an_unusable_cache_is_named(cache):
    cache.touch()
    with pytest.raises(MemfoamError, match="set MEMFOAM_CACHE"):
        cached_build("key", fill)


def test_a_new_verilator_on_path_is_used(cache, tmp_path, monkeypatch):
    fake_verilator(tmp_path, monkeypatch, "5.036")
    tools = verilator.toolchain.__wrapped__()
    assert "5.036" in tools.version
    assert not cache.exists()
    with pytest.raises(MemfoamError, match=r"make is missing: put .* on PATH"):
        tools.run("make", folder=tmp_path)


def test_an_old_one_is_not_and_a_failed_download_is_named(cache, tmp_path, monkeypatch, capsys):
    async def offline(*_, **__):
        raise RuntimeError("no route\nto host")

    fake_verilator(tmp_path, monkeypatch, "5.006")
    monkeypatch.setattr(rattler, "solve", offline)
    with pytest.raises(MemfoamError, match=r"\(no route to host\): check the network"):
        verilator.toolchain.__wrapped__()
    assert "Installing Verilator" in capsys.readouterr().err


def test_a_design_that_does_not_compile_is_named(tmp_path):
    (tmp_path / "top.v").write_text("module top(; endmodule\n")
    with pytest.raises(MemfoamError, match=r"did not compile .*syntax error.*build\.log"):
        board_simulator("broken", verilator.Verilog([tmp_path / "top.v"]))
