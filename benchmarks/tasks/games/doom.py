"""ViZDoom's My Way Home, from one start. It has no snapshots, since the engine's are inexact."""

import tempfile
from pathlib import Path

import vizdoom

TICS = 4
SHOWN = {"x": "POSITION_X", "y": "POSITION_Y", "angle": "ANGLE", "health": "HEALTH"}


class MyWayHome:
    step_seconds = TICS / 35

    def __init__(self):
        self.folder, self.engine = tempfile.TemporaryDirectory(), vizdoom.DoomGame()
        engine = self.engine
        engine.load_config(str(Path(vizdoom.scenarios_path, "my_way_home.cfg")))
        engine.set_doom_config_path(str(Path(self.folder.name, "doom.ini")))
        engine.set_window_visible(False)
        engine.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        engine.set_episode_timeout(0)
        self.actions = [button.name for button in engine.get_available_buttons()]
        engine.init()

    def reset(self, seed, setup):
        self.engine.set_seed(1)
        self.engine.new_episode()
        return self.state()

    def step(self, action, args):
        self.engine.make_action([name == action for name in self.actions], TICS)
        return self.state()

    def state(self):
        read, self.done = self.engine.get_game_variable, self.engine.is_episode_finished()
        shown = {key: read(getattr(vizdoom.GameVariable, name)) for key, name in SHOWN.items()}
        return {**shown, "won": self.done}

    def close(self):
        self.engine.close()
