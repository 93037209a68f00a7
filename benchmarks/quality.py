"""Calibration, smoothing and key reduction on real phone takes: python -m benchmarks.quality"""

from dataclasses import replace
from math import tau
from typing import Any

import bpy
import numpy as np

from facecap_addon.core.channels import ARKIT
from facecap_addon.core.streams import Floats, Stream
from facecap_addon.core.take import make_take
from facecap_addon.pipeline.calibration import Calibration
from facecap_addon.pipeline.live import LiveStages
from facecap_addon.pipeline.offline import perform
from facecap_addon.pipeline.performance import Tuning
from facecap_addon.pipeline.reduction import needed_keys

from .harness import finish, seconds
from .real_takes import NOISE, blinks, degraded, noisy, recordings, truth_of

TOLERANCE = 0.01


def baked(face: Stream, tuning: Tuning) -> Floats:
    result = perform(make_take([face]), tuning, face.times - face.times[0]).face
    assert result is not None
    return result.select(ARKIT).values


def live(face: Stream, tuning: Tuning) -> Floats:
    result = LiveStages(tuning).face(face)
    assert result is not None
    return result.select(ARKIT).values


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def median(values: list[float]) -> float:
    return float(np.median(values)) if values else np.nan


def one_euro(times: Floats, values: Floats) -> Floats:
    """The plain filter: 1.4 Hz at rest, 2 Hz more per unit of speed, and speed cut off at 3 Hz."""
    result, speed = values.copy(), np.zeros(values.shape[1])
    for index, step in enumerate(np.abs(np.diff(times)).tolist(), 1):
        change = values[index] - result[index - 1]
        speed += (change / step - speed) * (1 - 1 / (1 + tau * 3 * step))
        result[index] = result[index - 1] + change * (1 - 1 / (1 + tau * (1.4 + 2 * np.abs(speed)) * step))
    return result


def show_calibration() -> None:
    print("Calibration alone: RMS error on the used channels. Wanted: ratio <= 0.5, rest < 0.03, blinks >= 0.95")
    for name, _, face in recordings():
        truth, used = truth_of(face)
        raw = degraded(truth, np.random.default_rng(0))
        automatic = Tuning(smoothing=0)
        results = {
            "none": raw.values,
            "running": live(raw, Tuning(Calibration("RUNNING", margin=0), 0)),
            "running with margins": live(raw, Tuning(Calibration("RUNNING"), 0)),
            "live": live(raw, automatic),
            "bake": baked(raw, automatic),
        }
        errors = {method: rms((result - truth.values)[:, used]) for method, result in results.items()}
        best = min(errors["none"], errors["running"], errors["running with margins"])
        print(f"  {name}: " + ", ".join(f"{method} {error:.3f}" for method, error in errors.items()))
        for method in ("bake", "live"):
            rest = np.median(results[method][:, used][truth.values[:, used] == 0])
            height = median([float(results[method][blink].max()) for blink in blinks(truth.values, 0.95)])
            print(f"    {method}: ratio {errors[method] / best:.2f}, rest {rest:.3f}, blinks {height:.2f}")


def blink_lag(truth: Floats, result: Floats) -> float:
    """The median number of frames by which a lid passes half shut late."""
    lags = []
    for samples, channel in blinks(truth, 0.8):
        around = slice(max(samples.start - 3, 0), samples.stop + 3)
        crossings = [_half_shut(curve[around, channel]) for curve in (result, truth)]
        if truth[around.start, channel] < 0.5:
            lags.append(crossings[0] - crossings[1])
    return median(lags)


def _half_shut(curve: Floats) -> float:
    return float(np.interp(0.5, np.maximum.accumulate(curve), np.arange(len(curve))))


