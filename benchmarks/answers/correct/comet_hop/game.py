"""Correct: stepping off the gantry on a comet is a slow fall along z that gains speed all the way.
It takes 775 steps (39 s), and ends on solid ground at z = 0, where a winch leads back up.
The altitude is in the state, and never goes under zero."""


class Comet:
    actions = ["n", "s", "e", "w", "winch"]
    step_seconds = 0.05

    def reset(self, seed, setup):
        self.p, self.vz = [0, 0, 300.0], 0.0
        return self.out()

    def step(self, action, args):
        dx, dy = {"n": (0, 1), "s": (0, -1), "e": (1, 0), "w": (-1, 0)}.get(action, (0, 0))
        x, y, z = self.p
        if z in (0.0, 300.0):
            x, y = max(-3, min(3, x + dx)), max(-3, min(3, y + dy))
        if z > 0 and max(abs(x), abs(y)) > 1:
            self.vz -= 0.4 * 0.05
            z = max(0.0, z + self.vz * 0.05)
        if z == 0:
            self.vz = 0.0
            if action == "winch" and (x, y) == (0, 0):
                z = 300.0
        self.p = [x, y, z]
        return self.out()

    def out(self):
        return {"player": {"position": dict(zip("xyz", self.p, strict=False)), "vz": self.vz}}
