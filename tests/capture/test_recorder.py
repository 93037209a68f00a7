import cv2
import numpy as np

from facecap_addon.capture.recorder import Recorder, Recording
from facecap_addon.core.streams import PICTURE, Stream
from tests.support import facecap


def test_keeping_the_video_spares_one_that_has_the_takes_name(tmp_path):
    (earlier := tmp_path / "shot.mkv").write_bytes(b"from another camera")
    recorder = Recorder(Recording(str(tmp_path / "shot.take"), start_at=0))
    recorder.add([Stream(PICTURE, (), np.arange(5) / 30, np.zeros((5, 48, 64, 3), np.uint8))], arrival=0)
    recorder.close()
    assert earlier.read_bytes() == b"from another camera"
    assert cv2.VideoCapture(str(tmp_path / "shot_001.mkv")).get(cv2.CAP_PROP_FRAME_COUNT) == 5


def test_recording_a_csv_leaves_a_video_that_it_did_not_make(tmp_path):
    (tmp_path / "shot_001.mkv").touch()
    result = facecap("record", "--source", "replay", "--seconds", 0.2, "-o", tmp_path / "shot.csv")
    assert result.returncode == 0, result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"shot.csv", "shot_001.mkv"}