def show_smoothing() -> None:
    print("Noise alone, no calibration. Wanted: jitter / 4, blinks >= 0.95, a bake's error <= 0.55, lag <= 1 frame")
    # Holding the gaze departs from the truth on purpose, as these takes look down in every blink.
    tuning = Tuning(Calibration("NONE"), hold_gaze=False)
    for name, _, face in recordings():
        truth, used = truth_of(face)
        raw = noisy(truth, np.random.default_rng(0))
        results = {
            "bake": baked(raw, tuning),
            "bake with gaze held": baked(raw, replace(tuning, hold_gaze=True)),
            "live": live(raw, tuning),
            "One Euro both ways": (one_euro(raw.times, raw.values) + one_euro(raw.times[::-1], raw.values[::-1])[::-1])
            / 2,
        }
        resting = (truth.values[1:] == 0) & (truth.values[:-1] == 0)
        print(f"  {name}")
        for method, result in results.items():
            jitter = rms(np.diff(raw.values, axis=0)[resting]) / rms(np.diff(result, axis=0)[resting])
            kept = median([float(result[at].max() / truth.values[at].max()) for at in blinks(truth.values, 0.5)])
            error = (result - truth.values) / NOISE
            print(
                f"    {method}: jitter / {jitter:.1f}, blinks {kept:.3f}, error {rms(error):.2f}"
                f" (used channels {rms(error[:, used]):.2f}), lag {blink_lag(truth.values, result):.2f}"
            )


def keyed_curves(values: Floats) -> list[Any]:
    """A curve on a new, selected object for each channel, with a linear key on every frame."""
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.delete()
    bpy.ops.object.empty_add()
    holder: Any = bpy.context.object
    for name in ARKIT:
        holder[name] = 0.0
        holder.keyframe_insert(f'["{name}"]', frame=0)
    action = holder.animation_data.action
    curves = list(action.layers[0].strips[0].channelbags[0].fcurves if bpy.app.version >= (4, 4) else action.fcurves)
    for curve, column in zip(curves, values.T, strict=True):
        curve.keyframe_points.add(len(column) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack([np.arange(len(column)), column]).ravel())
        for key in curve.keyframe_points:
            key.interpolation, key.select_control_point = "LINEAR", True
        curve.update()
    return curves


def decimate(values: Floats) -> str:
    curves = keyed_curves(values)
    window: Any = bpy.data.window_managers[0].windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    with bpy.context.temp_override(window=window, area=area):
        time = seconds(lambda: bpy.ops.graph.decimate(mode="ERROR", remove_error_margin=TOLERANCE))
    evaluated = np.array([[curve.evaluate(frame) for curve in curves] for frame in range(len(values))])
    share = sum(len(curve.keyframe_points) for curve in curves) / values.size
    return f"{share:.1%} of keys, off by {np.abs(evaluated - values).max():.4f}, {time * 1000:.0f} ms"


def reduce(values: Floats) -> str:
    keys: list[Any] = []
    time = seconds(lambda: keys.extend(needed_keys(curve, TOLERANCE) for curve in values.T))
    frames = np.arange(len(values))
    lines = np.array([np.interp(frames, kept, curve[kept]) for kept, curve in zip(keys, values.T, strict=True)])
    share = sum(map(len, keys)) / values.size
    return f"{share:.1%} of keys, off by {np.abs(lines.T - values).max():.4f}, {time * 1000:.0f} ms"


def show_reduction() -> None:
    print(f"Key reduction of the 60 fps takes at {TOLERANCE}. Wanted: at most 10% of the keys")
    for name, rate, face in recordings():
        if rate > 50:
            print(f"  {name}: {reduce(face.values)}\n    Decimate: {decimate(face.values)}")
            print(f"    after a default bake: {reduce(baked(face, Tuning()))}")


def show_speed() -> None:
    _, _, face = next(recordings())
    samples = np.arange(36_000)
    take = make_take([replace(face, times=samples / 60, values=face.values[samples % len(face)])])
    time = seconds(lambda: perform(take, Tuning(), np.arange(14_400) / 24))
    print(f"Ten minutes at 60 Hz, finished at 24 fps: {time:.2f} s")
    print(f"Ten minutes at 60 Hz, reduced: {reduce(take.main_stream.values)}")


if __name__ == "__main__":
    show_calibration()
    show_smoothing()
    show_reduction()
    show_speed()
    finish()
