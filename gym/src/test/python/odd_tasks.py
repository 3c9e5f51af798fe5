"""Registers a task with the spaces that none of Gymnasium's own have."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Echo(gymnasium.Env):
    """Shows its last action, beside constants."""

    action_space = spaces.Box(-1, 1, (2, 3))
    observation_space = spaces.Dict(
        action=action_space,
        bits=spaces.MultiBinary(2),
        dice=spaces.MultiDiscrete([2, 3]),
        offset=spaces.Discrete(3, start=-1),
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.show(np.zeros((2, 3), np.float32)), {"anything": object()}

    def step(self, action):
        return self.show(action), action[1, 0], False, False, {}

    def show(self, action):
        bits = np.array([1, 0], np.int8)
        return {"offset": -1, "dice": np.array([1, 2]), "bits": bits, "action": action.copy()}


gymnasium.register("Echo-v0", Echo)


class Legacy(gymnasium.Env):
    """Seeds a RandomState, shows the seed, sends masks on steps only, and fails on request."""

    action_space = spaces.Discrete(3)
    observation_space = spaces.Box(0, 2**16, (2,))

    def __init__(self, needs_seed=False):
        self.needs_seed = needs_seed

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        np.random.RandomState(seed % 2**32 if self.needs_seed else seed)
        return np.array(divmod(seed or 0, 2**16), np.float32), {}

    def step(self, action):
        if action == 1:
            open("no such folder/" * 30 + "level.txt").close()
        if action == 2:
            raise SystemExit("the simulator gave up")
        return np.zeros(2, np.float32), 0, False, False, {"action_mask": np.ones(3, np.int8)}


gymnasium.register("Legacy-v0", Legacy)


class Picture(gymnasium.Env):
    """Shows a picture of any shape, whose values count up from the last action, and renders it."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012
    action_space = spaces.Discrete(9)

    def __init__(self, shape=(4, 5, 3), dtype="uint8", high=255, render_mode=None):
        self.observation_space = spaces.Box(0, high, tuple(shape), np.dtype(dtype))
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step(0)[0], {}

    def step(self, action):
        space = self.observation_space
        values = (np.arange(space.low.size) + action) % (int(space.high.max()) + 1)
        self.shown = values.reshape(space.shape).astype(space.dtype)
        return self.shown, 10 * action, False, False, {}

    def render(self):
        return self.shown


class Dials(gymnasium.Env):
    """Shows its last MultiDiscrete action, and forbids the second dial's middle position."""

    observation_space = spaces.Box(-9, 9, (2,))

    def __init__(self, sizes=(2, 3)):
        self.action_space = spaces.MultiDiscrete(sizes, start=[0, -1])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        mask = (np.array([1, 1], np.int8), np.array([1, 0, 1], np.int8))
        return np.zeros(2, np.float32), {"action_mask": mask}

    def step(self, action):
        assert self.action_space.contains(action)
        return action.astype(np.float32), 0, False, False, {}


class Mirror(gymnasium.Env):
    """Refuses any option, in words that show how Python sees it."""

    def __init__(self, value):
        raise ValueError(f"<{value!r}>")


def register_more():
    for task in Picture, Dials, Mirror:
        gymnasium.register(f"{task.__name__}-v0", task)
