"""Ctrl-C and SIGTERM that land where other code swallows them."""

import contextlib
import signal
from pathlib import Path

import pytest

import tirt
from tirt import InputError, api
from tirt.rendering import accumulation
from tirt.runtime import internals


@pytest.fixture(params=[signal.SIGINT, signal.SIGTERM])
def press(request):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    yield lambda: signal.raise_signal(request.param)
    signal.signal(signal.SIGINT, handler)


@pytest.fixture
def swallow_in(monkeypatch, press):
    def patch(owner, name):
        original = getattr(owner, name)

        def swallowing(*arguments):
            monkeypatch.setattr(owner, name, original)
            with contextlib.suppress(KeyboardInterrupt):
                press()
            return original(*arguments)

        monkeypatch.setattr(owner, name, swallowing)

    return patch


def test_one_swallowed_before_the_device_starts_ends_the_command_and_no_later_one(run, swallow_in):
    swallow_in(api, "packed_scene")
    assert run("render --width 8 --spp 4 --out a.png") == (130, "", "tirt: interrupted\n")
    assert not Path("a.png").exists()
    assert run("render --width 8 --spp 4 --out a.png")[0] == 0


def test_one_swallowed_while_compiling_ends_the_render_after_a_launch(run, swallow_in, short_launches):
    swallow_in(accumulation, "_compile")
    status, out, _ = run("render --width 8 --spp 4096 --out a.png")
    assert status == 130 and "of 4096 spp" in out and Path("a.png").exists()


def test_one_swallowed_in_a_demo_ends_it(run, swallow_in):
    swallow_in(internals, "compiling")
    assert run("demo pi --samples 1000") == (130, "", "tirt: interrupted\n")


def test_only_an_error_that_one_may_have_caused_is_taken_for_it(run, monkeypatch, press):
    def render_failing(error, pressed):
        def fail(*_):
            if pressed:
                with contextlib.suppress(KeyboardInterrupt):
                    press()
            raise error

        monkeypatch.setattr(api, "packed_scene", fail)
        return run("render --width 8")

    assert render_failing(ImportError(), pressed=True) == (130, "", "tirt: interrupted\n")
    assert render_failing(InputError("a.png", "disk full"), pressed=True) == (2, "", "tirt: a.png: disk full\n")
    with pytest.raises(ImportError):
        render_failing(ImportError(), pressed=False)


@pytest.mark.parametrize("press", [signal.SIGINT], indirect=True)
@pytest.mark.parametrize(
    "call",
    [
        lambda: tirt.render(width=8, spp=4),
        lambda: tirt.trace(10, 1, 1),
        lambda: tirt.check_sampler("sobol"),
        lambda: tirt.demos.run("buffon", samples=100),
    ],
)
def test_one_swallowed_within_a_call_from_python_ends_it_too(swallow_in, call):
    swallow_in(internals, "compiling")
    with pytest.raises(KeyboardInterrupt):
        call()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and tirt.render(width=8, spp=1).finished


def test_a_handler_of_the_callers_keeps_its_meaning():
    heard = []
    handler = signal.signal(signal.SIGINT, lambda *_: heard.append(signal.getsignal(signal.SIGTERM)))
    result = tirt.render(width=8, spp=4, progress=lambda _: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, handler)
    assert result.finished and set(heard) == {signal.SIG_DFL}
