"""Learns a performer's neutral face from the frames that are tracked anyway.

A few unlike frames are kept, and one is fitted again with each new frame. So an early guess at what is face and what is
expression is corrected once the face has moved.
"""

from dataclasses import dataclass

import numpy as np

from ...core.streams import Floats
from ..face.weights import Cost, cheapest
from .fitting import Rig, State, fit_expression, without_first
from .matching import Frame, Trust
from .model import DepthModel, blend

_TRUST = Trust(redundancy=6, mark_error=0.003, least_scatter=0.001)
_MOST_KEPT, _KEEP_EVERY = 20, 4
_FRAMES = 900
"""How long it goes on."""
_WORTH = 3
"""The kept frames show one face, with the same errors, so together they count as no more than this many."""
_DETAIL_DOUBT = 0.5
"""In frames: the evidence that a point has no offset of its own."""
_KNOWN_FIRMNESS, _KNOWN_FRAMES = 30, 20
"""For a restored face: how much firmer it is than the average one, and how many frames its details count as."""
_TURN_NOVELTY = 0.7


@dataclass(eq=False)
class _Kept:
    frame: Frame
    state: State
    cost: Cost | None = None
    """Of the modes' amounts."""
    moves: Floats | None = None
    """(3, points): where the points would fit, from the model's neutral face."""
    shares: Floats | None = None

    @property
    def look(self) -> Floats:
        return np.concatenate([self.state.weights, _TURN_NOVELTY * self.state.pose.turn[:, 1]])


class Adaptation:
    def __init__(self, model: DepthModel, prior: Cost, known: tuple[Floats, Floats] | None = None) -> None:
        """`prior` is that of a single frame's weights. `known` is earlier `amounts` and `details`."""
        self._model, self._prior = model, prior
        self.amounts, self.details = known or (np.zeros(len(model.modes)), np.zeros(model.neutral.shape[1:]))
        """(modes,), and (3, points) meters: what the modes cannot express."""
        self._expected = Cost.toward(self.amounts, np.full(len(model.modes), _KNOWN_FIRMNESS if known else 1.0))
        self._doubt = _KNOWN_FRAMES if known else _DETAIL_DOUBT
        self._expected_details = self.details * self._doubt
        self._smooth = model.neutral + blend(self.amounts, model.modes)
        self._kept: list[_Kept] = []
        self._frames = 0

    @property
    def neutral(self) -> Floats:
        face = self._smooth.copy()
        face[0] += self.details
        return face

    @property
    def has_begun(self) -> bool:
        return self._frames > 0

    def begin(self, frame: Frame, state: State, rounds: int) -> State:
        """Fits the first frame, as both a face and an expression."""
        self._kept, self._frames = [_Kept(frame, state)], 1
        for _ in range(rounds):
            self._refit(self._kept[0], steps=2)
        return self._kept[0].state

    def learn(self, frame: Frame, state: State) -> None:
        if self._frames >= _FRAMES:
            self._kept.clear()
            return
        self._frames += 1
        if self._frames % _KEEP_EVERY or not self._keep(kept := _Kept(frame, state)):
            kept = self._kept.pop(0)
            self._kept.append(kept)
        self._refit(kept, steps=1)

    def _keep(self, new: _Kept) -> bool:
        """Once there are enough, the one most like another makes room."""
        self._kept.append(new)
        if len(self._kept) <= _MOST_KEPT:
            return True
        looks = np.array([kept.look for kept in self._kept])
        distances = np.sort(np.linalg.norm(looks - looks[:, np.newaxis], axis=2), axis=1)
        return self._kept.pop(int(distances[:, 1:3].sum(axis=1).argmin())) is not new

    def _refit(self, kept: _Kept, steps: int) -> None:
        model = self._model
        rig = Rig(self._smooth, model.shapes)
        kept.state, matches = fit_expression(rig, kept.state, kept.frame, _TRUST, self._prior, cheapest, steps)
        weights = kept.state.weights
        free = np.flatnonzero((weights > 0) & (weights < 1))
        curvature, pull = matches.equations(model.shapes[free, :1], model.modes)
        own = slice(6, 6 + len(free))
        curvature[own, own] += self._prior.curvature[np.ix_(free, free)]
        pull[own] += (self._prior.pull - self._prior.curvature @ weights)[free]
        curvature, pull, _ = without_first(own.stop, curvature, pull)
        kept.cost = Cost(curvature, pull + curvature @ self.amounts)
        kept.moves, kept.shares = matches.by_point()
        self._solve()

    def _solve(self) -> None:
        costs = [kept.cost for kept in self._kept if kept.cost]
        total, share = sum(costs[1:], costs[0]), min(_WORTH / len(costs), 1)
        best = np.linalg.solve(
            self._expected.curvature + share * total.curvature, self._expected.pull + share * total.pull
        )
        self.amounts = best
        self._smooth = self._model.neutral + blend(self.amounts, self._model.modes)
        moves = sum(kept.moves * kept.shares for kept in self._kept)
        self.details = (self._expected_details + moves) / (self._doubt + sum(kept.shares for kept in self._kept))
