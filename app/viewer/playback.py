"""Which pose the viewer shows: a clip and its clock, a cross-fade, and morph weights by hand."""

from meshcore import Model, Pose

FADE_SECONDS = 0.3


class Playback:
    def __init__(self, model: Model, clip: int | None, time: float | None = None) -> None:
        """Given a `time`, it starts paused there."""
        self.model = model
        self.clip = clip
        self.is_playing = time is None
        self.loops = True
        self.speed = 1.0
        self.time = min(max(time or 0.0, 0.0), self.duration)
        #: By node, then by target: weights that replace the clip's.
        self.weights: dict[int, dict[int, float]] = {}
        self._fading_from: Pose | None = None
        self._fade = 0.0

    @property
    def duration(self) -> float:
        return 0.0 if self.clip is None else self.model.clips[self.clip].duration

    def pose(self) -> Pose:
        pose = self._faded_pose()
        for node, weights in self.weights.items():
            pose = pose.with_weights(weights, node)
        return pose

    def advance(self, seconds: float) -> None:
        """A cross-fade runs on real time, so it finishes even while the clip is paused."""
        self._fade += seconds / FADE_SECONDS
        if self._fade >= 1:
            self._fading_from = None
        if self.is_playing and self.duration > 0:
            time = self.time + seconds * self.speed
            self.time = time % self.duration if self.loops else min(time, self.duration)
            self.is_playing = self.time < self.duration

    def switch_to(self, clip: int | None) -> None:
        self._fading_from, self._fade = self._faded_pose(), 0.0
        self.clip, self.time = clip, 0.0

    def step_clip(self, steps: int) -> None:
        """Move through the list of clips, which starts with the rest pose and wraps around."""
        choices = [None, *range(len(self.model.clips))]
        self.switch_to(choices[(choices.index(self.clip) + steps) % len(choices)])

    def seek(self, time: float) -> None:
        self.time, self.is_playing = min(max(time, 0.0), self.duration), False

    def toggle(self) -> None:
        self.is_playing = not self.is_playing
        if self.is_playing and self.time >= self.duration:
            self.time = 0.0

    def _faded_pose(self) -> Pose:
        pose = self.model.pose(self.clip, self.time)
        return self._fading_from.blend(pose, self._fade) if self._fading_from else pose
